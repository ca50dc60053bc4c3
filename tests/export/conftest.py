import pytest
from msgspec import structs

from sv_gui.evidence.hardware import Device
from sv_gui.evidence.vocabulary import DeviceKind
from sv_gui.store.record_file import sealed
from tests.support.runs import quick_run


@pytest.fixture(scope="session")
def plain_record(lab):
    """A simulated accelerator at two sizes, with the CPU's contrast."""
    return quick_run(lab, device="sim0", runtime=None, size=[32, 64], seed=4242).record


@pytest.fixture(scope="session")
def with_text(plain_record):
    """The record with the same words wherever a user or a driver can put some."""

    def written(text):
        devices = [structs.replace(device, name=text) for device in plain_record.devices]
        idle = Device(id="npu5", kind=DeviceKind.NPU, name=text)
        machine = structs.replace(plain_record.machine, label=text)
        return sealed(structs.replace(plain_record, devices=(*devices, idle), machine=machine, notes=text))

    return written
