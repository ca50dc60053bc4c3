"""The runtimes that take models, behind one call."""

import re
from collections.abc import Sequence
from typing import Any

import torch

from sv_gui.evidence.case import Case
from sv_gui.language import N_
from sv_gui.runtimes.base import Unsupported
from sv_gui.runtimes.models.base import Decoder, Pulse
from sv_gui.runtimes.models.cuda_decoders import decoder_for
from sv_gui.runtimes.models.eager_decoder import EagerDecoder
from sv_gui.runtimes.models.jax_weights import layout_of
from sv_gui.runtimes.models.torch_decoder import TorchDecoder, placed_copy
from sv_gui.runtimes.models.weights import Format, quantised_layers
from sv_gui.runtimes.pytorch.calls import set_precision
from sv_gui.runtimes.pytorch.runtime import stream_for


def check_takes(runtime: str, model: Any, form: Format) -> None:
    """Raises Unsupported. It needs the architecture alone."""
    if any(re.search("Experts|Mo[eE]", type(module).__name__) for module in model.modules()):
        raise Unsupported(
            N_("It is a mixture of experts. Rounding alone may pick another expert, so no limit holds for its logits.")
        )
    if model.config.is_encoder_decoder and getattr(model.config, "decoder_start_token_id", None) is None:
        raise Unsupported(N_("Its config.json names no decoder_start_token_id."))
    if runtime == "jax":
        layout_of(model.config)
    if form.int8_weights and (runtime == "jax" or not quantised_layers(model, form)):
        raise Unsupported(N_(f"{runtime} has no int8 weights for {model.config.model_type}."))


def use_threads(threads: int) -> None:
    torch.set_grad_enabled(False)
    torch.set_num_threads(threads)


def place(case: Case, handle: str, model: Any, form: Format, prompt: Sequence[int], pulse: Pulse) -> Decoder:
    if case.runtime == "jax":
        from sv_gui.runtimes.models.jax_decoder import JaxDecoder

        return JaxDecoder(model, form, handle, prompt, case.shape[0], pulse)
    device = torch.device(handle)
    decoder = TorchDecoder if device.type == "cpu" else EagerDecoder
    set_precision(case.dtype)
    if device.type == "cuda":
        torch.cuda.set_device(handle)
        torch.cuda.set_stream(stream_for(handle))
        decoder = decoder_for(model.config, form)
    if device.type in ("cuda", "xpu"):
        torch.get_device_module(device).reset_peak_memory_stats(device)
    return decoder(placed_copy(model, form, device, pulse), form, device, prompt, case.shape[0])
