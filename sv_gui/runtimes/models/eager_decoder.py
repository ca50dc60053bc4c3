"""A model on Intel's GPUs (XPU) and Apple's (MPS), where the witness is torch's word."""

from collections.abc import Callable

from torch import Tensor

from sv_gui.evidence.facts import Witness
from sv_gui.language import N_
from sv_gui.runtimes.models.torch_decoder import TorchDecoder
from sv_gui.runtimes.pytorch.eager import noting_fallback, stated_witness


class EagerDecoder(TorchDecoder):
    def _read_prompt(self, prompt: Tensor) -> Tensor:
        with noting_fallback(self._model.config.model_type):
            return super()._read_prompt(prompt)

    def _read(self, tokens: Tensor) -> Tensor:
        with noting_fallback(self._model.config.model_type):
            return super()._read(tokens)

    def witness(self, run: Callable[[], None]) -> Witness:
        run()
        stated = N_(f"torch holds the weights and the logits on {self._logits.device}, with its fallback off.")
        return stated_witness(self._model.config.model_type, stated, self._lies_on_device())
