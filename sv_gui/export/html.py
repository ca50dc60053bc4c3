"""One offline HTML file: no script, and nothing loaded from elsewhere."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sv_gui.evidence.record import Record
from sv_gui.export.blocks import Outline
from sv_gui.export.outline import report_outline
from sv_gui.export.plain_text import lines_of
from sv_gui.export.svg_image import svg_markup
from sv_gui.language import _, current_language


def _without_controls(value: object) -> object:
    return "\n".join(lines_of(value)) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sv_gui", "resources"),
        autoescape=True,
        finalize=_without_controls,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["_"] = _
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["svg"] = lambda figure: Markup(svg_markup(figure.drawing, figure.caption))
    return environment


def render_template(name: str, **values: Any) -> str:
    return _environment().get_template(name).render(language=current_language(), **values)


def render_html(record: Record, record_link: str) -> str:
    return render_template("report.html.j2", outline=report_outline(record), id=record.id, record_link=record_link)


def outline_html(outline: Outline) -> str:
    """A page that carries no record, and so is never taken for one."""
    return render_template("report.html.j2", outline=outline, record_link=None)
