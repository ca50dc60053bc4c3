"""What is known about a machine and its devices. None of it is evidence of computation."""

from msgspec import UNSET, Struct, UnsetType

from sv_gui.evidence.processor import Processor
from sv_gui.evidence.vocabulary import DeviceKind, Stage, Support
from sv_gui.language import _


class Offer(Struct, frozen=True):
    """A runtime's claim about one operation in one format."""

    support: Support
    note: str = ""


class Route(Struct, frozen=True, kw_only=True):
    """One runtime's way to one device."""

    runtime: str
    handle: str
    name: str
    compute_units: int | None = None
    cache_bytes: int | None = None
    memory_bytes: int | None = None
    architecture: str | None = None
    # By operation, then format. A missing entry is unsupported.
    offers: dict[str, dict[str, Offer]] = {}


class Obstacle(Struct, frozen=True):
    """Why a device cannot be used, and what to do about it."""

    cause: str
    fix: str


class Partition(Struct, frozen=True, kw_only=True):
    """A part of a card that runtimes see as a device: a MIG slice, an AMD partition, a virtual function."""

    name: str
    pci_address: str | None = None
    hashed_id: str | None = None
    memory_bytes: int | None = None
    compute_units: int | None = None


class DeviceNode(Struct, frozen=True, kw_only=True):
    """A file under /dev that a runtime must open to reach the device."""

    path: str
    present: bool
    accessible: bool


class Device(Struct, frozen=True, kw_only=True):
    """One physical device. One entry covers all CPU sockets."""

    id: str
    kind: DeviceKind
    name: str
    stage: Stage = Stage.DETECTED
    manufacturer: str | None = None
    pci_address: str | None = None
    hashed_id: str | None = None
    memory_bytes: int | None = None
    driver: str | None = None
    logical_cpus: int | None = None
    physical_cores: int | None = None
    sockets: int | None = None
    numa_nodes: int | None = None
    default_threads: int | None = None
    simulated: bool = False
    routes: tuple[Route, ...] = ()
    obstacles: tuple[Obstacle, ...] = ()
    # The reason for each field that is None although it applies, by field name.
    unknown: dict[str, str] = {}
    # Four hex digits each, without 0x.
    vendor_id: str | None = None
    device_id: str | None = None
    # x86_64 or aarch64 for a CPU; sm_90 or gfx942 for a GPU.
    architecture: str | None = None
    compute_units: int | None = None
    driver_version: str | None = None
    # None where the system does not say.
    driver_bound: bool | None = None
    virtual_function: bool = False
    shares_host_memory: bool = False
    numa_node: int | None = None
    partitions: tuple[Partition, ...] = ()
    nodes: tuple[DeviceNode, ...] = ()
    processor: Processor | None = None
    # Who listed it: the operating system, a driver library, runtimes.
    listed_by: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The name, which says so when it does not tell the exact model."""
        return _("{name} (variant not determined)").format(name=self.name) if "variant" in self.unknown else self.name

    @property
    def computes(self) -> bool:
        return self.kind is not DeviceKind.DISPLAY


class Identifiers(Struct, frozen=True, kw_only=True):
    """What a support claim needs. A record holds these only when the user asked for them."""

    # "machine", or a device's id.
    subject: str
    host_name: str | None = None
    serial: str | None = None
    uuid: str | None = None
    # Why `serial` or `uuid` is None.
    unknown: dict[str, str] = {}


class Machine(Struct, frozen=True, kw_only=True):
    id: str = ""
    label: str | None = None
    system: str = "unknown"
    architecture: str = "unknown"
    # Only variables that change which devices a runtime sees, or how it computes.
    variables: dict[str, str] = {}
    # The layers of the platform. None means that no sign of that layer was found.
    notebook: str | None = None
    cloud: str | None = None
    hypervisor: str | None = None
    container: str | None = None
    # Who built the computer, as opposed to its processors.
    system_maker: str | None = None
    system_model: str | None = None
    system_release: str | None = None
    kernel: str | None = None
    # Read from a copy of /proc and /sys, and so not the machine that the app ran on.
    recorded: bool = False
    identifiers: tuple[Identifiers, ...] | UnsetType = UNSET


class Sighting(Struct, frozen=True, kw_only=True):
    """A device as one runtime or driver library reports it, before it is matched to a card."""

    kind: DeviceKind
    name: str
    pci_address: str | None = None
    hashed_id: str | None = None
    vendor_id: str | None = None
    device_id: str | None = None
    memory_bytes: int | None = None
    simulated: bool = False
    # None where the source only lists the device, or cannot use it.
    route: Route | None = None
    obstacle: Obstacle | None = None
    # The runtime could drive such a device, but has not seen one: it may join a card, and never makes one.
    presumed: bool = False


class RuntimeReport(Struct, frozen=True, kw_only=True):
    """What a runtime said when it was opened."""

    runtime: str
    installed: bool = True
    error: str | None = None
    # The kind of accelerator that this build can drive: cpu, cuda, rocm, xpu or mps.
    build: str | None = None
    versions: dict[str, str] = {}
    sightings: tuple[Sighting, ...] = ()


class Installable(Struct, frozen=True):
    title: str
    size: str
    command: str


class Lacking(Struct, frozen=True, kw_only=True):
    """What a machine's devices lack, which only that machine can tell. It enters no record."""

    # Optional runtimes, by device id.
    installable: dict[str, tuple[Installable, ...]] = {}
    # The ids of TPUs whose runtime is installed, but not enabled.
    awaiting_consent: tuple[str, ...] = ()


class Inventory(Struct, frozen=True, kw_only=True):
    machine: Machine
    devices: tuple[Device, ...]
    runtimes: tuple[RuntimeReport, ...] = ()
    # What the scan could not look at.
    notes: tuple[str, ...] = ()
    # Set when the inventory comes from another machine.
    elsewhere: Lacking | UnsetType = UNSET
