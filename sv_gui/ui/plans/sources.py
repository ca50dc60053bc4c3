"""The parts of the window whose choices can become a plan."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from sv_gui.language import _

if TYPE_CHECKING:
    from sv_gui.ui.window import MainWindow

# By study: its title, and what reads its options from the controls.
Sources = dict[str, tuple[str, Callable[[], dict[str, Any]]]]


def plan_sources(window: "MainWindow") -> Sources:
    titles = {
        "run": _("Test selected"),
        "peak": _("Peak"),
        "soak": _("Soak"),
        "units": _("Units"),
        "selftest": _("Self-test"),
        "accept": _("Accept this machine"),
    }
    return {study: (title, partial(window.testing.options, study)) for study, title in titles.items()}
