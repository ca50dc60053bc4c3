"""The parts of the window whose choices can become a plan."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, cast

from sv_gui.language import _
from sv_gui.ui.lazy_tab import LazyTab

if TYPE_CHECKING:
    from sv_gui.ui.window import MainWindow


class _HasOptions(Protocol):
    def options(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Source:
    title: str
    study: str
    # Reads the study's options from the controls.
    options: Callable[[], dict[str, Any]]


def plan_sources(window: "MainWindow") -> list[Source]:
    titles = {
        "run": _("Test selected"),
        "peak": _("Peak"),
        "soak": _("Soak"),
        "units": _("Units"),
        "selftest": _("Self-test"),
        "accept": _("Accept this machine"),
    }
    return [
        *(Source(title, study, partial(window.testing.options, study)) for study, title in titles.items()),
        Source(_("Test all devices"), "run", dict),
        Source(_("Selector"), "select", partial(_options_of, window.selector)),
        Source(_("Models"), "model", partial(_options_of, window.models)),
    ]


def _options_of(tab: LazyTab) -> dict[str, Any]:
    return cast(_HasOptions, tab.the_page()).options()
