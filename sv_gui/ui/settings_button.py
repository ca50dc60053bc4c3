"""The menu with the theme, the language and the keyboard's shortcuts."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QLocale, Signal
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QPushButton

from sv_gui.evidence.standing import Tone
from sv_gui.language import ENGLISH, LANGUAGES, _, speaking
from sv_gui.store.settings import Settings, Theme, update_settings
from sv_gui.ui.banner import Banner


def desktop_language() -> str:
    """From Qt, because on Windows and macOS a program that is started by a click finds none in its environment."""
    wanted = (name.partition("-")[0] for name in QLocale.system().uiLanguages())
    return next((code for code in wanted if code in LANGUAGES), ENGLISH)


class SettingsButton(QPushButton):
    theme_chosen = Signal(str)
    reopening_wanted = Signal()

    def __init__(self, settings: Settings, banner: Banner) -> None:
        super().__init__(_("Settings"))
        self._banner, self._menu = banner, QMenu(self)
        themes = {"system": _("As the system"), "light": _("Light"), "dark": _("Dark")}
        self.themes = self._section(_("Theme"), themes, settings.theme, self._choose_theme)
        languages = {"": _("As the system"), **LANGUAGES}
        self.languages = self._section(_("Language"), languages, settings.language, self._choose_language)
        self._menu.addSeparator()
        self.shortcuts = self._menu.addMenu(_("Keyboard shortcuts"))
        self.setMenu(self._menu)

    def _section(
        self, title: str, texts: Mapping[str, str], chosen: str, choose: Callable[[Any], None]
    ) -> dict[str, QAction]:
        self._menu.addSection(title)
        group = QActionGroup(self)
        actions = {value: group.addAction(text) for value, text in texts.items()}
        for value, action in actions.items():
            action.setCheckable(True)
            action.setChecked(value == chosen)
            action.triggered.connect(lambda _checked=False, value=value: choose(value))
        self._menu.addActions(group.actions())
        return actions

    def _choose_theme(self, theme: Theme) -> None:
        self.theme_chosen.emit(theme)
        self._keep(theme=theme)

    def _choose_language(self, language: str) -> None:
        if self._keep(language=language):
            # In the new language, which may be the only one that the user reads.
            with speaking(language or desktop_language()):
                restart = (_("Restart"), self.reopening_wanted.emit)
                self._banner.tell(_("The language changes when SV GUI is next started."), Tone.NEUTRAL, restart)

    def _keep(self, **changes: object) -> bool:
        try:
            update_settings(**changes)
        except OSError as error:
            self._banner.tell(_("The setting could not be saved: {cause}.").format(cause=error.strerror))
            return False
        return True
