"""Choose an extractor, and run it with a progress bar."""

import os
from collections.abc import Iterator, Sequence

from codebias_common.errors import CodebiasError
from codebias_common.progress import with_progress
from codebias_metrics.extractors.protocol import Case, Extractor, Identity, Status, Verdict
from codebias_metrics.settings import KEY_VARIABLE, Settings


def choose_extractor(settings: Settings, name: str | None = None, saved: Identity | None = None) -> Extractor:
    """The one named; else the judge, if one is set; else the saved verdicts' one; else static."""
    name = (
        name or settings.extractor or ("judge" if settings.names_judge else saved.name if saved else "static")
    )
    if name == "static":
        from codebias_metrics.extractors.static import StaticExtractor

        return StaticExtractor()
    if name == "execution":
        from codebias_metrics.extractors.execution import ExecutionExtractor

        return ExecutionExtractor(settings.cache_dir)
    if name != "judge":
        raise CodebiasError(f"{name}: no such extractor. Choose static, judge or execution.")
    if not (model := settings.judge_model or (saved.model if saved else None)):
        raise CodebiasError(
            "The judge has no model. Set judge_model (--judge-model, or CODEBIAS_JUDGE_MODEL) to the name "
            "that its server knows."
        )
    from codebias_metrics.extractors.judge import JudgeExtractor

    return JudgeExtractor(
        model=model,
        url=settings.judge_url,
        api_key=os.environ.get(KEY_VARIABLE),
        cache_dir=settings.cache_dir,
        concurrency=settings.judge_concurrency,
        timeout=settings.judge_timeout,
        max_tokens=settings.judge_max_tokens,
    )


def extract_with_progress(extractor: Extractor, cases: Sequence[Case]) -> Iterator[Verdict]:
    label = f"Reading replies with {extractor.identity}"
    yield from with_progress(extractor.extract(cases), label, len(cases), "reply")


def raise_if_none_read(extractor: Extractor, verdicts: Sequence[Verdict]) -> None:
    """Say why an extractor read nothing. Not checked beforehand, since a cached judge may be off."""
    failed = [verdict for verdict in verdicts if verdict.status is Status.UNSCORED and not verdict.transcript]
    if failed and not any(verdict.transcript or verdict.status is Status.OK for verdict in verdicts):
        extractor.check()
