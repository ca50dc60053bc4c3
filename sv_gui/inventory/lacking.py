"""What this machine's devices lack, in a form that can be sent to another."""

from sv_gui.evidence.hardware import Installable, Inventory, Lacking
from sv_gui.inventory.extras import awaits_consent, missing_extras


def lacking(inventory: Inventory) -> Lacking:
    machine, devices = inventory.machine, inventory.devices
    return Lacking(
        installable={
            device.id: tuple(Installable(it.title, it.size, it.command) for it in missing_extras(device, machine))
            for device in devices
        },
        awaiting_consent=tuple(device.id for device in devices if awaits_consent(device, machine)),
    )
