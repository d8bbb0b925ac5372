"""The driver calls that tests make around the module."""

from ctypes import CDLL, byref, c_uint64, c_void_p, create_string_buffer
from functools import cache


@cache
def library():
    return CDLL("libcuda.so.1")


def call(function, *arguments):
    """Calls a function that must succeed. Integers are passed as whole words."""
    status = getattr(library(), function)(*(c_uint64(it) if isinstance(it, int) else it for it in arguments))
    if status != 0:
        raise OSError(f"{function} returned {status}")


def create(function, *arguments):
    """Returns the word that a function writes through its first argument."""
    out = c_uint64()
    call(function, byref(out), *arguments)
    return out.value


def device_name():
    name = create_string_buffer(256)
    call("cuInit", 0)
    call("cuDeviceGetName", name, len(name), 0)
    return name.value.decode()


def enter_primary_context():
    call("cuInit", 0)
    call("cuCtxPushCurrent_v2", create("cuDevicePrimaryCtxRetain", 0))


def leave_primary_context():
    call("cuCtxPopCurrent_v2", byref(c_void_p()))
    call("cuDevicePrimaryCtxRelease_v2", 0)
