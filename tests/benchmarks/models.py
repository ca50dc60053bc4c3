"""Per-token speed against transformers' own `generate`, and how far healthy and corrupted runs lie from the limits.

python -m tests.benchmarks.models speed|margins [OPTIONS of sv_gui.model, as NAME=VALUE]
"""

import os
import statistics
import sys
import time

import sv_gui
from sv_gui.evidence.checks import LogitCheck
from sv_gui.evidence.model_findings import limits, worst
from sv_gui.protocol.model_presets import preset_named
from tests.benchmarks.common import report

PROMPTS = (
    "1 2 3 4 5 6 7",
    "Hi",
    "def quicksort(items):",
    "translate English to French: The old bridge was closed for repairs during the whole of last winter.",
    "¿Cuál es la capital de Perú? 北京 🙂",
    "The committee met again, and after a long debate about the budget it decided to wait. " * 6,
)


def generate_per_token_s(result):
    """The same architecture, format, prompt and threads. The first token is left out, as it is from ours."""
    os.environ["USE_HUB_KERNELS"] = "0"
    import torch
    import transformers

    about, (tokens,) = result.facts.model, result.shape
    config = transformers.AutoConfig.for_model(**preset_named(about.name).config)
    auto = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    dtype = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[about.activations]
    torch.set_num_threads(result.threads or 1)
    with torch.device("cpu" if result.threads else "cuda"):
        model, prompt = auto.from_config(config, dtype=dtype).eval(), torch.tensor([about.prompt_tokens])

    def seconds(count):
        started = time.perf_counter()
        model.generate(prompt, do_sample=False, min_new_tokens=count, max_new_tokens=count, pad_token_id=0).cpu()
        return time.perf_counter() - started

    seconds(tokens)
    return statistics.median((seconds(tokens) - seconds(1)) / (tokens - 1) for _ in range(3))


class Steps(sv_gui.Listener):
    started = time.monotonic()

    def on_step(self, name):
        print(f"{time.monotonic() - self.started:.1f} {name}", end="; ", flush=True)

    def on_result(self, result):
        print(f"\n{result.device} {result.runtime} {result.dtype}: {result.outcome} {result.rate_per_s}", flush=True)


def speed(options):
    run = sv_gui.model(listener=Steps(), **options)
    print(run)
    peers = {}
    for result in run.results:
        if result.rate_per_s and result.role == "test":
            key = result.device, result.facts.model.activations
            peers[key] = peers.get(key) or generate_per_token_s(result)
            what = f"{result.runtime} {result.dtype}, a token, against generate in {key[1]}"
            report(what, 1e3 / result.rate_per_s, 1e3 * peers[key], "ms")


def margins(options):
    """As shares of the limit: a healthy run must stay under 1, and a corrupted one above it."""
    shares = {}
    with sv_gui.Lab() as lab:
        for seed, (prompt, tokens) in enumerate(zip(PROMPTS, (32, 2, 8, 24, 4, 16), strict=True)):
            usual = {"prompt": prompt, "tokens": tokens, "seed": seed, "corrupt": True, "contrast": False}
            for result in sv_gui.model(lab=lab, **usual | options).results:
                if check := result.facts.check(LogitCheck):
                    share = max(error / limit for error, limit in zip(worst(check.passes), limits(check), strict=True))
                    shares.setdefault((result.runtime, result.dtype, result.injected_fault), []).append(share)
    for (runtime, dtype, fault), found in shares.items():
        print(runtime, dtype, fault or "healthy", *(f"{share:.3g}" for share in found))


if __name__ == "__main__":
    {"speed": speed, "margins": margins}[sys.argv[1]](dict(word.split("=", 1) for word in sys.argv[2:]))
