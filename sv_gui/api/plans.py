"""Plans: a study, its options and what is expected of it, kept in a file."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from sv_gui.api.runs import PathLike, Run, conduct_with
from sv_gui.engine.bench import Bench
from sv_gui.evidence.record import Expectation
from sv_gui.store.plan_file import Plan, read_expectations, read_plan, write_plan
from sv_gui.studies.catalogue import Study, study_named


def make_plan(study: str = "run", *, expect: Sequence[Mapping[str, object]] = (), **options: Any) -> Plan:
    """Takes the study's own options, and expectations as a plan file holds them."""
    given = {name: _as_in_a_file(value, shapes=name == "size") for name, value in options.items()}
    stated = {name: value for name, value in given.items() if value not in (None, "", [])}
    made = Plan(study.strip().lower(), stated, read_expectations(expect))
    study_of(made)
    return made


def _as_in_a_file(value: object, *, shapes: bool) -> object:
    """A plan holds only what JSON can: so not a range, a path or one of NumPy's numbers, and a shape as text."""
    if shapes and isinstance(value, tuple) and value and all(isinstance(side, Integral) for side in value):
        return "x".join(map(str, value))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return [_as_in_a_file(tuple(item) if isinstance(item, list) else item, shapes=shapes) for item in value]
    if isinstance(value, bool | None):
        return value
    return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else str(value)


def load_plan(path: PathLike) -> Plan:
    """Raises ValueError, naming the cause, unless the plan can be run."""
    found = read_plan(path := Path(path).expanduser())
    try:
        study_of(found)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return found


def save_plan(plan: Plan, out: PathLike) -> Path:
    write_plan(plan, path := Path(out).expanduser())
    return path


def run_plan(plan: Plan | PathLike, **options: Any) -> Run:
    """Runs a plan, or a plan file. Any options replace the plan's own. `ok` is false if an expectation is unmet."""
    return conduct_with(partial(study_of, plan if isinstance(plan, Plan) else load_plan(plan)), options)


def study_of(plan: Plan, changes: Mapping[str, Any] | None = None) -> Study:
    return partial(_expecting, study_named(plan.study, {**plan.options, **(changes or {})}), plan.expectations)


def _expecting(study: Study, expectations: tuple[Expectation, ...], bench: Bench) -> None:
    bench.expectations = expectations
    study(bench)
