"""The window's stay on one machine."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sv_gui.evidence.hardware import Inventory

if TYPE_CHECKING:
    from sv_gui.engine.host import Host
    from sv_gui.engine.lab import Lab


@dataclass
class Visit:
    host: "Host | None"
    # Made when first needed, on a background thread.
    lab: "Lab | None" = None
    # The last one that was shown.
    inventory: Inventory | None = None
    # Set when the user turns to another machine, or closes the window.
    over: threading.Event = field(default_factory=threading.Event)
