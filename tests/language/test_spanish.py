"""What a Spanish reader gets, and what a record keeps."""

import re
import threading
from pathlib import Path

import pytest
from msgspec import structs

import sv_gui
from sv_gui.evidence.quantities import rate
from sv_gui.evidence.verdict import judge
from sv_gui.evidence.wording import reworded
from sv_gui.language import current_language, retold, speaking, system_language
from tests.support.english import english_in
from tests.support.runs import quick_run

RELEASED = Path(__file__).parents[1] / "records/v1-h100-accept.json"


@pytest.fixture(scope="module")
def records(lab):
    with speaking("es"):
        run = quick_run(lab, device=["sim0", "npu3"], runtime=None, op=["matmul", "add"], dtype=["fp32", "int4"])
        faults = sv_gui.selftest(lab=lab, runtime="numpy")
    return {"run": run.record, "faults": faults.record, "released": sv_gui.load(RELEASED)}


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "es_MX.UTF-8"}, "es"),
        ({"LANG": "es_ES", "LC_ALL": "C"}, "en"),
        ({"LANGUAGE": "ca:es:en", "LANG": "ca_ES"}, "es"),
        ({"LANG": "et_EE"}, "en"),
    ],
)
def test_the_default_is_the_first_of_the_systems_languages_that_there_is(variables, language, monkeypatch):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert system_language() == language


def test_a_choice_holds_for_its_block_and_its_thread():
    seen = []
    with speaking(" Español "):
        other = threading.Thread(target=lambda: seen.append(current_language()))
        other.start()
        other.join()
        seen.append(current_language())
    assert [*seen, current_language()] == ["en", "es", "en"]


def test_a_record_made_by_a_spanish_reader_is_english(records, tmp_path):
    for name in ("run", "faults"):
        text = sv_gui.export_to(records[name], tmp_path / "r.json", language="es").read_text("utf-8")
        assert not re.search(r"[áéíóúñ\u202f]|salida|dispositivo", text)


@pytest.mark.parametrize("name", ["run", "faults", "released"])
def test_a_spanish_report_has_no_english_left(records, name, tmp_path):
    record = records[name]
    page = sv_gui.export_to(record, tmp_path / "r.md", language="es").read_text("utf-8")
    cells = [cell for line in page.splitlines() if "sv-gui " not in line for cell in line.split(" | ")]
    # Commands, lists of versions and the names of kernels are not ours to translate.
    assert english_in(re.sub(r"El más largo: .*", "", cell) for cell in cells) == []
    assert "La salida es correcta" in page or name == "faults"


def test_a_stored_reason_is_retold_as_the_verdict_would_word_it_in_spanish(records):
    with speaking("es"):
        for result in map(reworded, (*records["faults"].results, *records["run"].results)):
            fresh = judge(result, result.facts)
            retelling = (text.replace("\u202f", "") for text in (result.reason, result.timing_reason))
            assert tuple(retelling) == (fresh.reason.replace("\u202f", ""), fresh.timing_reason.replace("\u202f", ""))


def test_names_labels_and_notes_are_never_translated(records):
    record, words = records["run"], "The call failed"
    devices = tuple(structs.replace(device, name=words) for device in record.devices)
    record = structs.replace(record, notes=words, devices=devices, machine=structs.replace(record.machine, label=words))
    with speaking("es"):
        told = reworded(record)
        assert retold(words) != words
    assert told.notes == told.machine.label == told.devices[0].name == words


@pytest.mark.parametrize(
    ("stored", "told"),
    [
        ("The call failed: CUDA error: out of range", "La llamada falló: CUDA error: out of range"),
        ("a, {0}.json is missing.", "a, {0}.json no existe."),
        ("Segmentation fault in the driver for this card.", "Segmentation fault in the driver for this card."),
        ("a of " * 5000, "a of " * 5000),
        ("", ""),
    ],
    ids=range(5),
)
def test_what_is_not_ours_stays_as_it_is(stored, told):
    with speaking("es"):
        assert retold(stored) == told


def test_thousands_are_never_set_off_by_a_comma():
    with speaking("es"):
        assert rate(1.409e15, "FLOP") == "1\u202f409 TFLOP/s"
        assert "1\u202f037 llamadas" in retold("1,037 later calls")
