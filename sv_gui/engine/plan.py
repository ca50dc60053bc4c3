"""From a user's choices and a machine's devices to the cases to run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from sv_gui.engine import sizing
from sv_gui.engine.choices import DEFAULT_OPERATIONS, Choices, Size
from sv_gui.evidence.case import Case
from sv_gui.evidence.facts import Ending
from sv_gui.evidence.hardware import Device, Inventory, Route
from sv_gui.evidence.record import Asked
from sv_gui.evidence.vocabulary import DeviceKind, Outcome, Support
from sv_gui.language import N_
from sv_gui.operations.formats import DENSE_FORMATS
from sv_gui.operations.signatures import SIGNATURES
from sv_gui.operations.sizes import shape_for
from sv_gui.protocol.messages import Budget
from sv_gui.protocol.runtimes import CORE, OPTIONAL
from sv_gui.protocol.variants import offer_for

NO_RUNTIME = "none"
# A size that we chose ourselves gives way to a smaller one rather than take longer than this.
_OWN_SIZE_LIMIT_S = 8.0


@dataclass(frozen=True)
class Planned:
    case: Case
    budget: Budget = Budget()  # noqa: RUF009
    # Set where the end is known without asking a worker.
    ending: Ending | None = None
    # Whether a smaller size may stand in for one that does not fit.
    flexible: bool = False
    # Whether to look for the fastest shape and call first.
    search: bool = False


def matching(inventory: Inventory, name: str) -> list[Device]:
    return [device for device in inventory.devices if name in (device.id, device.kind)]


def asked_for(choices: Choices, inventory: Inventory) -> Asked:
    """A name that matches no device stays, so that its refusal is on record."""
    named = [d for name in choices.devices for d in [d.id for d in matching(inventory, name)] or [name]]
    return Asked(
        devices=tuple(dict.fromkeys(named or [device.id for device in inventory.devices if device.computes])),
        operations=() if choices.every_operation else choices.operations,
        dtypes=() if choices.every_dtype else choices.dtypes,
    )


def threads_for(device: Device, choices: Choices) -> int | None:
    return (choices.threads or device.default_threads or 1) if device.kind is DeviceKind.CPU else None


def routes_for(device: Device, choices: Choices) -> list[Route]:
    if choices.runtimes:
        return [route for route in device.routes if route.runtime in choices.runtimes]
    return [route for route in device.routes if route.runtime in CORE] or list(device.routes)


def plan_run(choices: Choices, inventory: Inventory) -> list[Planned]:
    """Each device's own cases, then the CPU's side of the accelerators'."""
    own = [
        planned
        for name in asked_for(choices, inventory).devices
        for planned in refusal(name, choices, inventory) or _cases_of(matching(inventory, name)[0], choices)
    ]
    devices = asked_for(choices, inventory).devices
    for runtime in choices.runtimes:
        # Named, but of no use on any device that was asked for.
        if not any(found.case.runtime == runtime for found in own):
            own += refusal(devices[0], replace(choices, runtimes=(runtime,)), inventory)
    contrasts = _contrasts(own, choices, inventory) if choices.contrast else ()
    unique: dict[Case, Planned] = {}
    for planned in (*own, *contrasts):
        unique.setdefault(structs.replace(planned.case, role="test"), planned)
    return list(unique.values())


def refusal(name: str, choices: Choices, inventory: Inventory) -> list[Planned]:
    """One refused case if the device is absent or no chosen runtime reaches it; otherwise none."""
    device = next(iter(matching(inventory, name)), None)
    if device is not None and routes_for(device, choices):
        return []
    operation = (choices.operations or DEFAULT_OPERATIONS)[0]
    size = next((size for size in choices.sizes if isinstance(size, tuple)), (sizing.SMALL_SIDE,))
    case = Case(
        device=name,
        runtime=(choices.runtimes or (NO_RUNTIME,))[0],
        operation=operation,
        dtype=(choices.dtypes or ("fp32",))[0],
        shape=shape_for(SIGNATURES[operation], size),
        seed=choices.seed,
    )
    return [Planned(case, ending=Ending(Outcome.REFUSED, _why_refused(name, device, choices, inventory)))]


def why_absent(name: str, inventory: Inventory) -> str:
    found = ", ".join(device.id for device in inventory.devices)
    return N_(f"No {name} was detected (found: {found}). Nothing was run in its place.")


def _why_refused(name: str, device: Device | None, choices: Choices, inventory: Inventory) -> str:
    if device is None:
        return why_absent(name, inventory)
    if not device.computes:
        return N_("This is a display adapter, which cannot compute.")
    reports = {report.runtime: report for report in inventory.runtimes}
    for runtime in choices.runtimes:
        if runtime not in (*CORE, *OPTIONAL):
            return N_(f"This version cannot compute through {runtime}.")
        if runtime not in reports or not reports[runtime].installed:
            return N_(f"{runtime} is not installed.")
        if reports[runtime].error:
            return N_(f"{runtime} could not open it. {reports[runtime].error}")
    if device.routes or (choices.runtimes and "torch" not in choices.runtimes):
        return N_(f"{' or '.join(choices.runtimes)} cannot compute on this device.")
    return " ".join(f"{found.cause} {found.fix}" for found in device.obstacles) or N_("No runtime opens this device.")


def _support(route: Route, operation: str, dtype: str) -> Support:
    offer = route.offers.get(operation, {}).get(dtype)
    return offer.support if offer else Support.UNSUPPORTED


def _best_routes(routes: Sequence[Route], operation: str, dtype: str) -> list[Route]:
    """Every runtime with native support; failing that, the last that emulates it, as NumPy's is slowest."""
    native = [route for route in routes if _support(route, operation, dtype) is Support.NATIVE]
    return native or [route for route in routes if _support(route, operation, dtype) is Support.EMULATED][-1:]


def _cases_of(device: Device, choices: Choices) -> list[Planned]:
    routes, threads = routes_for(device, choices), threads_for(device, choices)
    budget = Budget(limit_s=choices.time_limit_s)
    if choices.seconds:
        budget = structs.replace(budget, measure_s=choices.seconds, stop_when_settled=False)
    planned = []
    for operation in choices.operations or DEFAULT_OPERATIONS:
        native = [d for d in DENSE_FORMATS if any(_support(r, operation, d) is Support.NATIVE for r in routes)]
        for dtype in choices.dtypes or (SIGNATURES[operation].is_product and native) or ("fp32",):
            case = Case(
                device=device.id,
                runtime=routes[-1].runtime,
                operation=operation,
                dtype=dtype,
                shape=SIGNATURES[operation].from_side(sizing.SMALL_SIDE),
                seed=choices.seed,
                threads=threads,
            )
            able = _best_routes(routes, operation, dtype)
            for size in choices.sizes or ("small", "fill"):
                planned += [_sized(case, route, size, budget) for route in able]
            if not able and (choices.operations or operation == "matmul"):
                asked = _sized(case, routes[-1], (choices.sizes or ("small",))[0], budget).case
                planned.append(Planned(asked, ending=Ending(Outcome.UNSUPPORTED, offer_for(routes[-1], case).note)))
    order = [route.runtime for route in routes]
    return sorted(planned, key=lambda found: order.index(found.case.runtime))


def _sized(case: Case, route: Route, size: Size, budget: Budget) -> Planned:
    signature, flexible = SIGNATURES[case.operation], size == "fill"
    if flexible:
        slow = signature.is_product and _support(route, case.operation, case.dtype) is Support.EMULATED
        size = (sizing.filling_side(route, case.threads, case.dtype, slow=slow),)
        budget = structs.replace(budget, limit_s=budget.limit_s or _OWN_SIZE_LIMIT_S)
    shape = shape_for(signature, size if isinstance(size, tuple) else (sizing.SMALL_SIDE,))
    return Planned(structs.replace(case, runtime=route.runtime, shape=shape), budget, flexible=flexible)


def _contrasts(own: Sequence[Planned], choices: Choices, inventory: Inventory) -> Iterator[Planned]:
    cpu = matching(inventory, "cpu")[0]
    routes, threads = routes_for(cpu, choices) or cpu.routes, threads_for(cpu, choices) or 1
    for planned in own:
        case = planned.case
        if case.threads is not None or planned.ending or case.operation == "transfer":
            continue
        shape = sizing.affordable_on_cpu(case, threads)
        yield Planned(structs.replace(case, shape=shape), planned.budget, flexible=planned.flexible)
        native = any(_support(route, case.operation, case.dtype) is Support.NATIVE for route in routes)
        dtype = case.dtype if native else "fp32"
        budget = structs.replace(planned.budget, limit_s=choices.time_limit_s)
        for route in _best_routes(routes, case.operation, dtype):
            mirrored = {"device": cpu.id, "runtime": route.runtime, "dtype": dtype, "threads": threads}
            yield Planned(structs.replace(case, shape=shape, role="contrast", **mirrored), budget)
