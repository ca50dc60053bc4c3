"""The matrix unit against the general units of the same device."""

from dataclasses import replace

from msgspec import structs

from sv_gui.engine import sizing
from sv_gui.engine.bench import Bench
from sv_gui.engine.choices import Choices
from sv_gui.engine.plan import Planned, asked_for, matching, plan_run, refusal, threads_for
from sv_gui.evidence.case import Case, Shape
from sv_gui.evidence.facts import Ending
from sv_gui.evidence.hardware import Device, Route
from sv_gui.evidence.record import Experiment, Pairing, Side
from sv_gui.evidence.vocabulary import Clock, DeviceKind, Outcome, Support
from sv_gui.language import N_
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.operations.sizes import shape_for
from sv_gui.protocol.messages import Budget
from sv_gui.protocol.variants import AS_PRODUCT, MATRIX_UNIT, NO_AMX, offer_for

# One run's samples understate the noise between runs. The range of five holds their median 94% of the time.
ROUNDS = 5
_MEASURE_S = 0.04


def _nvidia_pairings(device: str) -> list[Pairing]:
    """IEEE fp32 is the only format that NVIDIA's libraries keep off the Tensor Cores."""
    products = [Pairing(device, "matmul", Side(dtype), Side("fp32")) for dtype in ("tf32", "fp16", "bf16")]
    return [
        *products,
        Pairing(device, "add", Side("tf32", AS_PRODUCT), Side("fp32")),
        Pairing(device, "add", Side("fp16", AS_PRODUCT), Side("fp16")),
    ]


def _amx_pairings(device: str) -> list[Pairing]:
    products = [Pairing(device, "matmul", Side(dtype), Side(dtype, NO_AMX)) for dtype in ("bf16", "int8")]
    return [*products, Pairing(device, "add", Side("bf16", AS_PRODUCT), Side("bf16"))]


def _pairings(device: Device, route: Route) -> list[Pairing] | str:
    """Or the reason why there is no control."""
    architecture = route.architecture or ""
    if device.kind is DeviceKind.CPU:
        if architecture == "amx":
            return _amx_pairings(device.id)
        return N_("This CPU has no matrix unit that can be switched off, so there is nothing to compare.")
    if not architecture.startswith("sm_"):
        return N_("No format is known to avoid this device's matrix unit, so there is no control.")
    if int(architecture.removeprefix("sm_")) < 70:
        return N_("This GPU has no Tensor Cores, so there is nothing to compare.")
    return _nvidia_pairings(device.id)


def _sizes(device: Device, route: Route, choices: Choices) -> list[Shape]:
    fill = sizing.filling_side(route, threads_for(device, choices), "fp32", slow=False)
    presets: dict[object, Shape] = {"small": (sizing.SMALL_SIDE,), "fill": (fill,)}
    chosen = [size if isinstance(size, tuple) else presets[size] for size in choices.sizes]
    return chosen or [(sizing.SMALL_SIDE,), (1024,), (min(4096, fill),)]


def units_study(choices: Choices, clock: Clock, bench: Bench) -> None:
    choices = replace(choices, runtimes=("torch",))
    inventory = bench.open(choices.runtimes)
    asked, pairings, planned = asked_for(choices, inventory), [], []
    for name in asked.devices:
        if refused := refusal(name, choices, inventory):
            planned += refused
            continue
        device = matching(inventory, name)[0]
        route = next(route for route in device.routes if route.runtime == "torch")
        base = Case(
            device=device.id,
            runtime="torch",
            operation="matmul",
            dtype="fp32",
            shape=(sizing.SMALL_SIDE,) * 3,
            seed=choices.seed,
            threads=threads_for(device, choices),
        )
        found = _pairings(device, route)
        if isinstance(found, str):
            planned.append(
                Planned(structs.replace(base, variant=MATRIX_UNIT), ending=Ending(Outcome.UNSUPPORTED, found))
            )
            planned += plan_run(replace(choices, devices=(name,), dtypes=("fp32",), contrast=False), inventory)
            continue
        found = [
            pairing
            for pairing in found
            if pairing.operation in (choices.operations or [pairing.operation])
            and offer_for(route, _case(base, pairing, pairing.matrix, (1,))).support is Support.NATIVE
        ]
        pairings += found
        planned += _interleaved(base, found, _sizes(device, route, choices), clock)
    if not choices.devices and pairings:
        # Nobody asked about the devices that have nothing to compare.
        asked = structs.replace(asked, devices=tuple(dict.fromkeys(pairing.device for pairing in pairings)))
        planned = [found for found in planned if found.case.device in asked.devices]
    bench.announce(Experiment(id="", kind="units", asked=asked, clock=clock, pairings=tuple(pairings)))
    bench.run(planned)


def _case(base: Case, pairing: Pairing, side: Side, size: Shape) -> Case:
    shape = shape_for(SIGNATURES[pairing.operation], size)
    return structs.replace(base, operation=pairing.operation, dtype=side.dtype, variant=side.variant, shape=shape)


def _interleaved(base: Case, pairings: list[Pairing], sizes: list[Shape], clock: Clock) -> list[Planned]:
    budget = Budget(measure_s=_MEASURE_S, transfers=clock is not Clock.DEVICE)
    # Counters back the kernels' names once a side, at the largest size, where they read most clearly.
    counted = structs.replace(budget, counters="always")
    return [
        Planned(case, counted if size == sizes[-1] and round_number == 0 else budget)
        for size in sizes
        for round_number in range(ROUNDS)
        for case in dict.fromkeys(_case(base, p, side, size) for p in pairings for side in (p.general, p.matrix))
    ]
