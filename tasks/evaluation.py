"""What the tasks of one harness run share: an extractor that is checked once, and one list of warnings."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.choice import choose_extractor
from codebias_metrics.extractors.protocol import Extractor
from codebias_metrics.runs.run import Setup, merge_setups
from codebias_metrics.scores.prompt_outcomes import PromptOutcome, by_task
from codebias_metrics.scores.summary import summarise
from codebias_metrics.scores.warnings import find_warnings
from codebias_metrics.settings import Settings

log = logging.getLogger("lm_eval.codebias")


class Evaluation:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.replies_file: Path | None = None
        """The run's own copy of the replies, once they are in."""
        self.limited = False
        """Whether only the first prompts were asked for."""
        self.awaited: set[str] = set()
        """The tasks that ask for code and have no result yet."""
        self._outcomes: list[PromptOutcome] = []
        self._setups: list[Setup] = []

    def add_result(self, task: str, outcomes: Sequence[PromptOutcome], setup: Setup) -> None:
        self._outcomes += outcomes
        self._setups.append(setup)
        self.awaited.discard(task)
        if not self.awaited:
            summaries = list(map(summarise, by_task(self._outcomes).values()))
            for warning in find_warnings(summaries, merge_setups(self._setups), limited=self.limited):
                log.warning(warning)

    @cached_property
    def extractor(self) -> Extractor:
        extractor = choose_extractor(self.settings)
        try:
            extractor.check()
        except CodebiasError as error:
            if self.settings.judge_required or extractor.identity.name != "judge":
                raise
            log.warning(
                "%s Going on, as judge_required is false; what it can't read will be unscored.", error
            )
        return extractor


_by_run: WeakKeyDictionary[object, dict[Settings, Evaluation]] = WeakKeyDictionary()


def join_evaluation(settings: Settings, run: object) -> Evaluation:
    """`run` is any object that lasts as long as the run."""
    return _by_run.setdefault(run, {}).setdefault(settings, Evaluation(settings))
