"""A translation model on a JAX device, as two compiled programs: one for the prompt, one for each token."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from sv_gui.evidence.facts import Activity, Witness
from sv_gui.language import N_
from sv_gui.operations.chunks import Array
from sv_gui.runtimes.adapter import traced_kernels, unwatched
from sv_gui.runtimes.host_activity import watch_cpu
from sv_gui.runtimes.models.base import Decoder, Pulse, resident_memory
from sv_gui.runtimes.models.jax_network import Network
from sv_gui.runtimes.models.jax_weights import layout_of, weights_of
from sv_gui.runtimes.models.weights import Format
from sv_gui.runtimes.xla.trace import executed, record_planes

_DTYPES = {torch.float32: jnp.float32, torch.bfloat16: jnp.bfloat16, torch.float16: jnp.float16}


class JaxDecoder(Decoder):
    def __init__(
        self, model: Any, form: Format, handle: str, prompt: Sequence[int], new_tokens: int, pulse: Pulse
    ) -> None:
        platform, _, number = handle.partition(":")
        self._device = next(found for found in jax.local_devices(backend=platform) if found.id == int(number))
        self._prompt, self._new_tokens = np.array(prompt, np.int32), new_tokens
        self._first_token, self._position = model.config.decoder_start_token_id, 0
        sent: dict[int, Any] = {}

        def send(weight: torch.Tensor) -> Any:
            pulse()
            if id(weight) not in sent:
                raw = weight.detach().to(form.arithmetic).contiguous().view(torch.uint8).numpy()
                sent[id(weight)] = jax.device_put(raw.view(_DTYPES[form.arithmetic]), self._device)
            return sent[id(weight)]

        self._weights = jax.block_until_ready(jax.tree.map(send, weights_of(model, len(prompt), new_tokens)))
        network = Network(layout_of(model.config))
        self._encode = jax.jit(network.encode, static_argnums=2)
        self._decode = jax.jit(network.decode, donate_argnums=2)
        self.call_name = N_(f"our own JAX {model.config.model_type} model, compiled by XLA and called once a token")

    def start(self) -> int:
        self._across, self._own = self._encode(self._weights, self._prompt, self._new_tokens)
        self._position = 0
        return self.step(self._first_token)

    def step(self, token: int) -> int:
        chosen, self._logits, self._own = self._decode(
            self._weights, self._across, self._own, np.int32(token), np.int32(self._position)
        )
        self._position += 1
        return int(chosen)

    def logits(self) -> Array:
        return np.array(self._logits, np.float32)

    def witness(self, run: Callable[[], None]) -> Witness:
        device = self._device
        events = executed(record_planes(run).planes, device.platform, device.local_hardware_id)
        return Witness(
            source="trace",
            detail=N_("JAX's trace of one token."),
            kernels=traced_kernels(events, 1),
            output_on_device=self._logits.devices() == {device},
        )

    def watch(self) -> Callable[[], Activity]:
        return watch_cpu(torch.get_num_threads()) if self._device.platform == "cpu" else unwatched

    def peak_memory(self) -> tuple[int | None, str]:
        if self._device.platform == "cpu":
            return resident_memory()
        if peak := (self._device.memory_stats() or {}).get("peak_bytes_in_use"):
            return peak, N_("the most that JAX had held on the device since its worker started")
        return None, N_("JAX reports no memory use for this device")
