"""Whether a model fits the device, the host and the time. It needs the architecture alone, so no download."""

from typing import Any

from sv_gui.evidence.case import Case
from sv_gui.evidence.quantities import duration, memory
from sv_gui.inventory.memory import available_bytes
from sv_gui.language import N_
from sv_gui.runtimes.models.reference import reference_bytes
from sv_gui.runtimes.models.weights import Format, held_bytes, parameter_count
from sv_gui.worker.admission import Refused

# The libraries' workspaces, the recorded graphs, and a slice of widened weights.
_WORKSPACE_BYTES = 2**29
# A token reads every weight once, at about this rate for each of the first few cores.
_BYTES_PER_CORE_S, _CORES_THAT_HELP = 4e9, 8
CONTRAST_LIMIT_S = 120.0


def planned_bytes(model: Any, form: Format, positions: int) -> int:
    config = model.config.get_text_config()
    # The keys and values of every layer, were every head to have its own; twice, as the cache is copied to grow.
    cache = 4 * getattr(config, "num_hidden_layers", 0) * getattr(config, "hidden_size", 0) * positions
    return int(held_bytes(model, form) + cache * form.arithmetic.itemsize + _WORKSPACE_BYTES)


def admit(case: Case, model: Any, form: Format, prompt_tokens: int, free_bytes: int | None, drawn_bytes: int) -> None:
    """`free_bytes` is None for a device that computes in the host's memory. Raises Refused.

    Weights in files are mapped and read as they are needed, so only `drawn_bytes` of random ones count.
    """
    (new_tokens,), size = case.shape, f"{parameter_count(model) / 1e9:,.2f}"
    planned = planned_bytes(model, form, prompt_tokens + new_tokens)
    if free_bytes is not None and planned > free_bytes:
        text = N_(
            f"Its {size} billion parameters need {memory(planned)} of device memory in {case.dtype}, "
            f"and {memory(free_bytes)} is available."
        )
        narrow = planned_bytes(model, Format(form.arithmetic, int8_weights=True), prompt_tokens + new_tokens)
        hint = N_(f"With int8 weights they need {memory(narrow)}.")
        raise Refused(f"{text} {hint}" if narrow <= free_bytes else text)
    on_host = drawn_bytes + reference_bytes(model, prompt_tokens, new_tokens) + planned * (free_bytes is None)
    if (available := available_bytes()) is not None and on_host > available:
        raise Refused(
            N_(
                f"Its {size} billion parameters and their float64 check need {memory(on_host)} of host memory "
                f"in {case.dtype}, and {memory(available)} is available."
            )
        )
    if case.role == "contrast":
        rate = _BYTES_PER_CORE_S * min(case.threads or 1, _CORES_THAT_HELP)
        # One pass chooses the tokens, and at least one more is timed.
        if (needed_s := 2 * new_tokens * held_bytes(model, form) / rate) > CONTRAST_LIMIT_S:
            raise Refused(
                N_(
                    f"It would take about {duration(needed_s)} on the CPU, and a contrast may take "
                    f"{duration(CONTRAST_LIMIT_S)}. Ask for fewer tokens, or for the device cpu itself."
                )
            )
