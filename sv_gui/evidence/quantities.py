"""Numbers as people read them."""

from collections.abc import Sequence

from sv_gui.language import ENGLISH, THOUSANDS_SPACE, current_language


def grouped(number: str) -> str:
    """In Spanish a comma would be read as the decimal sign, so a narrow space sets off the thousands."""
    return number if current_language() == ENGLISH else number.replace(",", THOUSANDS_SPACE)


def whole(number: float) -> str:
    return grouped(f"{number:,.0f}")


def _scaled(value: float, steps: Sequence[tuple[float, str]]) -> str:
    size, name = next((step for step in steps if abs(value) >= 0.9995 * step[0]), steps[-1])
    scaled = value / size
    return f"{whole(scaled)} {name}" if abs(scaled) >= 99.95 else f"{scaled:#.3g} {name}"


def duration(seconds: float) -> str:
    return _scaled(seconds, ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")))


def rate(per_second: float, unit: str) -> str:
    prefixes = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""))
    return _scaled(per_second, [(size, f"{prefix}{unit}/s") for size, prefix in prefixes])


def energy(joules: float) -> str:
    return _scaled(joules, ((1, "J"), (1e-3, "mJ"), (1e-6, "µJ"), (1e-9, "nJ"), (1e-12, "pJ")))


def memory(size_bytes: float) -> str:
    if size_bytes < 1024:
        return f"{size_bytes:.0f} B"
    return _scaled(size_bytes, ((2**40, "TiB"), (2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB")))


def percent(share: float) -> str:
    return f"{whole(share * 100)}%" if share >= 0.1 else f"{share * 100:.2g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
