"""The optional runtimes that would serve each device, and how they are installed."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass

from sv_gui.evidence.hardware import Device, Machine
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.language import N_
from sv_gui.protocol.runtimes import is_installed, tpu_enabled

TPU_NOTICE = N_(
    "Google's TPU runtime asks its cloud's metadata service about this machine, and may listen on local ports."
)
# Instinct cards have no graphics driver for wgpu to go through.
_WITHOUT_GRAPHICS = ("gfx908", "gfx90a", "gfx94", "gfx95")


@dataclass(frozen=True)
class Extra:
    runtime: str
    title: str
    # By the module that each provides.
    packages: dict[str, str]
    # On disk with its dependencies, on x86-64 Linux.
    size: str

    @property
    def installed(self) -> bool:
        return all(map(is_installed, self.packages))

    @property
    def arguments(self) -> list[str]:
        """Installs into the environment that the app runs in. One made by uv has no pip."""
        if not is_installed("pip") and (uv := shutil.which("uv")):
            return [uv, "pip", "install", "--python", sys.executable, *self.packages.values()]
        return [sys.executable, "-m", "pip", "install", *self.packages.values()]

    @property
    def command(self) -> str:
        return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(self.arguments)


JAX = Extra("jax", "JAX", {"jax": "jax>=0.10"}, N_("about 500 MB"))
JAX_TPU = Extra(
    "jax", N_("JAX for TPUs"), {"jax": "jax>=0.10", "libtpu": "jax[tpu]"}, N_("about 500 MB, and Google's libtpu")
)
OPENVINO = Extra("openvino", "OpenVINO", {"openvino": "openvino>=2026.0"}, N_("about 190 MB"))
ORT = Extra("onnxruntime", "ONNX Runtime", {"onnxruntime": "onnxruntime>=1.24"}, N_("about 80 MB"))
ORT_QNN = Extra(
    "onnxruntime",
    "ONNX Runtime with QNN",
    ORT.packages | {"onnxruntime_qnn": "onnxruntime-qnn>=2"},
    N_("about 80 MB, and Qualcomm's libraries"),
)
WGPU = Extra("wgpu", "wgpu", {"wgpu": "wgpu>=0.33"}, N_("about 15 MB"))
# Marian's tokenizer needs sentencepiece.
MODELS = Extra(
    "torch",
    "transformers",
    {"transformers": "transformers>=5.17,<6", "sentencepiece": "sentencepiece>=0.2"},
    N_("about 150 MB"),
)
_FOR_NPUS = {"Intel": OPENVINO, "Qualcomm": ORT_QNN, "Apple": ORT}


def extras_for(device: Device, machine: Machine) -> list[Extra]:
    if device.simulated or machine.system == "Android":
        return []
    match device.kind:
        case DeviceKind.CPU:
            return [JAX, OPENVINO, ORT]
        case DeviceKind.GPU if not (device.architecture or "").startswith(_WITHOUT_GRAPHICS):
            return [OPENVINO] * (device.manufacturer == "Intel" and machine.system != "macOS") + [WGPU]
        case DeviceKind.TPU if device.vendor_id == "1ae0":
            return [JAX_TPU]
        case DeviceKind.NPU if device.manufacturer in _FOR_NPUS:
            return [_FOR_NPUS[device.manufacturer]]
    return []


def missing_extras(device: Device, machine: Machine) -> list[Extra]:
    return [] if machine.recorded else [extra for extra in extras_for(device, machine) if not extra.installed]


def awaits_consent(device: Device, machine: Machine) -> bool:
    ready = not machine.recorded and extras_for(device, machine) == [JAX_TPU] and JAX_TPU.installed
    return ready and not tpu_enabled()


def installer_variables() -> dict[str, str]:
    """Makes pip print its progress as lines, which it can from 24.1, and never wait for an answer."""
    from importlib import metadata

    try:
        release = tuple(map(int, metadata.version("pip").split(".")[:2]))
    except (metadata.PackageNotFoundError, ValueError):
        release = ()
    progress = "raw" if release >= (24, 1) else "off"
    return {"PIP_PROGRESS_BAR": progress, "PIP_NO_INPUT": "1", "PYTHONUNBUFFERED": "1"}
