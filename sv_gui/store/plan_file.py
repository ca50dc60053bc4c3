"""A plan as one small JSON file, which people read and edit."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sv_gui.engine.expecting import read_expectation, written_expectation
from sv_gui.evidence.quantities import memory
from sv_gui.evidence.record import Expectation
from sv_gui.language import N_
from sv_gui.store.folders import write_atomically

FORMAT = "sv-gui-plan"
VERSION = 1
MAX_PLAN_BYTES = 64 * 2**10
MAX_EXPECTATIONS = 256
_KEYS = ("format", "version", "study", "options", "expect")


class NotAPlan(ValueError):
    """The file does not say that it is a plan."""


@dataclass(frozen=True)
class Plan:
    study: str = "run"
    # As the study's Python function takes them.
    options: dict[str, Any] = field(default_factory=dict)
    expectations: tuple[Expectation, ...] = ()


def write_plan(plan: Plan, path: Path) -> None:
    """A line for each option and expectation."""

    def block(opening: str, lines: list[str], closing: str) -> str:
        return opening + ",".join(f"\n    {line}" for line in lines) + "\n  " * bool(lines) + closing

    def text(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    options = block("{", [f"{text(name)}: {text(value)}" for name, value in plan.options.items()], "}")
    expect = block("[", [text(written_expectation(expected)) for expected in plan.expectations], "]")
    values = (text(FORMAT), text(VERSION), text(plan.study), options, expect)
    body = ",\n".join(f'  "{key}": {value}' for key, value in zip(_KEYS, values, strict=True))
    content = f"{{\n{body}\n}}\n".encode()
    if len(content) > MAX_PLAN_BYTES:
        raise ValueError(N_(f"The plan has {memory(len(content))}, and a plan has at most {memory(MAX_PLAN_BYTES)}."))
    write_atomically(path, content)


def read_plan(path: Path) -> Plan:
    """Raises ValueError, naming the file and the cause. The study judges its own options."""
    try:
        content = _parse(_read(path))
        if not isinstance(content, dict) or str(content.get("format")).strip().lower() != FORMAT:
            raise NotAPlan(N_(f'It lacks "format": "{FORMAT}".'))
        return _plan(content)
    except NotAPlan as error:
        raise NotAPlan(N_(f"{path} cannot be read as a plan. {error}")) from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise NotAPlan(N_("It is not a file.") if path.exists() else N_("It is missing."))
        if (size := path.stat().st_size) > MAX_PLAN_BYTES:
            raise NotAPlan(N_(f"It has {memory(size)}, and a plan has at most {memory(MAX_PLAN_BYTES)}."))
        return path.read_bytes()
    except OSError as error:
        raise NotAPlan(f"{error.strerror}.") from error


def _parse(content: bytes) -> object:
    try:
        parsed = json.loads(content, object_pairs_hook=_with_plain_keys)
        # Half of a surrogate pair is JSON, but no record could store it.
        json.dumps(parsed, ensure_ascii=False).encode()
        return parsed
    except RecursionError as error:
        raise NotAPlan(N_("It is nested too deeply.")) from error
    except UnicodeError as error:
        raise NotAPlan(N_("It is not UTF-8 text. Save it again, with UTF-8 as the encoding.")) from error
    except json.JSONDecodeError as error:
        where = N_(f"Its JSON is broken in line {error.lineno}, column {error.colno}: {error.msg}.")
        raise NotAPlan(where if content.strip() else N_("It is empty.")) from error


def _with_plain_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Time-Limit is time_limit. Of a key that is given twice, neither value may win silently."""
    plain: dict[str, object] = {}
    for key, value in pairs:
        if (name := "_".join(key.lower().replace("-", " ").split())) in plain:
            raise ValueError(N_(f"The key {name!r} is given twice."))
        plain[name] = value
    return plain


def _plan(content: dict[str, Any]) -> Plan:
    _check_version(content.get("version"))
    if unknown := [key for key in content if key not in _KEYS]:
        raise ValueError(N_(f"A plan has no key {unknown[0]!r}. It takes {', '.join(_KEYS)}."))
    given = {key: value for key, value in content.items() if value is not None}
    study, options, expect = given.get("study", "run"), given.get("options", {}), given.get("expect", [])
    if not isinstance(study, str):
        raise ValueError(N_('The study must be one name, such as "run".'))
    if not isinstance(options, dict):
        raise ValueError(N_('The options must be written as {"name": value, ...}.'))
    for name, value in options.items():
        if any(isinstance(item, list | dict) for item in (value if isinstance(value, list) else [value])):
            raise ValueError(N_(f"The option {name!r} is nested too deeply: it takes a value, or a list of values."))
    return Plan(
        study.strip().lower(),
        {name: value for name, value in options.items() if value is not None},
        read_expectations(expect),
    )


def _check_version(version: object) -> None:
    if isinstance(version, int | float) and version > VERSION:
        raise ValueError(
            N_(f"It is a plan of version {version}, and this SV GUI reads up to {VERSION}. Upgrade to run it.")
        )
    if version not in (VERSION, str(VERSION)):
        raise ValueError(N_(f'A plan needs "version": {VERSION}.'))


def read_expectations(given: object) -> tuple[Expectation, ...]:
    listed = [given] if isinstance(given, dict) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(item, dict) for item in listed):
        raise ValueError(N_('The expectations must be written as [{"device": "gpu", "at_least": "600 TFLOP/s"}, ...].'))
    if len(listed) > MAX_EXPECTATIONS:
        raise ValueError(N_(f"A plan holds at most {MAX_EXPECTATIONS} expectations, not {len(listed)}."))
    return tuple(map(read_expectation, listed))
