"""What working through ssh costs. From the repository's root: python -m tests.benchmarks.remote

The host is an sshd on loopback that this starts, behind a proxy that can add a round trip of 100 ms.
"""

import os
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import sv_gui
from sv_gui import Host, Lab
from sv_gui.inventory.platforms import allowed_variables
from tests.benchmarks.common import interleaved, median_s, report
from tests.remote.rig import ALIAS, Proxy, Server

CASE = {"device": "cpu", "runtime": "numpy", "op": "matmul", "dtype": "fp32", "threads": 1}


def device_us(lab):
    return 1e6 * sv_gui.run(lab=lab, size=256, **CASE).results[0].statistics["device"].median_s


def seconds(**options):
    return partial(median_s, partial(sv_gui.run, **CASE, **options), 1)


def main():
    with tempfile.TemporaryDirectory() as folder, closing(Server(Path(folder))) as server:
        os.environ["PATH"] = server.path
        # A login inherits none of this shell's variables, and some of them choose the BLAS kernels.
        server.plant(f"os.environ.update({allowed_variables(os.environ)!r})")
        for round_trip_ms in (0, 100):
            with closing(Proxy(server.port, round_trip_ms / 2000)) as proxy:
                host, over = Host(ALIAS, port=proxy.port), f"{round_trip_ms} ms away, against here"
                report(f"Cold, one case, {over}", *interleaved(5, seconds(host=host, size=256), seconds(size=256)), "s")
                with Lab(host=host) as there, Lab() as here:
                    clocks = interleaved(9, partial(device_us, there), partial(device_us, here))
                    report(f"Device clock at 256³, {over}", *clocks, "µs")
                    for count in (3, 30):
                        sizes = list(range(64, 64 + 8 * count, 8))
                        times = interleaved(3, seconds(lab=there, size=sizes), seconds(lab=here, size=sizes))
                        report(f"Warm, {count} cases, {over}", *times, "s")


if __name__ == "__main__":
    main()
