"""transformers' own model on a torch device, driven one token at a time."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

from sv_gui.evidence.facts import Activity, Witness
from sv_gui.operations.chunks import Array
from sv_gui.runtimes.adapter import unwatched
from sv_gui.runtimes.host_activity import watch_cpu
from sv_gui.runtimes.models.base import Decoder, Pulse, resident_memory
from sv_gui.runtimes.models.int8 import Int8Linear, product_for_one_token
from sv_gui.runtimes.models.source import cloned, frozen
from sv_gui.runtimes.models.weights import Format, quantised_layers
from sv_gui.runtimes.pytorch.calls import set_precision
from sv_gui.runtimes.pytorch.graphs import Recorded, record
from sv_gui.runtimes.pytorch.runtime import _monitor, _stream
from sv_gui.runtimes.pytorch.trace import trace_kernels

# Architectures whose step is known never to wait for the host, so that a graph can hold it.
_RECORDABLE = ("llama", "qwen2", "qwen3")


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

    def __init__(self, model: Any, form: Format, device: torch.device, prompt: Sequence[int]) -> None:
        self._model, self._device, self._prompt = model, device, torch.tensor([list(prompt)])
        taken = inspect.signature(model.forward).parameters
        # transformers renamed it within release 5.
        self._cache_name = "cache" if "cache" in taken else "past_key_values"
        self._last_only = {"logits_to_keep": 1} if "logits_to_keep" in taken else {}
        self._cache: Any = None
        self._encoded: Any = None
        self._logits = torch.zeros(0)
        self._kernels = f", with {product_for_one_token(device)[1]}" if form.int8_weights else ""
        self.call_name = f"transformers' {type(model).__name__}, called once a token{self._kernels}"

    @torch.inference_mode()
    def start(self) -> int:
        prompt, self._cache = self._prompt.to(self._device), None
        if not self._model.config.is_encoder_decoder:
            return self._advance(input_ids=prompt)
        self._encoded = self._model.get_encoder()(input_ids=prompt)
        return self.step(self._model.config.decoder_start_token_id)

    @torch.inference_mode()
    def step(self, token: int) -> int:
        tokens = torch.tensor([[token]], device=self._device)
        if self._encoded is None:
            return self._advance(input_ids=tokens)
        return self._advance(decoder_input_ids=tokens, encoder_outputs=self._encoded)

    def _forward(self, **inputs: Any) -> Tensor:
        output = self._model(**inputs, **{self._cache_name: self._cache}, **self._last_only, use_cache=True)
        self._cache, self._logits = getattr(output, self._cache_name), output.logits[0, -1]
        return self._logits.argmax()

    def _advance(self, **inputs: Any) -> int:
        return int(self._forward(**inputs))

    def logits(self) -> Array:
        return self._logits.to("cpu", torch.float32, copy=True).numpy()

    def _lies_on_device(self) -> bool:
        return all(tensor.device.type == self._device.type for tensor in (self._logits, *self._model.parameters()))

    def witness(self, run: Callable[[], None]) -> Witness:
        run()
        if self._device.type == "cpu":
            detail = "torch, given CPU tensors, computes on the CPU alone, in the host's own arrays."
            return Witness(source="construction", detail=detail, output_on_device=self._lies_on_device())
        detail = f"torch holds the weights and the logits on {self._logits.device}, with its fallback off."
        return Witness(source="statement", detail=detail, output_on_device=self._lies_on_device())

    def watch(self) -> Callable[[], Activity]:
        return watch_cpu(torch.get_num_threads()) if self._device.type == "cpu" else unwatched

    def peak_memory(self) -> tuple[int | None, str]:
        if self._device.type == "cpu":
            return resident_memory()
        if self._device.type == "mps":
            return torch.mps.driver_allocated_memory(), "what Metal had allocated to the worker after generating"
        peak = torch.get_device_module(self._device).max_memory_reserved(self._device)
        return peak, "the most that torch had reserved on the device, without the driver's own context"


class CudaDecoder(TorchDecoder):
    def witness(self, run: Callable[[], None]) -> Witness:
        return Witness(
            source="trace",
            detail="The GPU's execution trace of one token.",
            kernels=trace_kernels(run, self._device.index, 1),
            output_on_device=self._lies_on_device(),
        )

    def watch(self) -> Callable[[], Activity]:
        return _monitor(str(self._device)).watch()


def is_recordable(config: Any) -> bool:
    return (
        config.model_type in _RECORDABLE
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        # These two choose their frequencies on the host, by the length so far.
        and config.rope_parameters["rope_type"] not in ("dynamic", "longrope")
    )


class GraphDecoder(CudaDecoder):
    """A cache of fixed size lets one recorded graph serve every token, and another the prompt."""

    def __init__(self, model: Any, form: Format, device: torch.device, prompt: Sequence[int], new_tokens: int) -> None:
        super().__init__(model, form, device, prompt)
        self.call_name = f"transformers' {type(model).__name__}, recorded as a graph with a static cache{self._kernels}"
        # Attention kernels want rows of the mask that are multiples of this.
        length = -(-(len(prompt) + new_tokens) // 16) * 16
        self._cache = transformers.StaticCache(config=model.config, max_cache_len=length)
        self._slots = torch.arange(length, device=device)
        self._masks = torch.full((length, length), -torch.inf, dtype=form.arithmetic, device=device).triu_(1)
        self._sent, self._token = self._prompt.to(device), torch.zeros((1, 1), dtype=torch.long, device=device)
        self._position = torch.zeros(1, dtype=torch.long, device=device)
        self._graphs: dict[str, tuple[Recorded, Tensor]] = {}

    def _read(self, tokens: Tensor) -> Tensor:
        positions = self._position + self._slots[: tokens.shape[1]]
        self._position += tokens.shape[1]
        mask = self._masks[positions][None, None]
        return self._forward(input_ids=tokens, position_ids=positions[None], attention_mask=mask)

    def _read_prompt(self) -> Tensor:
        self._cache.reset()
        self._position.zero_()
        return self._read(self._sent)

    def _record(self) -> None:
        # Libraries create their handles and workspaces on a first call, which a graph cannot hold.
        self._read_prompt()
        self._read(self._token)
        for name, call in (("prompt", self._read_prompt), ("token", lambda: self._read(self._token))):
            self._graphs[name] = record(call, 1), self._logits

    def _replay(self, name: str) -> int:
        recorded, self._logits = self._graphs[name]
        recorded.graph.replay()
        return int(recorded.output)

    def start(self) -> int:
        if not self._graphs:
            self._record()
        self._sent.copy_(self._prompt)
        return self._replay("prompt")

    def step(self, token: int) -> int:
        self._token.fill_(token)
        return self._replay("token")


def torch_decoder(
    model: Any, form: Format, handle: str, prompt: Sequence[int], new_tokens: int, pulse: Pulse
) -> TorchDecoder:
    device = torch.device(handle)
    set_precision("fp32")
    if device.type != "cuda":
        return TorchDecoder(placed_copy(model, form, device, pulse), form, device, prompt)
    torch.cuda.set_device(handle)
    torch.cuda.set_stream(_stream(handle))
    torch.cuda.reset_peak_memory_stats()
    placed = placed_copy(model, form, device, pulse)
    if is_recordable(model.config):
        return GraphDecoder(placed, form, device, prompt, new_tokens)
    return CudaDecoder(placed, form, device, prompt)
