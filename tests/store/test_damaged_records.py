"""Records as editors save them, and as nobody should."""

import json
import os
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import structs

import sv_gui
from sv_gui.evidence.record import Record
from sv_gui.store.record_file import sealed, to_json
from tests.support.runs import quick_run

RELEASED = Path(__file__).parents[1] / "records/v1-h100-accept.json"
EXAMPLES = int(os.environ.get("SV_GUI_EXAMPLES", 150))
seeded = settings(max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
ODD_VALUES = [None, True, 0, -1, 1, 2**63, 10**400, 0.0, -1.5, 1e-320, 1e308, "", "nan", "{0}<b>\n", [], [0], {}]
REMOVED = object()


@pytest.fixture(scope="module")
def record(lab):
    found = quick_run(lab, device="sim0", runtime=None, size=[32, 64], label="Año µ").record
    return structs.replace(found, notes="línea 1\nlínea 2")


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda content: json.dumps(content, separators=(",", ":")),
        lambda content: json.dumps(content, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
        lambda content: "\n" + json.dumps(reordered(content), indent=4, ensure_ascii=False).replace("\n", " \r"),
    ],
)
def test_a_record_saved_again_by_an_editor_reads_the_same(record, saved, encoding, tmp_path):
    (tmp_path / "r.json").write_bytes(saved(json.loads(to_json(record))).encode(encoding))
    assert sv_gui.load(tmp_path / "r.json") == record


@pytest.mark.parametrize("name", ["r.json", "r.html", "r.journal"])
def test_a_gigabyte_is_refused_by_its_size(name, tmp_path):
    with (tmp_path / name).open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(sv_gui.NotARecord, match="at most 256 MiB"):
        sv_gui.load(tmp_path / name)


@pytest.mark.parametrize("depth", [*range(700, 1000, 20), 100_000])
def test_deep_nesting_inside_a_record_is_refused(record, depth, tmp_path):
    nested = f'{{"extra": {"[" * depth}{"]" * depth},'.encode()
    (tmp_path / "r.json").write_bytes(to_json(record).replace(b"{", nested, 1))
    with pytest.raises(sv_gui.RecordError, match=r"nested too deeply|edited"):
        sv_gui.load(tmp_path / "r.json")


def places(value, path=()):
    """Every place in a document; of a list of numbers, only the first."""
    if isinstance(value, list):
        inner = list(enumerate(value[:1] if value and isinstance(value[0], int | float) else value))
    else:
        inner = value.items() if isinstance(value, dict) else ()
    for key, item in inner:
        yield (*path, key)
        yield from places(item, (*path, key)) if key != "offers" else ()


def changed(record, path, value):
    parent = content = json.loads(msgspec.json.encode(record))
    for key in path[:-1]:
        parent = parent[key]
    if value is REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return content


@pytest.fixture(scope="module")
def damaged(record):
    """Changes one value in a run, or in an acceptance test cut down to three results."""
    accepted = sv_gui.load(RELEASED)
    results = (accepted.results[0], *accepted.results[-2:])
    experiment = structs.replace(accepted.experiments[0], results=tuple(result.id for result in results))
    records = record, sealed(structs.replace(accepted, results=results, experiments=(experiment,)))
    paths = [list(places(json.loads(to_json(each)))) for each in records]

    def one_of_them(random):
        at = random.randrange(len(records))
        return records[at], changed(records[at], random.choice(paths[at]), random.choice([*ODD_VALUES, REMOVED]))

    return one_of_them


@seeded
@given(st.randoms(use_true_random=True))
def test_any_changed_value_ends_in_a_clear_error_or_the_same_evidence(damaged, tmp_path, random):
    record, content = damaged(random)
    (tmp_path / "r.json").write_text(json.dumps(content))
    try:
        found = sv_gui.load(tmp_path / "r.json")
    except sv_gui.RecordError as error:
        assert "r.json" in str(error)
    else:
        assert structs.replace(found, notes="") == structs.replace(record, notes="")


@seeded
@given(st.randoms(use_true_random=True), st.sampled_from([".html", ".md", ".csv", ".svg", ".pdf", ".png"]))
def test_under_a_fresh_digest_it_is_refused_or_exported(damaged, tmp_path, monkeypatch, random, suffix):
    record, content = damaged(random)
    # Replaying them in a new worker for each example would take minutes.
    expected = {r.shape: r.facts.checks[0].expected for r in record.results}
    monkeypatch.setattr(sv_gui.Lab, "expected_projections", lambda _lab, case: expected.get(case.shape))
    with suppress(msgspec.ValidationError):
        (tmp_path / "r.json").write_bytes(to_json(sealed(msgspec.convert(content, Record))))
        try:
            assert sv_gui.export_to(tmp_path / "r.json", tmp_path / f"out{suffix}").stat().st_size
        except sv_gui.RecordError as error:
            assert "r.json" in str(error)
