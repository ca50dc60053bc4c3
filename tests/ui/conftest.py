import gc

import pytest

from sv_gui import Lab
from sv_gui.ui.window import MainWindow
from tests.support.window import wait_until


@pytest.fixture
def start(qtbot, data_folder):
    windows = []

    def started(*records, lab=None, runtimes=("numpy",)):
        """Fewer runtimes open sooner; None is the app as it ships."""
        lab = lab or Lab()
        if runtimes:
            lab.__class__ = type("FewerRuntimes", (Lab,), {"runtimes": runtimes})
        windows.append(window := MainWindow(records, lab))
        window.resize(1320, 880)
        window.show()
        wait_until(lambda: not window.testing.scanning and window.testing.view.plots)
        return window

    gc.disable()
    yield started
    for window in windows:
        window.driver.close()
        window.hide()
        window.deleteLater()
    gc.enable()
    gc.collect()
