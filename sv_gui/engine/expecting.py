"""A plan's expectations, as people write them."""

import re
from collections.abc import Mapping
from decimal import Decimal

from sv_gui.engine.choices import device_named
from sv_gui.evidence.model_facts import MODEL, TOKEN_UNIT
from sv_gui.evidence.record import Expectation, LeastRate
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS, format_named
from sv_gui.operations.signatures import SIGNATURES, signature_named

KEYS = ("device", "op", "dtype", "at_least")
OPERATIONS = (*SIGNATURES, MODEL)
PREFIXES = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12, "P": 10**15}
_SCALES = {name.lower(): size for name, size in PREFIXES.items()} | {"ki": 2**10, "mi": 2**20, "gi": 2**30, "ti": 2**40}
_RATE = re.compile(
    r"(?:>=|≥)?(?P<number>[0-9.,]{1,40}(?:e[+-]?[0-9]{1,2})?)(?P<prefix>[kmgt]i|[kmgtp]?)"
    r"(?:(?P<operations>flop|op)(?:s|s?/s|s?/sec)|(?:(?P<tokens>tok)(?:ens?)?|b)/s(?:ec)?)"
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)(e.*)?")


def read_expectation(given: Mapping[str, object]) -> Expectation:
    """Raises ValueError, naming the cause."""
    if unknown := [key for key in given if key not in KEYS]:
        raise ValueError(N_(f"An expectation has no key {unknown[0]!r}. It takes {', '.join(KEYS)}."))
    if listed := [key for key, value in given.items() if isinstance(value, list | dict)]:
        raise ValueError(N_(f"An expectation takes one value for {listed[0]}. Write one expectation for each."))
    device, operation, dtype, least = (None if given.get(key) is None else str(given[key]) for key in KEYS)
    if device is None:
        raise ValueError(N_("An expectation needs a device: an id from `sv-gui devices`, or cpu, gpu, tpu or npu."))
    expected = Expectation(
        device=device_named(device),
        operation=None if operation is None else _operation_named(operation),
        dtype=None if dtype is None else format_named(dtype).name,
        rate=None if least is None else read_rate(least),
    )
    _refuse_other_unit(expected)
    return expected


def _operation_named(name: str) -> str:
    return MODEL if name.strip().lower() == MODEL else signature_named(name).name


def written_expectation(expected: Expectation) -> dict[str, str]:
    """What `read_expectation` reads back as the same."""
    least = " ".join(rate_parts(expected.rate)) if expected.rate else None
    values = (expected.device, expected.operation, expected.dtype, least)
    return {key: value for key, value in zip(KEYS, values, strict=True) if value}


def read_rate(text: str) -> LeastRate:
    found = _RATE.fullmatch("".join(text.lower().split()))
    number = found["number"] if found else ""
    # 1,500 is grouped, as the tables write it; 1,5 has a decimal comma.
    number = number.replace(",", "" if _THOUSANDS.fullmatch(number) else ".")
    if not found or not _NUMBER.fullmatch(number):
        raise ValueError(
            N_(f"Cannot read the rate {text[:60]!r}. Write it as 600 TFLOP/s, 900 TOP/s, 2.5 TB/s or 40 tok/s.")
        )
    per_s = float(Decimal(number) * _SCALES[found["prefix"]])
    if not 0.01 <= per_s < 1e21:
        raise ValueError(N_(f"The rate {text[:60]!r} must be at least 0.01 and below 1e21 a second."))
    return LeastRate(per_s, TOKEN_UNIT if found["tokens"] else (found["operations"] or "b").upper())


def rate_parts(least: LeastRate) -> tuple[str, str]:
    """The number, unrounded, and its unit."""
    prefix = next((name for name, size in reversed(PREFIXES.items()) if least.per_s >= size), "")
    return f"{(Decimal(repr(least.per_s)) / PREFIXES[prefix]).normalize():f}", f"{prefix}{least.unit}/s"


def units_of(operation: str | None, dtype: str | None) -> list[str]:
    """Those in which such results count their work."""
    if operation is None:
        return sorted({unit for each in OPERATIONS for unit in units_of(each, dtype)})
    if operation == MODEL:
        return [TOKEN_UNIT]
    signature, formats = SIGNATURES[operation], [FORMATS[dtype]] if dtype else FORMATS.values()
    return sorted({signature.work(signature.from_side(1), form)[1] for form in formats})


def _refuse_other_unit(expected: Expectation) -> None:
    """No run could meet it, which is better said before the run."""
    if expected.rate and expected.rate.unit not in (units := units_of(expected.operation, expected.dtype)):
        case = " ".join(filter(None, (expected.operation, expected.dtype)))
        raise ValueError(N_(f"{case} is measured in {'/s, '.join(units)}/s, not in {expected.rate.unit}/s."))
