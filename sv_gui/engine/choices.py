"""What a user asks for, read once for the window, the command line and Python."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

from sv_gui.evidence.case import MAX_SEED, Shape
from sv_gui.evidence.record import Expected
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.language import N_
from sv_gui.operations.formats import FORMATS, format_named
from sv_gui.operations.signatures import SIGNATURES, signature_named
from sv_gui.operations.sizes import parse_sizes, shape_for
from sv_gui.protocol.runtimes import CORE, OPTIONAL

RUNTIMES = ("numpy", "torch", "jax", "openvino", "onnxruntime", "wgpu", "simulated")
ALL = "all"
MAX_THREADS = 1024
MAX_SECONDS = 7 * 24 * 3600.0
MAX_MEMORY_PERCENT = 90
MAX_SIZES = 64
DEFAULT_OPERATIONS = ("matmul", "add", "transfer")

Preset = Literal["small", "fill"]
Size = Shape | Preset
Names = str | Iterable[str] | None
Sizes = str | int | Iterable[str | int | Sequence[int]] | None
_DEVICE = re.compile(rf"({'|'.join(DeviceKind)}|sim)\d*")
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Choices:
    """An empty field means whatever fits each device."""

    devices: tuple[str, ...] = ()
    runtimes: tuple[str, ...] = ()
    operations: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()
    sizes: tuple[Size, ...] = ()
    threads: int | None = None
    seed: int = 0
    seconds: float | None = None
    time_limit_s: float | None = None
    contrast: bool = True
    memory_share: float | None = None
    # Everything was asked for in order to see what works, so an unsupported pair is no shortfall.
    every_operation: bool = False
    every_dtype: bool = False


def choose(
    *,
    device: Names = None,
    runtime: Names = None,
    op: Names = None,
    dtype: Names = None,
    size: Sizes = None,
    threads: int | None = None,
    seed: int = 0,
    seconds: float | None = None,
    time_limit: float | None = None,
    contrast: bool = True,
    memory_percent: float | None = None,
) -> Choices:
    """Raises ValueError, naming the cause, for anything that cannot be understood."""
    operations, dtypes = _names(op), _names(dtype)
    choices = Choices(
        devices=tuple(dict.fromkeys(device_named(name) for name in _names(device) if name != ALL)),
        runtimes=tuple(map(runtime_named, _names(runtime))),
        operations=tuple(SIGNATURES if ALL in operations else {signature_named(n).name: 0 for n in operations}),
        dtypes=tuple(FORMATS if ALL in dtypes else {format_named(name).name: 0 for name in dtypes}),
        sizes=_sizes(size),
        threads=None if threads is None else whole_number(N_("The number of threads"), threads, 1, MAX_THREADS),
        seed=whole_number(N_("The seed"), seed, 0, MAX_SEED),
        seconds=_span(N_("The time to measure"), seconds, MAX_SECONDS),
        time_limit_s=_span(N_("The time limit"), time_limit, MAX_SECONDS),
        contrast=true_or_false(N_("The contrast with the CPU"), contrast),
        memory_share=None if memory_percent is None else _memory_share(memory_percent),
        every_operation=ALL in operations,
        every_dtype=ALL in dtypes,
    )
    for found in choices.sizes:
        for operation in choices.operations or DEFAULT_OPERATIONS:
            if isinstance(found, tuple):
                shape_for(SIGNATURES[operation], found)
    return choices


def _names(given: Names) -> list[str]:
    texts = [] if given is None else [given] if isinstance(given, str | int | float) else list(given)
    names = [part.strip("\ufeff \t\r\n") for text in texts for part in _plain(str(text)).split(",")]
    return list(dict.fromkeys(names))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def device_named(name: str) -> str:
    compact = re.sub(r"[\s:_-]", "", _plain(name))
    if not _DEVICE.fullmatch(compact):
        raise ValueError(N_(f"Unknown device {name!r}. Give an id from `sv-gui devices`, or cpu, gpu, tpu or npu."))
    return "cpu" if compact == "cpu0" else compact


def runtime_named(name: str) -> str:
    name = "torch" if name == "pytorch" else name
    if name not in RUNTIMES:
        raise ValueError(N_(f"Unknown runtime {name!r}. Choose from {', '.join(CORE + OPTIONAL)}."))
    return name


def _sizes(given: Sizes) -> tuple[Size, ...]:
    found: list[Size] = []
    if isinstance(given, tuple) and given and all(isinstance(item, Integral) for item in given):
        # A tuple is one shape, as in NumPy; a list is several sizes.
        given = "x".join(map(str, given))
    for item in [given] if isinstance(given, str | int | Integral | float) else [] if given is None else given:
        text = "x".join(map(str, item)) if isinstance(item, tuple | list) else str(item)
        preset = text.strip().lower()
        found += ["small"] if preset == "small" else ["fill"] if preset in ("fill", "large") else parse_sizes(text)
    if len(found) > MAX_SIZES:
        raise ValueError(N_(f"A run takes at most {MAX_SIZES} sizes, not {len(found)}."))
    return tuple(dict.fromkeys(found))


def _number(value: object) -> float:
    """A plan may quote a number. What is no number becomes NaN, which lies in no range."""
    try:
        return float(value) if isinstance(value, Real | str) and not isinstance(value, bool) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def true_or_false(what: str, value: object) -> bool:
    if (word := str(value).strip().lower()) not in _SWITCH:
        raise ValueError(N_(f"{what} must be true or false, not {value!r}."))
    return _SWITCH[word]


def whole_number(what: str, value: int, lowest: int, highest: int) -> int:
    if not (lowest <= (number := _number(value)) <= highest and number.is_integer()):
        raise ValueError(N_(f"{what} must be a whole number from {lowest} to {highest:,}, not {value!r}."))
    return int(number)


def _span(what: str, seconds: float | None, highest: float) -> float | None:
    if seconds is not None and not 0 < _number(seconds) <= highest:
        raise ValueError(N_(f"{what} must be above 0 and at most {highest:,.0f} seconds, not {seconds!r}."))
    return None if seconds is None else float(seconds)


def _memory_share(percent: float) -> float:
    if not 0 <= _number(percent) <= MAX_MEMORY_PERCENT:
        raise ValueError(N_(f"The memory to test must be from 0 to {MAX_MEMORY_PERCENT} percent, not {percent!r}."))
    return float(percent) / 100


def expect(model: str | None = None, count: int | None = None, memory_gb: float | None = None) -> Expected:
    if memory_gb is not None and not 0 < _number(memory_gb) < 1e6:
        raise ValueError(N_(f"The expected memory must be a number of GB above 0, not {memory_gb!r}."))
    if not isinstance(model, str | int | None):
        raise ValueError(N_(f"The expected model must be one name, not {model!r}."))
    return Expected(
        model=" ".join(str(model or "").split())[:200] or None,
        count=None if count is None else whole_number(N_("The expected count"), count, 1, 4096),
        memory_gb=None if memory_gb is None else float(memory_gb),
    )
