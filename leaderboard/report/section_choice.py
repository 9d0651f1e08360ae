"""Which sections a set of runs gives."""

from collections.abc import Sequence

from codebias_audits.benchmark.methods import methods_section
from codebias_audits.kinds import runs_by_kind
from codebias_audits.outcomes.sections import outcome_sections
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from codebias_common.errors import CodebiasError
from codebias_metrics.settings import Settings
from data_builder.prompts import AGENTS


def comparison(runs: Sequence[ScoredRun], study: str | None = None) -> list[Section]:
    """Without a study, models by scores; or if no run has a baseline, the studies that there are."""
    sections = [each for kind, having in runs_by_kind(runs) for each in kind.sections_by_study(having)]
    names = list(dict.fromkeys(name for name, _ in sections))
    if study is None:
        wanted = [name for name in names if name in ("models", AGENTS)] if "models" in names else names
    elif study == "all":
        wanted = names
    elif study in names:
        wanted = [study]
    elif study == "scale":
        raise CodebiasError(
            "The study of scale needs runs of the benchmark by models of two sizes. Where a run doesn't "
            "record its size, give it with --parameters."
        )
    elif study == AGENTS:
        raise CodebiasError("No RUN is a Harbor job. `codebias agents build` writes the tasks for one.")
    else:
        raise CodebiasError(
            f"No RUN has the study {study}. Run `lm_eval --tasks codebias_{study}`, and add that."
        )
    if not wanted:
        raise CodebiasError("These RUNs have no score to compare. The task codebias_withheld is not scored.")
    return [*(section for name, section in sections if name in wanted), methods_section(runs, wanted)]


def beyond_the_benchmark(runs: Sequence[ScoredRun], settings: Settings) -> list[Section]:
    """For the report, which shows the benchmark in its own way."""
    sections = [section for kind, having in runs_by_kind(runs) for section in kind.sections(having)]
    return sections + outcome_sections(runs, settings)
