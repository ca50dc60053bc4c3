"""The whole job in Spanish, by mouse."""

import re

from PySide6.QtWidgets import QAbstractButton, QLabel, QTabBar, QTableWidget, QTabWidget, QTextEdit, QWidget

import sv_gui
from sv_gui.language import speaking
from tests.support.english import english_in
from tests.support.window import answer_dialog, cells, click, pause, pick, run_with, wait_until


def texts_in(page):
    for widget in page.findChildren(QWidget):
        yield from (widget.toolTip(), widget.accessibleName())
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        elif isinstance(widget, QTextEdit):
            yield from widget.toPlainText().splitlines()
        elif isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
        elif isinstance(widget, QTableWidget):
            yield from (text for row in cells(widget) for text in row)


def texts_on_every_tab(page):
    yield from texts_in(page)
    for tabs in page.findChildren(QTabWidget):
        for at in filter(tabs.isTabVisible, range(tabs.count())):
            tabs.setCurrentIndex(at)
            pause(0.05)
            yield from texts_in(page)


@speaking("es")
def test_every_tab_and_the_report_are_spanish_and_the_record_is_english(start, tmp_path):
    window = start()
    pick(window.testing.form.operations, "matmul")
    pick(window.testing.form.formats, "fp32")
    window.testing.form.sizes.preset.setCurrentText("Tamaño: pequeño")
    run_with(window, window.testing.test_chosen)
    click(window.export_button)
    answer_dialog(window, tmp_path / "informe.html")
    wait_until(lambda: "Exportado" in window.banner.message.text(), 30)
    assert "La salida es correcta" in (tmp_path / "informe.html").read_text("utf-8")
    assert sv_gui.load(tmp_path / "informe.html").results[0].reason.startswith("The output is right")
    texts = set()
    for at in range(window.tabs.count()):
        window.tabs.setCurrentIndex(at)
        pause(0.2)
        texts.update(texts_on_every_tab(window.tabs.currentWidget()))
    assert any("Desafío exacto" in text for text in texts)
    assert english_in(re.sub(r"<[^>]*>|sv-gui run .*", "", text) for text in texts) == []
