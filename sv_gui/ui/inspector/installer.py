"""Runs one installation at a time, without holding up the window."""

import importlib
import re

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from sv_gui.inventory.extras import Extra, installer_variables
from sv_gui.language import _

_PROGRESS = re.compile(r"Progress (\d+) of (\d+)")


class Installer(QObject):
    said = Signal(str)
    # Percent of the present download, or -1 when nothing can be measured.
    progressed = Signal(int)
    # Why it failed; empty when it did not.
    ended = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._last_line, self._stopped = "", False
        self._process = process = QProcess(self)
        process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        process.setStandardInputFile(QProcess.nullDevice())
        process.readyRead.connect(self._read)
        process.finished.connect(self._finish)
        process.errorOccurred.connect(self._fail_to_start)

    def start(self, extra: Extra) -> None:
        self._last_line, self._stopped = "", False
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in installer_variables().items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        program, *arguments = extra.arguments
        self._process.start(program, arguments)

    def stop(self) -> None:
        self._stopped = True
        self._process.kill()

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine().data()).decode(errors="replace").strip()
            if found := _PROGRESS.fullmatch(line):
                self.progressed.emit(100 * int(found[1]) // int(found[2]) if int(found[2]) else -1)
            elif line and not line.startswith("[notice]"):
                self._last_line = line[:300]
                self.progressed.emit(-1)
                self.said.emit(self._last_line)

    def _finish(self, status: int, how: QProcess.ExitStatus) -> None:
        self._read()
        # Python remembers which packages a folder held.
        importlib.invalidate_caches()
        if status == 0 and how is QProcess.ExitStatus.NormalExit:
            self.ended.emit("")
        else:
            self.ended.emit(
                _("It was stopped.")
                if self._stopped
                else self._last_line or _("Status {status}.").format(status=status)
            )

    def _fail_to_start(self, error: QProcess.ProcessError) -> None:
        if error is QProcess.ProcessError.FailedToStart:
            self.ended.emit(self._process.errorString())
