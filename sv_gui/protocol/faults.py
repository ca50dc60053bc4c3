"""Faults that can be injected into a real run, to show that the checks catch them."""

from enum import StrEnum

from sv_gui.language import N_


class Fault(StrEnum):
    ZEROS = "zeros"
    NAN = "nan"
    WRONG_ELEMENT = "wrong-element"
    DEAD_TILE = "dead-tile"
    DROPPED_K = "dropped-k"
    TRANSPOSED = "transposed"
    STALE_OUTPUT = "stale-output"
    UNWRITTEN = "unwritten"
    LOWER_PRECISION = "lower-precision"
    LARGE_ONLY = "large-only"
    STUCK_BIT = "stuck-bit"
    DENSE_ONLY = "dense-only"
    RARE_BIT_FLIP = "rare-bit-flip"
    SKIPPED_REPEAT = "skipped-repeat"
    OTHER_DEVICE = "other-device"
    NO_SYNC = "no-sync"
    NO_WORK = "no-work"


DESCRIPTIONS = {
    Fault.ZEROS: N_("the output is all zeros"),
    Fault.NAN: N_("one output is NaN"),
    Fault.WRONG_ELEMENT: N_("one output is wrong"),
    Fault.DEAD_TILE: N_("a 16×16 tile of the output is zero"),
    Fault.DROPPED_K: N_("eight k indices are left out"),
    Fault.TRANSPOSED: N_("an operand is transposed"),
    Fault.STALE_OUTPUT: N_("the first answer is returned again"),
    Fault.UNWRITTEN: N_("the last row is never written"),
    Fault.LOWER_PRECISION: N_("inputs lose their lowest bits"),
    Fault.LARGE_ONLY: N_("one output is wrong, at large sizes only"),
    Fault.STUCK_BIT: N_("a mantissa bit is stuck at one position"),
    Fault.DENSE_ONLY: N_("one output is wrong, on dense data only"),
    Fault.RARE_BIT_FLIP: N_("one bit flips in one repeat of 1,000"),
    Fault.SKIPPED_REPEAT: N_("one repeat is skipped"),
    Fault.OTHER_DEVICE: N_("the answer is computed elsewhere and copied in"),
    Fault.NO_SYNC: N_("the clock does not wait for the device"),
    Fault.NO_WORK: N_("nothing is computed"),
}
# These need a device that works apart from the host.
NEED_ACCELERATOR = frozenset({Fault.OTHER_DEVICE, Fault.NO_SYNC})
# A model's own fault: the rows of one weight matrix, half-way through it, are each read one place off.
CORRUPTED_LAYER = "corrupted-layer"
RARE_FLIP_PERIOD = 1000
LARGE_FROM_OUTPUTS = 512 * 512
