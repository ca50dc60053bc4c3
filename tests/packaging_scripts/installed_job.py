"""The main job, for an installed copy to do. .ci/check-install runs this, outside the checkout."""

import runpy
import subprocess
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

import sv_gui
from sv_gui.ui.app import show_window

CHECKOUT = Path(__file__).parents[2]
INSTALLED = Path(sv_gui.__file__).parent


def command(*arguments):
    return subprocess.check_output([Path(sys.executable).with_name("sv-gui"), *arguments], encoding="utf-8")


def every_file_is_installed():
    assert INSTALLED.is_relative_to(sys.prefix), f"{INSTALLED} is not the installed copy"
    tracked = subprocess.check_output(["git", "ls-files"], cwd=CHECKOUT / "sv_gui", text=True).splitlines()
    missing = [name for name in tracked if not (INSTALLED / name).exists()]
    assert tracked and not missing, f"Not installed: {missing}"


def the_window_tests_and_exports():
    mouse = runpy.run_path(str(CHECKOUT / "tests/support/window.py"))
    app, window = QApplication([]), show_window()
    errors = []
    sys.excepthook = lambda *error: errors.append(error) or sys.__excepthook__(*error)
    mouse["wait_until"](lambda: not window.testing.scanning and window.testing.view.plots)
    mouse["run_with"](window, window.testing.test_all)
    assert {result.runtime for result in window.last_record.results if result.verified} >= {"numpy", "torch"}
    mouse["click"](window.export_button)
    mouse["answer_dialog"](window, Path("report.html").absolute())
    mouse["wait_until"](Path("report.html").exists)
    for index in range(window.tabs.count()):
        window.tabs.setCurrentIndex(index)
        mouse["pause"](0.3)
    assert not app.windowIcon().pixmap(32).isNull()
    assert window.close() and not errors


def the_commands_verify_and_export():
    assert "is whole" in command("verify", "report.html")
    assert '"cpu"' in command("devices", "--json")
    for suffix in (".html", ".pdf", ".md", ".csv", ".png", ".svg", ".json"):
        command("export", "report.html", "--language", "es", "--out", f"informe{suffix}")
    assert "Verificado" in Path("informe.md").read_text("utf-8")


for step in (every_file_is_installed, the_window_tests_and_exports, the_commands_verify_and_export):
    step()
    print(f"[installed] {step.__name__.replace('_', ' ')}", flush=True)
