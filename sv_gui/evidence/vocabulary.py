"""The closed sets of words that records, tables and the window share."""

from enum import StrEnum

from sv_gui.language import N_, _


class Stage(StrEnum):
    """How far the evidence goes."""

    DETECTED = "detected"
    EXPOSED = "exposed"
    EXECUTED = "executed"
    VERIFIED = "verified"

    @property
    def rank(self) -> int:
        return list(Stage).index(self)


class Outcome(StrEnum):
    """How a case ended."""

    PASSED = "passed"
    WRONG_RESULT = "wrong_result"
    WRONG_PRECISION = "wrong_precision"
    WRONG_DEVICE = "wrong_device"
    UNPROVEN = "unproven"
    UNSUPPORTED = "unsupported"
    REFUSED = "refused"
    ERROR = "error"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"

    @property
    def is_wrong(self) -> bool:
        return self in (Outcome.WRONG_RESULT, Outcome.WRONG_PRECISION, Outcome.WRONG_DEVICE)

    @property
    def is_failure(self) -> bool:
        return self.is_wrong or self in (Outcome.ERROR, Outcome.TIMEOUT)


class Timing(StrEnum):
    VALID = "valid"
    DISTURBED = "disturbed"
    INVALID = "invalid"


class DeviceKind(StrEnum):
    CPU = "cpu"
    GPU = "gpu"
    TPU = "tpu"
    NPU = "npu"
    ACCELERATOR = "accelerator"
    DISPLAY = "display"


class Unit(StrEnum):
    MATRIX = "matrix"
    GENERAL = "general"
    UNKNOWN = "unknown"


class Support(StrEnum):
    """What a runtime says that it can do with one operation in one format."""

    NATIVE = "native"
    EMULATED = "emulated"
    UNSUPPORTED = "unsupported"


class Clock(StrEnum):
    """What a series of times covers."""

    DEVICE = "device"
    WITH_TRANSFERS = "with_transfers"
    UPLOAD = "upload"
    RETRIEVAL = "retrieval"
    REQUEST = "request"


class Phase(StrEnum):
    FIRST_CALL = "first_call"
    WARM_UP = "warm_up"
    CALIBRATION = "calibration"
    MEASUREMENT = "measurement"


_DISPLAY_NAMES: dict[Stage | Outcome, str] = {
    Stage.DETECTED: N_("Detected"),
    Stage.EXPOSED: N_("Exposed"),
    Stage.EXECUTED: N_("Executed"),
    Stage.VERIFIED: N_("Verified"),
    Outcome.PASSED: N_("Passed"),
    Outcome.WRONG_RESULT: N_("Wrong result"),
    Outcome.WRONG_PRECISION: N_("Wrong precision"),
    Outcome.WRONG_DEVICE: N_("Wrong device"),
    Outcome.UNPROVEN: N_("Unproven"),
    Outcome.UNSUPPORTED: N_("Unsupported"),
    Outcome.REFUSED: N_("Refused"),
    Outcome.ERROR: N_("Error"),
    Outcome.TIMEOUT: N_("Timeout"),
    Outcome.CANCELLED: N_("Cancelled"),
}


def display_name(word: Stage | Outcome) -> str:
    """As the window and the reports show it. A record holds the value itself."""
    return _(_DISPLAY_NAMES[word])
