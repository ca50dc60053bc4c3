"""Why the selected result has its verdict."""

from collections.abc import Sequence
from html import escape

from PySide6.QtWidgets import QTextBrowser

from sv_gui.evidence.record import Result
from sv_gui.evidence.standing import Tone, result_status
from sv_gui.evidence.vocabulary import Stage, display_name
from sv_gui.evidence.wording import reworded
from sv_gui.export import explanation
from sv_gui.language import _
from sv_gui.ui.theme import tone_colour


def _toned(text: str, tone: Tone, *, bold: bool = False) -> str:
    weight = ";font-weight:600" * bold
    return f'<span style="color:{tone_colour(tone).name()}{weight}">{escape(text)}</span>'


class ExplanationView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Explanation of the selected result"))
        self.setOpenLinks(False)

    def show_result(self, result: Result, results: Sequence[Result]) -> None:
        result = reworded(result)
        status = result_status(result)
        ladder = " › ".join(
            _toned(display_name(stage), Tone.GOOD, bold=True)
            if stage is result.stage is Stage.VERIFIED
            else f"<b>{display_name(stage)}</b>"
            if stage.rank <= result.stage.rank
            else f"<s>{_toned(display_name(stage), Tone.NEUTRAL)}</s>"
            for stage in Stage
        )
        rows = [(_toned(line.text, line.tone), line.detail) for line in explanation.check_lines(result)]
        rows += [
            (_toned(name, Tone.NEUTRAL), text)
            for name, text in (
                *explanation.speed_rows(result, results),
                *explanation.arithmetic_rows(result),
                *explanation.condition_rows(result),
            )
        ]
        cells = "".join(
            f'<tr><td style="white-space:pre;padding-right:12px">{name}</td><td>{escape(text)}</td></tr>'
            for name, text in rows
        )
        verdict = f"{_toned(status.text, status.tone, bold=True)}&nbsp; {escape(status.detail)}"
        self.setHtml(f"<div>{ladder}</div><div>{verdict}</div><table style='margin-top:4px'>{cells}</table>")
