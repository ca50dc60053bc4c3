"""Says what is known of a device or a platform in plain words, as rows of label and value."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sv_gui.evidence.hardware import Device, Identifiers, Inventory, Machine
from sv_gui.evidence.processor import Processor
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.evidence.wording import reworded
from sv_gui.inventory.extensions import EXTENSIONS
from sv_gui.inventory.platforms import UNNAMED_HYPERVISOR
from sv_gui.language import N_, _, ngettext, retold

Row = tuple[str, str]

KIND_NAMES = {
    DeviceKind.CPU: "CPU",
    DeviceKind.GPU: "GPU",
    DeviceKind.TPU: "TPU",
    DeviceKind.NPU: "NPU",
    DeviceKind.ACCELERATOR: N_("Accelerator"),
    DeviceKind.DISPLAY: N_("Display adapter"),
}
_CACHE_NAMES = {
    "unified": N_("L{level} cache"),
    "data": N_("L{level} data cache"),
    "instruction": N_("L{level} instruction cache"),
}


def facts(device: Device) -> list[Row]:
    device = reworded(device)
    kind = _(KIND_NAMES[device.kind])
    rows = [
        (
            _("Model"),
            device.title if "name" not in device.unknown else f"{device.name}: {device.unknown['name']}",
        ),
        (_("Kind"), kind if device.computes else _("{kind}, which cannot compute").format(kind=kind)),
    ]
    if device.simulated:
        rows.append((_("Simulated"), _("Yes: no such hardware is present")))
    else:
        rows.append((_("Manufacturer"), _stated(device, "manufacturer")))
        rows += _cpu_facts(device, device.processor) if device.processor else _card_facts(device)
    for route in device.routes:
        called = _("{handle}, which it calls {name}").format(handle=route.handle, name=route.name)
        rows.append((_("Exposed by {runtimes}").format(runtimes=route.runtime), called))
    return rows + [(_("Note"), note) for note in device.notes]


def platform_facts(machine: Machine) -> list[Row]:
    system = machine.system_release or machine.system
    rows = [(_("Label (the user's statement)"), machine.label)] if machine.label else []
    if machine.recorded:
        rows.append((_("Source"), _("A recording of /proc and /sys, not this machine")))
    rows += [
        (
            _("Operating system"),
            _("{system}, kernel {kernel}").format(system=system, kernel=machine.kernel) if machine.kernel else system,
        ),
        (_("Architecture"), machine.architecture),
        (_("System maker"), machine.system_maker or _("Unknown: the firmware does not say")),
        (_("System model"), machine.system_model or _("Unknown: the firmware does not say")),
    ]
    layers = {
        _("Notebook"): machine.notebook,
        _("Cloud"): machine.cloud,
        _("Hypervisor"): machine.hypervisor,
        _("Container"): machine.container,
    }
    rows += [(layer, retold(name) if name else _("No sign of one")) for layer, name in layers.items()]
    rows += [(_("Variable"), f'{name}="{value}"') for name, value in machine.variables.items()]
    return rows + [row for found in machine.identifiers or () for row in _identifier_facts(found)]


def _identifier_facts(found: Identifiers) -> Iterator[Row]:
    subject = _("the machine") if found.subject == "machine" else found.subject
    if found.host_name:
        yield _("Host name"), found.host_name
    for field, label in (("serial", _("Serial number of {subject}")), ("uuid", _("UUID of {subject}"))):
        if getattr(found, field) or field in found.unknown:
            yield label.format(subject=subject), getattr(found, field) or unknown_text(found.unknown[field])


def summary(device: Device) -> str:
    """A few words to go under a device's name."""
    sockets, cores, threads = device.sockets or 1, device.physical_cores, device.logical_cpus
    shares = len(device.partitions)
    parts = [
        ngettext("{count} socket", "{count} sockets", sockets).format(count=sockets) if sockets > 1 else None,
        ngettext("{count} core", "{count} cores", cores).format(count=cores) if cores else None,
        ngettext("{count} thread", "{count} threads", threads).format(count=threads) if threads else None,
        None if device.processor else device.architecture,
        format_bytes(device.memory_bytes) if device.memory_bytes else None,
        ngettext("{count} partition", "{count} partitions", shares).format(count=shares) if shares else None,
        device.pci_address,
    ]
    return ", ".join(filter(None, parts))


def status(device: Device) -> str:
    """How far the evidence goes before anything has computed."""
    if not device.computes:
        return _("Display only")
    runtimes = dict.fromkeys(route.runtime for route in device.routes)
    return _("Exposed by {runtimes}").format(runtimes=", ".join(runtimes)) if runtimes else _("Detected only")


def why_facts(device: Device) -> list[Row]:
    return [
        row for each in reworded(device.obstacles) for row in ((_("Cause"), each.cause), (_("What to do"), each.fix))
    ]


def platform_summary(machine: Machine) -> str:
    """The layers that were found, outermost last."""
    hypervisor = _("virtual machine") if machine.hypervisor == UNNAMED_HYPERVISOR else machine.hypervisor
    layers = (
        machine.system,
        machine.notebook,
        machine.container,
        hypervisor,
        machine.cloud,
        machine.system_model,
    )
    return ", ".join(dict.fromkeys(filter(None, layers)))


def runtime_facts(inventory: Inventory) -> list[Row]:
    rows = []
    for report in inventory.runtimes:
        versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
        parts = (
            _("{build} build").format(build=report.build) if report.build else None,
            versions,
            retold(report.error or ""),
        )
        rows.append(
            (
                report.runtime,
                "; ".join(filter(None, parts)) or _("Opened") if report.installed else _("Not installed"),
            )
        )
    return rows


def absences(inventory: Inventory) -> list[str]:
    """What the scan did not find, which is never proof that it is not there."""
    present = {device.kind for device in inventory.devices if not device.simulated}
    kinds = [KIND_NAMES[kind] for kind in (DeviceKind.GPU, DeviceKind.TPU, DeviceKind.NPU) if kind not in present]
    notes = [retold(note) for note in inventory.notes]
    if not kinds:
        return notes
    machine = inventory.machine
    if machine.system == "Android":
        cause = _("Android keeps a chip's NPU behind its maker's libraries, where apps cannot list it")
    elif machine.hypervisor or machine.container:
        cause = _("a virtual machine or container sees only what it is given")
    else:
        cause = _("the firmware can switch one off, and some appear only once their driver is installed")
    names = _("{others} or {last}").format(others=", ".join(kinds[:-1]), last=kinds[-1]) if kinds[1:] else kinds[0]
    text = _("No {kinds} is exposed to this app. The hardware may still have one: {cause}.")
    return [text.format(kinds=names, cause=cause), *notes]


def unknown_text(reason: str | None) -> str:
    return _("Unknown: {reason}").format(reason=retold(reason or ""))


def format_bytes(count: float) -> str:
    for unit, size in (("TiB", 1 << 40), ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if count >= size:
            return f"{round(count / size, 2 if count < 10 * size else 1):g} {unit}"
    return f"{count:g} B"


def format_hertz(hertz: float) -> str:
    return f"{hertz / 1e9:.2f} GHz" if hertz >= 1e9 else f"{hertz / 1e6:.0f} MHz"


def _cpu_facts(device: Device, processor: Processor) -> Iterator[Row]:
    yield _("Architecture"), ", ".join(filter(None, (_stated(device, "architecture"), processor.signature)))
    yield _("Sockets"), _stated(device, "sockets")
    yield _("Cores"), _stated(device, "physical_cores")
    if len(processor.core_kinds) > 1:
        for kind in reversed(processor.core_kinds):
            cores = str(kind.physical_cores)
            if kind.max_clock_hz:
                cores = _("{cores}, up to {clock}").format(cores=cores, clock=format_hertz(kind.max_clock_hz))
            if kind.cpus:
                cores = _("{cores} (CPUs {numbers})").format(cores=cores, numbers=_ranges(kind.cpus))
            yield _("{kind} cores").format(kind=retold(kind.name)), cores
    online = _stated(device, "logical_cpus")
    if processor.offline_cpus:
        online = _("{online}, and {offline} offline").format(online=online, offline=processor.offline_cpus)
    yield _("Threads online"), online
    yield _("Threads allowed"), str(processor.allowed_cpus or _unknown(device, "allowed_cpus"))
    yield (
        _("CPU quota"),
        _("{count:g} CPUs' worth of time").format(count=processor.quota_cpus)
        if processor.quota_cpus
        else _("None found"),
    )
    yield _("Default threads"), _stated(device, "default_threads")
    clock_hz = processor.max_clock_hz
    yield _("Highest clock"), format_hertz(clock_hz) if clock_hz else _unknown(device, "max_clock_hz")
    yield _("NUMA nodes"), _stated(device, "numa_nodes")
    size, limit = _memory(device), processor.memory_limit_bytes
    if limit and limit < (device.memory_bytes or limit + 1):
        size = _("{size}, limited to {limit}").format(size=size, limit=format_bytes(limit))
    yield _("Memory"), size
    caches: dict[str, list[str]] = {}
    for cache in processor.caches:
        label = _(_CACHE_NAMES.get(cache.kind, _CACHE_NAMES["unified"])).format(level=cache.level)
        times = f"{cache.instances} × " if cache.instances else ""
        caches.setdefault(label, []).append(times + format_bytes(cache.size_bytes))
    yield from ((label, " + ".join(sizes)) for label, sizes in caches.items())
    if not caches:
        yield _("Caches"), _unknown(device, "caches")
    known = [EXTENSIONS[flag] for flag in processor.extensions if flag in EXTENSIONS]
    for label, matrix in ((_("Vector extensions"), False), (_("Matrix extensions"), True)):
        listed = [f"{each.name} ({', '.join(each.formats)})" for each in known if each.matrix is matrix]
        reason = device.unknown.get("extensions") or (matrix and device.unknown.get("matrix_extensions"))
        yield label, "; ".join(listed) or (unknown_text(reason) if reason else _("None"))


def _card_facts(device: Device) -> Iterator[Row]:
    if device.pci_address:
        yield _("PCI address"), device.pci_address
    if device.vendor_id and device.device_id:
        yield _("PCI id"), f"{device.vendor_id}:{device.device_id}"
    if device.driver or device.driver_version:
        driver = " ".join(filter(None, (device.driver, device.driver_version)))
        yield _("Driver"), _("{driver}, not working").format(driver=driver) if device.driver_bound is False else driver
    else:
        yield _("Driver"), _("None bound") if device.driver_bound is False else _unknown(device, "driver")
    if not device.computes:
        return
    if device.architecture or "architecture" in device.unknown:
        yield _("Architecture"), _stated(device, "architecture")
    if device.compute_units:
        yield _("Compute units"), str(device.compute_units)
    yield _("Memory"), _("Shared with the host") if device.shares_host_memory else _memory(device)
    if device.virtual_function:
        yield _("Virtual function"), _("Yes: the host decides how much of the card this is")
    parts = Counter((part.name, part.compute_units, part.memory_bytes) for part in device.partitions)
    for (name, units, memory), count in parts.items():
        sizes = [ngettext("{count} compute unit", "{count} compute units", units).format(count=units)] if units else []
        sizes += [format_bytes(memory)] if memory else []
        text = _("{count} × {name} ({sizes} each)") if sizes else "{count} × {name}"
        yield _("Partitions"), text.format(count=count, name=name, sizes=", ".join(sizes))
    if device.numa_node is not None:
        yield _("NUMA node"), str(device.numa_node)
    states: dict[str, list[str]] = {}
    for node in device.nodes:
        state = _("accessible") if node.accessible else _("no permission") if node.present else _("missing")
        states.setdefault(state, []).append(node.path)
    yield from ((_("Device files"), f"{', '.join(paths)}: {state}") for state, paths in states.items())
    if device.hashed_id:
        yield _("Hashed id"), device.hashed_id
    if device.listed_by:
        yield _("Listed by"), ", ".join(device.listed_by)


def _memory(device: Device) -> str:
    return format_bytes(device.memory_bytes) if device.memory_bytes else _unknown(device, "memory_bytes")


def _stated(device: Device, field: str) -> str:
    value = getattr(device, field)
    return _unknown(device, field) if value is None else str(value)


def _unknown(device: Device, field: str) -> str:
    return unknown_text(device.unknown.get(field, _("not reported by the system")))


def _ranges(numbers: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)
