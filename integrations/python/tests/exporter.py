"""Exports a slot from a second process, as Holdgate does, and reports what is in it."""

import base64
import subprocess
import sys
from ctypes import create_string_buffer, string_at

import driver

CAPACITY_BYTES = 2 << 20
UNWRITTEN = b"\xa5"
_DEVICE_MAP = 2


class Exporter:
    def __init__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-u", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        self.handle = self._process.stdout.readline().strip()

    def read(self, size_bytes):
        return base64.b64decode(self._ask(f"read {size_bytes}"))

    def clear(self):
        self._ask("clear 0")

    def close(self):
        """Frees the slot, which the driver double refuses while another process has it open."""
        self._process.communicate()
        assert self._process.returncode == 0

    def _ask(self, line):
        print(line, file=self._process.stdin)
        return self._process.stdout.readline()


def _serve():
    driver.enter_primary_context()
    slot = driver.create("cuMemAlloc_v2", CAPACITY_BYTES)
    pinned = driver.create("cuMemHostAlloc", CAPACITY_BYTES, _DEVICE_MAP)
    handle = create_string_buffer(64)
    driver.call("cuIpcGetMemHandle", handle, slot)
    print(base64.b64encode(handle.raw).decode())
    for command, size_bytes in map(str.split, sys.stdin):
        if command == "clear":
            driver.call("cuMemsetD8Async", slot, UNWRITTEN[0], CAPACITY_BYTES, 0)
        driver.call("cuMemcpyDtoHAsync_v2", pinned, slot, CAPACITY_BYTES, 0)
        driver.call("cuStreamSynchronize", 0)
        print(base64.b64encode(string_at(pinned, int(size_bytes))).decode())
    driver.call("cuMemFree_v2", slot)


if __name__ == "__main__":
    _serve()
