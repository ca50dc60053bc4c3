"""A device, a runtime or both, as people write them."""

import re
from typing import NamedTuple

from sv_gui.engine.choices import RUNTIMES, device_named, runtime_named
from sv_gui.language import N_

_RUNTIME_LAST = re.compile(rf"(.*?)[\s:/@]*(pytorch|{'|'.join(RUNTIMES)})", re.DOTALL)


class Place(NamedTuple):
    # Either may be left open.
    device: str | None
    runtime: str | None


def place_named(text: object) -> Place:
    """Reads `gpu0`, `cpu/numpy` or `numpy`. Raises ValueError for anything else."""
    plain = str(text).strip("\ufeff \t\r\n").lower()
    try:
        if found := _RUNTIME_LAST.fullmatch(plain):
            return Place(device_named(found[1]) if found[1] else None, runtime_named(found[2]))
        return Place(device_named(plain), None)
    except ValueError:
        raise ValueError(N_(f"Cannot read {text!r} as one device, one runtime, or both, such as cpu/torch.")) from None
