"""Notices when a destination's requests keep missing their predictions, and corrects for it for a while."""

from statistics import median

from sv_gui.evidence.selection import is_miss

# The median of this many outlasts a few slow requests.
WINDOW = 9
# A destination that is no longer chosen is no longer measured, so a correction lapses and it is tried again.
LAPSES_AFTER_NS = 10 * 10**9


def _size_class(work: int) -> int:
    """Within a factor of eight in work, which for a product is a factor of two in its side."""
    return work.bit_length() // 3


class DriftWatch:
    def __init__(self) -> None:
        self._latest: dict[int, list[tuple[float, int]]] = {}
        # By class of size: the factor, and when it lapses.
        self.corrections: dict[int, tuple[float, int]] = {}

    def factor(self, work: int, now_ns: int) -> float:
        factor, lapses_ns = self.corrections.get(_size_class(work), (1.0, now_ns))
        return factor if now_ns < lapses_ns else 1.0

    def note(self, work: int, calibrated_ns: float, actual_ns: int, now_ns: int) -> float | None:
        """Actual over calibrated time, when that has just become a drift."""
        size = _size_class(work)
        latest = self._latest.setdefault(size, [])
        latest.append((calibrated_ns, actual_ns))
        if len(latest) < WINDOW:
            return None
        del self._latest[size]
        factor = median(actual / calibrated for calibrated, actual in latest)
        usual_ns, known = median(calibrated for calibrated, _ in latest), self.factor(work, now_ns)
        if not is_miss(usual_ns, usual_ns * factor):
            self.corrections.pop(size, None)
            return None
        self.corrections[size] = factor, now_ns + LAPSES_AFTER_NS
        return factor if is_miss(usual_ns * known, usual_ns * factor) else None
