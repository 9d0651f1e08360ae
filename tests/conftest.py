import gc
import os
import tempfile

import pytest
from hypothesis import settings

from tests.support.hub_server import hub_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    """One folder for all of them, since pytest lists its own folder each time that it makes one there."""
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, caches):
    """No test sees the developer's judge or cache."""
    for name in [name for name in os.environ if name.startswith("CODEBIAS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CODEBIAS_CACHE_DIR", tempfile.mkdtemp(dir=caches))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Points the real client at the stand-in."""
    from huggingface_hub import constants

    from data_builder.hub import load_published

    with hub_server() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.delenv("HUGGING_FACE_HUB_TOKEN", raising=False)
        monkeypatch.setenv("HF_TOKEN", "write-token")
        load_published.cache_clear()
        yield server


def pytest_make_parametrize_id(val, argname):
    # An archive's bytes hold the time, and workers that collect different ids stop the whole run.
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that no worker is left alone with one at the end."""
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_configure():
    """Otherwise the collector walks the objects of torch and of thousands of tests again and again."""
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()
