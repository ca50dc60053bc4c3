"""Clicks through saving, opening and running plans."""

import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import sv_gui
from tests.support.runs import command
from tests.support.window import answer_dialog, cells, click, click_tab, pick, run_with, wait_until


def test_the_current_choices_become_a_plan_that_the_command_runs(start, tmp_path):
    window = start()
    form = window.testing.form
    pick(form.operations, "add")
    pick(form.formats, "fp32")
    pick(form.runtimes, "numpy")
    form.sizes.preset.setCurrentText("Size: small")
    click(window.plan_button)
    plans = window.plans
    click(plans.add)
    (row,) = plans.rows
    row.operation.setCurrentText("add")
    row.least.selectAll()
    QTest.keyClicks(row.least, "99999")
    click(plans.save_button)
    answer_dialog(plans, tmp_path / "mine")
    wait_until(lambda: "Saved" in plans.banner.message.text())
    saved = json.loads((tmp_path / "mine.json").read_text("utf-8"))
    assert saved["options"].items() >= {"device": ["cpu"], "op": ["add"], "size": "small"}.items()
    assert saved["expect"] == [{"device": "cpu", "op": "add", "at_least": "99.999 TB/s"}]
    ran = command("plan", tmp_path / "mine.json")
    assert ran.returncode == 1 and "✓ Verified" in ran.stdout and "1 of 1 expectation not met" in ran.stdout


def test_an_opened_plan_runs_its_own_choices_and_gives_a_verdict(start, tmp_path):
    expect = [{"device": "cpu", "at_least": "1.2345 kFLOP/s"}, {"device": "gpu3"}]
    plan = sv_gui.make_plan(device="cpu", op="matmul", dtype="fp64", size=48, expect=expect)
    window = start(sv_gui.save_plan(plan, tmp_path / "plan.json"))
    wait_until(lambda: window.plans and window.plans.rows)
    plans, view = window.plans, window.testing.view
    run_with(window, plans.run_button)
    assert window.last_record.experiments[0].expectations == plan.expectations
    assert [row[3:5] for row in cells(view.table)] == [["48×48×48", "fp64"]]
    assert [row[2] for row in cells(view.expectations)] == ["✓ Met", "✗ Not met"]
    assert window.banner.message.text().startswith("✗ Fail: 1 of 2") and not plans.isVisible()

    click(window.plan_button)
    click(plans.rows[1].remove)
    run_with(window, plans.run_button)
    assert window.banner.message.text().startswith("✓ Pass")

    click(window.plan_button)
    click(plans.like_last)
    assert plans.rows[-1].written().items() >= {"device": "cpu", "op": "matmul", "dtype": "fp64"}.items()
    assert "at_least" in plans.rows[-1].written()


def test_a_broken_plan_is_explained_and_loses_nothing(start, tmp_path):
    (path := tmp_path / "plan.json").write_text('{"format": "sv-gui-plan", "version": 1, "options": {"op": "<b>"}}')
    window = start()
    click(window.plan_button)
    plans = window.plans
    click(plans.add)
    click(plans.open_button)
    answer_dialog(plans, path)
    wait_until(lambda: "'<b>'" in plans.banner.message.text())
    assert len(plans.rows) == 1 and plans.banner.message.textFormat() is Qt.TextFormat.PlainText


def test_each_tab_offers_its_own_choices(start):
    window = start()
    for title, study in (("Selector", "select"), ("Models", "model")):
        click_tab(window.tabs, title)
        click(window.plan_button)
        assert window.plans.summary.text().startswith(f"{study} · ")
        window.plans.close()
