"""Which of a record's figures a picture shows."""

from sv_gui.evidence.record import Record, Result
from sv_gui.export.chart_data import trace_of
from sv_gui.export.drawing import Figure
from sv_gui.export.figures import chart_figure, distribution_figure, latency_figure, split_figures
from sv_gui.export.study_charts import study_charts
from sv_gui.language import N_

# More would make a picture too tall to look at. The reports hold them all.
_MOST_SPLITS = 96


def _named(record: Record, result_id: str) -> Result:
    for result in record.results:
        if result.id.lower() == result_id.strip().lower():
            return result
    ids = (
        N_(f"They run from {record.results[0].id} to {record.results[-1].id}") if record.results else N_("It has none")
    )
    raise ValueError(N_(f"The record has no result {result_id!r}. {ids}."))


def chosen_figures(record: Record, plot: str | None, result_id: str | None) -> list[Figure]:
    """With nothing chosen, the report's charts; where it has none, or a result is named, a latency."""
    if plot == "charts" and result_id is not None:
        raise ValueError(
            N_("The charts are of the whole record. For one result, choose latency, distribution or split.")
        )
    if plot in (None, "charts") and result_id is None:
        if charts := study_charts(record):
            return [chart_figure(chart) for chart in charts]
        if plot:
            raise ValueError(N_("The record has too few verified rates for a chart. Choose the plot latency instead."))
    results = record.results if result_id is None else [_named(record, result_id)]
    if plot == "split":
        if len(results) > _MOST_SPLITS:
            raise ValueError(N_(f"A picture holds the time splits of up to {_MOST_SPLITS} results. Name one result."))
        if figures := split_figures(results):
            return figures
        raise ValueError(N_("There is no time split to draw: only a verified result has one."))
    if trace := next(filter(None, map(trace_of, results)), None):
        return [distribution_figure(trace) if plot == "distribution" else latency_figure(trace)]
    why = N_("that result was not timed") if result_id else N_("no result was timed")
    raise ValueError(N_(f"There is no plot to draw: {why}."))
