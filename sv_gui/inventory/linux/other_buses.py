"""Accelerators that are not on the PCI bus: those inside a system on a chip, on USB, or behind WSL."""

import re
from collections.abc import Iterator, Sequence

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory import pci
from sv_gui.inventory.root import Root
from sv_gui.language import N_

# By kernel driver. Others with a render node only drive a screen, or stand for a partition of a PCI card.
_CHIP_GPUS = {
    "adreno": ("Qualcomm", "Adreno"),
    "msm": ("Qualcomm", "Adreno"),
    "msm_dpu": ("Qualcomm", "Adreno"),
    "panfrost": ("Arm", "Mali"),
    "panthor": ("Arm", "Mali"),
    "v3d": ("Broadcom", "VideoCore"),
    "etnaviv": ("Vivante", "GPU"),
    "powervr": ("Imagination", "PowerVR"),
    "pvrsrvkm": ("Imagination", "PowerVR"),
    "asahi": ("Apple", "GPU"),
    "gk20a": ("NVIDIA", "Tegra GPU"),
}
_CHIP_NPUS = {"rocket": ("Rockchip", "NPU"), "RKNPU": ("Rockchip", "NPU"), "ethosu": ("Arm", "Ethos-U NPU")}
# Before and after it has been given its firmware.
_CORAL_USB = (("1a6e", "089a"), ("18d1", "9302"))
_MICROSOFT = "1414"


def read_other_devices(root: Root, on_pci: Sequence[Device]) -> Iterator[Device]:
    phone_gpus = list(_phone_gpus(root))
    yield from phone_gpus
    for name in root.names("sys/class/drm"):
        driver = root.link(f"sys/class/drm/{name}/device/driver") if name.startswith("renderD") else None
        if driver in _CHIP_GPUS and not phone_gpus:
            yield _on_chip(root, DeviceKind.GPU, *_CHIP_GPUS[driver], driver, f"dev/dri/{name}")
        elif driver in _CHIP_NPUS:
            yield _on_chip(root, DeviceKind.NPU, *_CHIP_NPUS[driver], driver, f"dev/dri/{name}")
    for name in root.names("sys/class/accel"):
        driver = root.link(f"sys/class/accel/{name}/device/driver")
        if driver in _CHIP_NPUS:
            yield _on_chip(root, DeviceKind.NPU, *_CHIP_NPUS[driver], driver, f"dev/accel/{name}")
    for name in root.names("sys/bus/usb/devices"):
        folder = f"sys/bus/usb/devices/{name}"
        if (root.text(f"{folder}/idVendor"), root.text(f"{folder}/idProduct")) in _CORAL_USB:
            yield Device(
                id="",
                kind=DeviceKind.ACCELERATOR,
                name="Google Coral Edge TPU (USB)",
                manufacturer="Google",
                listed_by=("Linux",),
            )
    if root.exists("dev/dxg") and not any(card.vendor_id == _MICROSOFT for card in on_pci):
        yield pci.pci_device(DeviceKind.DISPLAY, _MICROSOFT, "008e", None, "Linux")


def _phone_gpus(root: Root) -> Iterator[Device]:
    if root.exists("sys/class/kgsl/kgsl-3d0") or root.exists("dev/kgsl-3d0"):
        model = re.match(r"Adreno\s*(\w+?)(?:v\d+)?$", root.line("sys/class/kgsl/kgsl-3d0/gpu_model") or "")
        name = f"Adreno {model[1]}" if model else "Adreno"
        yield _on_chip(root, DeviceKind.GPU, "Qualcomm", name, "kgsl", "dev/kgsl-3d0", exact=bool(model))
    if root.exists("sys/class/misc/mali0") or root.exists("dev/mali0"):
        model = re.match(r"Mali-\w+", root.line("sys/class/misc/mali0/device/gpuinfo") or "")
        name = model[0] if model else "Mali"
        yield _on_chip(root, DeviceKind.GPU, "Arm", name, "mali", "dev/mali0", exact=bool(model))


def _on_chip(
    root: Root, kind: DeviceKind, maker: str, model: str, driver: str, node: str, exact: bool = False
) -> Device:
    return Device(
        id="",
        kind=kind,
        name=f"{maker} {model}",
        manufacturer=maker,
        driver=driver,
        driver_bound=True,
        shares_host_memory=True,
        nodes=root.nodes(node),
        listed_by=("Linux",),
        unknown={} if exact else {"variant": N_("variant not determined: the driver's model file cannot be read")},
    )
