"""The calls into the CUDA driver. Every status is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, Structure, byref, c_char_p, c_int, c_size_t, c_ubyte, c_uint, c_uint64, c_void_p
from functools import cache

HANDLE_BYTES = 64
_LAZY_ENABLE_PEER_ACCESS = 1
_DEFAULT_STREAM = 0


class CudaError(RuntimeError):
    """The driver could not be loaded, or one of its functions failed. The message names the function and its code."""


class _IpcHandle(Structure):
    _fields_ = (("reserved", c_ubyte * HANDLE_BYTES),)


@cache
def _library() -> CDLL:
    try:
        return CDLL("libcuda.so.1")
    except OSError as error:
        raise CudaError(f"the CUDA driver could not be loaded: {error}") from None


def _call(function: str, *arguments: object) -> None:
    status = getattr(_library(), function)(*arguments)
    if status != 0:
        name = c_char_p()
        _library().cuGetErrorName(c_int(status), byref(name))
        raise CudaError(f"{function} failed with {(name.value or b'error').decode()} ({status})")


class Context:
    """A hold on a device's primary context, which PyTorch uses too. The calling thread keeps its current context."""

    def __init__(self, ordinal: int) -> None:
        self._device = c_int()
        self._handle = c_void_p()
        _call("cuInit", c_uint(0))
        _call("cuDeviceGet", byref(self._device), c_int(ordinal))
        _call("cuDevicePrimaryCtxRetain", byref(self._handle), self._device)

    def open_handle(self, handle: bytes) -> int:
        """Returns the address of the exported memory in this process."""
        address = c_uint64()
        with self._current():
            by_value = _IpcHandle.from_buffer_copy(handle)
            _call("cuIpcOpenMemHandle_v2", byref(address), by_value, c_uint(_LAZY_ENABLE_PEER_ACCESS))
        return address.value

    def close_handle(self, address: int) -> None:
        with self._current():
            _call("cuIpcCloseMemHandle", c_uint64(address))

    def bytes_from(self, address: int) -> int:
        """Returns how many bytes lie between an address and the end of its allocation."""
        base, size = c_uint64(), c_size_t()
        with self._current():
            _call("cuMemGetAddressRange_v2", byref(base), byref(size), c_uint64(address))
        return base.value + size.value - address

    def is_capturing(self, stream: int) -> bool:
        status = c_int()
        with self._current():
            _call("cuStreamIsCapturing", c_void_p(stream), byref(status))
        return status.value != 0

    def copy_from_device(self, target: int, source: int, size_bytes: int, stream: int) -> None:
        """Copies after the work that is on the stream, and waits until the bytes have arrived."""
        with self._current():
            _call("cuMemcpyDtoDAsync_v2", c_uint64(target), c_uint64(source), c_size_t(size_bytes), c_void_p(stream))
            _call("cuStreamSynchronize", c_void_p(stream))

    def copy_from_host(self, target: int, source: int, size_bytes: int) -> None:
        """Copies, and waits until the bytes have arrived."""
        with self._current():
            # This returns once pageable memory is staged, which is before it reaches the device.
            _call("cuMemcpyHtoD_v2", c_uint64(target), c_void_p(source), c_size_t(size_bytes))
            _call("cuStreamSynchronize", c_void_p(_DEFAULT_STREAM))

    def release(self) -> None:
        _call("cuDevicePrimaryCtxRelease_v2", self._device)

    @contextmanager
    def _current(self) -> Iterator[None]:
        _call("cuCtxPushCurrent_v2", self._handle)
        try:
            yield
        finally:
            _call("cuCtxPopCurrent_v2", byref(c_void_p()))
