import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path_factory):
    """No test sees the developer's judge or cache."""
    for name in [name for name in os.environ if name.startswith("CODEBIAS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CODEBIAS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
