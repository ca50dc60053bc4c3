"""The window's keyboard shortcuts. They are entries of a menu, which so lists them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from sv_gui.language import _

if TYPE_CHECKING:
    from sv_gui.ui.window import MainWindow


def add_shortcuts(window: "MainWindow") -> None:
    """A shortcut presses its button, and so does nothing while that is disabled. On a Mac, Ctrl is ⌘."""
    testing, tabs = window.testing, window.tabs

    def test_all() -> None:
        tabs.setCurrentWidget(testing)
        testing.test_all.click()

    entries: list[tuple[str, str, Callable[[], object]]] = [
        (_("Test all devices"), "Ctrl+R", test_all),
        (_("Stop"), "Esc", window.progress.stop.click),
        (_("Rescan"), "F5", testing.rescan),
        (_("Plan…"), "Ctrl+L", window.plan_button.click),
        (_("Open…"), "Ctrl+O", window.open_button.click),
        (_("Export report"), "Ctrl+S", window.export_button.click),
        *((tabs.tabText(at), f"Ctrl+{at + 1}", partial(tabs.setCurrentIndex, at)) for at in range(tabs.count())),
        (_("Close the opened record"), "Ctrl+W", lambda: window.close_tab(tabs.currentIndex())),
        (_("Settings"), "Ctrl+,", window.settings.animateClick),
        (_("Quit"), "Ctrl+Q", window.close),
    ]
    for text, keys, act in entries:
        action = QAction(text, window)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda _checked=False, act=act: act())
        window.addAction(action)
        window.settings.shortcuts.addAction(action)
