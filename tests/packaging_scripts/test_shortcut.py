"""The set-up scripts and the shortcuts that they add, from a folder with an awkward name."""

import os
import plistlib
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from tests.support.window import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they are run with Linux's tools")
PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture
def shortcut(qapp):
    return runpy.run_path(str(PACKAGING / "shortcut.py"))


@pytest.fixture
def program(tmp_path):
    """Writes its arguments into a file beside itself."""
    (folder := tmp_path / 'José\'s $HOME "100%" `x`').mkdir()
    (path := folder / "python").write_text('#!/bin/sh\necho "$@" > "$0.part" && mv "$0.part" "$0.ran"\n')
    path.chmod(0o755)
    return path


def arguments_given(program):
    wait_until(program.with_suffix(".ran").exists, 20)
    return program.with_suffix(".ran").read_text().strip()


@pytest.mark.skipif(not shutil.which("gio"), reason="GLib's launcher is not installed")
def test_the_linux_entry_starts_the_program_with_a_file(shortcut, program, tmp_path):
    entry = shortcut["add_on_linux"]([str(program), "-m", "sv_gui"], tmp_path / "applications")
    subprocess.run(["gio", "launch", entry, __file__], check=True)
    assert arguments_given(program) == f"-m sv_gui {__file__}"


def test_the_macos_bundle_starts_the_program_and_has_an_icon(shortcut, program, tmp_path):
    contents = shortcut["add_on_macos"]([str(program), "-m", "sv_gui"], tmp_path) / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    subprocess.run([contents / "MacOS" / about["CFBundleExecutable"]], check=True)
    assert arguments_given(program) == "-m sv_gui"
    assert QImage(contents / "Resources" / about["CFBundleIconFile"]).width() == 512


def test_the_windows_icon_can_be_drawn(shortcut, tmp_path):
    shortcut["draw_icon"](tmp_path / "sv-gui.ico", 256)
    assert QImage(tmp_path / "sv-gui.ico").pixelColor(128, 30).alpha() == 255


def test_a_window_that_cannot_open_says_why(shortcut):
    with pytest.raises(SystemExit, match="no display"):
        shortcut["start"](["sh", "-c", "echo no display >&2; exit 1"])


@pytest.mark.parametrize("script", ["setup-linux.sh", "setup-macos.command"])
@pytest.mark.parametrize("status", [0, 3])
def test_a_set_up_script_hands_over_and_reports_a_failure(program, script, status):
    for name in ("setup-linux.sh", "setup-macos.command"):
        shutil.copy(PACKAGING / name, program.parent)
    (program.parent / "bootstrap.py").write_text(f"import sys; print(*sys.argv[1:]); sys.exit({status})")
    environment = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
    ran = subprocess.run(
        [program.parent / script], env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert ran.stdout == "--shortcut\n"
    assert (ran.returncode, "did not finish" in ran.stderr) == (bool(status), bool(status))
