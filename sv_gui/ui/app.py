"""Starts Qt and shows the window."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QMessageLogContext, QTimer, QtMsgType, QTranslator, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from sv_gui.language import ENGLISH, LANGUAGES, current_language, set_language
from sv_gui.store.settings import read_settings
from sv_gui.ui.window import MainWindow

_COLLECT_EVERY_MS = 500


def open_window(records: Sequence[Path], without_window: str) -> int:
    def explain_instead_of_aborting(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        if kind is QtMsgType.QtFatalMsg:
            print(f"Error: The display cannot be opened. {without_window}", file=sys.stderr, flush=True)
            os._exit(1)
        print(text, file=sys.stderr)

    qInstallMessageHandler(explain_instead_of_aborting)
    # Fusion is the one style that draws every control from the palette, on every system.
    app = QApplication(["sv-gui", "-style", "fusion"])
    qInstallMessageHandler(None)
    # By this name, a Linux desktop finds the shortcut and its icon.
    app.setDesktopFileName("sv-gui")
    window = show_window(records)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: window.close())
    return app.exec()


def show_window(records: Sequence[Path] = ()) -> MainWindow:
    # A background thread that is busy in Python then delays each of Qt's callbacks by 0.5 ms, not 5.
    sys.setswitchinterval(0.0005)
    # Qt's objects must die on this thread, and the collector would run on whichever one allocates.
    gc.disable()
    _speak(read_settings().language)
    window = MainWindow(records)
    collector = QTimer(window, interval=_COLLECT_EVERY_MS)
    collector.timeout.connect(lambda: gc.collect(0 if window.testing.running or gc.get_count()[1] < 120 else 2))
    collector.start()
    window.show()
    return window


def _speak(language: str | None) -> None:
    set_language(language if language in LANGUAGES else None)
    if current_language() != ENGLISH:
        # For Qt's own dialogs and menus.
        translator = QTranslator(QApplication.instance())
        translator.load(f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        QApplication.installTranslator(translator)
