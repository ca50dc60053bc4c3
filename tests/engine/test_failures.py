"""What befalls a worker costs one case, named as such, and the run goes on."""

import subprocess
import threading
import time

import psutil
import pytest

import sv_gui
from sv_gui import Lab
from sv_gui.evidence.vocabulary import Outcome, Stage
from tests.support.runs import COMMAND, QUICK, all_end, beneath_matmul, quick_run

MISHAPS = {
    "crash": ("os.abort()", Outcome.ERROR, "crashed"),
    "exit": ("os._exit(3)", Outcome.ERROR, "exit status 3"),
    "hang": ("time.sleep(600)", Outcome.TIMEOUT, "hung"),
    "killed": ("os.kill(os.getpid(), 9)", Outcome.ERROR, "out of memory"),
    "no memory": ("raise MemoryError", Outcome.ERROR, "out of memory"),
    "rubbish": ("os.write(4, b'\\xff rubbish\\n')", Outcome.ERROR, "rubbish"),
    "exception": ("raise OSError(os.path.expanduser('~/secret'))", Outcome.ERROR, "OSError: ~/secret"),
}


@pytest.mark.parametrize("name", MISHAPS)
def test_a_mishap_costs_one_case(plant, name):
    code, outcome, words = MISHAPS[name]
    plant(beneath_matmul(f"if len(a) == 48: {code}"))
    with Lab(patience_s=4) as lab:
        before, hit, after = quick_run(lab, size=[32, 48, 64]).results
    assert before.verified and after.verified
    assert hit.outcome is outcome and words in hit.reason


def test_native_prints_disturb_nothing(plant):
    plant("print('a banner', end='', flush=True)\n" + beneath_matmul("os.write(1, b'noise ' * 500)"))
    with Lab() as lab:
        assert quick_run(lab).ok


@pytest.mark.parametrize("code", ["sys.modules['torch'] = None", "os.abort()"])
def test_a_broken_torch_leaves_numpy_working(plant, code):
    plant(code, worker="torch")
    with Lab() as lab:
        assert quick_run(lab, runtime=None).ok
        (refused,) = quick_run(lab, runtime="torch").results
    assert refused.outcome is Outcome.REFUSED and "torch" in refused.reason


def test_an_absent_device_is_refused_and_never_replaced(lab):
    run = quick_run(lab, device=["npu7", "tpu9"], runtime=None)
    assert [(r.device, r.stage, r.outcome) for r in run.results] == [
        (name, Stage.DETECTED, Outcome.REFUSED) for name in ("npu7", "tpu9")
    ]
    assert not run.ok


def test_a_size_beyond_memory_is_refused_with_both_amounts(lab):
    (result,) = quick_run(lab, size=2_000_000).results
    assert result.outcome is Outcome.REFUSED
    assert "TiB of host memory" in result.reason and "is available" in result.reason


def test_a_containers_limit_counts(plant):
    plant("import sv_gui.inventory.memory as memory\nmemory.available_bytes = lambda: 700 * 2**20")
    with Lab() as lab:
        small, large = quick_run(lab, size=[64, 8192]).results
    assert small.verified and "700 MiB is available" in large.reason


def test_a_slow_emulated_format_is_refused_with_its_estimate(lab):
    small, large = quick_run(lab, dtype="fp16", size=[64, 8192]).results
    assert small.verified and small.emulated
    assert large.outcome is Outcome.REFUSED and "A pilot predicts" in large.reason


def test_stop_ends_a_call_that_would_never_return_and_keeps_what_finished(plant):
    plant(beneath_matmul("if len(a) == 48: time.sleep(600)"))
    stop = threading.Event()

    class StopInSecondCase(sv_gui.Listener):
        def on_result(self, result):
            threading.Timer(0.5, stop.set).start()

    with Lab() as lab:
        run = quick_run(lab, size=[32, 48, 64], stop=stop, listener=StopInSecondCase())
        assert quick_run(lab, size=32).ok
    assert [result.outcome for result in run.results] == [Outcome.PASSED, Outcome.CANCELLED]
    assert run.record.status == "stopped" and sv_gui.verify(run.path).ok


def test_killing_the_app_mid_call_leaves_no_worker_and_keeps_finished_results(plant, data_folder, lab):
    plant(beneath_matmul("if len(a) == 48: time.sleep(600)"))
    with subprocess.Popen([*COMMAND, "run", *QUICK, "--size", "32", "--size", "48"], stderr=subprocess.PIPE) as app:
        assert b"Verified" in app.stderr.readline()
        time.sleep(0.5)
        workers = psutil.Process(app.pid).children(recursive=True)
        (journal,) = (data_folder / "records").glob("*.journal")
        quick_run(lab, device="npu7")
        assert journal.exists(), "a live run's journal is left alone"
        app.kill()
    assert workers and all_end(workers)
    quick_run(lab, device="npu7")
    recovered = sv_gui.load(journal.with_suffix(".json"))
    assert recovered.status == "interrupted" and [result.verified for result in recovered.results] == [True]
    assert sv_gui.verify(recovered).ok


def test_waiting_for_a_busy_core_does_not_make_a_pilot_refuse_a_case(plant):
    plant(beneath_matmul("time.sleep(0.05)"))
    with Lab() as lab:
        assert quick_run(lab, size=1024, time_limit=8).ok
