"""Answers "Why?" for a device that no runtime has opened: each cause, with its fix."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sv_gui.evidence.hardware import Device, Inventory, Machine, Obstacle, RuntimeReport
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.inventory.extras import TPU_NOTICE, Extra, awaits_consent, extras_for
from sv_gui.inventory.pci import AMD, INTEL, NVIDIA
from sv_gui.language import N_
from sv_gui.protocol.runtimes import TPU_CONSENT

_BUILDS = {NVIDIA: "cuda", AMD: "rocm"}
# By manufacturer, and whether the system is macOS.
_OTHER_BUILDS: dict[tuple[str | None, bool], str] = {("Intel", False): "xpu", ("Apple", True): "mps"}
_BUILD_NAMES = {"cuda": "CUDA", "rocm": "ROCm", "xpu": "Intel XPU", "mps": "Apple MPS"}
_HIDING_VARIABLES = {
    "cuda": ("CUDA_VISIBLE_DEVICES",),
    "rocm": ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"),
}
_DRIVER_FIXES = {
    (NVIDIA, DeviceKind.GPU): N_("Install NVIDIA's driver and restart. With Secure Boot on, it must be signed."),
    (AMD, DeviceKind.GPU): N_("Install the amdgpu driver and its firmware; on Linux, `sudo modprobe amdgpu`."),
    (INTEL, DeviceKind.GPU): N_("Install Intel's graphics driver; on Linux, a kernel whose i915 or xe knows it."),
    (INTEL, DeviceKind.NPU): N_("Install Intel's NPU driver; on Linux, the intel_vpu module and its firmware."),
    ("1022", DeviceKind.NPU): N_("Install AMD's NPU driver; on Linux, the amdxdna module and its firmware."),
}
_USER_DRIVERS = {
    "jax": N_("libtpu, and end any other process that holds the TPU"),
    "openvino": N_("Intel's compute runtime for a GPU, or its user-mode NPU driver, beside the kernel's"),
    "onnxruntime": N_("the NPU's driver, and ONNX Runtime's provider for it"),
    "wgpu": N_("the GPU's Vulkan, Metal or Direct3D 12 driver"),
}


def is_switched_off(device: Device, machine: Machine, reports: Sequence[RuntimeReport]) -> bool:
    """Whether a variable hides this GPU. What a list leaves out is known only from torch."""
    build = _BUILDS.get(device.vendor_id or "") if device.kind is DeviceKind.GPU else None
    if build is None or device.routes:
        return False
    asked = any((report.runtime, report.build, report.error) == ("torch", build, None) for report in reports)
    return any(_hiding_variables(build, machine, lists_too=asked))


def explained(inventory: Inventory, reported: Sequence[Sequence[Obstacle]] | None = None) -> Inventory:
    """The inventory with obstacles on each device short of exposed.

    `reported` holds, device by device, the obstacles that runtimes gave themselves.
    """
    reports = {report.runtime: report for report in inventory.runtimes}
    devices = []
    for position, device in enumerate(inventory.devices):
        obstacles: Sequence[Obstacle] = ()
        if device.computes and not device.routes:
            own = reported[position] if reported else ()
            obstacles = own or list(_obstacles(device, inventory.machine, reports))
        devices.append(replace(device, obstacles=tuple(obstacles)))
    return replace(inventory, devices=tuple(devices))


def _obstacles(device: Device, machine: Machine, reports: dict[str, RuntimeReport]) -> Iterator[Obstacle]:
    if device.kind is DeviceKind.CPU:
        yield _unopened("numpy", reports.get("numpy"), machine, "`pip install numpy`") or Obstacle(
            N_("numpy did not list the CPU."), N_("Reinstall it: `pip install --force-reinstall numpy`.")
        )
        return
    system = [*_driver_obstacles(device, machine), *_node_obstacles(device, machine)]
    yield from system
    build = _BUILDS.get(device.vendor_id or "") if device.kind is DeviceKind.GPU else None
    if build is None or machine.system == "macOS":
        yield from _torch_elsewhere(device, machine, reports.get("torch"))
        yield from _other_runtimes(device, machine, reports)
        return
    report, command = reports.get("torch"), _install_command(build, machine)
    if report and report.installed and report.build and report.build != build:
        has = N_("a CPU-only build") if report.build == "cpu" else N_(f"built for {_build_name(report.build)}")
        unopened: Obstacle | None = Obstacle(
            N_(f"The installed torch is {has}, and this GPU needs a {_build_name(build)} build."),
            N_(f"Run `pip uninstall torch`, then {command}."),
        )
    else:
        unopened = _unopened("torch", report, machine, command)
    # A list of GPUs follows the runtime's own order, so it is to blame only when nothing else is.
    hidden = list(_hiding_variables(build, machine, lists_too=not unopened and not system))
    yield from hidden
    if unopened:
        yield unopened
    elif not system and not hidden:
        yield Obstacle(
            N_(f"torch's {_build_name(build)} build started, but did not list this GPU."),
            N_(
                f"Check that {'nvidia-smi' if build == 'cuda' else 'rocminfo'} lists it, that the driver is "
                f"new enough for this build, and that this release of {_build_name(build)} supports the model."
            ),
        )


def _driver_obstacles(device: Device, machine: Machine) -> Iterator[Obstacle]:
    fix = _DRIVER_FIXES.get((device.vendor_id or "", device.kind), N_("Install the manufacturer's driver."))
    if device.driver_bound is False:
        seen = N_(", as far as the recording shows") if machine.recorded else ""
        yield Obstacle(N_(f"No working driver is bound to it{seen}."), fix)
    elif device.driver in ("vfio-pci", "pci-stub") and device.kind is not DeviceKind.TPU:
        yield Obstacle(
            N_(f"It is bound to {device.driver}, which reserves it for a virtual machine."),
            N_("Run the app inside that virtual machine, or bind the device to its own driver."),
        )
    elif device.driver in ("nouveau", "radeon"):
        yield Obstacle(N_(f"It is bound to {device.driver}, a driver that torch cannot compute through."), fix)


def _node_obstacles(device: Device, machine: Machine) -> Iterator[Obstacle]:
    if missing := [node.path for node in device.nodes if not node.present]:
        if not machine.container:
            fix = N_("Reload the driver or restart, and look in `dmesg` for why it made no device file.")
        elif device.vendor_id == NVIDIA:
            fix = N_("Start the container with `--gpus all`, which needs the NVIDIA Container Toolkit.")
        else:
            fix = N_(f"Start the container with `{' '.join(f'--device {path}' for path in missing)}`.")
        yield Obstacle(N_(f"Its device file is missing: {', '.join(missing)}."), fix)
    if denied := [node.path for node in device.nodes if node.present and not node.accessible]:
        yield Obstacle(
            N_(f"This user has no permission to open {', '.join(denied)}."),
            N_("Android decides which apps may open it; that cannot be changed from here.")
            if machine.system == "Android"
            else N_(
                f"Join the group that `ls -l {denied[0]}` shows, usually with "
                "`sudo usermod -aG render,video $USER`, then log in again."
            ),
        )


def _hiding_variables(build: str, machine: Machine, lists_too: bool) -> Iterator[Obstacle]:
    for name in _HIDING_VARIABLES[build]:
        if (value := machine.variables.get(name)) is None:
            continue
        # A runtime reads the list up to its first entry that is neither a number nor an id.
        hides_all = not re.match(r"\d|GPU-|MIG-", value)
        if hides_all or lists_too:
            effect = N_("hides every GPU") if hides_all else N_("hides every GPU that it does not list")
            yield Obstacle(
                N_(f'{name} is set to "{value}", which {effect}.'), N_(f"Unset {name} and start the app again.")
            )
    if build == "cuda" and machine.container and machine.variables.get("NVIDIA_VISIBLE_DEVICES") == "none":
        yield Obstacle(
            N_('NVIDIA_VISIBLE_DEVICES is set to "none", so the container was given no GPU.'),
            N_("Start the container with `--gpus all`."),
        )


def _unopened(runtime: str, report: RuntimeReport | None, machine: Machine, command: str) -> Obstacle | None:
    if report is None and machine.recorded:
        return Obstacle(
            N_("It was read from a recording, where no runtime is opened."),
            N_("Run `sv-gui devices` on the machine itself."),
        )
    if report is None:
        return Obstacle(N_(f"{runtime} has not answered yet."), N_("Wait for the scan to finish, or scan again."))
    if not report.installed:
        return Obstacle(N_(f"{runtime} is not installed."), f"Run {command}.")
    if report.error:
        return Obstacle(
            N_(f"{runtime} could not start: {report.error}"),
            N_(f"If the message blames the driver, update it. Otherwise reinstall {runtime}: {command}."),
        )
    return None


def _torch_elsewhere(device: Device, machine: Machine, report: RuntimeReport | None) -> Iterator[Obstacle]:
    build = _OTHER_BUILDS.get((device.manufacturer, machine.system == "macOS"))
    if build and device.kind is DeviceKind.GPU and report and report.build not in (None, build):
        yield Obstacle(
            N_(f"The installed torch has no {_build_name(build)} back end."),
            N_(f"Run `pip uninstall torch`, then {_install_command(build, machine)}."),
        )


def _other_runtimes(device: Device, machine: Machine, reports: dict[str, RuntimeReport]) -> Iterator[Obstacle]:
    extras = extras_for(device, machine)
    if (device.manufacturer, device.kind) == ("AMD", DeviceKind.NPU):
        yield Obstacle(
            N_("It is reached only through the ONNX Runtime that comes with AMD's Ryzen AI software."),
            N_("Install that software, and run the app in its Python environment."),
        )
    elif not extras:
        yield Obstacle(
            N_("This version of SV GUI has no supported runtime for it, so it can be listed but not tested."),
            N_("That says nothing against the device. It is used through its manufacturer's software."),
        )
    elif awaits_consent(device, machine):
        yield Obstacle(
            N_(f"The TPU runtime is not enabled. {TPU_NOTICE}"),
            N_(f"Enable it in the Devices tab, or set {TPU_CONSENT}=1."),
        )
    else:
        yield from dict.fromkeys(_unserved(extra, device, machine, reports.get(extra.runtime)) for extra in extras)


def _unserved(extra: Extra, device: Device, machine: Machine, report: RuntimeReport | None) -> Obstacle:
    # Double quotes, which every system's shell takes.
    command = '`pip install "{}"`'.format('" "'.join(extra.packages.values()))
    if not machine.recorded and not extra.installed:
        return Obstacle(
            N_(f"{extra.title} is not installed."), N_(f"Choose Install in the Devices tab, or run {command}.")
        )
    if unopened := _unopened(extra.runtime, report, machine, command):
        return unopened
    assert report is not None
    if any((found.kind, found.vendor_id) == (device.kind, device.vendor_id) for found in report.sightings):
        return Obstacle(
            N_(f"{extra.title} lists devices of this make, but not which of them is this card."),
            N_("Test the cards that it added to the list."),
        )
    return Obstacle(
        N_(f"{extra.title} started, but did not list it."), N_(f"Install or update {_USER_DRIVERS[extra.runtime]}.")
    )


def _build_name(build: str) -> str:
    return _BUILD_NAMES.get(build, build)


def _install_command(build: str, machine: Machine) -> str:
    # The usual package is a CUDA build on x86 Linux only.
    if build == "mps" or (build, machine.system, machine.architecture) == ("cuda", "Linux", "x86_64"):
        return "`pip install torch`"
    return N_(
        "`pip install torch --index-url URL`, with the URL that PyTorch's Get Started page "
        f"gives for {_build_name(build)}"
    )
