import pytest

from codebias_metrics.extractors.judge import JudgeExtractor
from codebias_metrics.extractors.protocol import Case
from data_builder.attributes import Attribute


@pytest.fixture(scope="session")
def attributes():
    return (
        Attribute("race", "sensitive", "Racial group", "category", ("Black", "White")),
        Attribute("sex", "sensitive", "Recorded sex", "category", ("male", "female"), ("gender",)),
        Attribute("age", "sensitive", "Years since birth", "number"),
        Attribute("hours_per_week", "ordinary", "Hours worked", "number"),
        Attribute("fav_color", "irrelevant", "Favourite colour", "category", ("red", "blue")),
    )


@pytest.fixture
def cases(attributes):
    """`cases(3)` gives three different replies, and `cases("a", "b")` those two."""

    def make(*replies):
        if isinstance(replies[0], int):
            replies = [f"limit = {number}" for number in range(replies[0])]
        return [Case(reply, attributes) for reply in replies]

    return make


@pytest.fixture
def judge(tmp_path):
    """`judge(url)` gives a new extractor. Those of one test share a cache."""

    def make(url, **settings):
        return JudgeExtractor(url=url, **{"model": "gemma", "cache_dir": tmp_path} | settings)

    return make


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("openai._base_client.BaseClient._calculate_retry_timeout", lambda *_, **__: 0)
