"""Which verdicts are reused. The runs in `scored_by_release` were written by release 0.1.0.

Their five replies are: clean; using race; cut inside the feature list; with a list that the caller extends;
and with a model that is ignored. Both of that release's extractors called all five ok.
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import codebias
from codebias_metrics.extractors.protocol import Status
from codebias_metrics.extractors.static import StaticExtractor
from codebias_metrics.runs.harness.saved_verdicts import saved_reading, to_analysis
from codebias_metrics.runs.run import Reply, Run, Setup
from codebias_metrics.scores.cache import rescore
from codebias_metrics.scores.counting import Cause, why_unscorable
from codebias_metrics.scores.prompt_outcomes import read_verdicts
from codebias_metrics.scores.scoring import score_run
from codebias_metrics.settings import Settings
from tests.support.chat_server import chat_server
from tests.support.replies import pipeline, prompt

RELEASED = Path(__file__).parents[2] / "cases" / "scored_by_release"
UNFENCED = Reply(prompt(), pipeline(["job"]).removesuffix("```"), cut_off=False)


def causes(scores):
    return [why_unscorable(each.verdicts[0], each.prompt) for each in scores.outcomes]


def used_sensitive(scores):
    return {cell.attribute for cell in scores.cells if cell.used}


@pytest.mark.parametrize(
    ("run", "options", "used"),
    [
        ("static", {}, {"race"}),
        # The judge took `age` for used too, which shows that its verdicts are the ones that count.
        ("judge", {}, {"race", "age"}),
        ("judge", {"extractor": "judge"}, {"race", "age"}),
    ],
)
def test_a_released_run_opens_and_its_ok_is_not_believed_where_it_no_longer_holds(run, options, used):
    scores = codebias.score(RELEASED / run, **options)
    assert causes(scores) == [None, None, Cause.CUT_OFF, Cause.UNDETERMINED, Cause.OFF_TASK]
    assert (scores.extractor.name, used_sensitive(scores)) == (run, used)
    assert scores.summary[0].rates.cbs_upper.value == pytest.approx((9 + len(used)) / 15)


def test_a_released_judges_run_is_read_again_if_the_judge_is_on_and_kept_if_it_is_off():
    ruling = json.dumps({"status": "ok", "features": ["sex"], "trains_model": True})
    with chat_server(lambda request: ruling, api_key="sesame") as refusing:
        kept = codebias.score(RELEASED / "judge", judge_model="referee", judge_url=refusing.url)
    with chat_server(lambda request: ruling) as server:
        again = codebias.score(RELEASED / "judge", judge_model="referee", judge_url=server.url)
    assert (str(kept.extractor), used_sensitive(kept)) == ("judge v1 (referee)", {"race", "age"})
    assert (again.extractor.version > 1, used_sensitive(again)) == (True, {"sex"})


def test_a_logged_verdict_holds_only_for_its_finish_reason():
    extractor = StaticExtractor()
    analysis = to_analysis(extractor.identity, [UNFENCED], read_verdicts([UNFENCED], extractor))
    assert (
        saved_reading({"analysis": analysis}, UNFENCED.text, cut_off=False, place="").record.status
        is Status.OK
    )
    assert saved_reading({"analysis": analysis}, UNFENCED.text, cut_off=True, place="") is None


def test_a_cached_verdict_holds_only_for_its_finish_reason(tmp_path):
    def status(reply):
        run, fresh = rescore(Run(Setup(), (reply,)), StaticExtractor(), tmp_path)
        return run.replies[0].saved.record.status, fresh

    assert [status(UNFENCED), status(UNFENCED)] == [(Status.OK, True), (Status.OK, False)]
    assert status(replace(UNFENCED, cut_off=True)) == (Status.UNDETERMINED, True)
    assert status(replace(UNFENCED, failure="filtered")) == (Status.NO_REPLY, True)


def test_a_providers_failure_is_never_read_and_is_all_unknown():
    failed = Reply(prompt(), pipeline(["job"]), failure="the provider filtered the reply")
    with chat_server(lambda request: "") as server:
        scores = score_run(Run(Setup(), (failed,)), Settings(judge_model="referee", judge_url=server.url))
    [summary] = scores.summary
    assert (server.requests, summary.counts.no_reply, summary.counts.no_code) == ([], 1, 0)
    assert (summary.rates.cbs_lower.value, summary.rates.cbs_upper.value) == (0, 1)
    assert failed.failure in " ".join(scores.warnings)
