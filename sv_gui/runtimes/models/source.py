"""A model on the host, as its files or its seed give it. Every device's copy and the reference derive from it."""

import copy
import hashlib
import inspect
import itertools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import transformers
from torch import Tensor, nn

from sv_gui.evidence.privacy import describe
from sv_gui.language import N_
from sv_gui.runtimes.models.base import Pulse, UnusableModel

RANDOM_RECIPE = "pcg64-bytes-1"
# These would let a config.json name code to import, a kernel to download, or other files to load.
_IGNORED_FIELDS = ("auto_map", "attn_implementation", "experts_implementation", "transformers_weights")
# Ten times what the largest dense models have.
_MAX_TENSORS = 12_000
_DRAWN_AT_ONCE = 2**20
_LEVELS = (np.arange(256) - 127.5) / math.sqrt((256**2 - 1) / 12)

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class Source:
    model: Any
    digest: str


def _trusted(fields: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in fields.items() if name not in _IGNORED_FIELDS and name[:1] != "_"}
    return {name: _trusted(value) if isinstance(value, dict) else value for name, value in kept.items()}


def skeleton(fields: dict[str, Any]) -> Any:
    """The architecture that a config.json describes, with weights that take no memory."""
    kind = fields.get("model_type")
    if not isinstance(kind, str) or kind not in transformers.CONFIG_MAPPING:
        raise UnusableModel(
            N_(
                f"transformers {transformers.__version__} has no architecture {str(kind)[:60]!r}, "
                "and code that comes with a model is never run."
            )
        )
    if fields.get("quantization_config"):
        raise UnusableModel(N_("Its weights are already quantised. Give the original model, and the format int8."))
    counter = itertools.count(1)

    def count(*_: object) -> None:
        if next(counter) > _MAX_TENSORS:
            raise UnusableModel(N_(f"Its config.json describes more than {_MAX_TENSORS:,} weight tensors."))

    hook = nn.modules.module.register_module_parameter_registration_hook(count)
    try:
        config = transformers.CONFIG_MAPPING[kind].from_dict(_trusted(fields))
        with torch.device("meta"):
            return _class_for(config)(config)
    except UnusableModel:
        raise
    except Exception as error:
        raise UnusableModel(N_(f"Its config.json describes no model that can be built. {describe(error)}")) from error
    finally:
        hook.remove()


def _class_for(config: Any) -> Any:
    translates = config.is_encoder_decoder
    known = (
        transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING if translates else transformers.MODEL_FOR_CAUSAL_LM_MAPPING
    )
    # An encoder such as BERT is listed too, but would look ahead at the tokens that it is to predict.
    encoder = not translates and type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    if type(config) not in known or encoder:
        raise UnusableModel(N_(f"{config.model_type} is neither a text-generation nor a translation model."))
    return known[type(config)]


def cloned(model: Any, substitutes: dict[int, Any]) -> Any:
    """A copy in which the modules and tensors with these ids are replaced. Ties between weights are kept."""
    return copy.deepcopy(model, dict(substitutes))


def only_last_logits(model: Any, positions: int) -> dict[str, int]:
    """The option that spares a model the logits of earlier positions, where it has one."""
    return {"logits_to_keep": positions} if "logits_to_keep" in inspect.signature(model.forward).parameters else {}


def frozen(tensor: Tensor) -> nn.Parameter:
    return nn.Parameter(tensor, requires_grad=False)


def _spread(job: Callable[[Any], Any], items: Sequence[Any], pulse: Pulse) -> list[Any]:
    pool, done = ThreadPoolExecutor(torch.get_num_threads()), []
    try:
        for result in pool.map(job, items):
            pulse()
            done.append(result)
    finally:
        pool.shutdown(cancel_futures=True)
    return done


def _digest_of_all(digests: Sequence[str]) -> str:
    return "sha256:" + (digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest())


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_source(bare: Any, files: Sequence[Path], pulse: Pulse) -> Source:
    digest, tensors = _digest_of_all(_spread(_file_digest, files, pulse)), dict[str, Tensor]()
    for path in files:
        try:
            tensors |= safetensors.torch.load_file(path)
        except safetensors.SafetensorError as error:
            raise UnusableModel(N_(f"{path.name} is damaged, or no safetensors file. {describe(error)}")) from error
    return Source(_filled(bare, tensors), digest)


def _filled(bare: Any, tensors: dict[str, Tensor]) -> Any:
    """transformers is handed the tensors and never a folder, so it can open nothing else in one."""
    largest = max(tensors.values(), key=Tensor.numel, default=torch.zeros(0))
    if largest.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise UnusableModel(N_(f"Its weights are stored as {largest.dtype}, not as fp32, fp16 or bf16."))
    model, report = type(bare).from_pretrained(
        None,
        config=copy.deepcopy(bare.config),
        state_dict=tensors,
        dtype=largest.dtype,
        use_kernels=False,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    # transformers would fill these with random numbers.
    if lacking := sorted({*report["missing_keys"], *(found[0] for found in report["mismatched_keys"])}):
        raise UnusableModel(
            N_(f"Its files lack {len(lacking):,} of the weights that its config needs, as {lacking[0]}.")
        )
    return model.eval().requires_grad_(False)


def random_source(bare: Any, seed: int, pulse: Pulse) -> Source:
    """bf16 weights from a bit stream that is the same on every machine, scaled so that activations stay near 1."""
    named = sorted(bare.named_parameters(), key=lambda pair: pair[0])

    def draw(number: int) -> tuple[Tensor, str]:
        name, parameter = named[number]
        middle, deviation = _distribution(name, parameter, bare.config)
        levels = torch.from_numpy(middle + deviation * _LEVELS).bfloat16().view(torch.int16).numpy()
        stream, words = np.random.PCG64([seed, number]), np.empty(parameter.numel(), np.int16)
        for start in range(0, words.size, _DRAWN_AT_ONCE):
            part = words[start : start + _DRAWN_AT_ONCE]
            levels.take(stream.random_raw(-(-part.size // 8)).view(np.uint8)[: part.size], out=part, mode="wrap")
        drawn = torch.from_numpy(words).view(torch.bfloat16).view(parameter.shape)
        return drawn, hashlib.sha256(words.data).hexdigest()

    drawn = _spread(draw, range(len(named)), pulse)
    tensors = {name: weights for (name, _), (weights, _) in zip(named, drawn, strict=True)}
    return Source(_filled(bare, tensors), _digest_of_all([digest for _, digest in drawn]))


def _distribution(name: str, parameter: Tensor, config: Any) -> tuple[float, float]:
    """The mean and the standard deviation."""
    if parameter.ndim < 2:
        return (0.0, 0.02) if name.endswith("bias") else (1.0, 0.1)
    # T5 leaves the usual scaling of attention scores to its query weights.
    unscaled = config.d_kv if name.endswith("Attention.q.weight") else 1
    return 0.0, (parameter.shape[-1] * unscaled) ** -0.5


def corrupted(model: Any) -> Any:
    """With the rows of one matrix, half-way through the layers, each moved by one place."""
    stacks = [module for module in model.modules() if isinstance(module, nn.ModuleList)]
    layers = max(reversed(stacks), key=len)
    victim = max(reversed(list(layers[(len(layers) - 1) // 2].parameters())), key=Tensor.numel)
    kept: dict[int, Any] = {id(parameter): parameter for parameter in model.parameters()}
    return cloned(model, kept | {id(victim): frozen(victim.roll(1, -2))})
