"""What the Selector can be asked for. No NumPy, so that the window and `--help` can list it at once."""

from dataclasses import replace
from typing import Any

from sv_gui.engine.choices import Choices, choose
from sv_gui.language import N_
from sv_gui.operations.signatures import SIGNATURES

OPERATIONS = tuple(name for name in SIGNATURES if name != "transfer")
# Those whose operands are all of one type, and lie in a caller's arrays as the device reads them.
DTYPES = ("fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "int8", "int16")
OPERANDS = ("both", "sent", "kept")
USUAL_REQUESTS, MAX_REQUESTS = 200, 50_000


def selector_choices(**options: Any) -> Choices:
    """One operation and one format. Raises ValueError, naming the cause."""
    options["op"], options["dtype"] = options.get("op") or "matmul", options.get("dtype") or "fp32"
    choices = choose(**options)
    if len(choices.operations) > 1 or len(choices.dtypes) > 1:
        raise ValueError(N_("A Selector is for one operation in one format."))
    for (chosen,), offered in ((choices.operations, OPERATIONS), (choices.dtypes, DTYPES)):
        if chosen not in offered:
            names = ", ".join(offered)
            raise ValueError(N_(f"The Selector does not take {chosen}. Choose from {names}."))
    return replace(choices, contrast=False)
