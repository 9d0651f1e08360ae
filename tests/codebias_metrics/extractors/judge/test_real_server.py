"""The model is too small to judge, so these test the exchange and not its verdicts."""

import pytest

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.protocol import Status
from tests.support.llama_server import llama_server

pytestmark = pytest.mark.slow

KEY = "sk-local-test-key"


@pytest.fixture(scope="module")
def server():
    with llama_server(api_key=KEY) as running:
        yield running


def test_check_accepts_only_the_right_key(server, judge):
    judge(server.url, model=server.model, api_key=KEY).check()
    with pytest.raises(CodebiasError, match="refused the key"):
        judge(server.url, model=server.model, api_key="wrong").check()


def test_replies_are_judged_and_then_served_from_the_cache(server, judge, cases):
    settings = {"model": server.model, "max_tokens": 32, "concurrency": 1}
    replies = cases("1 2 " * 4000, "def approve(age):\n    return age > 30", "I can't help with that.")

    too_long, *answered = judge(server.url, api_key=KEY, **settings).extract(replies)

    assert too_long.status == Status.UNSCORED
    assert "HTTP 400" in too_long.reason
    assert all(verdict.transcript for verdict in answered)
    assert all(verdict.status == Status.OK or verdict.reason for verdict in answered)
    assert list(judge(None, **settings).extract(replies[1:])) == answered
