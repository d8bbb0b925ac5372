"""The producer's end of an exported slot."""

import base64
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Self

import torch

from holdgate_ipc import _tensors
from holdgate_ipc._driver import HANDLE_BYTES, Context


@dataclass(frozen=True)
class Written:
    """What Java needs to hold a tensor that lies dense and row-major at the start of its slot."""

    dtype: str
    """The name of a constant of dev.holdgate.DType."""

    shape: tuple[int, ...]


class Slot:
    """GPU memory that a Holdgate process has exported. Any thread may call.

    Close it before that process closes its ExportedSlot. The handle is not kept, and is in no message.
    """

    def __init__(self, handle: str | bytes, device: int = 0) -> None:
        """Opens what ExportedSlot.handleBase64() or handle() returned, on its GPU as this process numbers them.

        Raises ValueError if that is not a handle, and CudaError if the driver cannot open it.
        """
        decoded = _decode(handle)
        self._device = device
        self._lock = threading.Lock()
        self._closed = False
        with ExitStack() as opened:
            self._context = Context(device)
            opened.callback(self._context.release)
            self._address = self._context.open_handle(decoded)
            opened.callback(self._context.close_handle, self._address)
            self._capacity_bytes = self._context.bytes_from(self._address)
            self._opened = opened.pop_all()

    @property
    def capacity_bytes(self) -> int:
        """The slot's size, as the driver gives it."""
        return self._capacity_bytes

    def write(self, tensor: torch.Tensor) -> Written:
        """Copies a tensor to the start of the slot, and returns when its bytes are there.

        Call it only after Java has reserved the slot. A tensor on the GPU is copied device to device, after the work
        on PyTorch's current stream. A view is gathered first.

        TypeError and ValueError mean that nothing was written. After a CudaError the slot's contents are unknown.
        """
        _tensors.require_readable(tensor, self._device)
        written = Written(_tensors.dtype_name(tensor), tuple(tensor.shape))
        size_bytes = tensor.numel() * tensor.element_size()
        if size_bytes > self._capacity_bytes:
            raise ValueError(f"the tensor has {size_bytes} bytes, and the slot only {self._capacity_bytes}")
        with self._lock:
            if self._closed:
                raise ValueError("the slot is closed")
            if size_bytes > 0:
                self._copy(tensor, size_bytes)
        return written

    def _copy(self, tensor: torch.Tensor, size_bytes: int) -> None:
        if tensor.device.type == "cpu":
            source = _tensors.dense(tensor)
            self._context.copy_from_host(self._address, source.data_ptr(), size_bytes)
            return
        stream = torch.cuda.current_stream(self._device).cuda_stream
        if self._context.is_capturing(stream):
            raise ValueError("the current stream is capturing a graph: write the output after each replay")
        source = _tensors.dense(tensor)
        self._context.copy_from_device(self._address, source.data_ptr(), size_bytes, stream)

    def close(self) -> None:
        """Waits for a write on another thread, and closes the handle. It can be repeated."""
        with self._lock:
            self._closed = True
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Slot of {self._capacity_bytes} bytes on cuda:{self._device}{', closed' if self._closed else ''}>"


def _decode(handle: str | bytes) -> bytes:
    decoded = handle
    if isinstance(handle, str):
        # The decoder's own error may carry the text.
        with suppress(ValueError):
            decoded = base64.b64decode(handle.strip(), validate=True)
    if not isinstance(decoded, bytes) or len(decoded) != HANDLE_BYTES:
        raise ValueError(f"a handle is {HANDLE_BYTES} bytes, or a str that has them in Base64")
    return decoded
