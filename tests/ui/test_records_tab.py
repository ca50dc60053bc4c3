from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import sv_gui
from sv_gui.store.folders import records_folder
from sv_gui.store.record_file import read_record
from sv_gui.ui.record_tab import RecordTab
from sv_gui.ui.selector.view import SelectionView
from tests.support.records import FORGERIES, gone_wrong, node, save
from tests.support.runs import quick_run
from tests.support.window import answer_dialog, click, click_tab, wait_until

_LEFT, _PLAIN, _CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


def records_of(window, count):
    click_tab(window.tabs, "Records")
    page = window.records.page
    settle(page, count)
    return page


def settle(page, count):
    wait_until(lambda: page.shelf.listed and len(page.history.shown) == count and not page.shelf.unread, 60)


def rows(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, at).data().strip() for at in columns] for row in range(model.rowCount())]


def click_row(table, row, keys=_PLAIN):
    QTest.mouseClick(table.viewport(), _LEFT, keys, table.visualRect(table.model().index(row, 0)).center())


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(9, 9), Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, _LEFT, _PLAIN)
        QApplication.sendEvent(widget, event)
        assert event.isAccepted() and event.dropAction() is Qt.DropAction.CopyAction


def test_search_notes_deletion_and_undo(start, lab):
    first, second = quick_run(lab, label="<b>first</b>"), quick_run(lab, label="second")
    history = (page := records_of(window := start(), 2)).history
    QTest.keyClicks(history.search, "FIRST")
    assert [(row[2], row[4]) for row in rows(history.table)] == [("✓ Verified", "<b>first</b>")]
    click_row(history.table, 0)
    QTest.keyClicks(history.notes, "new fan")
    wait_until(lambda: rows(history.table) and rows(history.table)[0][5] == "new fan", 60)
    QTest.keyClicks(history.notes, "s")
    click(history.delete)
    settle(page, 0)
    assert not first.path.exists() and second.path.exists()
    click(window.banner.action)
    settle(page, 2)
    assert read_record(first.path).notes == history.notes.toPlainText() == "new fans"

    click(history.open)
    wait_until(lambda: isinstance(window.tabs.currentWidget(), RecordTab), 60)
    assert window.tabs.currentWidget().record.id == first.record.id


def test_another_copy_shows_up_and_loses_no_note_and_erasing_asks_first(start, lab):
    history = (page := records_of(window := start(), 0)).history
    assert "no record yet" in history.detail.text()
    path = quick_run(lab).path
    settle(page, 1)
    click_row(history.table, 0)
    QTest.keyClicks(history.notes, "mine")
    sv_gui.set_notes(path, "theirs")
    wait_until(lambda: read_record(path).notes == "theirs\n\nmine", 60)
    (moved,) = sv_gui.delete_records(path)
    settle(page, 0)
    click(history.show_deleted)
    settle(page, 1)
    click_row(history.table, 0)
    click(history.erase)
    assert moved.exists()
    click(window.banner.action)
    settle(page, 0)
    assert not moved.exists()


def test_a_note_typed_just_before_closing_is_kept(start, lab):
    path = quick_run(lab).path
    history = records_of(window := start(), 1).history
    click_row(history.table, 0)
    QTest.keyClicks(history.notes, "last words")
    window.close()
    assert read_record(path).notes == "last words"


def test_dropped_records_are_verified_and_fill_the_catalogue(start, tmp_path):
    good, forged = save(node(1), tmp_path), FORGERIES["challenge forged"](2, tmp_path)
    page = records_of(window := start(), 0)
    drop(page.history.table.viewport(), good, forged)
    settle(page, 1)
    assert "1 record was imported. 1 file was refused." in window.banner.message.text()
    click(page.history.import_files)
    answer_dialog(page.asker, good)
    wait_until(lambda: "here already" in window.banner.message.text(), 60)

    click_tab(page, "Catalogue")
    sheet, leaf = page.catalogue.sheet, page.catalogue.tree.currentItem()
    assert [leaf.parent().parent().text(0), leaf.parent().text(0)] == ["NVIDIA", "NVIDIA H100 80GB HBM3"]
    assert [row[2] for row in rows(sheet.proofs)] == ["✓ Verified"] * 13
    wait_until(lambda: sheet.sources.isVisibleTo(sheet.sources.parentWidget()), 60)
    click_tab(sheet.tabs, "Experiments")
    click_row(sheet.experiments, 0)
    click(sheet.open)
    wait_until(lambda: isinstance(window.tabs.currentWidget(), RecordTab), 60)
    assert window.tabs.currentWidget().record.id == node(1).id


def test_two_selected_records_and_a_dropped_fleet_are_compared(start, tmp_path):
    for record in (node(1, slower=1.3), node(2)):
        save(record, records_folder())
    page = records_of(window := start(), 2)
    click_row(page.history.table, 0)
    click_row(page.history.table, 1, _CONTROL)
    click(page.history.compare)
    wait_until(lambda: page.compare.view.found, 60)
    assert rows(page.compare.view.table)[0][1] == "A is faster"
    assert "A is node0002, and B is node0001" in page.compare.view.note.text()

    for record in (node(1), node(2), node(3, first=gone_wrong), node(4, slower=1.3)):
        save(record, tmp_path / "fleet")
    drop(page.compare, tmp_path / "fleet")
    wait_until(lambda: page.compare.fleet.isVisible() and page.compare.view.found, 60)
    view = page.compare.view
    assert [(row[0], row[3]) for row in rows(view.table)] == [("node0003", "✗ Failed"), ("node0004", "! Slow")]
    click(view.export)
    answer_dialog(page.asker, tmp_path / "fleet.html")
    wait_until(lambda: "Exported" in window.banner.message.text(), 60)
    assert "node0004" in (tmp_path / "fleet.html").read_text("utf-8")


def test_a_selectors_record_opens_on_its_decisions(start, lab):
    run = sv_gui.select(lab=lab, device="cpu", runtime="numpy", size="16..64")
    window = start(run.path)
    wait_until(lambda: isinstance(window.tabs.currentWidget(), RecordTab), 60)
    decisions = window.tabs.currentWidget().findChild(SelectionView)
    assert decisions.isVisible() and decisions.table.rowCount()


def test_a_live_comparison_runs_and_joins_the_history(start):
    page = records_of(window := start(), 0)
    click_tab(page, "Compare")
    form = page.compare.live
    form.sizes.preset.setCurrentText("Size: small")
    form.seconds.setValue(0.01)
    form.threads.setValue(1)
    click(form.start)
    assert not form.start.isEnabled()
    wait_until(lambda: not window.testing.running)
    (row,) = rows(page.compare.view.table)
    assert row[0] == "matmul fp32 256×256×256" and " to " in row[2] and int(row[5]) >= 5
    settle(page, 1)
    assert rows(page.history.table)[0][1] == "Comparison"
