"""Makes the Tab key follow the layout, whatever the order in which the widgets were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QTabWidget, QWidget


def follow_layout(window: QWidget) -> None:
    for earlier, later in pairwise(tab_stops(window)):
        QWidget.setTabOrder(earlier, later)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy() and widget.isEnabled():
        yield widget
    for child in _in_reading_order(widget):
        if child.isVisible() and not child.isWindow():
            yield from tab_stops(child)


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
