"""One-off costs: what a request pays so that later ones like it need not, and when that is worth it."""

from collections.abc import Hashable

# After a call, OpenBLAS's threads spin for 2^28 cycles, and other libraries' for less.
SPIN_NS = 120_000_000
# A shorter call has stayed on one thread.
_THREADED_FROM_NS = 20_000
_MAX_ACCOUNTS = 4096


class Cores:
    """A CPU runtime's idle threads keep spinning, and take about half the cores from another that starts."""

    def __init__(self) -> None:
        self._holder, self._until_ns = "", 0

    def changeover_ns(self, name: str, now_ns: int) -> float:
        return 0.0 if name == self._holder or now_ns > self._until_ns else (self._until_ns - now_ns) / 2

    def take(self, name: str, compute_ns: int, now_ns: int) -> bool:
        """Whether the call was long enough to have taken them."""
        if threaded := compute_ns > _THREADED_FROM_NS:
            self._holder, self._until_ns = name, now_ns + SPIN_NS
        return threaded


class Accounts:
    """What similar requests have lost for want of a set-up.

    Paying for it once the losses equal it never costs more than twice what foresight would.
    """

    def __init__(self) -> None:
        self._forgone_ns: dict[Hashable, float] = {}

    def has_repaid(self, account: Hashable, lost_ns: float, set_up_ns: float) -> bool:
        forgone_ns = self._forgone_ns.pop(account, 0.0) + lost_ns
        if forgone_ns >= set_up_ns:
            return True
        if len(self._forgone_ns) >= _MAX_ACCOUNTS:
            del self._forgone_ns[next(iter(self._forgone_ns))]
        self._forgone_ns[account] = forgone_ns
        return False

    def close(self, account: Hashable) -> None:
        self._forgone_ns.pop(account, None)
