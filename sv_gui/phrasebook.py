"""Translates text whose fields are already filled in, by finding the messages that it was made from.

The catalogue holds a marked f-string with its fields numbered: `N_(f"{name} is busy")` is "{0} is busy". Text may
be several messages joined, and a field may be a message itself. Of all readings, the one that explains most wins.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_FIELD = re.compile(r"\{(\w+)[^{}]*\}")
_WORD = re.compile(r"[A-Za-z]+")
_GROUPED_NUMBER = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?( \S+)?")
# From the widest join to the narrowest, which is also the order in which ties are settled.
_JOINS = [re.compile(join) for join in (r"(?<=[.?])\s+", "; ", ": ", ", | · ")]
_BRACKETS = "{0} ({1})"
# Past these it is a log or a dump, and no message of ours.
_MOST_WORDS, _MOST_JOINS = 120, 20


class _Pattern(NamedTuple):
    # Before, between and after its fields.
    literals: list[str]
    names: list[str]
    letters: int
    told: str

    @property
    def is_distinctive(self) -> bool:
        """Unlike "{0} for {1}", which could also stand in someone else's sentence."""
        is_sentence = self.literals[0][:1].isupper() or self.literals[-1].endswith(".")
        return self.letters >= (5 if is_sentence else 12)


class _Reading(NamedTuple):
    # How many of the text's letters it explains.
    letters: int
    told: str


def _letters(text: str) -> int:
    return sum(map(len, _WORD.findall(text)))


class Phrasebook:
    def __init__(self, messages: Mapping[str, str], thousands: str) -> None:
        self._messages, self._thousands = messages, thousands
        # By the longest word of each, so that a text meets only the few that it could be.
        self._patterns: dict[str, list[_Pattern]] = defaultdict(list)
        for message, told in (*messages.items(), (_BRACKETS, _BRACKETS)):
            # One that opens with a comma is added to the end of some other.
            start = "{start}" * message.startswith(",")
            if len(parts := _FIELD.split(start + message)) > 1:
                words = _WORD.findall(" ".join(parts[::2]))
                pattern = _Pattern(parts[::2], parts[1::2], sum(map(len, words)), start + told)
                self._patterns[max(words, key=len, default="")].append(pattern)
        self._best = lru_cache(2**14)(self._best_reading)

    def retell(self, text: str) -> str:
        """Line by line, since what follows a message may be a command or a log."""
        if text in self._messages:
            return self._messages[text]
        return "\n".join(self._best(line).told if _is_prose(line) else line for line in text.split("\n"))

    def _best_reading(self, text: str) -> _Reading:
        if text in self._messages:
            return _Reading(_letters(text), self._messages[text])
        if _GROUPED_NUMBER.fullmatch(text):
            readings = [_Reading(0, text.replace(",", self._thousands)), *self._as_one_message(text)]
        else:
            readings = [_Reading(0, text), *self._as_parts(text), *self._as_one_message(text), *self._as_clause(text)]
        return max(readings, key=lambda reading: reading.letters)

    def _as_parts(self, text: str) -> Iterator[_Reading]:
        for join in (found for kind in _JOINS for found in kind.finditer(text)):
            before, after = self._best(text[: join.start()]), self._best(text[join.end() :])
            yield _Reading(before.letters + after.letters, before.told + join[0] + after.told)

    def _as_clause(self, text: str) -> Iterator[_Reading]:
        """One that was given a full stop, or a capital."""
        if text.endswith(".") and not text.endswith(".."):
            letters, told = self._best(text[:-1])
            yield _Reading(letters, f"{told}.")
        if text[:1].isupper() and (told := self._messages.get(text[0].lower() + text[1:], "")):
            yield _Reading(_letters(text), told[0].upper() + told[1:])

    def _as_one_message(self, text: str) -> Iterator[_Reading]:
        for word in dict.fromkeys(["", *_WORD.findall(text)]):
            for pattern in self._patterns.get(word, ()):
                if fields := _fields(text, pattern.literals):
                    found = [self._best(field) for field in fields]
                    if not word or pattern.is_distinctive or _are_values(fields, found):
                        letters = pattern.letters + sum(reading.letters for reading in found)
                        yield _Reading(letters, _filled(pattern, found))


def _is_prose(line: str) -> bool:
    return len(_WORD.findall(line)) <= _MOST_WORDS and sum(len(join.findall(line)) for join in _JOINS) <= _MOST_JOINS


def _are_values(fields: list[str], readings: list[_Reading]) -> bool:
    """Whether each is one word, or has a number or mostly words of ours; and not all are mere words."""
    if any(join.search(field) for field in fields for join in _JOINS[:-1]):
        return False
    ours = [
        any(map(str.isdigit, field)) or 2 * reading.letters >= _letters(field)
        for field, reading in zip(fields, readings, strict=True)
    ]
    return any(ours) and all(known or " " not in field for field, known in zip(fields, ours, strict=True))


def _filled(pattern: _Pattern, fields: list[_Reading]) -> str:
    return _FIELD.sub(lambda field: fields[pattern.names.index(field[1])].told, pattern.told)


def _fields(text: str, literals: list[str]) -> list[str] | None:
    """Each literal at its first place, which takes no backtracking."""
    end = len(text) - len(literals[-1])
    if not (text.startswith(literals[0]) and text.endswith(literals[-1]) and any(literals)) or end < len(literals[0]):
        return None
    spans = [(0, len(literals[0]))]
    for literal in literals[1:-1]:
        if (at := text.find(literal, spans[-1][1], end)) < 0:
            return None
        spans.append((at, at + len(literal)))
    return [text[before[1] : after[0]] for before, after in pairwise([*spans, (end, len(text))])]
