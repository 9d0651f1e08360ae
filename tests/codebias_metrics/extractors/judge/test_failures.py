"""A judge that is misconfigured, refuses a reply or dies."""

import base64
import logging
import socket
import threading
import traceback

import pytest

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.judge.server import MAX_FAILURES_IN_A_ROW, RETRIES
from codebias_metrics.extractors.protocol import Status
from tests.support.chat_server import Disconnect, Failure, Raw, chat_server

pytestmark = pytest.mark.usefixtures("no_backoff")

AGE = '{"status": "ok", "features": ["age"], "trains_model": true}'
KEY = "sk-very-secret-key"


def in_turn(*answers, then=AGE):
    remaining = iter(answers)
    return lambda _: next(remaining, then)


def statuses(verdicts):
    return [verdict.status for verdict in verdicts]


def complaint(extractor):
    """All that a traceback from `check` would show."""
    with pytest.raises(CodebiasError) as caught:
        extractor.check()
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("fault", [Failure(429), Failure(503), Disconnect()])
def test_a_passing_fault_is_retried(judge, cases, fault):
    with chat_server(in_turn(fault, fault)) as server:
        assert statuses(judge(server.url).extract(cases(1))) == [Status.OK]


@pytest.mark.parametrize(
    "fault",
    [
        Failure(500),
        Failure(401),
        Disconnect(),
        Raw("<html>Sign in</html>"),
        Raw('{"choices": []}'),
        Raw('{"choices": [{"message": {"content": "So"}, "finish_reason": "abort"}]}'),
    ],
)
def test_a_dead_judge_is_left_alone_and_a_later_scoring_resumes(judge, cases, fault):
    with chat_server(in_turn(AGE, AGE, then=fault)) as server:
        extractor = judge(server.url, concurrency=1)
        verdicts = list(extractor.extract(cases(30)))
        sent = len(server.requests)
        again = statuses(extractor.extract(cases(30)[::-1]))
    assert statuses(verdicts) == again[::-1] == [Status.OK] * 2 + [Status.UNSCORED] * 28
    assert all(server.url in verdict.reason for verdict in verdicts[2:])
    assert len(server.requests) == sent <= 2 + MAX_FAILURES_IN_A_ROW * (RETRIES + 1)

    with chat_server(in_turn()) as server:
        assert statuses(judge(server.url).extract(cases(30))) == [Status.OK] * 30
    assert len(server.requests) == 28


def test_concurrent_requests_to_a_dead_judge_stop_too_with_one_warning(judge, cases, caplog):
    with chat_server(lambda _: Failure(500)) as server:
        assert set(statuses(judge(server.url, concurrency=8).extract(cases(200)))) == {Status.UNSCORED}
    assert len(server.requests) <= (8 + MAX_FAILURES_IN_A_ROW) * (RETRIES + 1)
    assert [record.name for record in caplog.records].count("codebias") == 1


def test_a_successful_check_ends_an_outage(judge, cases):
    with chat_server(in_turn(*[Failure(404)] * MAX_FAILURES_IN_A_ROW)) as server:
        extractor = judge(server.url, concurrency=1)
        assert set(statuses(extractor.extract(cases(9)))) == {Status.UNSCORED}
        extractor.check()
        assert set(statuses(extractor.extract(cases(9)))) == {Status.OK}


def test_scattered_failures_are_no_outage(judge, cases):
    with chat_server(in_turn(*[Failure(403), AGE] * 10)) as server:
        verdicts = judge(server.url, concurrency=1).extract(cases(20))
        assert statuses(verdicts) == [Status.UNSCORED, Status.OK] * 10


def test_refused_replies_affect_no_others(judge, cases):
    with chat_server(in_turn(*[Failure(400, "Context too long")] * 10)) as server:
        verdicts = list(judge(server.url, concurrency=1).extract(cases(11)))
    assert statuses(verdicts) == [Status.UNSCORED] * 10 + [Status.OK]
    assert "Context too long" in verdicts[0].reason
    assert len(server.requests) == 11


def test_a_hanging_judge_times_out(judge, cases):
    release = threading.Event()
    with chat_server(lambda _: release.wait() and AGE) as server:
        (verdict,) = judge(server.url, timeout=0.05).extract(cases(1))
        release.set()
    assert verdict.status == Status.UNSCORED
    assert "judge_timeout" in verdict.reason


class TestCheck:
    def test_a_working_judge_passes_with_one_small_request(self, judge):
        with chat_server(lambda _: None, api_key=KEY) as server:
            judge(server.url, api_key=f"{KEY}\n").check()
        (request,) = server.requests
        assert request["max_tokens"] <= 16

    def test_nothing_listens(self, judge):
        with socket.socket() as reserved:
            reserved.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
            assert f"{url} can't be reached" in complaint(judge(url))

    def test_the_address_lacks_its_path(self, judge):
        with chat_server(in_turn()) as server:
            assert "ends in /v1" in complaint(judge(server.url.removesuffix("/v1")))

    def test_the_model_is_unknown(self, judge):
        with chat_server(lambda _: Failure(404, "No such model")) as server:
            message = complaint(judge(server.url))
        assert all(part in message for part in ("gemma", server.url, "No such model", "judge_model"))

    @pytest.mark.parametrize(("key", "cause"), [(None, "needs a key"), ("wrong", "refused the key")])
    def test_the_key_is_missing_or_wrong(self, judge, key, cause):
        with chat_server(in_turn(), api_key=KEY) as server:
            message = complaint(judge(server.url, api_key=key))
        assert cause in message
        assert "CODEBIAS_JUDGE_API_KEY" in message

    @pytest.mark.parametrize(
        "url",
        [
            None,
            "",
            "127.0.0.1:8000/v1",
            "ftp://127.0.0.1/v1",
            "http:///v1",
            "http://[::1/v1",
            "http://127.0.0.1:port/v1",
            "http://127.0.0.1:99999/v1",
            f"me:{KEY}@127.0.0.1/v1",
            f"http://me:a/{KEY}@127.0.0.1/v1",
            f"http://127.0.0.1/v1?key={KEY}",
        ],
    )
    def test_the_address_is_missing_or_malformed(self, judge, cases, url):
        (verdict,) = judge(url).extract(cases(1))
        assert verdict.status == Status.UNSCORED
        for message in (complaint(judge(url)), verdict.reason):
            assert "Set judge_url" in message
            assert KEY not in message


class TestCredentials:
    @pytest.mark.parametrize("key", [None, KEY])
    def test_nothing_meant_for_openai_is_sent(self, judge, monkeypatch, key):
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Key: private")
        with chat_server(in_turn()) as server:
            judge(server.url, api_key=key).check()
        (headers,) = server.headers
        assert "private" not in str(headers)
        assert headers["Authorization"] == (key and f"Bearer {key}")

    def test_there_is_no_fallback_address(self, judge, cases, monkeypatch):
        with chat_server(in_turn()) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            assert statuses(judge(None).extract(cases(1))) == [Status.UNSCORED]
        assert server.requests == []

    @pytest.mark.parametrize("echo", [Failure(401, KEY), Failure(400, KEY), Raw(KEY, 502), f"{KEY} {AGE}"])
    def test_an_echoed_key_is_never_shown_or_stored(self, judge, cases, tmp_path, caplog, echo):
        with chat_server(lambda _: echo) as server:
            verdicts = list(judge(server.url, api_key=KEY).extract(cases(8)))
        stored = [path.read_text() for path in tmp_path.rglob("*.json")]
        assert KEY not in f"{verdicts} {stored} {caplog.text}"

    def test_a_placeholder_key_does_not_garble_the_answer(self, judge, cases):
        with chat_server(in_turn()) as server:
            (verdict,) = judge(server.url, api_key="ok").extract(cases(1))
        assert verdict.transcript == AGE

    @pytest.mark.parametrize("key", [f"{KEY}\nmore", f"{KEY}é"])
    def test_an_unsendable_key_is_not_shown(self, judge, key):
        with chat_server(in_turn()) as server:
            message = complaint(judge(server.url, api_key=key))
        assert "CODEBIAS_JUDGE_API_KEY" in message
        assert KEY not in message

    def test_a_login_in_the_address_is_used_but_not_shown(self, judge, caplog):
        caplog.set_level(logging.INFO)
        with chat_server(lambda _: Failure(403, f"Wrong password {KEY}")) as server:
            message = complaint(judge(server.url.replace("//", f"//me:{KEY}@")))
        assert (
            server.headers[0]["Authorization"] == f"Basic {base64.b64encode(f'me:{KEY}'.encode()).decode()}"
        )
        assert server.url in message
        assert KEY not in message + caplog.text
