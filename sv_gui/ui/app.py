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
from sv_gui.ui.settings_button import desktop_language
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
    while True:
        window = show_window(records)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_, window=window: window.close())
        status = app.exec()
        if not window.reopens:
            return status
        records = list(window.opened.values())
        window.deleteLater()


def show_window(records: Sequence[Path] = ()) -> MainWindow:
    # A background thread that is busy in Python then delays each of Qt's callbacks by 0.5 ms, not 5.
    sys.setswitchinterval(0.0005)
    # Qt's objects must die on this thread, and the collector would run on whichever one allocates.
    gc.disable()
    chosen = read_settings().language
    set_language(chosen if chosen in LANGUAGES else desktop_language())
    translator = _translate_qt()
    window = MainWindow(records)
    # It uninstalls itself as it goes with the window.
    translator.setParent(window)
    collector = QTimer(window, interval=_COLLECT_EVERY_MS)
    collector.timeout.connect(lambda: gc.collect(0 if window.testing.running or gc.get_count()[1] < 120 else 2))
    collector.start()
    window.show()
    return window


def _translate_qt() -> QTranslator:
    """Its own dialogs and menus."""
    translator = QTranslator()
    if current_language() != ENGLISH:
        translator.load(f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
        QApplication.installTranslator(translator)
    return translator
