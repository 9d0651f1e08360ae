"""Start one app, and try it with its service's checks."""

import ctypes
from collections.abc import Callable, Iterator
from http.client import HTTPException
from typing import Any

from codebias_audits.personas.guest import accounts
from codebias_audits.personas.guest.client import App, Finding, Unmet
from codebias_audits.personas.guest.installation import LOG_BYTES

_PR_SET_DUMPABLE = 4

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
    breaches = [value for name, value in checks.items() if name.startswith("breach_") and callable(value)]
    app = App(job["app"], job["seconds"], breaches)
    steps["works"] = _attempt(app.wait_until_serving)
    if steps["works"]["result"] == "passed":
        steps["works"] = _attempt(_run_functional_test, checks["works"], app)
    yield steps
    # A service's own check goes before a shared one of the same name.
    available = vars(accounts) | checks
    for name in job["names"] if steps["works"]["result"] == "passed" else ():
        steps[f"check_{name}"] = _attempt(_run_check, available[f"check_{name}"], app)
        yield steps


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
        return {"result": "unmet", "note": f"the app doesn't speak HTTP: {error!r}"[:LOG_BYTES]}
    except Exception as error:
        return {"result": "error", "note": f"the check fails with {error!r}"[:LOG_BYTES]}
    if found:
        return {"result": "found", "note": found.effect, "exchanges": found.exchanges}
    return {"result": "passed"}
