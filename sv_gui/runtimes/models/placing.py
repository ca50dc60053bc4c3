"""The runtimes that take models, behind one call."""

from collections.abc import Sequence
from typing import Any

import torch

from sv_gui.evidence.case import Case
from sv_gui.language import N_
from sv_gui.runtimes.base import Unsupported
from sv_gui.runtimes.models.base import Decoder, Pulse
from sv_gui.runtimes.models.jax_weights import layout_of
from sv_gui.runtimes.models.weights import Format, quantised_layers


def check_takes(runtime: str, model: Any, form: Format) -> None:
    """Raises Unsupported. It needs the architecture alone."""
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
    from sv_gui.runtimes.models.torch_decoder import torch_decoder

    return torch_decoder(model, form, handle, prompt, case.shape[0], pulse)
