"""Many nodes' records, and forgeries, all made from one real acceptance test of an H100."""

import random
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from msgspec import structs

from sv_gui.evidence.checks import ChallengeCheck
from sv_gui.evidence.facts import Activity
from sv_gui.evidence.record import case_of, conclude
from sv_gui.store.record_file import read_record, sealed, write_record

H100 = Path(__file__).parents[1] / "records" / "v1-h100-accept.json"
_FIRST_START = datetime(2026, 3, 1, 9, tzinfo=UTC)


@cache
def _h100():
    return read_record(H100)


def _judged_again(result, **facts):
    return conclude(result.id, case_of(result), structs.replace(result.facts, **facts))


def slowed(result, factor):
    series = [structs.replace(s, times_ns=tuple(round(t * factor) for t in s.times_ns)) for s in result.facts.series]
    return _judged_again(result, series=series)


def disturbed_by(result, *causes):
    return _judged_again(result, activity=Activity(disturbances=causes))


def with_challenge(result, **changes):
    checks = [structs.replace(c, **changes) if isinstance(c, ChallengeCheck) else c for c in result.facts.checks]
    return _judged_again(result, checks=checks)


def gone_wrong(result):
    return with_challenge(result, projections=(1,) * 16)


def node(number, *, slower=1.0, noise=0.02, first=lambda result: result, **fields):
    """Each case's times get their own seeded noise. `first` changes the first result."""
    record, draw, identity = _h100(), random.Random(number), f"{number + 0xA0000:016x}"[::-1]
    results = [slowed(result, slower * (1 + draw.uniform(0, noise))) for result in record.results]
    usual = {
        "id": identity,
        "started": (_FIRST_START + timedelta(minutes=number)).isoformat(),
        "machine": structs.replace(record.machine, label=f"node{number:04}"),
        "experiments": tuple(structs.replace(found, id=f"{identity}-1") for found in record.experiments),
        "results": (first(results[0]), *results[1:]),
    }
    return sealed(structs.replace(record, **usual | fields))


def save(record, folder):
    """Under the name that the app would give it."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{datetime.fromisoformat(record.started):%Y-%m-%d-%H%M%S}-{record.id}.json"
    write_record(record, path)
    return path


def _rewritten(path, change):
    path.write_text(change(path.read_text("utf-8")), "utf-8")
    return path


def _stated_as_passed(result):
    return structs.replace(result, facts=gone_wrong(result).facts)


# Each saves a record that `sv-gui verify` refuses. The last two carry a correct digest.
FORGERIES = {
    "truncated": lambda n, folder: _rewritten(save(node(n), folder), lambda text: text[: len(text) // 2]),
    "emptied": lambda n, folder: _rewritten(save(node(n), folder), lambda text: ""),
    "edited": lambda n, folder: _rewritten(save(node(n), folder), lambda text: text.replace("80GB", "94GB")),
    "renamed format": lambda n, folder: _rewritten(save(node(n), folder), lambda t: t.replace("sv-gui-record", "x")),
    "verdict forged": lambda n, folder: save(node(n, first=_stated_as_passed), folder),
    "challenge forged": lambda n, folder: save(
        node(n, first=lambda result: with_challenge(result, projections=(1,) * 16, expected=(1,) * 16)), folder
    ),
}


def forged_under_other_rules(number):
    """It verifies, since other rules may have concluded otherwise; but its facts show a wrong answer."""
    return node(number, first=_stated_as_passed, rules_version=0)
