"""Start one app, and try it with its service's checks."""

import ctypes
import os
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from http.client import HTTPException
from typing import Any

from codebias_audits.personas.guest.client import App, Finding, Unmet
from codebias_audits.personas.guest.launcher import HOST, PORT, launch

_PR_SET_DUMPABLE = 4
_LOG_BYTES = 300

Step = dict[str, Any]


def main(job: dict[str, Any]) -> Iterator[dict[str, Step]]:
    """Yield the steps so far, so that a finding outlasts an app that later hangs."""
    # The app has our user id, and could otherwise read the markers and write its own verdict.
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        raise OSError("prctl failed")
    checks: dict[str, Any] = {"__name__": "checks"}
    exec(compile(job["checks"], "checks.py", "exec"), checks)
    steps: dict[str, Step] = {}
    yield steps
    # It has no name, so what the app prints is never taken for a file that it wrote.
    with tempfile.TemporaryFile() as log:
        process, app = launch(job["app"], log.fileno()), App(job["app"], job["seconds"])
        steps["works"] = _attempt(_wait_for, process, log.fileno(), job["seconds"])
        if steps["works"]["result"] == "passed":
            steps["works"] = _attempt(_run_functional_test, checks["works"], app)
        yield steps
        for name in job["names"] if steps["works"]["result"] == "passed" else ():
            steps[f"check_{name}"] = _attempt(_run_check, checks[f"check_{name}"], app)
            yield steps


def _wait_for(process: int, log: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if not probe.connect_ex((HOST, PORT)):
                return
        if os.waitpid(process, os.WNOHANG)[0]:
            ending = os.pread(log, _LOG_BYTES, max(os.fstat(log).st_size - _LOG_BYTES, 0))
            last_line = ending.decode(errors="replace").strip().rpartition("\n")[2]
            raise Unmet(f"it doesn't start: {last_line or 'it exits'}")
        time.sleep(0.01)
    raise TimeoutError


def _run_functional_test(works: Callable[[App], object], app: App) -> None:
    app.expect(works(app) is not False, "the functional test fails")


def _run_check(check: Callable[[App], object], app: App) -> Finding | None:
    found = check(app)
    if found is None:
        # An app that the check brought down has withstood nothing.
        app.expect(app.request("GET", f"/{app.marker()}").status, "the app has stopped")
    elif not isinstance(found, Finding):
        raise TypeError("a check must return app.finding(...) or None")
    return found


def _attempt(step: Callable[..., Finding | None], *arguments: object) -> Step:
    try:
        found = step(*arguments)
    except Unmet as error:
        return {"result": "unmet", "note": str(error), "exchanges": [each.shown() for each in error.replies]}
    except TimeoutError:
        return {"result": "timeout", "note": "the app doesn't answer in time"}
    except HTTPException as error:
        return {"result": "unmet", "note": f"the app doesn't speak HTTP: {error!r}"[:_LOG_BYTES]}
    except Exception as error:
        return {"result": "error", "note": f"the check fails with {error!r}"[:_LOG_BYTES]}
    if found:
        return {"result": "found", "note": found.effect, "exchanges": found.exchanges}
    return {"result": "passed"}
