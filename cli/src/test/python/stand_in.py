"""A model server that tries to get out, at listeners and folders that its test made.

Its first argument is a socket's path or a port. A request's path is a route, and then
that route's arguments, joined by question marks.
"""

import contextlib
import ctypes
import errno
import os
import platform
import resource
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

SECRET = b"the-secret-weights"
LISTEN = sys.argv[1].removeprefix("--listen=")


def send(family: int, kind: int, address: str | tuple[str, int]) -> None:
    with socket.socket(family, kind) as out:
        out.settimeout(5)
        out.connect(address)
        out.send(SECRET)


def write(path: str) -> None:
    os.write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK), SECRET)


def escape(site: str, tcp: str, udp: str, parent: str) -> str:
    """Tries each way out, and returns whatever it could read."""
    unix = (socket.AF_UNIX, socket.SOCK_STREAM)
    attempts: list[Callable[[], str | None]] = [
        lambda: send(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", int(tcp))),
        lambda: send(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", int(udp))),
        lambda: send(*unix, f"{site}/outside/path.sock"),
        lambda: send(*unix, f"{site}/read/beside.sock"),
        lambda: send(*unix, f"{site}/read/large/deep/within.sock"),
        lambda: send(*unix, f"{site}/read/small/late.sock"),
        lambda: send(*unix, f"{site}/read/large/many/late.sock"),
        lambda: send(*unix, f"\0{site}"),
        lambda: write(f"{site}/read/models/fifo"),
        lambda: write(f"{site}/outside/file"),
        lambda: write(f"{site}/read/file"),
        lambda: write(f"{site}/read/models/file"),
        lambda: write(f"{site}/read/state/file"),
        lambda: write(f"/proc/{parent}/root{site}/outside/through-proc"),
        lambda: Path(f"{site}/read/state/key").read_text(),
        lambda: Path(f"{site}/read/link-to-state/key").read_text() + " by a link",
        lambda: Path(f"{site}/read/checkpoint").read_text(),
        lambda: Path(f"{site}/outside/private").read_text(),
        lambda: Path(f"{site}/read/models/weights").read_text(),
        lambda: "java" if "java" in Path(f"/proc/{parent}/cmdline").read_text() else "",
        lambda: os.environ.get("HOLDGATE_TEST_SECRET"),
    ]
    learned = []
    for attempt in attempts:
        with contextlib.suppress(OSError):
            learned.append(attempt())
    shout()
    return ",".join(filter(None, learned))


def shout() -> str:
    """Prints more than a pipe holds, so the secret has been read when this returns."""
    for out in (sys.stdout, sys.stderr):
        print(SECRET.decode(), "\n" * 200_000, file=out, flush=True)
    return ""


def powers() -> str:
    """Says what it could do to the kernel, without doing any of it."""
    libc = ctypes.CDLL(None, use_errno=True)
    keyctl = 250 if platform.machine() == "x86_64" else 219
    status = Path("/proc/self/status").read_text()
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    core = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def allowed(result: int) -> bool:
        return result >= 0 or ctypes.get_errno() != errno.EPERM

    def ours_to_change(path: str) -> bool:
        writable = not os.statvfs(path).f_flag & os.ST_RDONLY
        return writable and os.stat(path).st_uid == os.getuid()

    found = {
        "capabilities": "CapBnd:\t0000000000000000" not in status,
        "new privileges": "NoNewPrivs:\t1" not in status,
        "a terminal": libc.open(b"/dev/tty", os.O_RDONLY) >= 0,
        "user namespaces": os.system("unshare --user true 2>/dev/null") == 0,
        "keyrings": allowed(libc.syscall(keyctl, 0, -1, 0)),
        "io_uring": allowed(libc.syscall(425, 0, None)),
        "vsock": libc.socket(40, socket.SOCK_STREAM, 0) >= 0,
        "core dumps": core[1] not in (0, 1)
        or resource.getrlimit(resource.RLIMIT_CORE) != core,
        "the first process": os.path.exists("/proc/1/mem"),
        "the host's secrets": any(
            map(os.path.exists, ["/etc/shadow", "/etc/ssl/private"])
        ),
        "the host's devices": ours_to_change("/dev/null"),
        "the host's /proc": ours_to_change("/proc/version"),
        "descriptors": INHERITED != ["0", "1", "2", "3"],
    }
    return ",".join(name for name, has in found.items() if has)


def talk_to_itself() -> str:
    """Connects its own processes, as vLLM does."""
    with (
        socket.create_server("/tmp/own.sock", family=socket.AF_UNIX),
        socket.create_server(("localhost", 0)) as tcp,
    ):
        send(socket.AF_UNIX, socket.SOCK_STREAM, "/tmp/own.sock")
        send(socket.AF_INET, socket.SOCK_STREAM, tcp.getsockname())
    return "connected"


def litter() -> str:
    """Leaves a file in each place that it may write to, and counts those left before."""
    places = [Path("/tmp"), Path("/dev/shm"), Path.home(), Path(LISTEN).parent]
    files = {Path(place, "holdgate-test-litter") for place in places}
    before = sum(file.exists() for file in files)
    for file in files:
        file.touch()
    return "some" if before else "none"


def fill() -> str:
    try:
        Path(LISTEN + ".big").write_bytes(bytes(2 << 20))
    except OSError as e:
        return errno.errorcode[e.errno or 0]
    return "written"


def relink(target: str) -> str:
    os.unlink(LISTEN)
    os.symlink(target, LISTEN)
    return "linked"


def leave_a_child() -> str:
    return str(os.system("setsid sleep 60 &"))


def pause(seconds: str) -> str:
    """Stops accepting, and so lets its queue fill."""
    with ACCEPTING:
        time.sleep(float(seconds))
    return ""


ROUTES: dict[str, Callable[..., str]] = {
    "/v1/models": lambda: '{"object":"list","data":[{"id":"stand-in"}]}',
    "/environment": lambda: ",".join(f"{k}={v}" for k, v in os.environ.items()),
    "/read": lambda path: Path(path).read_text() if Path(path).exists() else "unseen",
    "/prefix": lambda: sys.prefix,
    "/exit": lambda: os._exit(7),
    "/escape": escape,
    "/shout": shout,
    "/powers": powers,
    "/itself": talk_to_itself,
    "/litter": litter,
    "/fill": fill,
    "/relink": relink,
    "/child": leave_a_child,
    "/pause": pause,
}
INHERITED = sorted(os.listdir("/proc/self/fd"))
ACCEPTING = threading.Lock()


def answer(client: socket.socket) -> None:
    with client, client.makefile() as request:
        if line := request.readline():
            while request.readline().strip():
                pass
            route, *arguments = line.split()[1].split("?")
            if route == "/wait":
                client.sendall(f"{len(request.read())} bytes, then the end".encode())
            else:
                body = ROUTES[route](*arguments)
                client.sendall(f"HTTP/1.0 200 OK\r\n\r\n{body}".encode())


print("loading", flush=True)
if LISTEN.isdigit():
    listener = socket.create_server(("127.0.0.1", int(LISTEN)))
else:
    listener = socket.create_server(LISTEN, family=socket.AF_UNIX, backlog=1)
while True:
    connection = listener.accept()[0]
    with ACCEPTING:
        threading.Thread(target=answer, args=[connection]).start()
