from sv_gui import Lab
from tests.support.window import cells, click, click_tab, run_with


def test_calibrate_try_and_read_the_decisions(start):
    window = start(lab=Lab(simulated=["sound"]), runtimes=("numpy", "simulated"))
    click_tab(window.tabs, "Selector")
    tab = window.selector.page
    form, view = tab.form, tab.view
    form.operation.setCurrentText("add")
    form.requests.setValue(30)
    run_with(window, tab.start)
    assert {row[2] for row in cells(view.table)} == {"cpu/numpy", "sim0/simulated"}
    assert [len(curve.xData) > 3 for curve in view.plots.by_size.curves] == [True, True]
    click(view.plots.kept)
    assert view.plots.by_size.caption.text() == "Request time by size, weights kept"
    click_tab(view.plots, "Time split")
    assert "Upload" in view.plots.split.legend.text()
    click_tab(view.plots, "Predicted and actual")
    assert sum(len(dots.data) for dots in view.plots.requests.dots) == 30
    click_tab(view.tabs, "Decisions")
    assert [row[0] for row in cells(view.table)] == [str(number) for number in range(1, 31)]
    assert window.export_button.isEnabled()
    assert tab.trouble.isHidden()

    click(form.ticks["sim0"])
    assert window.testing.devices.ticked == ["cpu"]
    form.to.setCurrentText("sim0")
    run_with(window, tab.start)
    assert "switched off" in tab.trouble.text()
    assert [row[-3] for row in cells(view.table)] == ["! Refused"]
