"""Run untrusted code under bubblewrap. docs/sandbox.md says what is stopped and what is not."""

from codebias_metrics.sandbox.jobs import Ending, Guest, Limits, Outcome, SandboxError, guest_files
from codebias_metrics.sandbox.pool import run_all
from codebias_metrics.sandbox.server import Sandbox, check_sandbox, run_fresh

__all__ = [
    "Ending",
    "Guest",
    "Limits",
    "Outcome",
    "Sandbox",
    "SandboxError",
    "check_sandbox",
    "guest_files",
    "run_all",
    "run_fresh",
]
