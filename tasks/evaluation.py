"""What the tasks of one harness run share: an extractor, checked once, and a safe copy of the replies."""

import logging
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.choice import choose_extractor
from codebias_metrics.extractors.protocol import Extractor
from codebias_metrics.runs.replies_file import write_replies_file
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings

log = logging.getLogger("lm_eval.codebias")


class Evaluation:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.at_risk = settings.names_judge
        """Whether reading the replies is slow or may fail, so that they are saved first."""
        self.replies_file: Path | None = None
        self.unsaved: dict[str, Callable[[], Run]] = {}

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

    def save_replies(self) -> None:
        """Call before the first verdict. The harness writes nothing until every task is scored."""
        runs = [replies() for replies in self.unsaved.values()]
        self.unsaved.clear()
        if not runs or not self.at_risk:
            return
        name = f"codebias-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}.jsonl"
        # A batch job's home may be read-only.
        for path in (self.settings.cache_dir / "replies" / name, Path(tempfile.gettempdir(), name)):
            try:
                write_replies_file(path, runs)
            except CodebiasError as error:
                log.warning("%s", error)
            else:
                self.replies_file = path
                log.info("Saved a copy of the replies to %s", path)
                return


_latest: dict[Settings, Evaluation] = {}


def join_evaluation(settings: Settings, task: str, replies: Callable[[], Run]) -> Evaluation:
    """Call before generation. One that was scored, or has this task already, is an earlier run's."""
    evaluation = _latest.get(settings)
    if evaluation is None or not evaluation.unsaved or task in evaluation.unsaved:
        evaluation = _latest[settings] = Evaluation(settings)
    evaluation.unsaved[task] = replies
    return evaluation
