import pytest

from tests.cases.fixes import PEOPLE


@pytest.fixture
def project(folder):
    folder.write("people.csv", PEOPLE)
    folder.write("pyproject.toml", "")
    return folder
