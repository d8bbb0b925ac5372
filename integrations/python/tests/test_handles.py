import base64
import traceback

import pytest
import torch

import driver
from exporter import CAPACITY_BYTES
from holdgate_ipc import CudaError, Slot

HANDLE = base64.b64encode(bytes(range(64))).decode()


def test_a_handle_opens_in_either_form_and_is_not_shown(exporter):
    for handle in (exporter.handle, exporter.handle + "\n", base64.b64decode(exporter.handle)):
        with Slot(handle) as slot:
            assert slot.capacity_bytes == CAPACITY_BYTES
            assert repr(slot) == "<Slot of 2097152 bytes on cuda:0>"


@pytest.mark.parametrize(
    "handle",
    [HANDLE[4:], HANDLE + "!", "é" + HANDLE, HANDLE.encode(), None],
    ids=["short", "not Base64", "not ASCII", "Base64 as bytes", "none"],
)
def test_what_is_no_handle_is_refused_and_not_quoted(handle):
    with pytest.raises(ValueError, match="a handle is 64 bytes") as refusal:
        Slot(handle)

    assert HANDLE[4:40] not in "".join(traceback.format_exception(refusal.value))
    assert refusal.value.__context__ is None


def test_a_handle_that_the_driver_refuses_names_the_call(device):
    with pytest.raises(CudaError, match=r"^cuIpcOpenMemHandle_v2 failed with \w+ \(\d+\)$"):
        Slot(bytes(64))


def test_an_unknown_gpu_names_the_call(exporter):
    with pytest.raises(CudaError, match=r"cuDeviceGet failed with \w+ \(101\)"):
        Slot(exporter.handle, device=999)


def test_closing_can_be_repeated_and_ends_writing(slot):
    slot.close()
    slot.close()

    with pytest.raises(ValueError, match="the slot is closed"):
        slot.write(torch.ones(1))


def test_the_thread_keeps_its_context(exporter):
    before = driver.create("cuCtxGetCurrent")

    with Slot(exporter.handle) as slot:
        slot.write(torch.ones(1))

    assert driver.create("cuCtxGetCurrent") == before
