import psutil
from msgspec import structs

import sv_gui
from sv_gui import Lab
from sv_gui.evidence.hardware import Device, Obstacle
from sv_gui.evidence.vocabulary import DeviceKind, Outcome
from sv_gui.store.record_file import sealed
from tests.support.runs import all_end, beneath_matmul, command, quick_run
from tests.support.window import answer_dialog, cells, click, click_row, click_tab, pick, run_with, wait_until


def choose_small(window, sizes="Size: small"):
    form = window.testing.form
    pick(form.operations, "matmul")
    pick(form.formats, "fp32")
    form.sizes.preset.setCurrentText(sizes)


def test_three_clicks_from_start_to_a_report_that_verifies(start, tmp_path):
    window = start(runtimes=None)
    testing = window.testing
    assert "Exposed" in testing.devices.cards["cpu"].status.text() and not window.export_button.isEnabled()
    run_with(window, testing.test_all)
    usable = [device.id for device in testing.inventory.devices if device.routes]
    assert all(testing.devices.cards[name].status.text() == "✓ Verified" for name in usable)
    assert testing.devices.headline.text()[2:].startswith(f"{len(usable)} of")
    click(window.export_button)
    answer_dialog(window, tmp_path / "report")
    wait_until(lambda: "Exported" in window.banner.message.text())
    assert command("verify", tmp_path / "report.html").returncode == 0
    assert {result.device for result in sv_gui.load(tmp_path / "report.html").results} >= set(usable)


def test_a_sweep_fills_every_plot_and_a_selected_result_explains_itself(start):
    window = start(lab=Lab(simulated=["sound"]), runtimes=("numpy", "simulated"))
    choose_small(window, "Size: doubling sweep")
    window.testing.form.sizes.sweep[1].setValue(128)
    run_with(window, window.testing.test_chosen)
    view = window.testing.view
    assert [(row[0], row[3]) for row in cells(view.table)] == [
        (d, f"{n}×{n}×{n}") for d in ("cpu", "sim0") for n in (64, 128)
    ]
    click_row(view.table, 2)
    for words in ("Exact challenge", "limit", "Witness", "With transfers", "simulated"):
        assert words in view.explanation.toPlainText()
    assert len(view.plots.latency.curve.getData()[0]) > 3 and "median" in view.plots.latency.legend.text()
    for title in ("Distribution", "By size", "Time split"):
        click_tab(view.plots, title)
    assert view.plots.distribution.bars.opts["height"].sum() == view.selected.statistics["device"].samples
    assert [len(curve.xData) for curve in view.plots.by_size.curves] == [2, 2]
    assert "Compute" in view.plots.split.legend.text()
    click_tab(view.tabs, "Against the CPU")
    assert len(cells(view.study)) == 2
    click_tab(view.tabs, "Formats")
    assert cells(view.grid) == [["fp32", "✓ native"]]


def test_the_plot_is_live_and_stop_works(start):
    window = start()
    choose_small(window, "Size: M × N × K")
    for box, value in zip(window.testing.form.sizes.free, (30, 20, 10), strict=True):
        box.setValue(value * 10)
    click(window.testing.form.more)
    window.testing.form.seconds.setValue(600)
    window.testing.form.threads.setValue(1)
    click(window.testing.test_chosen)
    latency = window.testing.view.plots.latency
    wait_until(lambda: "p99" in latency.legend.text())
    assert "300×200×100 (running)" in latency.caption.text() and "Case 1 of 1" in window.progress.text.text()
    assert latency.warm_up.getRegion()[1] > 1
    click(window.progress.stop)
    wait_until(lambda: not window.testing.running)
    (result,) = window.last_record.results
    assert (result.outcome, result.threads) == (Outcome.CANCELLED, 1)
    assert "Verified" not in window.testing.devices.cards["cpu"].status.text()


def test_one_wrong_result_turns_the_card_red_and_keeps_it_so(start, plant):
    plant(beneath_matmul("out[3, 3] += len(a) == 512"))
    window = start()
    choose_small(window, "Size: 512")
    run_with(window, window.testing.test_chosen)
    assert cells(window.testing.view.table)[0][5:8] == ["✗ Wrong result", "–", "–"]
    window.testing.form.sizes.preset.setCurrentText("Size: small")
    run_with(window, window.testing.test_chosen)
    assert window.testing.devices.cards["cpu"].status.text() == "✗ Wrong result"


def test_an_opened_record_is_verified_stays_text_and_turns_no_device_green(start, lab, tmp_path):
    record = quick_run(lab).record
    marked = structs.replace(record.devices[0], name="<b>bold</b>")
    path = sv_gui.export_to(sealed(structs.replace(record, devices=(marked,))), tmp_path / "old.json")
    window = start()
    click(window.open_button)
    answer_dialog(window, path)
    wait_until(lambda: window.tabs.count() == 6)
    card = window.tabs.currentWidget().devices.cards["cpu"]
    assert card.status.text() == "✓ Verified" and card.name.textFormat().name == "PlainText"
    assert "Verified" not in window.testing.devices.cards["cpu"].status.text()
    first = window.tabs.currentWidget()
    window.open_records([path])
    wait_until(lambda: first not in window.opened)
    assert window.tabs.count() == 6
    path.write_bytes(path.read_bytes()[:-200])
    window.open_records([path])
    wait_until(lambda: "truncated" in window.banner.message.text())


def test_an_unwritable_folder_offers_another_place_before_closing(start, data_folder, tmp_path):
    data_folder.write_text("a file is in the way")
    window = start()
    choose_small(window)
    run_with(window, window.testing.test_chosen)
    assert "kept in memory" in window.banner.message.text() and not window.close()
    click(window.banner.action)
    answer_dialog(window, tmp_path / "rescued.json")
    wait_until(lambda: "Exported" in window.banner.message.text())
    assert sv_gui.verify(tmp_path / "rescued.json").ok


def test_closing_mid_run_keeps_results_and_leaves_no_worker(start, plant, data_folder):
    plant(beneath_matmul("if len(a) == 128: time.sleep(600)"))
    before = set(psutil.Process().children())
    window = start()
    choose_small(window, "Size: doubling sweep")
    click(window.testing.test_chosen)
    wait_until(lambda: "Case 2" in window.progress.text.text())
    workers = set(psutil.Process().children()) - before
    assert window.close() and workers and all_end(workers)
    (path,) = (data_folder / "records").iterdir()
    assert sv_gui.load(path).results[0].verified


def test_why_leads_to_the_inspector_and_a_detected_device_is_refused(start):
    window = start()
    idle = Device(id="npu7", kind=DeviceKind.NPU, name="An NPU", obstacles=(Obstacle("No driver.", "Get one."),))
    inventory = window.testing.inventory
    window.driver.scanned.emit(structs.replace(inventory, devices=(*inventory.devices, idle)), True)
    card = window.testing.devices.cards["npu7"]
    assert card.status.text() == "○ Detected only" and not card.tick.isChecked()
    click(card.why)
    assert window.tabs.currentWidget() is window.devices and window.devices.inspector._shown == "npu7"
    click_tab(window.tabs, "Test")
    for name, other in window.testing.devices.cards.items():
        if other.tick.isChecked() != (name == "npu7"):
            click(other.tick)
    run_with(window, window.testing.test_chosen)
    assert [row[5] for row in cells(window.testing.view.table)] == ["! Refused"]


def test_the_self_test_and_units_buttons(start):
    window = start(runtimes=("numpy", "torch", "simulated"), lab=Lab(simulated=["sound"]))
    click(window.testing.devices.cards["sim0"].tick)
    choose_small(window)
    run_with(window, window.testing.selftest)
    faults = cells(window.testing.view.study)
    assert len(faults) == 17 and all(row[2].startswith("✓") for row in faults)
    run_with(window, window.testing.units)
    assert window.last_record.experiments[0].kind == "units"
    assert all("×" in row[5] or "no speed-up" in row[5] for row in cells(window.testing.view.study))
    assert window.testing.view.study.rowCount()


def test_the_peak_soak_and_accept_buttons(start):
    window = start(lab=Lab(simulated=["sound"]), runtimes=("numpy", "simulated"))
    testing = window.testing
    click(testing.devices.cards["cpu"].tick)
    choose_small(window)
    testing.form.seconds.setValue(1.5)
    run_with(window, testing.peak)
    assert [row[:3] for row in cells(testing.view.study)] == [["sim0", "matmul", "fp32"]]
    click(testing.soak)
    wait_until(lambda: testing.view.plots.currentWidget() is testing.view.plots.soak)
    assert testing.running and len(testing.view.plots.soak.panels[0].curves[0].getData()[0]) > 0
    wait_until(lambda: not testing.running)
    assert any(row[2].endswith("compared, 0 wrong") for row in cells(testing.view.study))
    click(testing.accept)
    testing.accept_form.count.setValue(40)
    run_with(window, testing.accept_form.start)
    assert window.banner.message.text().startswith("✗ Fail") and ["Count", "✗ Fail"] in [
        r[:2] for r in cells(testing.view.study)
    ]


def test_a_card_turns_red_while_its_soak_is_still_running(start):
    window = start(lab=Lab(simulated=["wrong"]), runtimes=("numpy", "simulated"))
    click(window.testing.devices.cards["cpu"].tick)
    choose_small(window)
    click(window.testing.soak)
    wait_until(lambda: "Wrong result" in window.testing.devices.cards["sim0"].status.text())
    assert window.testing.running
