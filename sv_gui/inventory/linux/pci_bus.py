"""Accelerators and display adapters on the PCI bus, with what their kernel drivers add."""

from collections.abc import Sequence

from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Partition
from sv_gui.evidence.privacy import hashed_id
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory import pci
from sv_gui.inventory.cards import renamed
from sv_gui.inventory.linux import kfd
from sv_gui.inventory.root import Root, tidy, to_integer
from sv_gui.language import N_

BUS = "sys/bus/pci/devices"
_NVIDIA_GPUS = "proc/driver/nvidia/gpus"
_NPU_DRIVERS = ("intel_vpu", "amdxdna")
# Cloud TPU v2 and v3 share a device id.
_TPU_BY_SUBSYSTEM = {0x4E: "Google TPU v2", 0x4F: "Google TPU v3"}


def read_pci_devices(root: Root) -> list[Device]:
    cards: dict[str, Device] = {}
    for name in root.names(BUS):
        address = pci.normal_address(name)
        if address and (card := _read_function(root, f"{BUS}/{name}", address)):
            cards[address] = card
    _fold_functions(root, cards)
    _add_nvidia_driver(root, cards)
    _add_kfd(root, cards)
    return list(cards.values())


def _read_function(root: Root, folder: str, address: str) -> Device | None:
    vendor, device = root.integer(f"{folder}/vendor", 16), root.integer(f"{folder}/device", 16)
    if vendor is None or device is None:
        return None
    vendor_id, device_id, code = f"{vendor:04x}", f"{device:04x}", root.integer(f"{folder}/class", 16)
    kind = pci.classify(vendor_id, device_id, None if code is None else f"{code >> 8:04x}")
    driver = root.link(f"{folder}/driver")
    if driver in _NPU_DRIVERS:
        kind = DeviceKind.NPU
    if kind is None:
        return None
    card = pci.pci_device(kind, vendor_id, device_id, address, "Linux")
    if (vendor_id, device_id) == ("1ae0", "0027"):
        subsystem = root.integer(f"{folder}/subsystem_device", 16) or 0
        card = replace(card, name=_TPU_BY_SUBSYSTEM.get(subsystem, card.name))
    numa_node = root.integer(f"{folder}/numa_node")
    return replace(
        card,
        driver=driver,
        driver_bound=driver is not None,
        driver_version=root.line(f"sys/module/{driver}/version") if driver else None,
        memory_bytes=root.integer(f"{folder}/mem_info_vram_total") or None,
        numa_node=numa_node if numa_node is not None and numa_node >= 0 else None,
        # Intel always puts its integrated graphics at this address.
        shares_host_memory=card.shares_host_memory or (vendor_id, address) == (pci.INTEL, "0000:00:02.0"),
        nodes=root.nodes(*_node_paths(root, folder, card, driver)),
    )


def _node_paths(root: Root, folder: str, card: Device, driver: str | None) -> list[str]:
    if not card.computes or driver == "nvidia":
        return []
    if driver == "vfio-pci":
        group = root.link(f"{folder}/iommu_group")
        return [f"dev/vfio/{group}"] if group and card.kind is DeviceKind.TPU else []
    # A TPU's /dev/accel0 is older than the kernel's accel subsystem and its /dev/accel/accel0.
    accel = "dev" if card.kind is DeviceKind.TPU else "dev/accel"
    return [
        *(["dev/kfd"] if driver == "amdgpu" else []),
        *(f"dev/dri/renderD{number}" for number in root.numbered(f"{folder}/drm", "renderD")),
        *(f"{accel}/accel{number}" for number in root.numbered(f"{folder}/accel", "accel")),
        *(f"dev/apex_{number}" for number in root.numbered(f"{folder}/apex", "apex_")),
    ]


def _fold_functions(root: Root, cards: dict[str, Device]) -> None:
    """A card's further PCI functions are parts of it, not more cards."""
    for address, card in list(cards.items()):
        first = cards.get(address[:-1] + "0")
        parent = cards.get(root.link(f"{BUS}/{address}/physfn") or "")
        if parent and parent is not card:
            name = N_("Virtual function")
        elif first and first.pci_address != address and _is_second_function(root, first, card):
            parent, name = first, N_("Second PCI function")
        else:
            continue
        part = Partition(name=name, pci_address=address)
        cards[str(parent.pci_address)] = replace(parent, partitions=(*parent.partitions, part))
        del cards[address]


def _is_second_function(root: Root, first: Device, card: Device) -> bool:
    """A guest may be given separate cards as functions of one slot, so the address alone does not tell."""
    if first.vendor_id != card.vendor_id:
        return False
    if card.kind is DeviceKind.TPU:
        return card.device_id == "0076"  # TPU7x has two to a chip.
    # Old graphics cards show their second screen output as an "other display controller".
    classes = [(root.integer(f"{BUS}/{each.pci_address}/class", 16) or 0) >> 8 for each in (first, card)]
    return classes == [0x0300, 0x0380]


def _add_nvidia_driver(root: Root, cards: dict[str, Device]) -> None:
    """The driver's own list, which a sandbox may offer although it hides the PCI bus."""
    for name in root.names(_NVIDIA_GPUS):
        if not (address := pci.normal_address(name)):
            continue
        fields = root.fields(f"{_NVIDIA_GPUS}/{name}/information")
        model, uuid, minor = (
            tidy(fields.get("Model")),
            tidy(fields.get("GPU UUID")),
            fields.get("Device Minor"),
        )
        card = cards.get(address) or Device(
            id="",
            kind=DeviceKind.GPU,
            name="NVIDIA GPU",
            manufacturer="NVIDIA",
            vendor_id=pci.NVIDIA,
            pci_address=address,
            listed_by=("Linux",),
        )
        if model and model != "Unknown":
            card = renamed(card, model)
        own_node = [] if to_integer(minor) is None else [f"dev/nvidia{minor}"]
        cards[address] = replace(
            card,
            driver="nvidia",
            driver_bound=True,
            driver_version=root.line("sys/module/nvidia/version"),
            # Question marks stand in for the UUID until something has opened the card.
            hashed_id=hashed_id(uuid) if uuid and "?" not in uuid else None,
            nodes=root.nodes("dev/nvidiactl", *own_node),
        )


def _add_kfd(root: Root, cards: dict[str, Device]) -> None:
    by_card: dict[str, list[kfd.GpuNode]] = {}
    for node in kfd.gpu_nodes(root):
        # A partition has its card's address, with its own number as a made-up function.
        address = node.pci_address if node.pci_address in cards else node.pci_address[:-1] + "0"
        by_card.setdefault(address, []).append(node)
    for address, nodes in by_card.items():
        first = nodes[0]
        card = cards.get(address) or pci.pci_device(DeviceKind.GPU, first.vendor_id, first.device_id, address, "Linux")
        renders = [f"dev/dri/renderD{node.render_minor}" for node in nodes if node.render_minor]
        cards[address] = replace(
            card,
            driver="amdgpu",
            driver_bound=True,
            architecture=first.target or card.architecture,
            compute_units=sum(node.compute_units or 0 for node in nodes) or None,
            memory_bytes=card.memory_bytes or (first.memory_bytes if len(nodes) == 1 else None),
            partitions=card.partitions + _partitions(nodes),
            nodes=root.nodes("dev/kfd", *renders),
        )


def _partitions(nodes: Sequence[kfd.GpuNode]) -> tuple[Partition, ...]:
    return tuple(
        Partition(name=N_("Compute partition"), pci_address=node.pci_address, compute_units=node.compute_units)
        for node in nodes
        if len(nodes) > 1
    )
