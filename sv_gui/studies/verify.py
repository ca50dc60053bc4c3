"""Checks a record against itself, with no accelerator."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import UNSET, structs

from sv_gui.engine.lab import Lab
from sv_gui.engine.process import WorkerLost
from sv_gui.evidence.case import Case
from sv_gui.evidence.checks import ChallengeCheck, PrecisionCheck
from sv_gui.evidence.model_consistency import model_inconsistency
from sv_gui.evidence.model_facts import MODEL
from sv_gui.evidence.record import Record, Result, case_of
from sv_gui.evidence.verdict import RULES_VERSION, judge
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.studies.verify_selection import selection_problems

# Drawing a challenge's inputs again takes about a second for each 2^30 elements.
MAX_CHALLENGE_ELEMENTS = 2**36


class Claim(NamedTuple):
    """The answer that a result says its exact challenge has."""

    result: str
    # Without where it ran: results that differ only in that share one challenge.
    case: Case
    expected: tuple[int, ...]


@dataclass
class Audit:
    results: int = 0
    challenges: int = 0
    problems: list[str] = field(default_factory=list)
    # What is worth knowing, but is no fault of the record.
    remarks: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


class Replayer:
    """Works out each challenge once, however many records hold it."""

    def __init__(self) -> None:
        self._answers: dict[Case, tuple[int, ...] | None] = {}

    def problems(self, claims: Iterable[Claim], lab: Lab) -> list[str]:
        return [f"{claim.result}: {problem}." for claim in claims if (problem := self._problem(claim, lab))]

    def _problem(self, claim: Claim, lab: Lab) -> str | None:
        if (case := claim.case) not in self._answers:
            elements = SIGNATURES[case.operation].memory_bytes(case.shape, FORMATS["fp8"])
            if elements > min(MAX_CHALLENGE_ELEMENTS, (available_bytes() or 2**33) // 2):
                return N_("its exact challenge is too large for this machine's memory, so it could not be checked")
            try:
                self._answers[case] = lab.expected_projections(case)
            except WorkerLost as lost:
                return N_(f"its exact challenge could not be checked ({lost})")
        if claim.expected != self._answers[case]:
            return N_("the exact challenge's expected answer does not follow from its seed")
        return None


def audit(record: Record) -> Audit:
    found, claims = audit_but_for_challenges(record)
    with Lab() as lab:
        found.problems += Replayer().problems(claims, lab)
    return found


def audit_but_for_challenges(record: Record) -> tuple[Audit, list[Claim]]:
    """The record verifies only once a Replayer has borne out the claims too."""
    found, claims = Audit(results=len(record.results)), []
    ids = [result.id for result in record.results]
    referred = [result for experiment in record.experiments for result in experiment.results]
    if len(set(ids)) < len(ids) or set(referred) != set(ids):
        found.problems.append(N_("Its experiments and its results do not match."))
    for result in record.results:
        name = f"{result.id} ({result.device}, {result.operation} {result.dtype} {result.size})"
        if differences := _verdict_differences(result):
            same_rules = record.rules_version == RULES_VERSION
            rules = "" if same_rules else N_(f" under rules {RULES_VERSION}, not its own {record.rules_version}")
            (found.problems if same_rules else found.remarks).append(f"{name}: {differences}{rules}.")
        if result.facts.checks and (problem := _inconsistency(record, result)):
            found.problems.append(f"{name}: {problem}.")
        elif result.operation in SIGNATURES and (challenge := result.facts.check(ChallengeCheck)):
            case = case_of(result, device="", runtime="", threads=None, role="test", variant="", injected_fault=None)
            claims.append(Claim(name, case, challenge.expected))
    for experiment in record.experiments:
        if experiment.selection is not UNSET:
            found.problems += selection_problems(experiment.selection, record.results)
    found.challenges = len(claims)
    return found, claims


def _verdict_differences(result: Result) -> str:
    derived = structs.asdict(judge(result, result.facts))
    # Wording may improve from one release to the next; only what it describes must agree.
    differing = [key for key, value in derived.items() if "reason" not in key and getattr(result, key) != value]
    return "; ".join(
        N_("its statistics do not follow from its samples")
        if key == "statistics"
        else N_(f"it states {key} {getattr(result, key)}, but its facts give {derived[key]}")
        for key in differing
    )


def _inconsistency(record: Record, result: Result) -> str | None:
    device, method = record.device(result.device), result.facts.method
    if device is None or device.simulated != result.simulated:
        return N_("the record lists no such device")
    if result.operation == MODEL:
        return model_inconsistency(result)
    signature, form = SIGNATURES.get(result.operation), FORMATS.get(result.dtype)
    if signature is None or form is None or len(result.shape) != len(signature.dimensions):
        return N_("this version knows no such operation, format or shape")
    if method and (method.work, method.work_unit) != _work(result):
        return N_("the work that it counts does not follow from its shape")
    precision = result.facts.check(PrecisionCheck)
    if precision and precision.asked_bits != form.input_bits:
        return N_("its precision probe was for another format")
    return None


def _work(result: Result) -> tuple[float, str]:
    work, unit = SIGNATURES[result.operation].work(result.shape, FORMATS[result.dtype])
    return float(min(work, 2**1000)), unit
