"""Brings each catalogue up to date with the source, and lists what is still to be translated.

Run it as `python packaging/messages.py`. Unlike xgettext, it reads marked f-strings, whose fields it numbers.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import polib

PACKAGE = Path(__file__).parents[1] / "sv_gui"
_IN_TEMPLATE = re.compile(r'\b_\("([^"]+)"\)')
_IN_DEVICE_TABLE = re.compile(r'"(?:note|matrix_unit|citation)": ("(?:[^"\\]|\\.)+")')
# A message and, if it has one, its plural.
Message = tuple[str, str]


def _with_numbered_fields(text: ast.JoinedStr) -> str:
    numbers = count()
    return "".join(
        str(part.value).replace("{", "{{").replace("}", "}}")
        if isinstance(part, ast.Constant)
        else f"{{{next(numbers)}}}"
        for part in text.values
    )


def _marked(call: ast.Call, path: Path) -> Iterator[Message]:
    match getattr(call.func, "id", None), call.args:
        case "_" | "N_", [ast.Constant(str(text))]:
            yield text, ""
        case "N_", [ast.JoinedStr() as text]:
            yield _with_numbered_fields(text), ""
        case "ngettext", [ast.Constant(str(one)), ast.Constant(str(several)), _]:
            yield one, several
        case ("_", [ast.JoinedStr()]) | ("N_" | "ngettext", _):
            raise ValueError(f"{path}:{call.lineno}: mark a literal, and an f-string only with N_.")


def marked_messages() -> dict[Message, str]:
    """Each with the first file that has it."""
    found: dict[Message, str] = {}
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.j2"), PACKAGE / "resources/catalogue.json"]):
        source = path.read_text("utf-8")
        if path.suffix == ".j2":
            messages = [(text, "") for text in _IN_TEMPLATE.findall(source)]
        elif path.suffix == ".json":
            messages = [(json.loads(text), "") for text in _IN_DEVICE_TABLE.findall(source)]
        else:
            calls = sorted((n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Call)), key=lambda n: n.lineno)
            messages = [message for call in calls for message in _marked(call, path)]
        for message in messages:
            found.setdefault(message, path.relative_to(PACKAGE).as_posix())
    # A catalogue has one entry for each singular, and gettext also finds the one with a plural by that alone.
    counted = {one for one, several in found if several}
    return {(one, several): file for (one, several), file in found.items() if several or one not in counted}


def update(path: Path) -> list[polib.POEntry]:
    """Returns the entries that lack a translation."""
    catalogue = polib.pofile(str(path), wrapwidth=0)
    known = {(entry.msgid, entry.msgid_plural): entry for entry in catalogue}
    catalogue.clear()
    for (one, several), file in marked_messages().items():
        blank = polib.POEntry(msgid=one, msgid_plural=several, msgstr_plural={0: "", 1: ""} if several else {})
        entry = known.get((one, several), blank)
        entry.occurrences = [(file, "")]
        catalogue.append(entry)
    catalogue.save(str(path), newline="\n")
    return [entry for entry in catalogue if not entry.translated()]


def main() -> int:
    lacking = 0
    for path in sorted(PACKAGE.glob("resources/locale/*.po")):
        for entry in (entries := update(path)):
            print(f"{entry.occurrences[0][0]}: {entry.msgid}")
        print(f"{path.name}: {len(entries)} to translate")
        lacking += len(entries)
    return int(bool(lacking))


if __name__ == "__main__":
    sys.exit(main())
