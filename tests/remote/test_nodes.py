"""What a cluster's nodes do: many machines, one home folder, one folder of records."""

import os
import socket
import subprocess

from msgspec import UNSET

import sv_gui
from sv_gui.api.plans import make_plan, save_plan
from sv_gui.evidence.hardware import Device
from sv_gui.evidence.privacy import scrub
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.identifiers import read_identifiers
from sv_gui.inventory.root import Root
from sv_gui.store.journal import Journal, recover_interrupted
from tests.support.runs import COMMAND, QUICK, command, quick_run


def test_nodes_that_share_a_home_each_write_their_own_record(tmp_path, data_folder):
    choices = {"device": "cpu", "runtime": "numpy", "op": "matmul", "dtype": "fp32", "size": 64, "seconds": 0.01}
    plan, fleet, labels = save_plan(make_plan(**choices), tmp_path / "plan.json"), tmp_path / "fleet", ("n1", "../n 2")
    (tmp_path / "sitecustomize.py").write_text("import os, socket\nsocket.gethostname = lambda: os.environ['NODE']")
    nodes = [
        subprocess.Popen(
            [*COMMAND, "plan", plan, "--out", f"{fleet}/", "--label", label],
            env={**os.environ, "PYTHONPATH": str(tmp_path), "NODE": label},
        )
        for label in labels
    ]
    assert [node.wait() for node in nodes] == [0, 0]
    machines = [sv_gui.load(path).machine for path in fleet.iterdir()]
    assert {machine.label for machine in machines} == set(labels) and machines[0].id != machines[1].id


def test_another_nodes_journal_is_not_taken_for_a_dead_runs(lab, data_folder, monkeypatch):
    record = quick_run(lab).record
    (journal := Journal()).on_experiment(record.experiments[0], lab.inventory([]))
    # As on a file system whose locks do not reach across machines.
    journal._lock.release()
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(socket, "gethostname", lambda: "another node")
        assert not recover_interrupted()
    assert recover_interrupted()


def test_a_folder_named_for_the_user_is_hidden_outside_the_home_too(monkeypatch):
    monkeypatch.setenv("LOGNAME", "ada")
    assert scrub("/scratch/ada/env/python, /opt/adam, ada") == "/scratch/[user]/env/python, /opt/adam, ada"


def test_identifiers_are_recorded_only_when_asked_for(lab, tmp_path):
    assert quick_run(lab).record.machine.identifiers is UNSET
    assert command("run", *QUICK, "--size", 64, "--identify", "--out", tmp_path / "r.html").returncode == 0
    (machine,) = sv_gui.load(tmp_path / "r.html").machine.identifiers[:1]
    assert machine.host_name == socket.gethostname() and machine.host_name in (tmp_path / "r.html").read_text()


def test_serial_numbers_come_from_the_firmware_and_driver_or_are_unknown_with_a_reason(tmp_path):
    for name, text in (("class/dmi/id/product_serial", "S123\n"), ("bus/pci/devices/0000:03:00.0/unique_id", "ab12\n")):
        (path := tmp_path / "sys" / name).parent.mkdir(parents=True)
        path.write_text(text)
    card = Device(id="gpu0", kind=DeviceKind.GPU, name="A card", pci_address="0000:03:00.0")
    machine, found = read_identifiers([card], Root(tmp_path))
    assert (machine.serial, machine.uuid, list(machine.unknown)) == ("S123", None, ["uuid"])
    assert (found.subject, found.uuid, list(found.unknown)) == ("gpu0", "ab12", ["serial"])
