import pytest

from sv_gui.engine.selector import calibration


@pytest.fixture(autouse=True)
def _short_calibration(request, monkeypatch, data_folder):
    """The same steps, over fewer sizes."""
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setattr(calibration, "SIDES", (16, 64, 128, 256))
        monkeypatch.setattr(calibration, "_MOST_SAMPLES", 3)
