"""Walks every page and dialog: by keyboard alone, as a screen reader names it, and on a small screen."""

from pathlib import Path
from threading import Event
from unittest.mock import Mock

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QTabBar,
    QTabWidget,
    QTextEdit,
    QWidget,
)

from sv_gui.engine.host import host_named
from sv_gui.language import LANGUAGES, speaking
from sv_gui.ui.hosts.host_dialog import HostDialog
from sv_gui.ui.hosts.question_dialog import QuestionDialog
from tests.support.runs import quick_run
from tests.support.window import click, pause, wait_until

# 1024 × 640, less a title bar.
WIDTH, HEIGHT = 1024, 610
RECORD = Path(__file__).parents[1] / "records/v1-h100-accept.json"
FIELDS = (QAbstractSpinBox, QComboBox, QLineEdit)
CONTROLS = (*FIELDS, QAbstractButton, QAbstractItemView, QPlainTextEdit, QTabBar, QTextEdit)


def shown(window, kind):
    return [found for found in window.findChildren(kind) if found.isVisible() and found.window() is window]


def controls(window):
    """Without the parts of other controls, which those work by keys of their own."""
    return [
        found
        for found in shown(window, QWidget)
        if isinstance(found, CONTROLS) and not isinstance(found, QHeaderView)
        if not isinstance(found.parent(), CONTROLS)
    ]


def name_of(control):
    labels = [label.text() for label in shown(control.window(), QLabel) if label.buddy() is control]
    own = control.text() if isinstance(control, QAbstractButton) else ""
    return control.accessibleName() or own or "".join(labels)


def described(control):
    return f"{type(control).__name__} {name_of(control)!r} in {type(control.parent()).__name__}"


def reached_by_tab(window):
    window.activateWindow()
    wait_until(window.isActiveWindow, 10)
    reached = []
    while True:
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        if (focused := QApplication.focusWidget()) in reached:
            return reached[reached.index(focused) :]
        reached.append(focused)


def is_cut_off(control):
    """Below the fold of a scrolling page is not cut off; beyond its side is."""
    parent = control
    while parent := parent.parentWidget():
        place = QRect(control.mapTo(parent, QPoint()), control.size())
        if place.left() < 0 or place.right() > parent.width():
            return True
        if parent.isWindow():
            break
    is_button = isinstance(control, QPushButton)
    return is_button and control.width() < control.fontMetrics().horizontalAdvance(control.text().replace("&", ""))


def faults_of(window):
    pause(0.05)
    reached, found = reached_by_tab(window), []
    if window.width() > WIDTH or window.height() > HEIGHT:
        found.append(f"it needs {window.width()} × {window.height()}")
    for control in controls(window):
        # Arrow keys move among radio buttons.
        if control.isEnabled() and control not in reached and not isinstance(control, QRadioButton):
            found.append(f"Tab does not reach {described(control)}")
        if is_cut_off(control):
            found.append(f"{described(control)} is cut off")
    found += [f"{described(control)} has no name" for control in {*reached, *controls(window)} if not name_of(control)]
    labelled = [*shown(window, QAbstractButton), *(label for label in shown(window, QLabel) if label.buddy())]
    keys = [key for widget in labelled if (key := QKeySequence.mnemonic(widget.text()).toString())]
    return found + [f"{key} has two meanings" for key in set(keys) if keys.count(key) > 1]


def pages(tabs):
    """Brings each to the front, and then those within it."""
    for index in range(tabs.count()):
        if tabs.isTabVisible(index):
            tabs.setCurrentIndex(index)
            yield (title := tabs.tabText(index))
            for inner in tabs.currentWidget().findChildren(QTabWidget):
                if inner.isVisible() and enclosing_tabs(inner) is tabs:
                    yield from (f"{title} > {page}" for page in pages(inner))


def enclosing_tabs(widget):
    while not isinstance(widget := widget.parentWidget(), QTabWidget):
        pass
    return widget


def dialogs(window):
    window.tabs.setCurrentWidget(window.testing)
    click(window.plan_button)
    click(window.plans.add)
    yield window.plans
    yield HostDialog(window, host_named("example.invalid"))
    for kind in ("secret", "confirm"):
        yield QuestionDialog(window, Mock(kind=kind, text="A question from ssh?", closed=Event()))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_control_is_named_reachable_and_in_view(start, lab, data_folder, language):
    quick_run(lab)
    with speaking(language):
        window = start(RECORD)
        wait_until(lambda: window.opened)
        window.resize(WIDTH, HEIGHT)
        window.banner.tell("A message takes room too.")
        window.testing.accept.setChecked(True)
        window.testing.form.more.setChecked(True)
        window.testing.form.sizes.preset.setCurrentIndex(window.testing.form.sizes.preset.findData("free"))
        faults = {}
        for page in pages(window.tabs):
            # Radio buttons swap parts of a page.
            for mode in shown(window, QRadioButton) or [None]:
                if mode:
                    mode.click()
                faults = dict.fromkeys(faults_of(window), page) | faults
        for dialog in dialogs(window):
            dialog.show()
            faults |= dict.fromkeys(faults_of(dialog), dialog.windowTitle())
            dialog.close()
    assert not faults, "\n".join(f"{page}: {fault}" for fault, page in faults.items())
