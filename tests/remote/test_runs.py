"""Inventory, tests and studies through a real sshd."""

import json
import socket
import subprocess
import threading

import pytest

import sv_gui
from sv_gui import Host, HostError, Lab
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.protocol.runtimes import TPU_CONSENT
from tests.remote.rig import ALIAS
from tests.support.runs import COMMAND, QUICK, all_end, beneath_matmul, command, quick_run


class After(sv_gui.Listener):
    """Does something once the second case has begun to compute."""

    def __init__(self, action):
        self._action, self._results = action, 0

    def on_result(self, result):
        self._results += 1
        if self._results == 1:
            threading.Timer(0.3, self._action).start()


def test_a_run_computes_there_over_one_login_and_leaves_nothing_behind(server, plant, data_folder):
    plant("os.abort()")
    heard, logins = [], server.logins

    class Plot(sv_gui.Listener):
        def on_samples(self, samples):
            heard.append(samples)

    with Lab(host=ALIAS) as lab:
        first, second = quick_run(lab, listener=Plot()), quick_run(lab, op="add")
        there = server.processes()
    assert first.ok and second.ok and heard and server.logins == logins + 1
    assert first.path.parent == data_folder / "records" and sv_gui.verify(first.path).ok
    assert not list(server.data.rglob("*.json"))
    assert first.record.machine.id == next(server.data.rglob("machine-id.txt")).read_text()
    assert len(there) == 3 and all_end(there)
    assert not list(server.folder.glob("c[0-9]*")), "no shared connection stays open"


def test_the_commands_take_a_host(server, tmp_path):
    details = ["--user", server.user, "--port", server.port, "--key-file", server.key]
    done = command("run", *QUICK, "--size", 64, "--host", " 127.0.0.1 ", *details, "--out", tmp_path / "r.json")
    assert done.returncode == 0, done.stderr
    listed = json.loads(command("devices", "--json", "--host", f"{server.user}@{ALIAS}:{server.port}").stdout)
    assert listed["devices"][0]["stage"] == "exposed"
    assert listed["machine"]["id"] == sv_gui.load(tmp_path / "r.json").machine.id != quick_run(None).record.machine.id


@pytest.mark.parametrize(
    ("study", "options"),
    [
        ("soak", {"runtime": "numpy", "size": 64, "seconds": 0.5, "memory_percent": 0.05}),
        ("selftest", {"runtime": "numpy", "dtype": "fp32"}),
    ],
)
def test_studies_run_there(server, plant, study, options):
    plant("os.abort()")
    done = getattr(sv_gui, study)(host=ALIAS, device="cpu", **options)
    assert done.ok and sv_gui.verify(done).ok


def test_network_time_enters_no_clock(server, proxy):
    with Lab(host=Host(ALIAS, port=proxy.port), simulated=["sound"]) as lab:
        lab.inventory(["numpy", "simulated"])
        # Thousands of times what these products take, so one crossing inside a clock could not be missed.
        proxy.delay_s = 0.25
        results = quick_run(lab, device=["cpu", "sim0"], runtime=["numpy", "simulated"]).results
    medians = {(r.device, clock): found.median_s for r in results for clock, found in r.statistics.items()}
    assert {clock for _, clock in medians} >= {"device", "with_transfers", "request"}
    assert max(medians.values()) < proxy.delay_s


@pytest.mark.parametrize("how", ["dropped", "silent"])
def test_a_lost_link_keeps_finished_results_and_blames_no_device(server, proxy, how):
    server.plant(beneath_matmul("if len(a) == 48: time.sleep(600)"))
    there = []

    def cut():
        there.extend(server.processes())
        proxy.drop() if how == "dropped" else setattr(proxy, "silent", True)

    with Lab(host=Host(ALIAS, port=proxy.port), patience_s=6) as lab:
        run = quick_run(lab, size=[32, 48, 64], listener=After(cut))
        assert [result.outcome for result in run.results] == [Outcome.PASSED, Outcome.CANCELLED]
        assert how in run.link_error and how in run.results[1].reason
        assert run.record.status == "interrupted" and not run.ok and sv_gui.verify(run.path).ok
        assert there and all_end(there)
        proxy.silent = False
        assert quick_run(lab).ok, "the next run logs in again"


def test_a_soak_that_went_wrong_before_the_link_dropped_stays_wrong(server, proxy):
    server.plant(beneath_matmul(f"if os.path.exists({str(server.data / 'fail')!r}): out[0, 0] += 1"))

    class Meddler(sv_gui.Listener):
        def on_pulse(self, device, pulse):
            proxy.drop() if pulse.mismatches else (server.data / "fail").touch()

    options = {"device": "cpu", "runtime": "numpy", "size": 64, "seconds": 60, "memory_percent": 0}
    run = sv_gui.soak(host=Host(ALIAS, port=proxy.port), listener=Meddler(), **options)
    assert run.link_error and run.results[-1].outcome is Outcome.WRONG_RESULT and sv_gui.verify(run.path).ok


def test_consent_to_the_tpu_runtime_reaches_the_host_only_once_given(server, monkeypatch):
    server.plant(f"sys.exit('consent: ' + os.environ.get({TPU_CONSENT!r}, 'none'))")
    with Lab(host=ALIAS) as lab:
        assert "consent: none" in lab.inventory(["numpy"]).runtimes[0].error
        monkeypatch.setenv(TPU_CONSENT, "1")
        lab.forget()
        assert "consent: 1" in lab.inventory(["numpy"]).runtimes[0].error


def test_a_worker_that_crashes_there_costs_one_case(server):
    server.plant(beneath_matmul("if len(a) == 48: os.abort()"))
    before, hit, after = quick_run(None, host=ALIAS, size=[32, 48, 64]).results
    assert before.verified and after.verified and "crashed" in hit.reason


def test_stop_ends_a_call_there_and_keeps_the_link(server):
    server.plant(beneath_matmul("if len(a) == 48: time.sleep(600)"))
    stop, logins = threading.Event(), server.logins
    with Lab(host=ALIAS) as lab:
        run = quick_run(lab, size=[32, 48, 64], stop=stop, listener=After(stop.set))
        assert quick_run(lab).ok
    assert run.record.status == "stopped" and run.results[0].verified and server.logins == logins + 1


def test_killing_the_app_ends_everything_there(server):
    server.plant(beneath_matmul("if len(a) == 48: time.sleep(600)"))
    arguments = [*COMMAND, "run", *QUICK, "--size", "32", "--size", "48", "--host", ALIAS]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as app:
        assert b"Verified" in app.stderr.readline()
        there = server.processes()
        app.kill()
    assert there and all_end(there)


def test_two_labs_on_one_host_take_turns(server):
    waited, stop = [], threading.Event()

    def hear(news):
        waited.append(news.name)
        stop.set()

    with Lab(host=ALIAS) as first, Lab(host=ALIAS) as second:
        with (
            first.leased(threading.Event(), hear),
            pytest.raises(Exception, match="Stopped"),
            second.leased(stop, hear),
        ):
            pytest.fail("both hold the lease")
        assert waited == ["Waiting for other work on this machine"] and quick_run(second).ok


def test_another_machine_at_the_same_address_is_not_taken_for_the_first(server, proxy):
    with Lab(host=Host(ALIAS, port=proxy.port), on_lost=lambda _: lost.set()) as lab:
        lost = threading.Event()
        lab.inventory([])
        next(server.data.rglob("machine-id.txt")).write_text("rented-anew")
        proxy.drop()
        assert lost.wait(10)
        with pytest.raises(HostError, match="another machine"):
            quick_run(lab)
        lab.forget()
        assert lab.inventory([]).machine.id == "rented-anew"


NAMED = """
import platform, socket
os.environ.update(LOGNAME="ada-l", USER="ada-l")
platform.node = socket.gethostname = lambda: "rack7.example"
"""
TELLTALE = "('ada-l@rack7.example rack7 ' + os.path.expanduser('~/model.bin'))"


def test_a_record_names_no_user_host_or_home_even_in_errors(server):
    mishaps = (
        f"if len(a) == 32: raise OSError({TELLTALE})\n"
        f"if len(a) == 48: print({TELLTALE}, file=sys.stderr, flush=True); os._exit(3)\n"
        f"if len(a) == 64: os.write(4, {TELLTALE}.encode() + b'\\n')"
    )
    broken = f"if sys.argv[-1] == 'torch': sys.exit({TELLTALE})\n"
    server.plant(NAMED + broken + beneath_matmul(mishaps), worker=None)
    run = quick_run(None, host=f"{server.user}@{ALIAS}", runtime=["numpy", "torch"], size=[32, 48, 64])
    assert all("[user]@[host] [host] ~/model.bin" in result.reason for result in run.results[:3])
    text = run.path.read_text()
    for secret in ("ada-l", "rack7", str(server.folder), ALIAS, "127.0.0.1", "identifiers"):
        assert secret not in text


def test_identify_adds_that_machines_name(server):
    server.plant(NAMED, worker=None)
    run = quick_run(None, host=ALIAS, identify=True)
    assert run.record.machine.identifiers[0].host_name == "rack7.example" != socket.gethostname()
    assert sv_gui.verify(run.path).ok
