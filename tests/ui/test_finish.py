"""Themes, colours, what is remembered, the language and the keyboard."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sv_gui.engine.choices import choose
from sv_gui.evidence.standing import Tone
from sv_gui.export.chart_data import COLOURS
from sv_gui.language import _, speaking
from sv_gui.store.settings import read_settings
from sv_gui.ui.app import show_window
from sv_gui.ui.choices_form import ChoicesForm
from sv_gui.ui.remembering import restore
from sv_gui.ui.theme import tone_colour
from tests.support.colour_vision import contrast, least_distance
from tests.support.runs import quick_run
from tests.support.window import cells, click, click_tab, pause, pick, wait_until

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def is_dark(window):
    return window.grab().toImage().pixelColor(2, 2).lightness() < 128


@speaking("es")
def in_spanish(text):
    return _(text)


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


def test_the_theme_follows_the_system_until_one_is_chosen(start):
    window = start()
    report = QApplication.styleHints().colorSchemeChanged.emit
    for scheme in (Qt.ColorScheme.Dark, Qt.ColorScheme.Light):
        report(scheme)
        pause(0.01)
        assert is_dark(window) is (scheme is Qt.ColorScheme.Dark)
    window.settings.themes["dark"].trigger()
    report(Qt.ColorScheme.Light)
    pause(0.01)
    assert is_dark(window) and is_dark(start())


def test_verdicts_are_legible_and_distinct_to_colour_blind_people_in_both_themes(start, lab):
    window = start(quick_run(lab).path)
    wait_until(lambda: window.opened)
    page = window.tabs.currentWidget()
    for theme in ("dark", "light"):
        window.settings.themes[theme].trigger()
        pause(0.1)
        tones, good = [tone_colour(tone).name() for tone in Tone], tone_colour(Tone.GOOD)
        grounds = [window.palette().color(role) for role in (QPalette.ColorRole.Window, QPalette.ColorRole.Base)]
        grounds.append(window.grab().toImage().pixelColor(page.mapTo(window, page.rect().topLeft())))
        assert least_distance(tones) >= 20
        assert min(contrast(tone, ground.name()) for tone in tones for ground in grounds) >= 4.5
        assert page.view.table.item(0, 5).foreground().color() == good
        assert page.devices.headline.palette().windowText().color() == good
        assert good.name() in page.view.explanation.toHtml()


def test_the_lines_of_a_chart_are_distinct_to_colour_blind_people():
    assert least_distance(COLOURS) >= 15 > least_distance(["#137333", "#c5221f"])


def test_layout_and_choices_are_remembered(start):
    window = start()
    form, view = window.testing.form, window.testing.view
    pick(form.formats, "fp64", "int8")
    form.sizes.preset.setCurrentText("Size: M × N × K")
    form.sizes.free[1].setValue(77)
    form.seed.setValue(9)
    click(form.more)
    view.setSizes([150, 330, 100])
    pause(0.05)
    chosen, heights = form.options(), view.sizes()
    click_tab(window.tabs, "Selector")
    window.selector.page.form.seed.setValue(5)
    assert window.close()

    again = start()
    assert again.testing.form.options() == chosen and again.testing.form.more.isChecked()
    assert again.testing.view.sizes() == pytest.approx(heights, abs=12)
    assert again.close()
    assert start().selector.the_page().form.seed.value() == 5


@pytest.mark.parametrize("content", [b"", b"[" * 9000, b'{"theme": "pink"}', b'{"geometry": "AAAA"}', b"\xff"])
def test_damaged_settings_cost_nothing(start, data_folder, content):
    data_folder.mkdir()
    (data_folder / "settings.json").write_bytes(content)
    assert start().close()
    assert json.loads((data_folder / "settings.json").read_bytes())["theme"] == "system"


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "all", "free", "fp32"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(value=SCALARS | st.lists(SCALARS, max_size=3) | st.dictionaries(st.text(), SCALARS, max_size=1))
def test_whatever_was_remembered_leaves_choices_that_can_be_run(qapp, value):
    form = ChoicesForm()
    restore(form.remembered, dict.fromkeys(form.remembered, value))
    assert choose(**{name: chosen for name, chosen in form.options().items() if name != "clock"}).seed >= 0


def test_choosing_a_language_offers_a_restart_that_speaks_it(start, monkeypatch):
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    window = start()
    window.settings.languages["es"].trigger()
    assert read_settings().language == "es" and window.banner.action.text() == in_spanish("Restart")
    click(window.banner.action)
    assert window.reopens and not window.isVisible()
    with speaking("en"):
        again = show_window()
        titles = [again.tabs.tabText(at) for at in range(2)]
        assert again.close()
    again.deleteLater()
    assert titles == [in_spanish("Test"), "Dispositivos"]


def test_a_run_from_the_keyboard_alone(start):
    window = start()
    testing = window.testing
    window.activateWindow()
    wait_until(window.isActiveWindow)
    for choice, place in ((testing.form.operations, 0), (testing.form.formats, 1)):
        while not choice.hasFocus():
            press(Key.Key_Tab)
        choice.menu().popup(choice.pos())
        for key in [*[Key.Key_Down] * place, Key.Key_Space, Key.Key_Escape]:
            press(key)
        window.activateWindow()
        wait_until(window.isActiveWindow)
    press(Key.Key_Tab)
    press(Key.Key_Down)
    press(Key.Key_S, Qt.KeyboardModifier.AltModifier)
    wait_until(lambda: window.last_record)
    assert [row[2:6] for row in cells(testing.view.table)] == [["matmul", "256×256×256", "fp32", "✓ Verified"]]
    press(Key.Key_2, CONTROL)
    assert window.tabs.currentWidget() is window.devices
    press(Key.Key_R, CONTROL)
    assert testing.running and window.tabs.currentWidget() is testing
    press(Key.Key_Escape)
    wait_until(lambda: not testing.running)
    assert window.progress.text.text().startswith("Stopped")
