import json
import os
import shutil
import subprocess
import sys

import pytest
from msgspec import structs

import sv_gui
from sv_gui.api.library import open_library
from sv_gui.store.folders import records_folder
from sv_gui.store.library import Library
from sv_gui.store.record_file import read_record, sealed
from tests.support.records import FORGERIES, H100, forged_under_other_rules, gone_wrong, node, save
from tests.support.runs import quick_run

pytestmark = pytest.mark.usefixtures("data_folder")


def ids(search="", **options):
    return [entry.summary.id for entry in sv_gui.history(search, **options)]


def test_runs_are_found_by_their_words_however_they_are_typed(lab):
    first, second = quick_run(lab, label="Münich 1"), quick_run(lab, size=96, dtype="fp64")
    sv_gui.set_notes(second.path, "After the\r\nBIOS update")
    assert set(ids()) == {first.record.id, second.record.id}
    assert ids("  MUNICH ") == ids("64 × 64 x 64") == [first.record.id]
    assert ids("bios FP64 verified") == [second.record.id]
    assert ids("bios munich") == []
    assert sv_gui.verify(second.path).ok


def test_notes_leave_a_released_record_and_its_digest_whole():
    path = open_library().add(read_record(H100), H100)[0]
    sv_gui.set_notes(path, note := '<b>"ñ"</b> =1+1')
    assert read_record(path) == structs.replace(read_record(H100), notes=note)
    with pytest.raises(ValueError, match="at most 20,000"):
        sv_gui.set_notes(path, "x" * 20_001)


def test_an_import_takes_each_run_once_and_keeps_every_note(lab, tmp_path):
    run = quick_run(lab)
    (folder := tmp_path / "sent").mkdir()
    sv_gui.export_to(structs.replace(run.record, notes="from the report"), folder / "a.html")
    resaved = json.dumps(json.loads(run.path.read_text("utf-8")) | {"notes": "resaved"}, indent=4, sort_keys=True)
    (folder / "b.json").write_text(resaved, "utf-8-sig", newline="\r\n")
    (folder / "other.json").write_text("{}")
    run.path.unlink()
    outcome = sv_gui.import_records(folder)
    assert (len(outcome.added), outcome.duplicates, outcome.refused) == (1, outcome.added, [])
    assert sv_gui.import_records(folder).added == []
    (entry,) = sv_gui.history()
    assert entry.summary.notes == "from the report\n\nresaved"
    assert sv_gui.device_catalogue().experiments == 1
    assert "not an SV GUI record" in sv_gui.import_records(folder / "other.json").refused[0]


def test_forgeries_are_not_imported_and_count_for_nothing_if_put_there(tmp_path):
    for number, forge in enumerate(FORGERIES.values()):
        forge(number, tmp_path / "sent")
    outcome = sv_gui.import_records(tmp_path / "sent")
    assert (outcome.added, len(outcome.refused)) == ([], len(FORGERIES))
    shutil.move(tmp_path / "sent", records_folder())
    assert [entry.summary for entry in sv_gui.history("does not verify")] == [None] * len(FORGERIES)
    assert sv_gui.device_catalogue() == ([], 0)


def test_an_edit_is_seen_though_size_and_time_are_kept(lab):
    path = quick_run(lab, label="aaaa").path
    before = path.stat()
    assert sv_gui.history()[0].summary
    path.write_bytes(path.read_bytes().replace(b"aaaa", b"bbbb"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "edited" in sv_gui.history()[0].reading.problem


def test_known_records_are_not_read_again_unless_the_index_is_damaged(lab, data_folder):
    quick_run(lab)
    entries = sv_gui.history()
    assert Library(lambda paths: []).entries(read_at_most=0) == entries
    index = data_folder / "records.index"
    index.write_bytes(index.read_bytes().replace(b"verified", b"failed"))
    assert Library(lambda paths: []).entries(read_at_most=0)[0].reading is None
    assert sv_gui.history() == entries


def test_deletion_is_undone_and_never_reaches_outside_the_library(lab, tmp_path):
    run = quick_run(lab)
    content, moved = run.path.read_bytes(), sv_gui.delete_records(run.path)
    assert (ids(), ids(deleted=True)) == ([], [run.record.id])
    assert sv_gui.restore_records(*moved) == [run.path] and run.path.read_bytes() == content
    with pytest.raises(ValueError, match="is not in"):
        sv_gui.delete_records(sv_gui.export_to(run, tmp_path / "elsewhere.json"))
    with pytest.raises(ValueError, match="is not in"):
        open_library().erase([run.path])


def test_two_copies_keep_both_notes_even_across_a_deletion(lab):
    path, one, other = quick_run(lab).path, open_library(), open_library()
    one.set_notes(path, "mine", before="")
    moved = one.delete([path])
    assert other.delete([path]) == []
    other.set_notes(path, "theirs", before="")
    assert not path.exists()
    assert read_record(one.restore(moved)[0]).notes == "mine\n\ntheirs"


def test_importing_a_deleted_record_brings_it_back_so_that_undo_makes_no_second_copy(lab, tmp_path):
    path = quick_run(lab).path
    (sent := tmp_path / "sent.json").write_bytes(path.read_bytes())
    sv_gui.set_notes(path, "mine")
    sv_gui.set_notes(sent, "theirs")
    moved = sv_gui.delete_records(path)
    assert sv_gui.import_records(sent).added == [path]
    open_library().restore(moved)
    assert [entry.summary.notes for entry in sv_gui.history()] == ["mine\n\ntheirs"]
    assert ids(deleted=True) == []


WORK = """
import sys
from pathlib import Path
from sv_gui.api.library import import_into, open_library
library, name = open_library(), sys.argv[1]
outcome = import_into(library, [Path(sys.argv[2])])
(path,) = outcome.added + outcome.duplicates
for turn in range(20):
    library.add_notes(path, f"[{name}{turn}]")
    library.restore(library.delete([path]))
"""


def test_copies_that_work_at_once_lose_nothing(lab, tmp_path):
    sent = quick_run(lab).path.rename(tmp_path / "sent.json")
    copies = [subprocess.Popen([sys.executable, "-c", WORK, name, sent]) for name in "ab"]
    assert [copy.wait() for copy in copies] == [0, 0]
    (entry,) = sv_gui.history()
    assert sorted(entry.summary.notes.split()) == sorted(f"[{name}{turn}]" for name in "ab" for turn in range(20))
    assert ids(deleted=True) == []


def test_the_catalogue_counts_an_experiment_once_and_tells_configurations_apart():
    both = node(0)
    on_cpu = structs.replace(both.results[0], id="r99", device="cpu", role="contrast")
    experiment = structs.replace(both.experiments[0], results=(*both.experiments[0].results, "r99"))
    path = save(
        sealed(structs.replace(both, results=(*both.results, on_cpu), experiments=(experiment,))), records_folder()
    )
    path.with_name("copy.json").write_bytes(path.read_bytes())
    cards = (both.devices[0], structs.replace(both.devices[1], driver_version="999.1"))
    save(node(1, devices=cards, first=gone_wrong), records_folder())
    save(forged_under_other_rules(2), records_folder())
    cpu, usual, newer = (found := sv_gui.device_catalogue()).configurations
    assert found.experiments == 3
    assert (cpu.manufacturer, cpu.status.word, len(cpu.experiments)) == ("Intel", "Verified", 1)
    assert cpu.experiments.keys() < usual.experiments.keys()
    assert "driver 999.1" in newer.title and newer.device == usual.device
    for failed in (usual, newer):
        assert failed.status.word == "1 case failed"
        assert failed.proofs[0].telling[0].rate() is None


def test_simulated_devices_are_no_part_of_the_catalogue(lab):
    quick_run(lab, device="sim0", runtime="simulated", contrast=False)
    assert sv_gui.history()[0].summary.status.word == "Simulated only"
    found = sv_gui.device_catalogue()
    assert found.experiments == 0 and not any(configuration.tries for configuration in found.configurations)


def test_a_failed_plan_is_found_as_failed_and_exported_with_its_notes(lab, tmp_path):
    options = {"device": "cpu", "runtime": "numpy", "op": "add", "size": 64}
    run = sv_gui.run_plan(sv_gui.make_plan("run", expect=[{"device": "tpu"}], **options), lab=lab)
    sv_gui.set_notes(run.path, "RMA 42")
    (entry,) = sv_gui.history('failed, "rma 42"')
    for source in (run, entry):
        assert "RMA 42" in sv_gui.export_to(source, tmp_path / "report.md").read_text("utf-8")
    assert len(sv_gui.delete_records(entry)) == 1
