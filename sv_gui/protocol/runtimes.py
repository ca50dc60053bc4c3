"""The runtimes that this version can drive."""

import os
from importlib.util import find_spec

CORE = ("numpy", "torch")
# Used when named, or for a device that no core runtime reaches.
OPTIONAL: tuple[str, ...] = ("jax", "openvino", "onnxruntime", "wgpu")
# Workers inherit it, so the user's consent lasts until the app closes.
TPU_CONSENT = "SV_GUI_ENABLE_TPU"


def is_installed(runtime: str) -> bool:
    """Without importing it."""
    return find_spec(runtime) is not None


def installed_runtimes() -> tuple[str, ...]:
    """A core runtime is always tried, so that its absence is reported."""
    return (*CORE, *filter(is_installed, OPTIONAL))


def tpu_enabled() -> bool:
    """The TPU runtime contacts its cloud's metadata service, so it waits to be asked for."""
    return os.environ.get(TPU_CONSENT) == "1"
