"""Adds SV GUI to the system's list of applications, and starts it. bootstrap.py runs this once all is installed."""

import os
import plistlib
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

NAME = "SV GUI"
ICON = Path(__file__).resolve().parents[1] / "sv_gui/resources/icons/sv-gui.svg"
# -P keeps the folder that it is started in off the import path.
ARGUMENTS = ("-P", "-m", "sv_gui")
# The paths come through the environment, so that nothing in them is read as PowerShell.
_MAKE_LINKS = """
$ErrorActionPreference = 'Stop'
$shell = New-Object -ComObject WScript.Shell
foreach ($place in 'Programs', 'Desktop') {
    $link = $shell.CreateShortcut((Join-Path ([Environment]::GetFolderPath($place)) $env:SV_LINK))
    $link.TargetPath = $env:SV_TARGET
    $link.Arguments = $env:SV_ARGUMENTS
    $link.IconLocation = $env:SV_ICON
    $link.Save()
}
"""


def draw_icon(path: Path, side: int) -> None:
    """In the format that the name's ending asks for."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(side, side))
    if not reader.read().save(str(path)):
        raise OSError(f"The icon could not be written to {path}")


def _entry_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")


def _exec_argument(text: str) -> str:
    """Quoted as the Desktop Entry Specification asks, which is not as a shell does."""
    return '"' + re.sub(r'(["`$\\])', r"\\\1", text).replace("%", "%%") + '"'


def add_on_linux(command: Sequence[str], applications: Path) -> Path:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        "Comment=Test whether this machine's processors really compute",
        "Comment[es]=Comprueba si los procesadores de esta máquina calculan de verdad",
        # GLib looks for the program before it reads %% as %, so the program is env and the path an argument.
        f"Exec={'env ' * ('%' in command[0])}{_entry_text(' '.join(map(_exec_argument, command)))} %F",
        f"Icon={_entry_text(str(ICON))}",
        "Terminal=false",
        "Categories=System;Monitor;",
        "StartupWMClass=sv-gui",
    ]
    applications.mkdir(parents=True, exist_ok=True)
    (entry := applications / "sv-gui.desktop").write_text("\n".join(lines) + "\n", "utf-8")
    return entry


def add_on_macos(command: Sequence[str], applications: Path) -> Path:
    contents = applications / f"{NAME}.app/Contents"
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir(parents=True, exist_ok=True)
    (launcher := contents / "MacOS/sv-gui").write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n", "utf-8")
    launcher.chmod(0o755)
    draw_icon(contents / "Resources/sv-gui.icns", 512)
    about = {
        "CFBundleName": NAME,
        "CFBundleIdentifier": "local.sv-gui",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": launcher.name,
        "CFBundleIconFile": "sv-gui.icns",
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(about))
    return contents.parent


def add_on_windows(command: Sequence[str]) -> str:
    draw_icon(icon := Path(sys.prefix, "sv-gui.ico"), 256)
    given = {
        "SV_LINK": f"{NAME}.lnk",
        "SV_TARGET": command[0],
        "SV_ARGUMENTS": subprocess.list2cmdline(command[1:]),
        "SV_ICON": f"{icon},0",
    }
    subprocess.run(["powershell", "-NoProfile", "-Command", _MAKE_LINKS], env=os.environ | given, check=True)
    return "the Start menu and the desktop"


def main() -> None:
    # pythonw opens no console beside the window.
    command = [str(Path(sys.executable).with_name("pythonw.exe")) if os.name == "nt" else sys.executable, *ARGUMENTS]
    place: str | Path
    try:
        if sys.platform == "win32":
            place = add_on_windows(command)
        elif sys.platform == "darwin":
            place = add_on_macos(command, Path.home() / "Applications")
        else:
            place = add_on_linux(command, user_data_path() / "applications")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"SV GUI is installed, but its shortcut could not be added. {error}")
    print(f"[set-up] Added a shortcut: {place}", file=sys.stderr)
    start(command)


def start(command: Sequence[str]) -> None:
    """The window outlives the set-up's terminal, so it gets a session of its own and none of the terminal's streams."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        window = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        # If it cannot open, it says why at once, and the terminal should stay for that.
        with suppress(subprocess.TimeoutExpired):
            if window.wait(3):
                log.seek(0)
                sys.exit(log.read())


if __name__ == "__main__":
    main()
