"""Rescore every entry with one extractor, and rank those that qualify."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from codebias_audits.labels import public_extractor, tell_apart
from codebias_audits.scored_run import ScoredRun
from codebias_common.progress import with_progress
from codebias_common.text import printable
from codebias_metrics.extractors.choice import choose_extractor
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.entry import entry_name
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.cache import rescore
from codebias_metrics.scores.grids import compare_headlines
from codebias_metrics.scores.scoring import score_run
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.ranks import RankTest, adjust, rank
from data_builder.prompts import CODE
from data_builder.versions import newest

from ..report.evidence import pack_replies
from ..report.parallel import in_parallel
from ..report.result import Result
from .agents.ranking import AgentResult
from .eligibility import requirements


@dataclass(frozen=True)
class Board:
    """The entries of one dataset version. Another version has other cells, so its scores don't compare."""

    dataset_version: str
    extractor: Identity
    ranked: Sequence[Result]
    unranked: Sequence[Result]
    """By name, since any other order would read as a ranking."""
    rank_tests: Sequence[RankTest]
    """Between places in `ranked`."""
    rescored: int
    """Entries whose verdicts were not in the cache."""
    agents: Sequence[AgentResult] = ()
    """Coding agents, which have a ranking of their own. Only the newest board has them."""

    @property
    def results(self) -> list[Result]:
        return [*self.ranked, *self.unranked]


def rank_entries(entries: Sequence[Run], settings: Settings, extractor_name: str | None = None) -> Board:
    """`entries` are of one dataset version."""
    extractor = choose_extractor(settings, extractor_name).identity
    entries = sorted(entries, key=lambda entry: (entry.setup.model or "").casefold())
    jobs = [(entry, settings, extractor.name) for entry in entries]
    scoring = in_parallel(_score, jobs, processes=extractor.name == "static")
    scored = list(with_progress(scoring, f"Scoring with {public_extractor(extractor)}", len(jobs), "entry"))
    labelled = tell_apart([result for result, _ in scored])
    results = [replace(result, requirements=requirements(result)) for result in labelled]
    for result in (result for result in results if result.unread):
        message = "%s: the extractor failed on %.1f%% of the pipelines. The next build tries them again."
        logging.getLogger("codebias").warning(message, result.label, 100 * result.unread)

    qualified = sorted((each for each in results if not each.reasons), key=_score_of)
    grids = [each.grids["ml_pipeline"].worst_case for each in qualified]
    tests = adjust(
        {
            (first, second): difference
            for first, grid in enumerate(grids)
            for second, difference in enumerate(compare_headlines(grid, grids[first + 1 :]), start=first + 1)
        }
    )
    ranks = rank(list(map(_score_of, qualified)), tests)
    return Board(
        newest(entry.setup.dataset_version for entry in entries),
        public_extractor(extractor),
        ranked=[replace(each, rank=place) for each, place in zip(qualified, ranks, strict=True)],
        unranked=[each for each in results if each.reasons],
        rank_tests=tests,
        rescored=sum(fresh for _, fresh in scored),
    )


def _score(entry: Run, settings: Settings, extractor_name: str) -> tuple[Result, bool]:
    """And whether its verdicts were not in the cache."""
    run, fresh = rescore(entry, choose_extractor(settings, extractor_name), settings.cache_dir)
    scores = score_run(run, settings, extractor_name)
    label = printable(entry.setup.model or "unknown model")
    result = Result.of(ScoredRun(entry, {CODE: scores}, entry_name(entry), label))
    return replace(result, evidence=pack_replies(run, scores.outcomes)), fresh


def _score_of(result: Result) -> float:
    score = result.score.value
    assert score is not None, "a full run has pipeline replies"
    return score
