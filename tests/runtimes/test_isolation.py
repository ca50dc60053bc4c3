"""A runtime that is absent or broken costs only itself."""

import pytest

from sv_gui import Lab
from sv_gui.protocol import runtimes
from sv_gui.protocol.runtimes import CORE


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import os; os.abort()", "crashed"),
        ("import time; time.sleep(600)", "hung"),
        ("1 / 0", "ZeroDivision"),
    ],
)
def test_one_that_fails_on_import_leaves_the_others_working(tmp_path, monkeypatch, product, code, cause):
    (tmp_path / "wgpu.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Lab(patience_s=1.5) as lab:
        reports = {report.runtime: report for report in lab.inventory(["numpy", "wgpu"]).runtimes}
        assert cause in reports["wgpu"].error
        assert product(lab, "numpy").verified


def test_one_that_is_not_installed_is_never_started(monkeypatch, plant, own_lab, tmp_path):
    monkeypatch.setattr(runtimes, "is_installed", lambda _: False)
    plant(f"open({str(tmp_path / 'started')!r}, 'w')", worker="jax")
    assert own_lab.runtimes == CORE
    assert [report.runtime for report in own_lab.inventory(["numpy", "jax"]).runtimes] == ["numpy"]
    assert not (tmp_path / "started").exists()


def test_the_cpu_is_one_card_however_many_runtimes_reach_it(shared_lab):
    inventory = shared_lab.inventory()
    (cpu,) = [device for device in inventory.devices if device.kind == "cpu"]
    seeing = [r.runtime for r in inventory.runtimes if any(found.kind == "cpu" for found in r.sightings)]
    assert [route.runtime for route in cpu.routes] == seeing
