"""A record as a table in a notebook. Importing this is cheap: the tables load when one is first shown."""

import sys
from typing import Any

from sv_gui.evidence.record import Record
from sv_gui.language import speaking


def as_html(record: Record) -> str:
    from sv_gui.export.html import render_template
    from sv_gui.export.outline import summary_outline

    with speaking(None):
        return render_template("notebook.html.j2", outline=summary_outline(record))


def _print_as_text(record: Record, printer: Any, _cycle: bool) -> None:
    from sv_gui.export.terminal import as_text

    printer.text(as_text(record))


def show_records_as_tables() -> None:
    """Tells a running IPython how, since a Record lies in a layer that knows nothing of tables."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        shell.display_formatter.formatters["text/html"].for_type(Record, as_html)
        # Or the notebook would also store every sample, as text.
        shell.display_formatter.formatters["text/plain"].for_type(Record, _print_as_text)
