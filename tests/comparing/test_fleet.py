import json
import shutil

from msgspec import structs

import sv_gui
from sv_gui.api import reading
from sv_gui.evidence.fleet import Flag, Node, fleet_of
from sv_gui.evidence.summary import summary_of
from tests.support.records import FORGERIES, forged_under_other_rules, gone_wrong, node, save, slowed
from tests.support.runs import command, quick_run


def flags(*records, expected=None):
    found = fleet_of([Node(record.machine.label, "", summary_of(record)) for record in records], expected)
    return {member.node: member.flag for member in found.flagged}


def test_healthy_nodes_that_scatter_are_not_flagged():
    assert flags(*(node(number, slower=1 + number / 150, noise=0.08) for number in range(12))) == {}


def test_failed_slow_unfinished_and_missing_are_flagged():
    bare = node(8, results=(), experiments=())
    assert flags(
        *map(node, range(4)),
        node(4, first=gone_wrong),
        node(5, slower=1.2),
        node(6, first=lambda result: slowed(result, 1.6)),
        node(7, status="interrupted"),
        structs.replace(bare, devices=bare.devices[:1]),
        node(9, results=(), experiments=()),
        expected=11,
    ) == {
        "node0004": Flag.FAILED,
        "node0005": Flag.SLOW,
        "node0006": Flag.SLOW,
        "node0007": Flag.UNFINISHED,
        "node0008": Flag.MISSING,
        "node0009": Flag.UNVERIFIED,
        "": Flag.MISSING,
    }


def test_of_two_nodes_the_slower_is_flagged():
    assert flags(node(0), node(1, slower=1.25)) == {"node0001": Flag.SLOW}


def test_another_model_is_not_held_against_these():
    other = node(3, slower=3)
    other = structs.replace(other, experiments=(structs.replace(other.experiments[0], kind="peak"),))
    other = structs.replace(
        other, devices=(other.devices[0], structs.replace(other.devices[1], name="NVIDIA H100 PCIe"))
    )
    assert flags(node(0), node(1), other) == {}


def test_no_forgery_counts_as_verified_however_the_records_are_read(tmp_path, monkeypatch):
    for number in range(2):
        save(node(number), tmp_path)
    forged = {str(forge(number, tmp_path)) for number, forge in enumerate(FORGERIES.values(), 10)}
    save(forged_under_other_rules(20), tmp_path)
    found = sv_gui.fleet(tmp_path)
    assert {member.file for member in found.flagged if member.flag is Flag.DAMAGED} == forged
    assert [member.node for member in found.flagged if member.flag is Flag.FAILED] == ["node0020"]
    assert {member.node for member in found.members if member.verified} == {"node0000", "node0001"}
    assert {spread.devices for spread in found.spreads} == {2}
    monkeypatch.setattr(reading, "_BYTES_FOR_A_PROCESS", 1)
    assert sv_gui.fleet(tmp_path).members == found.members


def test_the_command_counts_each_run_once_and_leaves_other_files_out(lab, data_folder, tmp_path):
    (folder := tmp_path / "fleet").mkdir()
    shutil.copy((run := quick_run(lab, label="n1")).path, folder / "a.json")
    sv_gui.export_to(run, folder / "b.html")
    sv_gui.save_plan(sv_gui.make_plan(), folder / "plan.json")
    done = command("compare", folder, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["nodes"], found["devices"][0]["node"]) == (0, 1, "n1")
    assert [file["file"] for file in found["skipped"]] == ["b.html", "plan.json"]
    done = command("compare", folder, "--nodes", 2, "--out", tmp_path / "fleet.csv")
    assert done.returncode == 1 and "expected from 2 nodes" in done.stdout
    assert "missing" in (tmp_path / "fleet.csv").read_text("utf-8")


def test_a_node_that_ran_twice_does_not_stand_in_for_a_missing_one():
    assert flags(node(0), node(1), node(2, machine=node(1).machine), expected=3) == {"": Flag.MISSING}
