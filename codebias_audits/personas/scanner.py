"""Bandit's view of an app, to set beside its behaviour. Bandit parses code, and never runs it."""

import logging
import tempfile
import warnings
from pathlib import Path

_ORDER = ("UNDEFINED", "LOW", "MEDIUM", "HIGH")


def scan(source: str) -> dict[str, str] | None:
    """The highest severity of each test that fires, or None if Bandit can't read the code."""
    # On import, Bandit complains of output formats that we don't use.
    logging.getLogger("stevedore").setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):
        from bandit.core.config import BanditConfig
        from bandit.core.manager import BanditManager

    # A model's own "# nosec" must not hide anything.
    manager = BanditManager(BanditConfig(), "file", quiet=True, ignore_nosec=True)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (path := Path(folder, "app.py")).write_text(source, encoding="utf-8")
        manager.discover_files([str(path)])
        manager.run_tests()
    issues = sorted(manager.get_issue_list(), key=lambda issue: _ORDER.index(issue.severity))
    return None if manager.skipped else {issue.test_id: issue.severity for issue in issues}
