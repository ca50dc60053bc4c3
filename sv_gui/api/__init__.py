"""What scripts, the command line and the window can do. `import sv_gui` offers the same names."""

from sv_gui.api.plans import load_plan, make_plan, run_plan, save_plan
from sv_gui.api.records import export_to, load, load_verified, verify
from sv_gui.api.runs import Run
from sv_gui.api.studies import accept, devices, peak, run, selftest, soak, units
from sv_gui.engine.bench import Listener
from sv_gui.engine.host import Host, HostError
from sv_gui.engine.lab import Lab
from sv_gui.evidence.record import Record, Result
from sv_gui.store.plan_file import Plan
from sv_gui.store.record_file import DamagedRecord, NotARecord, RecordError
from sv_gui.studies.verify import Audit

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
    "Result",
    "Run",
    "accept",
    "devices",
    "export_to",
    "load",
    "load_plan",
    "load_verified",
    "make_plan",
    "peak",
    "run",
    "run_plan",
    "save_plan",
    "selftest",
    "soak",
    "units",
    "verify",
]
