"""Calibrations with times chosen by hand, so that what follows from them is known."""

import json

from sv_gui.engine.selector.calibration import SIDES
from sv_gui.evidence.selection import Destination, Point, Selection, Spent


def destination(name, *, flop_per_ns, latency_ns=0, bytes_per_ns=None, warm_up_ns=0, sides=SIDES):
    def point(side, kept):
        moving_ns = 4 * side * side / bytes_per_ns if bytes_per_ns else 0
        parts = {
            "upload_ns": round(moving_ns * (1 if kept else 2)),
            "compute_ns": round(2 * side**3 / flop_per_ns),
            "retrieval_ns": round(moving_ns),
        }
        spent = Spent(request_ns=sum(parts.values()) + latency_ns, **parts)
        return Point(shape=(side,) * 3, side=side, kept=kept, first=spent, samples=(spent,) * 3)

    device, runtime = name.split("/")
    return Destination(
        device=device,
        runtime=runtime,
        result="r1",
        path="shared_memory",
        prepares=False,
        warm_up_ns=warm_up_ns,
        fingerprint="",
        calibrated="",
        points=tuple(point(side, kept) for side in sides for kept in (False, True)),
    )


def selection(*destinations, **fields):
    return Selection(operation="matmul", dtype="fp32", destinations=destinations, refusals={}, **fields)


def rewrite_stored(data_folder, runtime, *, conditions=None, **times_ns):
    """Gives every stored sample of one runtime these times."""
    (path,) = (data_folder / "calibrations").glob(f"*-{runtime}-*.json")
    stored = json.loads(path.read_text())
    stored["conditions"] |= conditions or {}
    for point in stored["destination"]["points"] if times_ns else ():
        point["first"] = spent = times_ns | {"request_ns": sum(times_ns.values())}
        point["samples"] = [spent]
    path.write_text(json.dumps(stored))
