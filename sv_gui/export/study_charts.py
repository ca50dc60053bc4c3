"""The charts that answer each kind of experiment's own question."""

from functools import partial

from sv_gui.evidence.quantities import rate
from sv_gui.evidence.record import Record
from sv_gui.export import chart_data, svg
from sv_gui.export.model_charts import model_charts
from sv_gui.export.selector_charts import selector_charts
from sv_gui.language import _


def study_charts(record: Record) -> list[svg.Chart]:
    """The most telling first."""
    results = record.results
    charts = [
        svg.log_chart(_("Speed-up of the matrix unit, by size"), lines, lambda ratio: f"{ratio:g}×")
        for experiment in record.experiments
        if (lines := chart_data.gain_lines(experiment, results))
    ]
    for experiment in record.experiments:
        if experiment.selection:
            charts += selector_charts(experiment.selection)
    charts += model_charts(results)
    if runs := chart_data.soak_runs(results):
        charts += svg.soak_charts(runs)
    charts += [
        svg.log_chart(_(chart_data.ROOFLINE_TITLE).format(device=device.id), lines, partial(rate, unit="OP"))
        for device in record.devices
        if (lines := chart_data.roofline(results, device.id))
    ]
    # The Selector's own results only verify each destination, at one size.
    if any(experiment.selection for experiment in record.experiments):
        return charts
    for operation in dict.fromkeys(
        result.operation for result in results if result.role == "test" and not result.facts.model
    ):
        lines = chart_data.rate_lines(results, operation)
        if sum(len(line.points) for line in lines) > 1:
            title = _("{operation}: best verified rate, by size").format(operation=operation)
            charts.append(svg.log_chart(title, lines, partial(rate, unit=chart_data.rate_unit(results, operation))))
    return charts
