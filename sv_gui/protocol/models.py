"""Messages about models. Names, folders and caches are those of the worker's machine."""

import re

from msgspec import Struct

from sv_gui.evidence.case import Case
from sv_gui.language import N_
from sv_gui.protocol.messages import Message

# In the order of preference.
MODEL_RUNTIMES = ("torch", "jax")
HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)
USUAL_TOKENS, MAX_TOKENS = 32, 512
MAX_PROMPT_TOKENS = 1024
MAX_PROMPT_CHARACTERS = 8192
_DOWNLOAD_STEP = re.compile(r"Downloading: ([\d,]+) of ([\d,]+) MB")


class ModelJob(Struct, frozen=True, kw_only=True):
    # A hub name or a folder.
    model: str
    revision: str | None = None
    download: bool = False
    random_weights: bool = False
    # None is a sentence that suits the model's task.
    prompt: str | None = None


class RunModel(Message, frozen=True):
    """Its answer is Done."""

    case: Case
    handle: str
    job: ModelJob
    # The format of the arithmetic.
    activations: str
    # Why that format is not native to the device.
    emulation: str | None
    # For the host's own part: reading the weights, and the float64 run.
    host_threads: int
    # Whether another case of the same job follows in this worker, which then keeps the weights on the host.
    keep: bool


class QuoteModel(Message, frozen=True):
    """Asks the hub how large the download would be, and fetches no weights."""

    job: ModelJob


class Quoted(Message, frozen=True):
    size_bytes: int = 0
    refusal: str = ""


ModelRequest = RunModel | QuoteModel
ModelReply = Quoted


def megabytes(size_bytes: int) -> int:
    return -(-size_bytes // 10**6)


def download_step(done_bytes: int, total_bytes: int) -> str:
    return N_(f"Downloading: {megabytes(done_bytes):,} of {megabytes(total_bytes):,} MB")


def download_progress(step: str) -> tuple[int, int] | None:
    """The megabytes done and in all, if the step is a download."""
    found = _DOWNLOAD_STEP.fullmatch(step)
    return (int(found[1].replace(",", "")), int(found[2].replace(",", ""))) if found else None
