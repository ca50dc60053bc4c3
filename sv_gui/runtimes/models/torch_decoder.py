"""transformers' own model on a torch device, driven one token at a time."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from sv_gui.evidence.facts import Activity, Witness
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.runtimes.adapter import unwatched
from sv_gui.runtimes.host_activity import watch_cpu
from sv_gui.runtimes.models.base import Decoder, Pulse, resident_memory
from sv_gui.runtimes.models.int8 import Int8Linear, product_for_one_token
from sv_gui.runtimes.models.source import cloned, frozen, only_last_logits
from sv_gui.runtimes.models.weights import Format, quantised_layers


def placed_copy(model: Any, form: Format, device: torch.device, pulse: Pulse) -> Any:
    """Converted one weight at a time, so that the device never holds a wider form of the model."""
    substitutes: dict[int, Any] = {}
    for layer in quantised_layers(model, form):
        pulse()
        substitutes[id(layer)] = Int8Linear(layer, form.arithmetic, device)
    for module in model.modules():
        for weight in () if id(module) in substitutes else module.parameters(recurse=False):
            if id(weight) not in substitutes:
                pulse()
                substitutes[id(weight)] = frozen(weight.to(form.arithmetic).to(device))
    return cloned(model, substitutes | {id(buffer): buffer.to(device) for buffer in model.buffers()})


class TorchDecoder(Decoder):
    """Every operation is launched from Python, and the cache grows with each token."""

    _how = N_("called once a token")

    def __init__(self, model: Any, form: Format, device: torch.device, prompt: Sequence[int], new_tokens: int) -> None:
        self._new_tokens = new_tokens
        self._model, self._device, self._prompt = model, device, torch.tensor([list(prompt)])
        # transformers renamed it within release 5.
        self._cache_name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        self._last_only = only_last_logits(model, 1)
        self._cache: Any = None
        self._encoded: Any = None
        self._logits = torch.zeros(0)
        self.call_name = N_(f"transformers' {type(model).__name__}, {self._how}")
        if form.int8_weights:
            self.call_name = N_(f"{self.call_name}, with {product_for_one_token(device)[1]}")

    @torch.inference_mode()
    def start(self) -> int:
        return int(self._read_prompt(self._prompt.to(self._device)))

    @torch.inference_mode()
    def step(self, token: int) -> int:
        return int(self._read(torch.tensor([[token]], device=self._device)))

    def _read_prompt(self, prompt: Tensor) -> Tensor:
        self._cache = None
        if not self._model.config.is_encoder_decoder:
            return self._read(prompt)
        self._encoded = self._model.get_encoder()(input_ids=prompt)
        return self._read(prompt.new_full((1, 1), self._model.config.decoder_start_token_id))

    def _read(self, tokens: Tensor) -> Tensor:
        if self._encoded is None:
            return self._forward(input_ids=tokens)
        return self._forward(decoder_input_ids=tokens, encoder_outputs=self._encoded)

    def _forward(self, **inputs: Any) -> Tensor:
        output = self._model(**inputs, **{self._cache_name: self._cache}, **self._last_only, use_cache=True)
        self._cache, self._logits = getattr(output, self._cache_name), output.logits[0, -1]
        return torch.argmax(self._logits)

    def logits(self) -> Array:
        return self._logits.to("cpu", torch.float32, copy=True).numpy()

    def _lies_on_device(self) -> bool:
        return all(tensor.device.type == self._device.type for tensor in (self._logits, *self._model.parameters()))

    def witness(self, run: Callable[[], None]) -> Witness:
        run()
        detail = N_("torch, given CPU tensors, computes on the CPU alone, in the host's own arrays.")
        return Witness(source="construction", detail=detail, output_on_device=self._lies_on_device())

    def watch(self) -> Callable[[], Activity]:
        return watch_cpu(torch.get_num_threads()) if self._device.type == "cpu" else unwatched

    def peak_memory(self) -> tuple[int | None, str]:
        if self._device.type == "cpu":
            return resident_memory()
        if self._device.type == "mps":
            return torch.mps.driver_allocated_memory(), N_("what Metal had allocated to the worker after generating")
        peak = torch.get_device_module(self._device).max_memory_reserved(self._device)
        return peak, N_("the most that torch had reserved on the device, without the driver's own context")
