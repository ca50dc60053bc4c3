import pytest

import sv_gui
from sv_gui import Lab
from sv_gui.engine.selector import calibration
from tests.remote.rig import ALIAS


def test_the_selector_is_calibrated_and_tried_on_the_host(server, monkeypatch):
    monkeypatch.setattr(calibration, "SIDES", (16, 64, 256))
    with Lab(host=ALIAS, simulated=["sound"]) as lab:
        run = sv_gui.select(lab=lab, runtime="numpy,simulated", requests=40, to="sim0", size=[40, 700, 40, 900])
        with pytest.raises(ValueError, match="on this machine only"):
            sv_gui.Selector(lab=lab)
    selection = run.record.experiments[0].selection
    assert run.ok, run.shortfalls
    assert [place.path for place in selection.destinations] == ["on_host"] * 2
    assert {(decision.chosen, decision.kept) for decision in selection.decisions} == {
        ("sim0/simulated", kept) for kept in (False, True)
    }
    # NumPy's request is its call alone, so nothing of the link can be in it.
    assert all(s.request_ns == s.compute_ns for point in selection.destinations[0].points for s in point.samples)
