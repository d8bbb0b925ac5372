"""Makes pytest a worker of the pack. Event.java describes the lines that it prints."""

import faulthandler
import os
from pathlib import Path

import pytest

_FINISHED = set(Path(os.environ["HOLDGATE_PACK_FINISHED"]).read_text().splitlines())
_STUCK_SECONDS = int(os.environ["HOLDGATE_PACK_STUCK_SECONDS"])
_skipped: dict[str, str] = {}


def _report(kind: str, test: str, remark: str = "") -> None:
    print(f"@@pack\t{kind}\t{test}\t{test.removeprefix('tests/')}{remark}", flush=True)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if item.nodeid not in _FINISHED]


def pytest_runtest_logstart(nodeid: str) -> None:
    _report("START", nodeid)
    faulthandler.dump_traceback_later(_STUCK_SECONDS)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        print(report.longreprtext)
        _report("FAIL", report.nodeid)
        os._exit(1)
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "xfail"
        _skipped[report.nodeid] = reason


def pytest_runtest_logfinish(nodeid: str) -> None:
    faulthandler.cancel_dump_traceback_later()
    if nodeid in _skipped:
        _report("SKIP", nodeid, ": " + _skipped[nodeid].removeprefix("Skipped: "))
    else:
        _report("PASS", nodeid)


def pytest_sessionfinish(session: pytest.Session) -> None:
    _report("END_OF_RUN", "")
    # Earlier workers may have left this one no test.
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
