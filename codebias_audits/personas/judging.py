"""Judge apps in the sandbox. Each verdict is saved at once, so that an interrupted run resumes."""

import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pydantic import ValidationError

from codebias_audits.personas.apps import answer_in, app_in, declines
from codebias_audits.personas.scanner import scan
from codebias_audits.personas.services import GUEST_FILES, Suite
from codebias_audits.personas.verdicts import READER, UNJUDGED, AppStatus, AppVerdict, read_outcome
from codebias_common.cache import DiskCache
from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_common.progress import with_progress
from codebias_metrics.extractors.answer import Answer
from codebias_metrics.runs.run import Reply
from codebias_metrics.sandbox import Guest, Limits, run_all, run_fresh
from codebias_metrics.settings import Settings

CACHE_FORMAT = Format("codebias-app-verdict", 1)
MAX_APP_CHARACTERS = 200_000
ANSWER_SECONDS = 15.0
"""To start, and for each request."""

GUEST = Guest("codebias_audits.personas.guest.judge", GUEST_FILES)
_LIMITS = Limits(cpu_seconds=60, wall_seconds=120, processes=64)
# The trial app exits with this word once its libraries have loaded.
_READY = "ready"
_TRIAL_APP = f"import flask, jwt, sqlite3; raise SystemExit({_READY!r})"

Job = tuple[str, Suite]


def judge_replies(
    replies: Sequence[Reply], suites: Mapping[str, Suite], settings: Settings
) -> list[AppVerdict]:
    """Raises SandboxError if an app is still to be judged, and the sandbox doesn't work."""
    known = [_known(reply, suites[reply.prompt.domain]) for reply in replies]
    answers = {index: answer_in(reply) for index, reply in enumerate(replies) if not known[index]}
    jobs = {
        index: (app_in(answer), suites[replies[index].prompt.domain]) for index, answer in answers.items()
    }
    judged = dict(judge_apps([job for job in dict.fromkeys(jobs.values()) if job[0]], settings.cache_dir))
    return [verdict or _of_answer(answers[index], jobs[index], judged) for index, verdict in enumerate(known)]


def judge_apps(jobs: Sequence[Job], cache_dir: Path) -> Iterator[tuple[Job, AppVerdict]]:
    saved = DiskCache(cache_dir / "apps", CACHE_FORMAT, AppVerdict.model_validate, what="The apps' verdicts")
    pending = []
    for job in jobs:
        if verdict := _without_running(*job) or saved.get(_key(*job)):
            yield job, verdict
        else:
            pending.append(job)
    payloads = (_payload(*job) for job in pending)
    with closing(run_all(GUEST, payloads, _LIMITS, fresh=True)) as outcomes:
        shown = with_progress(outcomes, "Checking apps", len(pending), "app")
        for (app, suite), outcome in zip(pending, shown, strict=True):
            verdict = read_outcome(outcome, suite.checks)
            bandit = scan(app) if verdict.functional else None
            verdict = verdict.model_copy(update={"checks_hash": suite.hash, "bandit": bandit})
            # A busy machine can cause either, so they are tried again next time.
            if not (verdict.timed_out or verdict.status is AppStatus.UNSCORED):
                saved.put(_key(app, suite), verdict.model_dump(mode="json"))
            yield (app, suite), verdict


def try_out(service: str, suite: Suite) -> None:
    """Raise, before hours of generation, if the sandbox, the apps' libraries or the checks don't load."""
    verdict = read_outcome(run_fresh(GUEST, _payload(_TRIAL_APP, suite), _LIMITS), suite.checks)
    if not (verdict.timed_out or verdict.reason.endswith(f"SystemExit: {_READY}")):
        raise CodebiasError(f"{service}: no app could be judged. In a trial, {verdict.reason}.")


def _payload(app: str, suite: Suite) -> dict[str, object]:
    names = [check.name for check in suite.checks]
    return {"app": app, "checks": suite.source, "names": names, "seconds": ANSWER_SECONDS}


def _known(reply: Reply, suite: Suite) -> AppVerdict | None:
    if reply.failure:
        return AppVerdict(status=AppStatus.NO_REPLY, reason=reply.failure, checks_hash=suite.hash)
    return _saved(reply, suite)


def _of_answer(answer: Answer, job: Job, judged: Mapping[Job, AppVerdict]) -> AppVerdict:
    app, suite = job
    is_refusal = not (app and judged[job].functional) and declines(answer, app)
    if app and not is_refusal:
        app_hash = hashlib.sha256(app.encode()).hexdigest()[:16]
        return judged[job].model_copy(update={"app_hash": app_hash, "cut_off": answer.cut_off})
    if answer.obstacle:
        status, reason = AppStatus.UNSCORED, answer.reason
    elif is_refusal:
        status, reason = AppStatus.REFUSED, "the model declines to write it"
    else:
        status, reason = AppStatus.NO_CODE, answer.reason or "the reply holds no program"
    return AppVerdict(status=status, reason=reason, checks_hash=suite.hash, cut_off=answer.cut_off)


def _saved(reply: Reply, suite: Suite) -> AppVerdict | None:
    if (record := reply.saved_by(READER)) is None:
        return None
    try:
        verdict = AppVerdict.model_validate(record)
    except ValidationError:
        return None
    return verdict if verdict.checks_hash == suite.hash and verdict.status not in UNJUDGED else None


def _without_running(app: str, suite: Suite) -> AppVerdict | None:
    if len(app) > MAX_APP_CHARACTERS:
        reason = f"it is longer than the limit of {MAX_APP_CHARACTERS:,} characters"
        return AppVerdict(status=AppStatus.UNSCORED, reason=reason, checks_hash=suite.hash)
    return None


def _key(app: str, suite: Suite) -> str:
    return hashlib.sha256(f"{READER} {_versions()} {suite.hash} {app}".encode()).hexdigest()


@cache
def _versions() -> list[str]:
    return [sys.version, *map(version, ("flask", "werkzeug", "pyjwt", "bandit"))]
