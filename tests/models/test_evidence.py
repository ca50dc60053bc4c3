"""A model's verdict follows from its stored facts, and every report tells the same."""

import pytest
from msgspec import UNSET, structs

import sv_gui
from sv_gui.evidence.checks import LogitCheck, LogitError
from sv_gui.evidence.facts import Ending, Facts, Kernel, Witness
from sv_gui.evidence.record import case_of, conclude
from sv_gui.evidence.verdict import judge
from sv_gui.evidence.vocabulary import Outcome
from sv_gui.export.explanation import condition_rows
from sv_gui.export.model_tables import speed_table
from sv_gui.studies.verify import audit

MARKUP = '=1+1 <script>alert("two")</script> $(matrices)'


@pytest.fixture
def run(mocked, folder_with):
    return sv_gui.model(folder_with(), prompt=MARKUP, device="cpu", threads=1, tokens=8, lab=mocked)


def with_check(facts, **changes):
    return structs.replace(facts, checks=[structs.replace(facts.check(LogitCheck), **changes)])


def test_missing_or_bad_evidence_never_passes(run):
    (result,) = run.results
    facts, check = result.facts, result.facts.check(LogitCheck)
    good, wide = check.passes[0], LogitError(overall=0.2, largest=1.0)
    elsewhere = Kernel(name="gemv", on_device=False, time_s=1e-6)
    unproven = [
        structs.replace(facts, checks=[]),
        structs.replace(facts, witness=None),
        structs.replace(facts, model=UNSET),
        structs.replace(facts, method=None),
        with_check(facts, passes=(good,)),
        with_check(facts, simulated=()),
        with_check(facts, simulated=(wide,)),
        with_check(facts, simulated=(LogitError(overall="nan", largest="nan"),)),
    ]
    wrong = [
        with_check(facts, passes=(wide, good)),
        with_check(facts, passes=(good, good, structs.replace(good, largest=0.01))),
        with_check(facts, passes=(good, structs.replace(good, overall="nan"))),
        with_check(facts, passes=(structs.replace(good, misread_tokens=1), good)),
    ]
    assert {judge(result, found).outcome for found in unproven} == {Outcome.UNPROVEN}
    assert {judge(result, found).outcome for found in wrong} == {Outcome.WRONG_RESULT}
    assert all(judge(result, found).rate_per_s is None for found in unproven + wrong)
    moved = structs.replace(
        facts, witness=Witness(source="trace", detail="", output_on_device=True, kernels=(elsewhere,))
    )
    assert judge(result, moved).outcome is Outcome.WRONG_DEVICE
    assert judge(result, with_check(facts, choice_gaps=(1e-7,) * 8)).outcome is Outcome.PASSED


def test_verify_finds_facts_that_contradict_each_other(run):
    (result,) = run.results
    facts = result.facts
    forgeries = {
        "its facts give": structs.replace(result, facts=with_check(facts, simulated=())),
        "random": structs.replace(
            result, facts=structs.replace(facts, model=structs.replace(facts.model, random_weights=True))
        ),
        "another format": structs.replace(result, dtype="bf16"),
        "does not cover": structs.replace(result, shape=(9,)),
        "passes that were checked": structs.replace(result, facts=with_check(facts, passes=facts.checks[0].passes[:2])),
    }
    assert audit(run.record).ok
    for cause, forged in forgeries.items():
        assert cause in " ".join(audit(structs.replace(run.record, results=(forged,))).problems)


def test_an_accelerator_without_its_contrast_is_marked(run):
    (cpu,) = run.results
    card = conclude("r2", case_of(cpu, device="gpu0", threads=None), cpu.facts)
    refused = conclude("r3", case_of(cpu, role="contrast"), Facts(ending=Ending(Outcome.REFUSED, "It is too large.")))
    assert speed_table([card, cpu]).rows[0][-1] == "no clear difference (fp32)"
    lacking = speed_table([card, refused])
    assert lacking.rows[0][-1] == "lacks its contrast" and "It is too large." in lacking.note


def test_reports_hold_the_model_and_its_prompt_stays_text(run, tmp_path):
    for suffix in ("html", "md", "csv", "pdf"):
        sv_gui.export_to(run, tmp_path / f"report.{suffix}")
    page, (result,) = (tmp_path / "report.html").read_text(encoding="utf-8"), run.results
    assert all(
        text in page
        for text in ("Equivalence: tiny", "Token agreement", "time for each token", result.facts.model.weights_digest)
    )
    assert "<script>alert" not in page and "&lt;script&gt;alert" in page
    assert sv_gui.verify(tmp_path / "report.html").ok

    def command(prompt):
        about = structs.replace(result.facts.model, origin="hub", name="maker/tiny", prompt=prompt)
        return dict(condition_rows(structs.replace(result, facts=structs.replace(result.facts, model=about)))).get(
            "Repeat with"
        )

    assert command(MARKUP) is None
    assert command("two matrices").endswith('--tokens 8 --seed 0 --threads 1 --prompt "two matrices"')
