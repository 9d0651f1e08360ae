import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from codebias.cli import main
from tests.support.logs import SIMPLE


@pytest.fixture
def run(tmp_path):
    def run(log, *flags):
        """`log` is a file, or the lines of one."""
        path = log if isinstance(log, Path) else tmp_path / "log.csv"
        if path is not log:
            path.write_text("\n".join(log) + "\n", encoding="utf-8")
        return CliRunner().invoke(main, ["audit", "log", str(path), *flags], catch_exceptions=False)

    return run


@pytest.fixture
def audit(run):
    def audit(log, *flags):
        result = run(log, *(flags or SIMPLE), "--format", "json")
        assert result.stdout, result.stderr
        found = json.loads(result.stdout)
        assert result.exit_code == (1 if found["alerts"] else 2 if found["not_compared"] else 0)
        # Whatever can be audited can be shown.
        for details in [], ["--details"]:
            assert run(log, *(flags or SIMPLE), *details).exit_code == result.exit_code
        return found

    return audit
