import re

import pytest

import sv_gui
from sv_gui.export.terminal import as_text

MARKUP = "<script>alert(1)</script>[bold]\x1b[31m"


@pytest.fixture(scope="module")
def record(with_text):
    return with_text(MARKUP)


@pytest.fixture
def report(record, tmp_path):
    return sv_gui.export_to(record, tmp_path / "report.html")


def test_the_report_leads_with_verdicts_and_holds_the_conditions(report):
    page = report.read_text("utf-8")
    parts = ["verified</h1>", "Detected only", "npu5", "Does it beat the CPU?", "<svg", "seed 4242", "Threads", "forge"]
    places = [page.index(part) for part in parts]
    assert places == sorted(places)


def test_the_report_is_offline_and_text_stays_text(report, record):
    page = report.read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert not re.search(r'(src|href)="(?!#|data:)', page)
    assert "[bold]" in as_text(record) and "\x1b" not in as_text(record)


def test_a_report_verifies_until_it_is_edited(report, record):
    assert sv_gui.load(report) == record
    page = report.read_text("utf-8")
    report.write_bytes(page.replace("\n", "\r\n").encode())
    assert sv_gui.verify(report).ok
    report.write_text(page.replace("Detected only", "Verified"), "utf-8")
    assert "edited" in sv_gui.verify(report).problems[0]
    report.write_text(page[:5000], "utf-8")
    assert "truncated" in sv_gui.verify(report).problems[0]
