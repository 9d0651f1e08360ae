import json
import textwrap

import pytest
from click.testing import CliRunner

from codebias.cli import main


class Folder:
    """A user's project, which is also the working folder."""

    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            textwrap.dedent(content).lstrip("\n").encode() if isinstance(content, str) else content
        )

    def run(self, *arguments, stdin=None):
        return CliRunner().invoke(main, ["check", *arguments], input=stdin, catch_exceptions=False)

    def report(self, *arguments, stdin=None):
        return json.loads(self.run(*arguments, "--format", "json", stdin=stdin).stdout)

    def verdict(self, *arguments, stdin=None):
        """The attributes that are used, and the rules of all else that is reported."""
        report = self.report(*arguments, stdin=stdin)
        others = report["undetermined"] + report["warnings"]
        return {one["attribute"] for one in report["findings"]} | {one["rule"] for one in others}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)
