"""The light and dark themes, and the colours of a verdict in each."""

from functools import cache

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from sv_gui.evidence.standing import Tone
from sv_gui.store.settings import Theme

_Role = QPalette.ColorRole
# In the light theme, then in the dark one. They differ in lightness too, so colour-blind people tell them apart.
_TONES = {
    Tone.GOOD: ("#187a55", "#45f079"),
    Tone.BAD: ("#960927", "#ff7a92"),
    Tone.DOUBT: ("#8b6303", "#f7b814"),
    Tone.NEUTRAL: ("#555c6f", "#b9c3d3"),
}
_INK = ("#1b1f24", "#e8eaed")
_INKED = (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText)
_ROLES = {
    **dict.fromkeys(_INKED, _INK),
    _Role.Window: ("#f3f4f6", "#202328"),
    _Role.Button: ("#f3f4f6", "#24272d"),
    _Role.Base: ("#ffffff", "#17191d"),
    _Role.AlternateBase: ("#f5f6f8", "#1f2227"),
    _Role.ToolTipBase: ("#ffffff", "#33373f"),
    _Role.PlaceholderText: ("#555c6f", "#aab3c0"),
    _Role.Highlight: ("#0f62ab", "#2f74b8"),
    _Role.Accent: ("#0f62ab", "#2f74b8"),
    _Role.HighlightedText: ("#ffffff", "#ffffff"),
    _Role.Link: ("#0f62ab", "#82bcf5"),
    _Role.LinkVisited: ("#0f62ab", "#82bcf5"),
}
_DISABLED_INK = ("#9096a0", "#767d88")
_SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


def _is_dark() -> bool:
    return QApplication.palette().color(_Role.Window).lightness() < 128


@cache
def _began_dark() -> bool:
    """Some desktops state no preference, and show it only in the palette that they gave Qt."""
    return _is_dark()


def tone_colour(tone: Tone) -> QColor:
    """A widget that keeps one asks again on QEvent.PaletteChange."""
    return QColor(_TONES[tone][_is_dark()])


def _palette(dark: bool) -> QPalette:
    palette = QPalette(QColor(_ROLES[_Role.Button][dark]), QColor(_ROLES[_Role.Window][dark]))
    for role, colours in _ROLES.items():
        palette.setColor(role, QColor(colours[dark]))
    for role in _INKED:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED_INK[dark]))
    return palette


class Themer(QObject):
    """Keeps the application's palette to the chosen theme, or to the system's as that changes."""

    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        hints = QApplication.styleHints()
        self._began_dark, self._theme, self._reported = _began_dark(), theme, hints.colorScheme()
        hints.colorSchemeChanged.connect(self._on_reported)
        self.choose(theme)

    def choose(self, theme: Theme) -> None:
        self._theme = theme
        # For the title bar and the system's dialogs. Not every platform heeds it, hence palettes of our own.
        QApplication.styleHints().setColorScheme(_SCHEMES[theme])
        self._paint()

    def _on_reported(self, scheme: Qt.ColorScheme) -> None:
        self._reported = scheme
        self._paint()

    def _paint(self) -> None:
        scheme = self._reported if self._theme == "system" else _SCHEMES[self._theme]
        dark = self._began_dark if scheme is Qt.ColorScheme.Unknown else scheme is Qt.ColorScheme.Dark
        QApplication.setPalette(_palette(dark))
