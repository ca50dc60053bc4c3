import csv
import json

import pytest
from click.testing import CliRunner
from msgspec import structs

import sv_gui
from sv_gui.cli.main import main
from sv_gui.evidence.ratios import Difference
from sv_gui.export.comparison_report import as_json
from sv_gui.store.record_file import sealed
from tests.support.records import FORGERIES, H100, disturbed_by, forged_under_other_rules, gone_wrong, node, save
from tests.support.runs import quick_run


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


def test_stored_runs_get_a_stated_margin_and_the_conditions_that_differ(tmp_path):
    done = compare(save(node(1), tmp_path), save(node(2, slower=1.25), tmp_path))
    assert done.exit_code == 0
    assert "A is faster: 12 of 13 cases" in done.output
    assert "stated margin of 15%" in " ".join(done.output.split())
    assert ["Label", "node0001", "node0002"] in [line.split() for line in done.output.splitlines()]


def test_a_failed_case_has_no_rank_and_fails_the_command(tmp_path):
    done = compare(save(node(1), tmp_path), save(node(2, first=gone_wrong), tmp_path), "--json")
    first, *rest = json.loads(done.stdout)["cases"]
    assert done.exit_code == 1
    assert (first["difference"], first["ratio"], first["b_rate_per_s"]) == ("not comparable", None, None)
    assert {case["difference"] for case in rest} == {"no clear difference"}


def test_a_disturbance_is_not_taken_for_a_slower_device():
    def crowded(result):
        return disturbed_by(result, "other processes that hold this GPU")

    slow = sv_gui.compare(node(1), node(2, slower=2, first=crowded)).matches[-1]
    assert slow.difference is Difference.NOT_COMPARABLE
    assert slow.why_not == "B was slower, but its timing was disturbed by other processes that hold this GPU."
    assert sv_gui.compare(node(1, first=crowded), node(2, slower=2)).matches[0].difference is Difference.FASTER


def test_runs_of_different_work_are_not_comparable(lab, data_folder):
    found = sv_gui.compare(quick_run(lab, size=64), quick_run(lab, size=96))
    assert {match.difference for match in found.matches} == {Difference.NOT_COMPARABLE}
    assert not found.ok


def test_one_record_compares_its_own_two_runtimes(lab, data_folder):
    run = quick_run(lab, runtime=["numpy", "torch"]).record
    run = structs.replace(run, results=tuple(map(disturbed_by, run.results)))
    (match,) = sv_gui.compare(run).matches
    (swapped,) = sv_gui.compare(run, device=["cpu:torch", "numpy"]).matches
    assert match.ratio.value == pytest.approx(run.results[0].rate_per_s / run.results[1].rate_per_s)
    assert swapped.ratio.value == pytest.approx(1 / match.ratio.value)


@pytest.mark.parametrize("forgery", ["edited", "verdict forged", "challenge forged"])
def test_a_record_that_does_not_verify_is_not_compared(tmp_path, forgery):
    done = compare(path := FORGERIES[forgery](2, tmp_path), H100)
    assert done.exit_code == 1
    assert path.name in done.output and "A ÷ B" not in done.output


def test_a_loaded_record_is_verified_too(tmp_path):
    with pytest.raises(sv_gui.DamagedRecord, match="does not verify"):
        sv_gui.compare(sv_gui.load(FORGERIES["verdict forged"](2, tmp_path)), H100)


def test_naming_other_rules_does_not_get_a_wrong_answer_ranked():
    first = sv_gui.compare(forged_under_other_rules(1), node(2)).matches[0]
    assert first.a.failed and first.ratio is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "Give two devices"),
        (("cpu",), "Give two devices"),
        (("cpu", H100), "cpu is a device"),
        (("gpu0", "cpux"), "gpu0 is a device"),
        ((H100, "nothing.json"), "neither a file nor a device"),
        ((H100, H100, "--runs", 7), "--runs does not apply to stored runs"),
        ((H100.parent, "--clock", "request"), "--clock does not apply to a fleet"),
        (("cpu", "cpu", "--nodes", 2), "--nodes does not apply"),
        ((H100, H100, "--out", "x.png"), "must end in"),
        ((H100.parent, "--nodes", 0), "from 1 to"),
        ((__file__, H100), "not an SV GUI record"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    done = compare(*arguments)
    assert done.exit_code == 2 and cause in done.output


def test_exports_keep_a_label_as_text_and_never_replace_a_record(lab, data_folder):
    label = "=1+1 <script>x</script>"
    found = sv_gui.fleet(record := quick_run(lab, label=label).path)
    written = {end: sv_gui.export_comparison(found, data_folder / f"f.{end}") for end in ("html", "md", "csv", "pdf")}
    for end in ("html", "md"):
        assert "&lt;script&gt;" in written[end].read_text("utf-8")
    assert next(csv.DictReader(written["csv"].read_text("utf-8-sig").splitlines()))["node"] == f"'{label}"
    assert written["pdf"].read_bytes().startswith(b"%PDF")
    assert sv_gui.export_comparison(found, written["html"]) == written["html"]
    with pytest.raises(ValueError, match="would be lost"):
        sv_gui.export_comparison(found, record)


def test_models_are_ranked_only_with_the_same_weights_and_prompt():
    record = sv_gui.load(H100.with_name("v2-cpu-model.json"))

    def against(**changes):
        results = [
            structs.replace(r, facts=structs.replace(r.facts, model=structs.replace(r.facts.model, **changes)))
            for r in record.results
        ]
        other = sealed(structs.replace(record, id="f" * 16, results=tuple(results)))
        return {case["difference"] for case in json.loads(as_json(sv_gui.compare(record, other)))["cases"]}

    assert against() == {Difference.UNCLEAR}
    assert against(weights_digest="sha256:0") == against(prompt_tokens=(1, 2)) == {Difference.NOT_COMPARABLE}
