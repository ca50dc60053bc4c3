"""Names the notebook, cloud and hypervisor from firmware strings and named variables."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from sv_gui.evidence.privacy import scrub
from sv_gui.inventory.root import tidy
from sv_gui.language import N_


class Firmware(NamedTuple):
    maker: str | None = None
    model: str | None = None
    bios_maker: str | None = None
    # Compared with the clouds' fixed values and never kept: elsewhere it identifies one machine.
    asset_tag: str | None = None


UNNAMED_HYPERVISOR = N_("Present, but not identified")

# Only variables that change which devices a runtime sees, or how it computes.
_VARIABLES = re.compile(
    r"(CUDA|NVIDIA|HIP|ROCR)_VISIBLE_DEVICES|CUDA_DEVICE_ORDER|GPU_DEVICE_ORDINAL|HSA_OVERRIDE_GFX_VERSION"
    r"|ZE_AFFINITY_MASK|ONEAPI_DEVICE_SELECTOR|TPU_VISIBLE_CHIPS|TPU_ACCELERATOR_TYPE|JAX_PLATFORMS"
    r"|NVIDIA_DRIVER_CAPABILITIES|CUDA_LAUNCH_BLOCKING|CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"
    r"|NVIDIA_TF32_OVERRIDE|TORCH_ALLOW_TF32_CUBLAS_OVERRIDE|HIPBLASLT_ALLOW_TF32|CUBLAS_WORKSPACE_CONFIG"
    r"|CUBLAS_EMULATE_(SINGLE|DOUBLE)_PRECISION|CUBLAS_EMULATION_STRATEGY|PYTORCH_ENABLE_MPS_FALLBACK"
    r"|(ONEDNN|DNNL)_(MAX_CPU_ISA|DEFAULT_FPMATH_MODE)|ATEN_CPU_CAPABILITY|NPY_DISABLE_CPU_FEATURES"
    r"|(OMP|MKL|OPENBLAS|BLIS)_NUM_THREADS|VECLIB_MAXIMUM_THREADS|OMP_PROC_BIND|OMP_PLACES|OMP_WAIT_POLICY"
    r"|OPENBLAS_CORETYPE|MKL_ENABLE_INSTRUCTIONS|MKL_CBWR"
)
# Matched against "maker|model|BIOS maker|asset tag".
_CLOUDS = {
    "Google Compute Engine": "Google Compute Engine",
    "Amazon EC2": "Amazon EC2",
    "7783-7084-3265-9085-8269-3286-77": "Microsoft Azure",
    "DigitalOcean": "DigitalOcean",
    "OracleCloud.com": "Oracle Cloud",
    "Alibaba Cloud": "Alibaba Cloud",
    "Hetzner": "Hetzner",
    "Vultr": "Vultr",
    "Scaleway": "Scaleway",
}
_HYPERVISORS = {
    "KVM": "KVM",
    "QEMU": "QEMU",
    "VMware": "VMware",
    "VirtualBox": "VirtualBox",
    "innotek": "VirtualBox",
    "Xen|": "Xen",
    "Parallels": "Parallels",
    "BHYVE": "bhyve",
    "Apple Virtualization": "Apple Virtualization",
    # The maker alone would take a Surface laptop for a guest.
    "Microsoft Corporation|Virtual Machine": "Hyper-V",
}
_PLACEHOLDER = re.compile(
    r"to be filled.*|default string|system (manufacturer|product name)"
    r"|not (specified|applicable)|none|o\.?e\.?m\.?",
    re.IGNORECASE,
)


def allowed_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """An empty value is kept, since it hides every device."""
    names = sorted(name for name in environment if _VARIABLES.fullmatch(name))
    return {name: tidy(_without_uuids(scrub(environment[name]))) or "" for name in names}


def _without_uuids(value: str) -> str:
    """CUDA and ROCm also accept the start of a UUID, which scrub does not take for one."""
    return re.sub(r"\b(GPU|MIG)-[0-9a-fA-F][0-9a-fA-F-]*", r"\1-[id]", value)


def notebook_name(environment: Mapping[str, str]) -> str | None:
    # Kaggle's image is built on Colab's, and keeps its variables.
    if "KAGGLE_KERNEL_RUN_TYPE" in environment:
        return "Kaggle"
    return "Google Colab" if "COLAB_RELEASE_TAG" in environment else None


def cloud_name(firmware: Firmware) -> str | None:
    return _first_match(_CLOUDS, firmware)


def hypervisor_name(firmware: Firmware) -> str | None:
    if firmware.maker == "Amazon EC2":
        return None if ".metal" in (firmware.model or "") else "AWS Nitro"
    return _first_match(_HYPERVISORS, firmware)


def meaningful(text: str | None) -> str | None:
    """None for what a board's maker forgot to fill in."""
    return None if text is None or _PLACEHOLDER.fullmatch(text) else text


def _first_match(names: Mapping[str, str], firmware: Firmware) -> str | None:
    text = "|".join(part or "" for part in firmware)
    return next((name for mark, name in names.items() if mark in text), None)
