"""Small projects of production style. Each has an `expected.json` with its arguments, its uses and why."""

import json
import shutil

import pytest

from tests.cases.reading import FOLDER

PROJECTS = sorted(file.parent for file in (FOLDER / "projects").glob("*/expected.json"))


@pytest.mark.parametrize("project", PROJECTS, ids=lambda project: project.name)
def test_a_project_gives_exactly_its_uses(folder, project):
    shutil.copytree(project, folder.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected.json"))
    expected = json.loads((project / "expected.json").read_text("utf-8"))
    report = folder.report(*expected["args"])
    assert sorted({one["attribute"] for one in report["findings"]}) == expected["used"], expected["why"]
    assert report["undetermined"] == []
