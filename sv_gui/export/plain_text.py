"""Text from a record, less what would drive a terminal or break a file."""

import re

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def lines_of(text: str) -> list[str]:
    return [one_line(line) for line in text.splitlines()] or [""]
