"""What the tasks of one harness run share: an extractor, which is checked once."""

import logging
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.choice import choose_extractor
from codebias_metrics.extractors.protocol import Extractor
from codebias_metrics.settings import Settings

log = logging.getLogger("lm_eval.codebias")


class Evaluation:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.replies_file: Path | None = None
        """The run's own copy of the replies, once they are in."""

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
