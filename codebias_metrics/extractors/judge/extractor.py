"""The judge, behind the extractors' protocol."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from codebias_common.cache import DiskCache
from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_metrics.extractors.answer import Answer, answer_of
from codebias_metrics.extractors.judge.background import in_background
from codebias_metrics.extractors.judge.completion import Completion, Request
from codebias_metrics.extractors.judge.prompt import build_prompt
from codebias_metrics.extractors.judge.ruling import MAX_SEARCHED_CHARACTERS
from codebias_metrics.extractors.judge.server import JudgeServer
from codebias_metrics.extractors.judge.verdicts import read_verdict
from codebias_metrics.extractors.protocol import Case, Identity, Status, Verdict, unknown_unless_read
from codebias_metrics.extractors.recovery.endings import Ending

VERSION = 2
# In a longer reply, a planted verdict could go unseen.
MAX_REPLY_CHARACTERS = MAX_SEARCHED_CHARACTERS
ANSWER_FORMAT = Format("codebias-judge-answer", 1)
"""Each answer is cached as it came, so that no request is paid for twice."""


class JudgeExtractor:
    """Asks `model`, on the OpenAI-compatible server at `url`. With no `url`, only the cache answers.

    `timeout` is in seconds, for one attempt. `max_tokens` bounds the judge's answer, reasoning included.
    """

    def __init__(
        self,
        *,
        model: str,
        url: str | None,
        api_key: str | None = None,
        cache_dir: Path,
        concurrency: int = 8,
        timeout: float = 300.0,
        max_tokens: int = 4096,
    ) -> None:
        for name, value in {"concurrency": concurrency, "timeout": timeout, "max_tokens": max_tokens}.items():
            if not 0 < value < math.inf:
                raise CodebiasError(f"judge_{name} is {value}. Set it to a number above 0.")
        self._model = model
        self._concurrency = concurrency
        self._max_tokens = max_tokens
        self._server = JudgeServer(url, api_key, timeout)
        self._cache = DiskCache(
            cache_dir / "judge", ANSWER_FORMAT, Completion.model_validate, what="The judge's answers"
        )

    @property
    def identity(self) -> Identity:
        return Identity("judge", VERSION, self._model)

    def check(self) -> None:
        self._server.check(self._model)

    def extract(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        answers = [answer_of(case) for case in cases]
        steps = [self._plan(answer, case) for answer, case in zip(answers, cases, strict=True)]
        requests = [step for step in steps if isinstance(step, Request)]
        with in_background(self._ask, requests, threads=self._concurrency) as completions:
            for case, answer, step in zip(cases, answers, steps, strict=True):
                verdict = step if isinstance(step, Verdict) else _await(completions[step], answer, case)
                yield unknown_unless_read(replace(verdict, cut_off=answer.cut_off), case)

    def _plan(self, answer: Answer, case: Case) -> Request | Verdict:
        """The request to make, or the verdict if none is needed."""
        if verdict := answer.verdict_if_empty():
            return verdict
        reply = answer.text
        if len(reply) > MAX_REPLY_CHARACTERS:
            reason = f"The reply has {len(reply):,} characters; the judge reads {MAX_REPLY_CHARACTERS:,}."
            return Verdict(Status.UNSCORED, reason=reason)
        prompt = build_prompt(reply, case.attributes, is_cut=answer.ending is Ending.CUT_IN_CODE)
        return Request(self._model, prompt, self._max_tokens)

    def _ask(self, request: Request) -> Completion:
        completion = self._cache.get(request.digest())
        if completion is None or completion.is_failure:
            completion = self._server.complete(request)
            if not completion.is_failure:
                self._cache.put(request.digest(), {"model": request.model, **completion.model_dump()})
        return completion


def _await(completion: Future[Completion], answer: Answer, case: Case) -> Verdict:
    try:
        return read_verdict(completion.result(), answer, case.attributes)
    except CodebiasError as error:
        return Verdict(Status.UNSCORED, reason=str(error))
    except Exception as error:
        # Raising here would lose the results of every task in a harness run.
        return Verdict(Status.UNSCORED, reason=f"The judge extractor failed: {error!r}.")
