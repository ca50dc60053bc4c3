"""Saves a plot as it is shown, with its caption and legend."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QAction, QImage, QPaintDevice, QPainter, QPalette
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton, QWidget

from sv_gui.language import N_, _
from sv_gui.store.folders import write_atomically
from sv_gui.ui.export_dialog import ask_where_to_save
from sv_gui.ui.plots.svg_in_pixels import in_pixels

_FORMATS = {N_("Picture"): "png", N_("Vector drawing"): "svg"}
# Pixels of a PNG for each one of the layout.
_DENSITY = 2


class SavePlotButton(QToolButton):
    """It also gives the plot a context menu."""

    def __init__(self, plot: QWidget) -> None:
        super().__init__(plot, autoRaise=True)
        self._plot = plot
        self.dialog: QFileDialog | None = None
        self.action = QAction(_("Save plot…"), self)
        self.action.setToolTip(_("Save this plot as PNG or SVG"))
        self.action.triggered.connect(self._ask)
        self.setDefaultAction(self.action)
        self.setAccessibleName(self.action.toolTip())
        plot.addAction(self.action)
        plot.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _paint(self, device: QPaintDevice) -> None:
        # A mask keeps this button out of the picture, and unlike hiding it, leaves the layout and the focus alone.
        self.setMask(self.rect().translated(-self.width(), 0))
        with QPainter(device) as painter:
            painter.fillRect(self._plot.rect(), self._plot.palette().color(QPalette.ColorRole.Base))
            self._plot.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        self.clearMask()

    def _as_png(self) -> bytes:
        image, file = QImage(self._plot.size() * _DENSITY, QImage.Format.Format_RGB32), QBuffer()
        image.setDevicePixelRatio(_DENSITY)
        self._paint(image)
        image.save(file, "PNG")  # type: ignore[call-overload]
        return bytes(file.data().data())

    def _as_svg(self) -> bytes:
        # SVG Tiny does not clip, so plots keep within their axes. Qt's SVG 1.1 does, but misplaces a child's clip.
        drawing, file = QSvgGenerator(), QBuffer()
        drawing.setOutputDevice(file)
        drawing.setResolution(self.logicalDpiY())
        drawing.setSize(self._plot.size())
        drawing.setViewBox(self._plot.rect())
        drawing.setTitle("SV GUI")
        self._paint(drawing)
        return in_pixels(bytes(file.data().data()))

    def _ask(self) -> None:
        # Now, because a run may draw something else while the dialog is open.
        save = partial(self._save, {".png": self._as_png(), ".svg": self._as_svg()})
        self.dialog = ask_where_to_save(self.window(), _("Save plot"), "sv-gui-plot", _FORMATS, save)

    def _save(self, pictures: Mapping[str, bytes], path: Path, _kind: str) -> None:
        if path.suffix.lower() not in pictures:
            self._complain(_("{name} was not saved. Give a name that ends in .png or .svg.").format(name=path.name))
            return
        try:
            write_atomically(path, pictures[path.suffix.lower()])
        except OSError as error:
            text = _("{path} could not be written: {cause}. Choose another place.")
            self._complain(text.format(path=path, cause=error.strerror))

    def _complain(self, text: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, _("Save plot"), text, parent=self.window())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
