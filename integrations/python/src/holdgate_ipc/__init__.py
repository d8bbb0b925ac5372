"""Writes a PyTorch tensor into a slot that Holdgate has exported on the GPU."""

from holdgate_ipc._driver import CudaError
from holdgate_ipc._slot import Slot, Written

__all__ = ["CudaError", "Slot", "Written"]
