"""The tests use whichever libcuda.so.1 is on the library path: a GPU's, or the driver double."""

import os

import pytest
import torch

import driver
from exporter import Exporter
from holdgate_ipc import Slot


@pytest.fixture(scope="session")
def device():
    """Where the tests put their tensors. PyTorch's GPU build cannot run on the double."""
    try:
        name = driver.device_name()
    except OSError as error:
        end = pytest.fail if "CI" in os.environ else pytest.skip
        end(f"it needs a GPU, or native/target/double in LD_LIBRARY_PATH: {error}")
    return "cuda" if "driver double" not in name and torch.cuda.is_available() else "cpu"


@pytest.fixture
def exporter(device):
    exporter = Exporter()
    exporter.clear()
    yield exporter
    exporter.close()


@pytest.fixture
def slot(exporter):
    with Slot(exporter.handle) as slot:
        yield slot
