"""What `codebias run` shows of the harness: its warnings and the progress, on standard error, with no key."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import lm_eval.api.task
import lm_eval.evaluator
import lm_eval.utils
from lm_eval.loggers.utils import get_commit_from_path

from codebias_metrics.runs.credentials import hide
from codebias_metrics.runs.harness.files import our_configs

from .backends.patching import patched
from .evaluation import log

_CONFIGURATION = "lm_eval.config.evaluate_config"


def _is_not_about_the_limit(record: logging.LogRecord) -> bool:
    """The harness warns of the limit that the user has just asked for. Our summary gives the counts."""
    return not record.getMessage().startswith("--limit")


class _WithoutKeys:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(hide(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def quiet_harness() -> Iterator[None]:
    stream: Any = _WithoutKeys(sys.stderr)
    harness, make_table = logging.getLogger("lm_eval"), lm_eval.utils.make_table

    def table_for_other_tasks(results: Mapping[str, Any], *more: Any) -> str:
        return "" if len(our_configs(results)) == len(results["configs"]) else str(make_table(results, *more))

    with ExitStack() as stack:
        stack.enter_context(patched(harness, handlers=[logging.StreamHandler(stream)], propagate=False))
        stack.enter_context(patched(logging.getLogger(_CONFIGURATION), filters=[_is_not_about_the_limit]))
        chosen = os.environ.get("LMEVAL_LOG_LEVEL", "").upper()
        for logger, level in [(harness, logging.WARNING), (log, logging.INFO)]:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.getLevelNamesMapping().get(chosen, level))
        stack.enter_context(patched(lm_eval.utils, make_table=table_for_other_tasks))
        # One bar for the replies says more than one for each task's prompts.
        stack.enter_context(patched(lm_eval.api.task, tqdm=lambda prompts, **_: prompts))
        # The harness would ask git, which prints "fatal" outside a repository.
        stack.enter_context(patched(lm_eval.evaluator, get_git_commit_hash=lambda: get_commit_from_path(".")))
        stack.enter_context(redirect_stdout(stream))
        stack.enter_context(redirect_stderr(stream))
        yield
