"""The Models tab, worked with the mouse."""

from sv_gui.inventory import extras
from tests.support.window import cells, click, click_row, click_tab, pick, run_with, wait_until
from tests.ui.conftest import start  # noqa: F401


def models_tab(window):
    click_tab(window.tabs, "Models")
    tab = window.models.page
    tab.form.threads.setValue(1)
    tab.form.device.setCurrentIndex(tab.form.device.findData("cpu"))
    return tab


def test_a_model_is_downloaded_on_request_then_checked_and_timed_live(start, mocked, hub, tiny_files):  # noqa: F811
    hub.publish("maker/clicked", tiny_files)
    window = start(runtimes=("numpy", "torch"))
    tab, drawn, progress = models_tab(window), [], []
    tab.form.model.setCurrentText("maker/clicked")
    run_with(window, tab.start)
    assert "not on this machine" in tab.offer.text.text()
    click(tab.download)
    wait_until(tab.offer.accept.isVisible)
    assert "downloads 1 MB" in tab.offer.text.text()
    assert hub.fetched("maker/clicked") == ["config.json"]
    pick(tab.form.formats, "fp32", "int8")
    click(tab.form.corrupt)
    window.driver.step.connect(lambda _: progress.append(tab.offer.bar.isVisible() and tab.offer.text.text()))
    tab.view.redraw.timeout.connect(lambda: drawn.append(tab.view.plot.caption.text()))
    window.driver.samples.connect(lambda _: tab.view.redraw.start(0))
    run_with(window, tab.offer.accept)
    assert "Downloading: 0 of 1 MB" in progress and not tab.offer.isVisible()
    assert "cpu · torch · maker/clicked · fp32 (running)" in drawn
    verdicts = [tuple(row[:2]) for row in cells(tab.view.equivalence)]
    assert verdicts[0] == ("cpu torch fp32", "✓ Verified")
    assert verdicts[3] == ("cpu torch int8 weights", "✗ Wrong result, injected fault")
    assert tab.view.output.text().startswith("Output: 80 73")
    assert "Token agreement" in tab.view.explanation.toPlainText()
    click_tab(tab.view.tabs, "Speed")
    click_row(tab.view.speed, 1)
    assert len(cells(tab.view.speed)) == 2 and tab.view.selected.dtype == "int8"
    assert dict(cells(tab.view.identity))["Weights digest"].startswith("sha256:")
    assert window.export_button.isEnabled()


def test_bad_choices_and_a_missing_extra_name_the_next_step(start, monkeypatch):  # noqa: F811
    window = start()
    tab = models_tab(window)
    tab.form.revision.setText("no such")
    click(tab.start)
    assert "no branch, tag or commit" in window.banner.message.text()
    tab.form.revision.clear()
    monkeypatch.setattr(extras, "is_installed", lambda name: name == "pip")
    click(tab.start)
    assert not window.testing.running
    assert "pip install" in tab.offer.text.text() and tab.offer.accept.text() == "Install"
