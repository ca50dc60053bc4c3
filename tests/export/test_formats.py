"""Each format, read back by a parser that is not ours."""

import csv
import io
import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec import structs
from PIL import Image, ImageColor
from pypdf import PdfReader

import sv_gui
from sv_gui.evidence.standing import record_headline
from sv_gui.export.chart_data import COLOURS
from sv_gui.export.formats import PLOTS, SUFFIXES
from sv_gui.export.tables import rate_text
from sv_gui.store.record_file import sealed
from tests.support.runs import command

RELEASED = Path(__file__).parents[1] / "records/v1-h100-accept.json"
TRICKY = [
    "<script>alert(1)</script><b>x</b> &amp; <!-- y",
    "[link](http://localhost/) ![i](x) **bold** _it_ `code` ~~gone~~ a|b \\* $x^2$",
    "# heading",
    "1. item",
    "{{ 7 * 7 }} {0} %s",
    "Año µ Ж ✓",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def read_back(path):
    """The elements of a report, and its words."""
    if path.suffix == ".pdf":
        return [], " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
    text = path.read_text("utf-8")
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(text) if path.suffix == ".md" else text)
    return page.tags, " ".join(" ".join(page.texts).split())


def rows_of(path, **dialect):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), **dialect))


@pytest.mark.parametrize("suffix", [".html", ".pdf", ".md"])
def test_each_report_gives_the_verdict_every_rate_and_the_limit_of_verifying(suffix, tmp_path):
    record = sv_gui.load(RELEASED)
    _, words = read_back(sv_gui.export_to(record, tmp_path / f"r{suffix}", language="en"))
    for wanted in (record_headline(record).word, *map(rate_text, record.results), "anyone can forge one"):
        assert wanted in words
    assert record.digest in words.replace(" ", "")


@pytest.mark.parametrize("suffix", [".html", ".pdf", ".md"])
@pytest.mark.parametrize("text", TRICKY)
def test_markup_in_a_note_label_or_device_name_stays_text(with_text, text, suffix, tmp_path):
    tags, words = read_back(sv_gui.export_to(with_text(text), tmp_path / f"r{suffix}"))
    plain_tags, plain_words = read_back(sv_gui.export_to(with_text("zebra"), tmp_path / f"plain{suffix}"))
    assert tags == plain_tags
    assert words.replace(" ", "").count(text.replace(" ", "")) == plain_words.count("zebra") > 5


def test_a_pdf_names_the_characters_that_its_font_lacks(with_text, tmp_path):
    _, words = read_back(sv_gui.export_to(with_text("日本"), tmp_path / "r.pdf", language="en"))
    assert "[U+65E5][U+672C]" in words and "this font lacks" in words


def test_a_pdf_keeps_all_of_a_note_longer_than_a_page(plain_record, tmp_path):
    notes = " ".join(f"w{number}" for number in range(4000)) + " " + "Q" * 700
    _, words = read_back(sv_gui.export_to(structs.replace(plain_record, notes=notes), tmp_path / "r.pdf"))
    assert set(notes.split()[:-1]) <= set(words.split()) and words.count("Q") >= 700


def test_the_table_has_a_row_of_raw_numbers_for_each_result(plain_record, tmp_path):
    rows = rows_of(sv_gui.export_to(plain_record, tmp_path / "r.csv", language="es"))
    found = [(row["result"], row["outcome"], row["simulated"], float(row["rate_per_s"])) for row in rows]
    assert found == [(r.id, "passed", str(r.simulated).lower(), r.rate_per_s) for r in plain_record.results]


def test_a_result_that_is_not_verified_has_no_speed_in_the_table(lab, tmp_path):
    rows = rows_of(sv_gui.export_to(sv_gui.selftest(lab=lab, runtime="numpy"), tmp_path / "r.csv"))
    wrong = [row for row in rows if row["stage"] != "verified"]
    assert wrong and all(row["injected_fault"] and row["rate_per_s"] == row["median_s"] == "" for row in wrong)


def test_the_table_of_samples_holds_every_one_with_its_phase(plain_record, tmp_path):
    rows = rows_of(sv_gui.export_to(plain_record, tmp_path / "r.csv", samples=True))
    assert [(row["result"], row["clock"], row["phase"], int(row["time_ns"])) for row in rows] == [
        (result.id, series.clock, series.phase, time)
        for result in plain_record.results
        for series in result.facts.series
        for time in series.times_ns
    ]


def test_the_table_of_samples_keeps_a_selectors_requests_apart_from_its_calibration(lab, tmp_path):
    record = sv_gui.select(
        lab=lab, device="cpu", runtime="numpy", op="add", operands="sent", requests=5, size=32
    ).record
    selection = record.experiments[0].selection
    rows = rows_of(sv_gui.export_to(record, tmp_path / "r.csv", samples=True))
    dispatched = [(int(row["predicted_ns"]), int(row["time_ns"])) for row in rows if row["phase"] == "dispatch"]
    assert len(dispatched) == 5
    assert dispatched == [(predicted, spent.request_ns) for _, predicted, spent in selection.served()]
    calibrated = [row for row in rows if row["operands"] and row["phase"] == "calibration"]
    assert len(calibrated) == sum(len(point.samples) for point in selection.destinations[0].points)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", 'a;"=1+1', "a\n=1", "＝1"])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_starts_a_formula_whichever_way_a_spreadsheet_splits_it(with_text, text, delimiter, tmp_path):
    content = sv_gui.export_to(with_text(text), tmp_path / "r.csv").read_text("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(content), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert rows_of(tmp_path / "r.csv")[0]["notes"].replace("'", "").split() == text.split()


@pytest.mark.parametrize("plot", PLOTS)
def test_each_plot_is_drawn_as_png_and_as_svg(plain_record, plot, tmp_path):
    image = Image.open(sv_gui.export_to(plain_record, tmp_path / "p.png", plot=plot))
    drawing = ElementTree.parse(sv_gui.export_to(plain_record, tmp_path / "p.svg", plot=plot)).getroot()
    assert ImageColor.getrgb(COLOURS[0]) in {colour for _, colour in image.getcolors(2**24)}
    assert image.width == 2 * float(drawing.get("width"))
    assert "sim0" in "".join(drawing.itertext())


def test_markup_in_a_plot_stays_text(plain_record, tmp_path):
    results = tuple(structs.replace(result, runtime=TRICKY[0] + "\x00") for result in plain_record.results)
    path = sv_gui.export_to(structs.replace(plain_record, results=results), tmp_path / "p.svg", result="R1")
    assert "<script>alert(1)</script>" in "".join(ElementTree.parse(path).getroot().itertext())


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("r.docx", {}, "must end in one of"),
        ("r.pdf", {"samples": True}, "must end in .csv"),
        ("r.csv", {"plot": "latency"}, "must end in .png or .svg"),
        ("r.png", {"plot": "pie"}, "Choose from: charts"),
        ("r.png", {"result": "r99"}, "no result 'r99'"),
        ("r.md", {"language": "tlh"}, "Choose from: en, es"),
    ],
)
def test_a_wrong_request_names_its_cause_and_leaves_the_old_file(plain_record, name, options, words, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=words):
        sv_gui.export_to(plain_record, tmp_path / name, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_a_file_that_does_not_verify_is_not_exported(plain_record, tmp_path):
    boasting = structs.replace(plain_record.results[0], rate_per_s=1e18)
    forged = sealed(structs.replace(plain_record, results=(boasting, *plain_record.results[1:])))
    done = command("export", sv_gui.export_to(forged, tmp_path / "r.json"), "--out", tmp_path / "r.pdf")
    assert done.returncode == 1 and "does not verify" in done.stderr
    assert not (tmp_path / "r.pdf").exists()


def test_the_command_line_writes_what_python_does(plain_record, tmp_path):
    source = sv_gui.export_to(plain_record, tmp_path / "r.json")
    for name, flags, options in [
        ("r.CSV", ["--samples"], {"samples": True}),
        ("r.svg", ["--plot", "Distribution", "--result", "r2"], {"plot": "distribution", "result": "r2"}),
        ("r.md", ["--language", "es_MX"], {"language": "es"}),
    ]:
        assert command("export", source, "--out", tmp_path / name, *flags).returncode == 0
        expected = sv_gui.export_to(plain_record, tmp_path / f"python-{name}", **options)
        assert (tmp_path / name).read_bytes() == expected.read_bytes()
    done = command("export", source, "--out", tmp_path / "missing/r.md")
    assert done.returncode == 1 and "could not be written" in done.stderr


def test_every_format_is_written_where_qt_and_torch_cannot_be_imported(plain_record, tmp_path):
    source = sv_gui.export_to(plain_record, tmp_path / "source.json")
    script = (
        "import sys; sys.modules.update(PySide6=None, pyqtgraph=None, torch=None); import sv_gui\n"
        f"record = sv_gui.load({str(source)!r})\n"
        f"for suffix in {SUFFIXES!r}: sv_gui.export_to(record, 'r' + suffix)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert {path.suffix for path in tmp_path.glob("r.*") if path.stat().st_size} == set(SUFFIXES)


def test_in_a_notebook_a_record_and_a_run_show_as_tables(with_text, tmp_path):
    source = sv_gui.export_to(with_text(TRICKY[0]), tmp_path / "r.json")
    script = (
        "import json; from IPython import InteractiveShell; shell = InteractiveShell.instance()\n"
        "shell.display_formatter.active_types = ['text/plain', 'text/html']\n"
        f"import sv_gui; record = sv_gui.load({str(source)!r})\n"
        "print(json.dumps([shell.display_formatter.format(it)[0] for it in (record, sv_gui.Run(record, None, None))]))"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    of_record, of_run = json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))
    page = Page(of_record["text/html"])
    assert of_run == of_record and "table" in page.tags and "script" not in page.tags
    assert rate_text(with_text("").results[0]) in page.texts
    assert "times_ns" not in of_record["text/plain"] and "matmul" in of_record["text/plain"]
