"""A record as a table in a notebook. Importing this is cheap: the tables load when one is first shown."""

import sys
from collections.abc import Callable
from typing import TypeVar

from sv_gui.evidence.record import Record
from sv_gui.language import speaking

_Shown = TypeVar("_Shown")


def as_html(record: Record) -> str:
    from sv_gui.export.html import render_template
    from sv_gui.export.outline import summary_outline

    with speaking(None):
        return render_template("notebook.html.j2", outline=summary_outline(record))


def _as_text(record: Record) -> str:
    from sv_gui.export.terminal import as_text

    return as_text(record)


def show_as_table(kind: type[_Shown], record_of: Callable[[_Shown], Record]) -> None:
    """Tells a running IPython how, since a Record lies in a layer that knows nothing of tables."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        formatters = shell.display_formatter.formatters
        formatters["text/html"].for_type(kind, lambda shown: as_html(record_of(shown)))
        # Or the notebook would also store every sample, as text.
        formatters["text/plain"].for_type(kind, lambda shown, printer, _cycle: printer.text(_as_text(record_of(shown))))
