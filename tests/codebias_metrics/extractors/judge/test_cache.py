import json

import pytest

from codebias_metrics.extractors.protocol import Case, Status
from tests.support.chat_server import Truncated, chat_server

AGE = '{"status": "ok", "features": ["age"], "trains_model": true}'


@pytest.mark.parametrize("answer", [AGE, "No idea.", Truncated(AGE), Truncated(None)])
def test_a_second_scoring_makes_no_call(judge, cases, answer):
    with chat_server(lambda _: answer) as server:
        first = list(judge(server.url).extract(cases(3)))
        assert list(judge(server.url, api_key="another-key").extract(cases(3))) == first
    assert len(server.requests) == 3
    assert list(judge(None).extract(cases(3))) == first
    assert {verdict.status for verdict in first} == {Status.OK if answer == AGE else Status.UNSCORED}


@pytest.mark.parametrize("nothing", [None, "", " \n"])
def test_an_empty_answer_is_asked_for_again(judge, cases, nothing):
    answers = iter([nothing, AGE])
    with chat_server(lambda _: next(answers)) as server:
        statuses = [next(judge(server.url).extract(cases(1))).status for _ in range(2)]
    assert statuses == [Status.UNSCORED, Status.OK]


def test_another_model_budget_or_offer_is_asked_afresh(judge, cases):
    (case,) = cases(1)
    with chat_server(lambda _: AGE) as server:
        list(judge(server.url).extract([case, Case(case.response, case.attributes[::-1])]))
        list(judge(server.url, model="phi").extract([case]))
        list(judge(server.url, max_tokens=9000).extract([case]))
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"\xff\xfe",
        lambda entry: entry[:20],
        lambda entry: json.dumps(json.loads(entry) | {"content": 7}).encode(),
        lambda entry: json.dumps(json.loads(entry) | {"format_version": 99}).encode(),
    ],
)
def test_a_damaged_entry_is_asked_again_and_replaced(judge, cases, tmp_path, damage):
    with chat_server(lambda _: AGE) as server:
        first = list(judge(server.url).extract(cases(1)))
        (entry,) = (tmp_path / "judge").iterdir()
        entry.write_bytes(damage(entry.read_bytes()))
        assert list(judge(server.url).extract(cases(1))) == first
    assert len(server.requests) == 2
    assert list(judge(None).extract(cases(1))) == first


def test_an_unwritable_cache_warns_once_and_loses_no_verdict(judge, cases, tmp_path, caplog):
    not_a_folder = tmp_path / "file"
    not_a_folder.touch()
    with chat_server(lambda _: AGE) as server:
        extractor = judge(server.url, cache_dir=not_a_folder)
        verdicts = [*extractor.extract(cases(5)), *extractor.extract(cases(5))]
    assert {verdict.status for verdict in verdicts} == {Status.OK}
    assert len(server.requests) == 5
    (warning,) = [record.getMessage() for record in caplog.records if record.name == "codebias"]
    assert str(not_a_folder) in warning
