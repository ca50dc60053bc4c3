"""Makes the Tab key follow the layout, whatever the order in which the widgets were made."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QScrollArea, QTabWidget, QWidget


def move_focus(window: QWidget, forwards: bool) -> bool:
    """For a window's `focusNextPrevChild`."""
    widgets = list(_shown(window))[:: 1 if forwards else -1]
    after = next((at + 1 for at, widget in enumerate(widgets) if widget is window.focusWidget()), 0)
    stop = next(filter(_is_a_stop, widgets[after:] + widgets[:after]), None)
    if stop is not None:
        stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    return stop is not None


def _is_a_stop(widget: QWidget) -> bool:
    if isinstance(widget, QScrollArea) and not widget.verticalScrollBar().maximum():
        return False
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy() and widget.isEnabled()


def _shown(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    for child in _in_reading_order(widget):
        if child.isVisible() and not child.isWindow():
            yield from _shown(child)


def _in_reading_order(widget: QWidget) -> list[QWidget]:
    if isinstance(widget, QTabWidget):
        return [part for part in (widget.tabBar(), widget.currentWidget(), widget.cornerWidget()) if part]
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    placed = list(_laid_out(layout)) if (layout := widget.layout()) is not None else []
    return placed + sorted((c for c in children if c not in placed), key=lambda child: (child.y(), child.x()))


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    places = list(range(layout.count()))
    if isinstance(layout, QGridLayout):
        places.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for item in filter(None, map(layout.itemAt, places)):
        if (widget := item.widget()) is not None:
            yield widget
        elif (inner := item.layout()) is not None:
            yield from _laid_out(inner)
