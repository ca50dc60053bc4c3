"""Translates text whose fields are already filled in, by finding the message that it was made from.

The catalogue holds a marked f-string with its fields numbered: `N_(f"{name} is busy")` is "{0} is busy".
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_FIELD = re.compile(r"(?<!\{)\{(\w+)[^{}]*\}")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# From the widest join to the narrowest.
_JOINS = (re.compile(r"(?<=[.?])(\s+)"), re.compile(r"(; )"), re.compile(r"(: )"), re.compile(r"(, | · )"))
# Anything longer is a log or a dump, and no message of ours.
_LONGEST = 1500
_MOST_PARTS = 12
# So few letters could also stand in someone else's sentence.
_DISTINCTIVE_LETTERS = 12


class _Pattern(NamedTuple):
    # Before, between and after its fields.
    literals: list[str]
    names: list[str]
    told: str


class Phrasebook:
    def __init__(self, messages: Mapping[str, str], thousands: str) -> None:
        self._messages, self._thousands = messages, thousands
        # A message that opens with a comma is added to the end of some other.
        whole = (("{start}" + en, "{start}" + told) if en[0] == "," else (en, told) for en, told in messages.items())
        split = [(_FIELD.split(message), told) for message, told in whole]
        patterns = [_Pattern(parts[::2], parts[1::2], told) for parts, told in split if len(parts) > 1]
        # The most specific first.
        self._patterns = sorted(patterns, key=lambda pattern: -sum(map(len, pattern.literals)))
        self.retell = lru_cache(8192)(self._retell)

    def _retell(self, text: str) -> str:
        if len(text) > _LONGEST or not any(map(str.isalpha, text)):
            return text
        return self._whole(text) or self._by_parts(text)

    def _whole(self, text: str) -> str | None:
        """A clause may have been given a capital and a full stop, or a sentence have lost them."""
        if told := self._message(text):
            return told
        if text.endswith(".") and (told := self._message(text[:-1])):
            return f"{told}."
        if text[:1].isupper() and (lower := text[0].lower() + text[1:]) != text and (told := self._whole(lower)):
            return told[0].upper() + told[1:]
        return None

    def _message(self, text: str) -> str | None:
        if text in self._messages:
            return self._messages[text]
        for literals, names, told in self._patterns:
            fields = _fields(text, literals) if text.startswith(literals[0]) else None
            if fields is not None and self._plausible(literals, fields):
                return self._filled(told, dict(zip(names, fields, strict=True)))
        return None

    def _filled(self, told: str, fields: Mapping[str, str]) -> str:
        return _FIELD.sub(lambda field: _THOUSANDS.sub(self._thousands, self.retell(fields[field[1]])), told)

    def _plausible(self, literals: list[str], fields: list[str]) -> bool:
        # A field at either end would otherwise swallow the sentences around the message.
        ends = [field for field, literal in ((fields[0], literals[0]), (fields[-1], literals[-1])) if len(literal) < 2]
        if any(_JOINS[0].search(field.strip()) for field in ends):
            return False
        if not literals[0] and (": " in fields[0] or "; " in fields[0]):
            return False
        distinctive = sum(map(str.isalpha, "".join(literals))) >= _DISTINCTIVE_LETTERS
        return distinctive or all(field.count(" ") < 3 or self.retell(field) != field for field in fields)

    def _by_parts(self, text: str) -> str:
        for join in _JOINS:
            # Parts at the even places, and what joined them at the odd ones.
            if len(pieces := join.split(text, _MOST_PARTS)) > 1:
                break
        else:
            return text
        told, start = [], 0
        while start < len(pieces):
            runs = ((end, self._whole("".join(pieces[start:end]))) for end in range(len(pieces), start + 1, -2))
            end, found = next(((end, found) for end, found in runs if found), (start + 1, None))
            told += [found or self.retell(pieces[start]), *pieces[end : end + 1]]
            start = end + 1
        return "".join(told)


def _fields(text: str, literals: list[str]) -> list[str] | None:
    """Each literal at its first place, which takes no backtracking."""
    end = len(text) - len(literals[-1])
    if not text.endswith(literals[-1]) or end < len(literals[0]):
        return None
    spans = [(0, len(literals[0]))]
    for literal in literals[1:-1]:
        if (at := text.find(literal, spans[-1][1], end)) < 0:
            return None
        spans.append((at, at + len(literal)))
    return [text[before[1] : after[0]] for before, after in pairwise([*spans, (end, len(text))])]
