"""Another machine from the window, with the mouse."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

import sv_gui
from sv_gui import Host, Lab
from sv_gui.store.hosts import replace_host, saved_hosts
from sv_gui.ui.hosts.host_dialog import HostDialog
from sv_gui.ui.hosts.question_dialog import QuestionDialog
from tests.remote.rig import ALIAS, PASSPHRASE
from tests.support.runs import all_end, beneath_matmul
from tests.support.window import cells, click, click_tab, pause, pick, run_with, wait_until
from tests.ui.conftest import start  # noqa: F401

ONLY_NUMPY = "import sv_gui.protocol.runtimes as r\nr.installed_runtimes = lambda: ('numpy',)\n"


@pytest.fixture
def window(server, start):  # noqa: F811
    server.plant(ONLY_NUMPY, worker=None)
    shown = start(lab=Lab())
    form = shown.testing.form
    pick(form.operations, "matmul")
    pick(form.formats, "fp32")
    form.sizes.preset.setCurrentText("Size: small")
    return shown


def choose(window, title):
    button = window.testing.devices.machine
    assert button.isEnabled()
    (menu := button.menu()).popup(QPoint())
    action = next(action for action in menu.actions() if action.text() == title)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())


def shown_dialog(window, kind):
    def visible():
        return [dialog for dialog in window.findChildren(kind) if dialog.isVisible()]

    wait_until(visible, 30)
    return visible()[0]


def visit(window, host, *, wait=True):
    replace_host(None, host)
    choose(window, host.title)
    wait_until(lambda: not (wait and window.testing.scanning))


def card_status(window):
    return window.testing.devices.cards["cpu"].status.text()


def test_add_a_host_answer_its_prompts_and_test_it(window, server, data_folder):
    server.known_hosts.write_text("")
    run_with(window, window.testing.test_chosen)
    here = window.last_record.machine.id
    choose(window, "Add a host…")
    form = shown_dialog(window, HostDialog)
    typed = {form.address: "127.0.0.1", form.user: server.user, form.port: "2x", form.key_file: server.locked_key}
    for field, text in typed.items():
        QTest.keyClicks(field, str(text))
    click(form.log_in)
    assert "port must be" in form.problem.text() and not saved_hosts()
    form.port.setText(f" {server.port} ")
    click(form.log_in)

    question = shown_dialog(window, QuestionDialog)
    assert "fingerprint" in question.text.text() and not question.secret.isVisible()
    click(question.agree)
    for answer in ("not this one", PASSPHRASE):
        question = shown_dialog(window, QuestionDialog)
        assert "passphrase" in question.text.text() and question.secret.echoMode() == QLineEdit.EchoMode.Password
        QTest.keyClicks(question.secret, answer)
        QTest.keyClick(question.secret, Qt.Key.Key_Return)
    wait_until(lambda: not window.testing.scanning)
    assert "Exposed" in card_status(window), "what this machine proved says nothing of that one"

    run_with(window, window.testing.test_chosen)
    assert card_status(window) == "✓ Verified" and len(window.testing.view.plots.latency.curve.getData()[0]) > 3
    assert window.last_record.machine.id != here and not window.last_record.machine.identifiers
    assert saved_hosts() == [Host("127.0.0.1", server.user, server.port, str(server.locked_key))]
    assert not any(PASSPHRASE.encode() in path.read_bytes() for path in data_folder.rglob("*") if path.is_file())

    there = server.processes()
    choose(window, "This machine")
    wait_until(lambda: not window.testing.scanning)
    assert window.testing.inventory.machine.id == here and "Exposed" in card_status(window)
    assert there and all_end(there)


def test_enter_does_not_trust_an_unknown_host_key(window, server):
    server.known_hosts.write_text("")
    visit(window, Host(ALIAS), wait=False)
    QTest.keyClick(shown_dialog(window, QuestionDialog), Qt.Key.Key_Return)
    wait_until(lambda: not window.testing.scanning)
    panel = window.testing.devices
    assert "cancelled" in panel.notice.cause.text() and not server.known_hosts.read_text()
    assert not panel.cards and not panel.remark.isVisible()
    click(panel.notice.retry)
    click(shown_dialog(window, QuestionDialog).agree)
    wait_until(lambda: not window.testing.scanning)
    assert panel.cards and not panel.notice.isVisible()


def test_a_missing_install_offers_its_command_and_nothing_runs_here_instead(window):
    visit(window, Host(ALIAS, installed_in="nowhere"))
    notice = window.testing.devices.notice
    click(notice.copy)
    assert "was not found" in notice.cause.text() and "pip install" in QApplication.clipboard().text()
    for title in ("Devices", "Selector", "Models", "Records", "Test"):
        click_tab(window.tabs, title)
    run_with(window, window.testing.test_all)
    assert window.last_record is None and "cannot be used" in window.banner.message.text()
    click(notice.change)
    click(shown_dialog(window, HostDialog).remove)
    wait_until(lambda: not window.testing.scanning)
    assert not saved_hosts() and window.driver.host is None and not notice.isVisible()


def test_a_dropped_link_keeps_the_rows_and_the_next_test_logs_in_again(window, server, proxy):
    server.plant(ONLY_NUMPY + beneath_matmul("if len(a) == 128: time.sleep(600)"), worker=None)
    visit(window, Host(ALIAS, port=proxy.port))
    testing = window.testing
    testing.form.sizes.preset.setCurrentText("Size: doubling sweep")
    click(testing.test_chosen)
    wait_until(lambda: testing.history)
    assert not testing.devices.machine.isEnabled()
    proxy.drop()
    wait_until(lambda: not testing.running)
    pause(0.15)
    assert "Verified" in cells(testing.view.table)[0][5] and "dropped" in testing.devices.notice.cause.text()
    assert "results are kept" in window.banner.message.text() and window.last_record.status == "interrupted"
    testing.form.sizes.sweep[1].setValue(64)
    run_with(window, testing.test_chosen)
    assert window.last_record.status == "complete" and not testing.devices.notice.isVisible()


def test_a_rescan_that_finds_another_machine_there_forgets_what_was_verified(window, server):
    visit(window, Host(ALIAS))
    run_with(window, window.testing.test_chosen)
    for machine_id, status in ((window.last_record.machine.id, "Verified"), ("rented-anew", "Exposed")):
        next(server.data.rglob("machine-id.txt")).write_text(machine_id)
        click(window.testing.devices.rescan)
        wait_until(lambda: not window.testing.scanning)
        assert status in card_status(window)


def test_leaving_a_host_that_never_answers_brings_this_machine_back(window, proxy):
    here, proxy.silent = window.testing.inventory.machine.id, True
    visit(window, Host(ALIAS, port=proxy.port), wait=False)
    wait_until(lambda: "Logging in" in window.testing.devices.notice.state.text())
    choose(window, "This machine")
    wait_until(lambda: not window.testing.scanning, 25)
    assert window.testing.inventory.machine.id == here and not window.testing.devices.notice.isVisible()


def test_the_devices_tab_reads_labels_and_advises_that_machine(window, server):
    server.plant(ONLY_NUMPY + "r.is_installed = lambda name: name == 'numpy'", worker=None)
    visit(window, Host(ALIAS))
    readings = []
    window.driver.readings.connect(readings.extend)
    click_tab(window.tabs, "Devices")
    wait_until(lambda: readings)
    inspector = window.devices.inspector
    offered = [button.text() for button in inspector.findChildren(QPushButton) if button.isVisible()]
    assert set(offered) == {"Copy"}, "an Install button would install here"
    (editor := inspector.findChild(QLineEdit)).setText("Rack <b>7</b>")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    wait_until(lambda: window.testing.inventory.machine.label)
    click_tab(window.tabs, "Test")
    click(window.testing.devices.identify)
    run_with(window, window.testing.test_chosen)
    assert window.last_record.machine.label == "Rack <b>7</b>" and window.last_record.machine.identifiers
    assert sv_gui.run(device="npu7", runtime="numpy").record.machine.label is None
