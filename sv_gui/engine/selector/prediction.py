"""How long a request will take at one destination, from its calibration. No NumPy, so that reports need none."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from statistics import median

from sv_gui.evidence.selection import PARTS, Destination, Part, Point
from sv_gui.operations.load import Load, load_of

_INWARD: tuple[Part, ...] = ("copy_in", "upload")
_OUTWARD: tuple[Part, ...] = ("retrieval", "copy_out", "overhead")
# How many operations one byte of memory traffic may be worth. The thin product picks one.
_BYTE_PRICES = (0, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)


class Curve:
    """Straight lines through medians: level below the first, and in proportion beyond the last."""

    def __init__(self, samples: Iterable[tuple[float, float]]) -> None:
        by_amount: dict[float, list[float]] = {}
        for amount, time_ns in samples:
            by_amount.setdefault(amount, []).append(time_ns)
        self._amounts = sorted(by_amount)
        # Noise only ever adds time, so a size that seems slower than a larger one was disturbed.
        times = list(accumulate((median(by_amount[amount]) for amount in reversed(self._amounts)), min))[::-1]
        self._lines = [(times[0], 0.0)]
        for (x0, y0), (x1, y1) in pairwise(zip(self._amounts, times, strict=True)):
            slope = (y1 - y0) / (x1 - x0)
            self._lines.append((y0 - slope * x0, slope))
        self._lines.append((0.0, times[-1] / max(1.0, self._amounts[-1])))

    def at(self, amount: float) -> float:
        start, slope = self._lines[bisect_right(self._amounts, amount)]
        return start + slope * amount


class Predictor:
    """Each phase follows what drives it: bytes sent, work done, or bytes retrieved."""

    def __init__(self, operation: str, dtype: str, destination: Destination) -> None:
        self._operation, self._dtype = operation, dtype
        self._points = [point for point in destination.points if point.side]
        self._byte_price = 0
        if thin := next((point for point in destination.points if not point.side), None):
            self._byte_price = min(_BYTE_PRICES, key=lambda price: self._misfit(thin, price))
        self._compute, self._outward = self._curve(["compute"]), self._curve(_OUTWARD)
        self._sent, self._kept = self._curve(_INWARD), self._curve(_INWARD, kept=True)
        first_sights = [point for point in self._points if not point.kept]
        self._prepare = Curve((self._load(point).work, point.first.prepare_ns) for point in first_sights)
        self._parts: dict[tuple[Part, bool], Curve] = {}

    def _load(self, point: Point) -> Load:
        return load_of(self._operation, self._dtype, point.shape)

    def _misfit(self, thin: Point, price: int) -> float:
        self._byte_price = price
        measured = median(sample.compute_ns for sample in thin.samples)
        return abs(self._curve(["compute"]).at(self._effort(self._load(thin))) - measured)

    def _effort(self, load: Load) -> int:
        return load.work + self._byte_price * (load.input_bytes + load.output_bytes)

    def _driver(self, part: Part, kept: bool) -> Callable[[Load], int]:
        if part in _INWARD:
            return lambda load: load.first_bytes if kept else load.input_bytes
        return self._effort if part == "compute" else lambda load: load.output_bytes

    def _curve(self, parts: Sequence[Part], kept: bool = False) -> Curve:
        """Only sending depends on whether weights are kept, so the other phases pool both calibrations."""
        own = [point for point in self._points if point.kept == kept] if parts[0] in _INWARD else []
        amount = self._driver(parts[0], kept)
        return Curve(
            (amount(self._load(point)), sum(map(sample.part_ns, parts)))
            for point in own or self._points
            for sample in point.samples
        )

    def request_ns(self, load: Load, kept: bool) -> float:
        """Once the shape is prepared and any weights are in place."""
        inward = self._kept.at(load.first_bytes) if kept else self._sent.at(load.input_bytes)
        return inward + self._compute.at(self._effort(load)) + self._outward.at(load.output_bytes)

    def placing_weights_ns(self, load: Load) -> float:
        return max(0.0, self._sent.at(load.input_bytes) - self._kept.at(load.first_bytes))

    def preparing_ns(self, load: Load) -> float:
        return self._prepare.at(load.work)

    def parts_ns(self, load: Load, kept: bool) -> dict[Part, float]:
        found: dict[Part, float] = {"prepare": 0.0}
        for part in PARTS[1:]:
            if (part, kept) not in self._parts:
                self._parts[part, kept] = self._curve([part], kept)
            found[part] = self._parts[part, kept].at(self._driver(part, kept)(load))
        return found
