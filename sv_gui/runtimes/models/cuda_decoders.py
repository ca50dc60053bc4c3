"""A model on a CUDA or ROCm GPU. Launched from Python, a token's kernels would mostly wait for their launch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from sv_gui.evidence.facts import Activity, Witness
from sv_gui.language import N_
from sv_gui.runtimes.models.torch_decoder import TorchDecoder
from sv_gui.runtimes.models.weights import Format
from sv_gui.runtimes.pytorch.runtime import monitor_for
from sv_gui.runtimes.pytorch.trace import trace_kernels

# Attention kernels want the rows of a mask to be multiples of this.
_MASK_ALIGNMENT = 16


class CudaDecoder(TorchDecoder):
    def witness(self, run: Callable[[], None]) -> Witness:
        return Witness(
            source="trace",
            detail=N_("The GPU's execution trace of one token."),
            kernels=trace_kernels(run, self._device.index, 1),
            output_on_device=self._lies_on_device(),
        )

    def watch(self) -> Callable[[], Activity]:
        return monitor_for(str(self._device)).watch()


class GraphsDecoder(CudaDecoder):
    """The cache grows, so each position has a graph of its own. They share memory, and so must replay in order."""

    _how = N_("recorded as one graph for each position")

    def __init__(self, model: Any, form: Format, device: torch.device, prompt: Sequence[int], new_tokens: int) -> None:
        super().__init__(model, form, device, prompt, new_tokens)
        self._sent, self._token = self._prompt.to(device), torch.zeros((1, 1), dtype=torch.long, device=device)
        # Each with the token that it chooses, and its logits. The first reads the prompt.
        self._graphs: list[tuple[torch.cuda.CUDAGraph, Tensor, Tensor]] = []
        self._replayed = 0

    def _steps_to_record(self) -> int:
        return self._new_tokens - 1

    def _record(self) -> None:
        calls = [partial(self._read_prompt, self._sent), *[partial(self._read, self._token)] * self._steps_to_record()]
        # Libraries create their handles and workspaces on a first call, which a graph cannot hold.
        for call in calls:
            call()
        pool = torch.cuda.graph_pool_handle()
        for call in calls:
            graph = torch.cuda.CUDAGraph()
            graph.capture_begin(pool)
            try:
                chosen = call()
            finally:
                graph.capture_end()
            self._graphs.append((graph, chosen, self._logits))

    def _replay(self, position: int) -> int:
        graph, chosen, self._logits = self._graphs[min(position, len(self._graphs) - 1)]
        graph.replay()
        self._replayed = position
        return int(chosen)

    def start(self) -> int:
        if not self._graphs:
            # cuDNN's attention would build a plan for each length.
            with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
                self._record()
        self._sent.copy_(self._prompt)
        return self._replay(0)

    def step(self, token: int) -> int:
        self._token.fill_(token)
        return self._replay(self._replayed + 1)


class StaticDecoder(GraphsDecoder):
    """A cache of fixed size lets one graph serve every position, which spares a large model's recording."""

    _how = N_("recorded as a graph with a static cache")

    def __init__(self, model: Any, form: Format, device: torch.device, prompt: Sequence[int], new_tokens: int) -> None:
        super().__init__(model, form, device, prompt, new_tokens)
        length = -(-(len(prompt) + new_tokens) // _MASK_ALIGNMENT) * _MASK_ALIGNMENT
        self._cache = transformers.StaticCache(config=model.config, max_cache_len=length)
        self._slots, self._position = torch.arange(length, device=device), self._token.new_zeros(1)
        self._masks = torch.full((length, length), -torch.inf, dtype=form.arithmetic, device=device).triu_(1)

    def _steps_to_record(self) -> int:
        return 1

    def _read(self, tokens: Tensor) -> Tensor:
        positions = self._position + self._slots[: tokens.shape[1]]
        self._position += tokens.shape[1]
        mask = self._masks[positions][None, None]
        return self._forward(input_ids=tokens, position_ids=positions[None], attention_mask=mask)

    def _read_prompt(self, prompt: Tensor) -> Tensor:
        self._cache.reset()
        self._position.zero_()
        return self._read(prompt)


def decoder_for(config: Any, form: Format) -> type[CudaDecoder]:
    """A graph can hold only architectures whose step is known never to wait for the host."""
    # In fp16, Marian's encoder asks the host whether anything overflowed.
    if config.model_type == "t5" or (config.model_type == "marian" and form.arithmetic != torch.float16):
        return GraphsDecoder
    static = (
        config.model_type in ("llama", "qwen3")
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        # These two choose their frequencies on the host, by the length so far.
        and config.rope_parameters["rope_type"] not in ("dynamic", "longrope")
    )
    return StaticDecoder if static else CudaDecoder
