"""Copies from device to device. Without PyTorch's GPU build, a CPU tensor poses as one that is in device memory."""

from ctypes import byref, c_void_p
from types import SimpleNamespace

import pytest
import torch

import driver
from exporter import UNWRITTEN

SIZE_BYTES = 1 << 20
NON_BLOCKING = 1
RELAXED_CAPTURE = 2


def posing_on(gpu, address):
    class OnGpu(torch.Tensor):
        device = torch.device("cuda", gpu)

        def data_ptr(self):
            return address

    return torch.zeros(SIZE_BYTES, dtype=torch.uint8).as_subclass(OnGpu)


@pytest.fixture
def stream(device, monkeypatch):
    """A stream that does not order with the default one, and that PyTorch takes for its current one."""
    driver.enter_primary_context()
    stream = driver.create("cuStreamCreate", NON_BLOCKING)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(cuda_stream=stream))
    yield stream
    driver.call("cuStreamDestroy_v2", stream)
    driver.leave_primary_context()


@pytest.fixture
def output(stream):
    address = driver.create("cuMemAlloc_v2", SIZE_BYTES)
    yield posing_on(0, address)
    driver.call("cuMemFree_v2", address)


def test_the_copy_follows_what_is_queued_and_has_arrived_on_return(slot, exporter, stream, output):
    driver.call("cuMemsetD8Async", output.data_ptr(), 9, SIZE_BYTES, stream)

    slot.write(output)

    assert exporter.read(SIZE_BYTES).count(9) == SIZE_BYTES


def test_a_stream_that_is_capturing_is_refused(slot, exporter, stream, output):
    driver.call("cuStreamBeginCapture_v2", stream, RELAXED_CAPTURE)

    with pytest.raises(ValueError, match="capturing a graph"):
        slot.write(output)

    driver.call("cuStreamEndCapture", stream, byref(c_void_p()))
    assert exporter.read(1) == UNWRITTEN


def test_a_tensor_on_another_gpu_is_refused(slot, output):
    with pytest.raises(ValueError, match="on cuda:1, and the slot is on cuda:0"):
        slot.write(posing_on(1, output.data_ptr()))


def test_a_view_is_gathered_after_slow_work_on_pytorchs_own_stream(slot, exporter, device):
    if device != "cuda":
        pytest.skip("it needs a GPU, and PyTorch's build for one")
    with torch.cuda.stream(torch.cuda.Stream()):
        output = torch.zeros(64, 64, dtype=torch.uint8, device=device)
        torch.cuda._sleep(200_000_000)
        output.fill_(9)

        slot.write(output[:, -1])

    assert exporter.read(65) == b"\x09" * 64 + UNWRITTEN
