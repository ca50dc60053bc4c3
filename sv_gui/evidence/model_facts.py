"""Which model a case ran, on what text, and what that cost."""

from typing import Final, Literal

from msgspec import Struct

from sv_gui.language import N_

# The operation of every model case. Its variant is the model's name, and its shape the number of new tokens.
MODEL = "model"
TOKEN_UNIT: Final = "tok"
# int8 is for the weights alone; the arithmetic stays in a 16-bit format.
MODEL_FORMATS = ("fp32", "bf16", "fp16", "int8")
Task = Literal["generation", "translation"]


class ModelFacts(Struct, kw_only=True):
    """Filled in as the case goes on, so None means that it ended before that."""

    # A hub name, or a folder's own name without its path.
    name: str
    origin: Literal["hub", "folder", "preset"]
    # The commit that the revision resolved to; None for a folder, or for a preset's built-in architecture.
    revision: str | None
    # Offline mode: the architecture is real, and the weights come from the case's seed.
    random_weights: bool
    architecture: str
    task: Task
    parameters: int
    # The format of the arithmetic, which differs from the case's when only the weights are int8.
    activations: str
    prompt: str
    decoding: str
    weights_digest: str | None = None
    prompt_tokens: tuple[int, ...] = ()
    output_tokens: tuple[int, ...] = ()
    # Up to the first end-of-text token. Random weights have no text.
    output_text: str | None = None
    # Hashing the weights and opening them, or drawing them; then converting them and sending them to the device.
    read_s: float | None = None
    place_s: float | None = None
    # From the prompt to holding the first token, in each measured pass.
    first_token_ns: tuple[int, ...] = ()
    peak_memory_bytes: int | None = None
    peak_memory_source: str = N_("not measured")


def model_title(name: str, *, random_weights: bool) -> str:
    """A case's variant, so that every table which shows the case also shows that its weights were random."""
    return N_(f"{name}, random weights") if random_weights else name
