import getpass
import json
import socket
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import structs

import sv_gui
from sv_gui.evidence.checks import Deviation, storable
from sv_gui.evidence.record import Record
from sv_gui.store.record_file import record_schema, sealed
from tests.support.runs import quick_run


@pytest.fixture(scope="module")
def run(lab):
    return quick_run(lab, device=["cpu", "sim0", "npu7"], runtime=["numpy", "simulated"])


@pytest.fixture
def saved(run, tmp_path):
    def save(content):
        (tmp_path / "r.json").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "r.json"

    return save


def test_a_record_follows_its_schema_and_reads_back_whole(run):
    content = json.loads(run.path.read_text("utf-8"))
    jsonschema.validate(content, record_schema())
    assert {"device", "runtime", "operation", "dtype", "stage", "outcome"} <= set(content["results"][0])
    assert sv_gui.load(run.path) == run.record


def test_a_record_names_no_person_or_host(run):
    text = run.path.read_text("utf-8")
    for private in (f'"{getpass.getuser()}"', f'"{socket.gethostname()}"', f"{Path.home()}/"):
        assert private not in text


def test_saving_again_in_an_editor_or_adding_notes_changes_nothing(run, saved):
    content = json.loads(run.path.read_text("utf-8"), parse_float=lambda t: int(f) if (f := float(t)) % 1 == 0 else f)
    text = json.dumps(content | {"notes": "mine"}, indent=4, sort_keys=True).replace("\n", "\r\n")
    assert sv_gui.load(saved("\ufeff" + text)) == structs.replace(run.record, notes="mine")


@pytest.mark.parametrize(
    ("damage", "error", "word"),
    [
        (lambda text: text[: len(text) // 2], sv_gui.DamagedRecord, "truncated"),
        (lambda text: text.replace('"refused"', '"passed"'), sv_gui.DamagedRecord, "edited"),
        (lambda text: text.replace('"stage": "verified"', '"stage": 7'), sv_gui.DamagedRecord, "edited"),
        (lambda text: text.replace('"schema_version": ', '"schema_version": 9'), sv_gui.NotARecord, "newer"),
        (lambda _: '{"results": []}', sv_gui.NotARecord, "other JSON"),
        (lambda _: "[" * 100_000, sv_gui.NotARecord, "nested"),
        (lambda _: b"\x89PNG\r\n", sv_gui.NotARecord, "UTF-8"),
        (lambda _: "", sv_gui.NotARecord, "empty"),
    ],
)
def test_a_bad_file_is_called_what_it_is(run, saved, damage, error, word):
    with pytest.raises(error, match=word):
        sv_gui.load(saved(damage(run.path.read_text("utf-8"))))


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.floats(0, 1), st.binary(max_size=3), st.integers(0, 3))
def test_damage_anywhere_ends_in_a_clear_error_or_the_same_record(run, saved, where, inserted, removed):
    data = run.path.read_bytes()
    at = int(where * len(data))
    try:
        record = sv_gui.load(saved(data[:at] + inserted + data[at + removed :]))
    except sv_gui.RecordError as error:
        assert "r.json" in str(error)
    else:
        assert record.results == run.record.results


def forged(run, change):
    content = json.loads(msgspec.json.encode(run.record))
    change(content["results"][0], content["results"][0]["facts"])
    return sealed(msgspec.convert(content, Record))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda result, _: result.update(rate_per_s=1e15), "rate_per_s"),
        (lambda result, _: result["statistics"]["device"].update(median_s=1e-9), "statistics"),
        (lambda _, facts: facts.update(witness=None), "its facts give unproven"),
        (lambda _, facts: facts["checks"][0].update(projections=[1], expected=[1]), "from its seed"),
        (lambda result, _: result.update(seed=9), "from its seed"),
        (lambda result, _: result.update(shape=[2**31, 2**31, 2**31]), "shape"),
    ],
)
def test_a_fresh_digest_does_not_hide_a_verdict_that_does_not_follow(run, change, words):
    assert sv_gui.verify(run).ok
    assert words in " ".join(sv_gui.verify(forged(run, change)).problems)


def test_under_other_rules_both_verdicts_are_shown_and_nothing_fails(run):
    record = structs.replace(forged(run, lambda _, facts: facts.update(witness=None)), rules_version=0)
    audit = sv_gui.verify(record)
    assert audit.ok and "passed" in audit.remarks[0] and "unproven" in audit.remarks[0]


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_numbers_that_json_lacks_are_spelled_out_and_never_pass(value):
    found = Deviation(compared=1, error=storable(float(value)), limit=1.0, row=0, column=0)
    assert not msgspec.json.decode(msgspec.json.encode(found), type=Deviation).holds


def test_a_folder_that_cannot_be_written_keeps_the_record_in_memory(lab, data_folder, tmp_path):
    data_folder.write_text("a file is in the way")
    run = quick_run(lab)
    assert run.path is None and "could not be saved" in run.save_error and run.ok
    assert sv_gui.verify(sv_gui.export_to(run, tmp_path / "elsewhere.json")).ok


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("records/*.json")), ids=lambda path: path.name)
def test_records_of_released_formats_open_verify_and_export(path, tmp_path):
    record = sv_gui.load(path)
    assert sv_gui.verify(record).problems == []
    assert record.devices[-1].name in sv_gui.export_to(record, tmp_path / "report.html").read_text("utf-8")


def test_the_shipped_schema_is_the_current_one(run):
    shipped = json.loads((Path(sv_gui.__file__).parent / "resources/record.schema.json").read_text("utf-8"))
    jsonschema.validate(json.loads(run.path.read_text("utf-8")), shipped)
    fields = [
        {name: set(part.get("properties", ())) for name, part in s["$defs"].items()} for s in (shipped, record_schema())
    ]
    assert fields[0] == fields[1], "write it again with `sv-gui schema`"
