import json
import os
import subprocess
import sys

import pytest

from tests.support.runs import QUICK, beneath_matmul, command


def test_run_verify_and_export(tmp_path, data_folder):
    record, report = tmp_path / "r.json", tmp_path / "r.html"
    ran = command("run", *QUICK, "--size", "48 × 32 × 16", "--out", record)
    assert ran.returncode == 0 and "48×32×16" in ran.stdout and "FLOP/s" in ran.stdout
    assert [path.suffix for path in (data_folder / "records").iterdir()] == [".json"]
    assert command("export", record, "--out", report).returncode == 0
    assert [command("verify", path).returncode for path in (record, report)] == [0, 0]
    record.write_text(record.read_text("utf-8").replace('"seed": 0', '"seed": 1'), "utf-8")
    assert command("verify", record).returncode == 1
    assert command("export", record, "--out", report).returncode == 1
    assert command("verify", __file__).returncode == 2


def test_a_wrong_result_exits_1_and_its_record_still_verifies(plant, tmp_path):
    plant(beneath_matmul("out[:] = 0"))
    ran = command("run", *QUICK, "--size", 32, "--out", tmp_path / "r.json")
    assert ran.returncode == 1 and "Wrong result" in ran.stdout and "FLOP/s" not in ran.stdout
    assert command("verify", tmp_path / "r.json").returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [["run", "--size", "big"], ["run", "--out", "/no/such/r.json"], ["units", "--clock", "sun"], ["frobnicate"]],
)
def test_bad_input_exits_2_and_names_the_cause(arguments):
    ran = command(*arguments)
    assert ran.returncode == 2 and "Traceback" not in ran.stderr
    assert arguments[-1].removesuffix("/r.json") in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":1234"}])
def test_with_no_display_the_window_points_to_run(display):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    ran = command(env={name: value for name, value in os.environ.items() if name not in screens} | display)
    assert ran.returncode == 1 and "sv-gui run" in ran.stderr


def test_with_nowhere_to_save_the_record_is_printed(data_folder):
    data_folder.write_text("a file is in the way")
    ran = command("run", *QUICK, "--size", 16)
    assert "could not be saved" in ran.stderr and '"schema_version"' in ran.stderr


def test_selftest_as_json():
    ran = command("selftest", "--json", "--runtime", "numpy", "--dtype", "fp32", "--threads", 1)
    answer = json.loads(ran.stdout)
    assert ran.returncode == 0 and answer["ok"] and all(fault["caught"] for fault in answer["faults"])


def test_without_torch_qt_and_psutil_the_cpu_verifies_and_the_rest_is_refused(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(dict.fromkeys(['torch', 'PySide6', 'pyqtgraph', 'psutil']))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert json.loads(command("devices", "--json").stdout)["devices"][0]["stage"] == "exposed"
    command("run", "--device", "cpu", "gpu7", "npu", "--size", 32, "--out", tmp_path / "r.json")
    results = json.loads((tmp_path / "r.json").read_text("utf-8"))["results"]
    assert {(r["device"], r["outcome"]) for r in results} == {
        ("cpu", "passed"),
        ("gpu7", "refused"),
        ("npu", "refused"),
    }


def test_scripts_load_neither_qt_nor_torch():
    script = (
        "import sys, sv_gui; run = sv_gui.run(device='cpu', runtime='torch', size=16, seconds=0.01); "
        "print(run.ok, 'Verified' in repr(run), {'torch', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True True set()"


def test_a_run_that_fell_short_does_not_end_on_a_green_headline(tmp_path):
    done = command("run", *QUICK, "--size", 64, "--size", 10**6, "--out", tmp_path / "run.md")
    assert (done.returncode, "! 1 of 1 device verified, but the run fell short" in done.stdout) == (1, True)
    assert "carries no record" in command("verify", tmp_path / "run.md").stderr


def test_a_name_with_no_ending_is_not_taken_for_a_file(tmp_path):
    done = command("run", *QUICK, "--out", tmp_path / "fleet")
    assert (done.returncode, f"for a folder {tmp_path / 'fleet'}/" in done.stderr) == (2, True)
