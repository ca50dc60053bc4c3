"""Which export is wanted. Each format's libraries load only when it is."""

from dataclasses import dataclass
from pathlib import PurePath

from sv_gui.evidence.record import Record
from sv_gui.language import N_

PICTURES = (".png", ".svg")
SUFFIXES = (".html", ".pdf", ".csv", ".md", *PICTURES, ".json")
PLOTS = ("charts", "latency", "distribution", "split")


@dataclass(frozen=True)
class Export:
    suffix: str
    samples: bool
    plot: str | None
    result: str | None

    @classmethod
    def named(cls, name: str, *, samples: bool, plot: str | None, result: str | None) -> "Export":
        """Raises ValueError for an option that the format would ignore."""
        suffix, plot = PurePath(name).suffix.lower(), None if plot is None else plot.strip().lower()
        if suffix not in SUFFIXES:
            raise ValueError(N_(f"Cannot export to {name}: the name must end in one of {', '.join(SUFFIXES)}."))
        if samples and suffix != ".csv":
            raise ValueError(N_(f"Cannot export samples to {name}: the name must end in .csv."))
        if (plot, result) != (None, None) and suffix not in PICTURES:
            raise ValueError(N_(f"Cannot export a plot to {name}: the name must end in .png or .svg."))
        if plot not in (None, *PLOTS):
            raise ValueError(N_(f"There is no plot {plot!r}. Choose from: {', '.join(PLOTS)}."))
        return cls(suffix, samples, plot, result)

    def render(self, record: Record) -> bytes:
        """For the formats that do not hold the record itself, as HTML and JSON do."""
        if self.suffix == ".pdf":
            from sv_gui.export.pdf import render_pdf

            return render_pdf(record)
        if self.suffix == ".md":
            from sv_gui.export.markdown import render_markdown

            return render_markdown(record).encode()
        if self.suffix == ".csv":
            from sv_gui.export.csv_table import results_csv, samples_csv

            return samples_csv(record) if self.samples else results_csv(record)
        return self._picture(record)

    def _picture(self, record: Record) -> bytes:
        from sv_gui.export.plot_choice import chosen_figures
        from sv_gui.export.sheet import sheet

        figures = chosen_figures(record, self.plot, self.result)
        if self.suffix == ".png":
            from sv_gui.export.png_image import render_png

            return render_png(sheet(figures))
        from sv_gui.export.svg_image import svg_markup

        return svg_markup(sheet(figures), "; ".join(figure.caption for figure in figures)).encode()
