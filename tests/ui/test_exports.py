"""Exports and saved plots, by mouse."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QMessageBox

import sv_gui
from sv_gui.export.chart_data import COLOURS
from sv_gui.ui.record_tab import RecordTab
from tests.support.window import answer_dialog, click, click_tab, pause, wait_until

RELEASED = Path(__file__).parents[1] / "records/v1-h100-accept.json"


@pytest.fixture
def window(start):
    window = start(RELEASED)
    wait_until(lambda: isinstance(window.tabs.currentWidget(), RecordTab) or window.banner.isVisible())
    assert not window.banner.isVisible(), window.banner.message.text()
    return window


def save_as(owner, kind, path):
    kinds = owner.dialog.findChild(QComboBox, "fileTypeCombo")
    for _ in range(next(at for at in range(kinds.count()) if kinds.itemText(at).startswith(kind))):
        QTest.keyClick(kinds, Qt.Key.Key_Down)
    answer_dialog(owner, path)


def test_the_kind_of_file_chooses_the_format(window, tmp_path):
    kinds = {
        "Report, with": "a.html",
        "Report for printing": "b.pdf",
        "Report as Markdown": "c.md",
        "Table with a row for each result": "d.csv",
        "Table with a row for each sample": "e.csv",
        "Charts as a picture": "f.png",
        "Charts as a vector": "g.svg",
        "Record": "h.json",
    }
    for kind, name in kinds.items():
        click(window.export_button)
        save_as(window, kind, tmp_path / Path(name).stem)
        wait_until(lambda name=name: name in window.banner.message.text(), 30)
    record = sv_gui.load(RELEASED)
    assert sv_gui.load(tmp_path / "a.html") == sv_gui.load(tmp_path / "h.json") == record
    assert "accept this machine" in PdfReader(tmp_path / "b.pdf").pages[0].extract_text()
    assert (tmp_path / "c.md").read_text("utf-8").startswith("# Pass")
    results, samples = (
        list(csv.DictReader((tmp_path / n).read_text("utf-8-sig").splitlines())) for n in ("d.csv", "e.csv")
    )
    assert len(results) == len(record.results) and "time_ns" in samples[0]
    assert Image.open(tmp_path / "f.png").format == "PNG"
    assert ElementTree.parse(tmp_path / "g.svg").getroot().tag.endswith("svg")


def test_each_plot_is_saved_as_it_is_shown(window, tmp_path):
    plots = window.tabs.currentWidget().view.plots
    for title, words in [
        ("Latency", "median"),
        ("Distribution", "median"),
        ("Roofline", "attainable"),
        ("Soak", "Power"),
    ]:
        click_tab(plots, title)
        pause(0.05)
        button = plots.currentWidget().save_button
        for kind in ("Picture", "Vector"):
            click(button)
            save_as(button, kind, tmp_path / title)
        image = Image.open(tmp_path / f"{title}.png")
        assert image.width == 2 * plots.currentWidget().width()
        assert ImageColor.getrgb(COLOURS[0]) in {colour for _, colour in image.getcolors(2**24)}
        drawing = ElementTree.parse(tmp_path / f"{title}.svg").getroot()
        data = [group for group in drawing.iter() if COLOURS[0].lower() in group.attrib.values() and len(group)]
        assert [group for group in data if "transform" not in group.attrib], "the data is not in pixels"
        drawn = "".join(drawing.itertext())
        assert words in drawn and "Save plot" not in drawn
    click(button)
    save_as(button, "Picture", tmp_path / "plot.jpg")
    assert "ends in .png or .svg" in window.findChild(QMessageBox).text()
    assert not (tmp_path / "plot.jpg").exists()


def test_a_report_holds_the_notes_written_since_the_record_was_opened(start, tmp_path):
    path = sv_gui.import_records(RELEASED).added[0]
    window = start(path)
    wait_until(lambda: window.export_button.isEnabled())
    sv_gui.set_notes(path, "Sent to the seller")
    click(window.export_button)
    save_as(window, "Report as Markdown", tmp_path / "report.md")
    wait_until((tmp_path / "report.md").exists)
    assert "Sent to the seller" in (tmp_path / "report.md").read_text("utf-8")
