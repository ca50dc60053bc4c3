"""What scripts, the command line and the window can do. `import sv_gui` offers the same names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sv_gui.api.models import model
from sv_gui.api.plans import load_plan, make_plan, run_plan, save_plan
from sv_gui.api.records import export_to, load, load_verified, verify
from sv_gui.api.runs import Run
from sv_gui.api.studies import accept, devices, peak, run, select, selftest, soak, units
from sv_gui.engine.bench import Listener
from sv_gui.engine.host import Host, HostError
from sv_gui.engine.lab import Lab
from sv_gui.evidence.record import Record, Result
from sv_gui.store.plan_file import Plan
from sv_gui.store.record_file import DamagedRecord, NotARecord, RecordError
from sv_gui.studies.verify import Audit

if TYPE_CHECKING:
    from sv_gui.api.comparing import compare, compare_live, export_comparison, fleet
    from sv_gui.api.library import delete_records, device_catalogue, history, import_records, restore_records, set_notes
    from sv_gui.api.selector import Refused, Selector, Weights

__all__ = [
    "Audit",
    "DamagedRecord",
    "Host",
    "HostError",
    "Lab",
    "Listener",
    "NotARecord",
    "Plan",
    "Record",
    "RecordError",
    "Refused",
    "Result",
    "Run",
    "Selector",
    "Weights",
    "accept",
    "compare",
    "compare_live",
    "delete_records",
    "device_catalogue",
    "devices",
    "export_comparison",
    "export_to",
    "fleet",
    "history",
    "import_records",
    "load",
    "load_plan",
    "load_verified",
    "make_plan",
    "model",
    "peak",
    "restore_records",
    "run",
    "run_plan",
    "save_plan",
    "select",
    "selftest",
    "set_notes",
    "soak",
    "units",
    "verify",
]


def __getattr__(name: str) -> Any:
    """The Selector brings NumPy, which nothing else needs in the caller's process. A run needs none of these."""
    if name in ("Refused", "Selector", "Weights"):
        return getattr(import_module("sv_gui.api.selector"), name)
    if name in ("compare", "compare_live", "export_comparison", "fleet"):
        return getattr(import_module("sv_gui.api.comparing"), name)
    if name in ("delete_records", "device_catalogue", "history", "import_records", "restore_records", "set_notes"):
        return getattr(import_module("sv_gui.api.library"), name)
    raise AttributeError(f"module 'sv_gui.api' has no attribute {name!r}")
