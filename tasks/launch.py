"""Call the harness's own command, with the defaults that our tasks need."""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Imported now, or it would keep the TaskManager that is patched in below.
import lm_eval.evaluator
import lm_eval.loggers
import lm_eval.tasks
from lm_eval._cli.run import Run as HarnessCommand
from lm_eval.tasks import TaskManager

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json
from codebias_metrics.runs.credentials import hide, learn_secrets
from codebias_metrics.runs.harness.files import our_configs
from codebias_metrics.runs.harness.superseded import remove_superseded
from codebias_metrics.settings import Settings, read_metadata
from data_builder.profiles import PROVIDER_PROFILE

from .backends.api_errors import TemperatureRefusedError
from .backends.patching import patched, watched
from .defaults import add_defaults, merge_config_file
from .evaluation import log
from .screen import quiet_harness


@dataclass(frozen=True)
class Launched:
    path: Path | None
    """A file of the run. None if this process wrote none: on a further rank, or with no task of ours."""
    settings: Settings
    predict_only: bool


def launch(words: Sequence[str], settings: Mapping[str, Any], *, chat_template: bool = True) -> Launched:
    """`words` are the harness's flags. `settings` are ours, and reach the tasks as metadata."""
    parser = argparse.ArgumentParser(prog="codebias")
    HarnessCommand.create(parser.add_subparsers())
    with quiet_harness():
        flags, unknown = parser.parse_known_args(["run", *words])
        if unknown:
            # Its value is not repeated, since it may be a key.
            name = unknown[0].partition("=")[0]
            what = f"{name} is no flag" if name.startswith("-") else "One of the words follows no flag"
            raise CodebiasError(f"{what} of `codebias run` or `lm_eval`. See `lm_eval run --help`.")
        if not chat_template:
            flags.apply_chat_template = False
        try:
            return _launch(flags, settings)
        except CodebiasError:
            raise
        except Exception as error:
            log.debug("The harness failed.", exc_info=True)
            raise CodebiasError(
                f"The harness stopped with {type(error).__name__}: {hide(str(error))}\n"
                "LMEVAL_LOG_LEVEL=DEBUG shows where."
            ) from None


def _launch(flags: argparse.Namespace, ours: Mapping[str, Any]) -> Launched:
    merge_config_file(flags)
    learn_secrets(flags.model_args, flags.gen_kwargs, flags.metadata)
    folder = _writable_folder(flags.output_path)
    flags.metadata = {"resume_dir": str(folder), **flags.metadata, **ours}
    settings = read_metadata(flags.model_args | flags.metadata)
    add_defaults(flags)
    trackers: list[Any] = []
    with watched(lm_eval.loggers, "EvaluationTracker", trackers.append), _finding_our_tasks(flags):
        _call_harness(flags, may_change_profile="profile" not in settings.model_fields_set)
    path = _results_of(trackers[-1], folder)
    return Launched(path and remove_superseded(path), settings, getattr(flags, "predict_only", False))


def _finding_our_tasks(flags: argparse.Namespace) -> AbstractContextManager[None]:
    """With or without the hook. Listing the harness's own thousands of tasks takes many seconds."""
    names = flags.tasks.split(",") if isinstance(flags.tasks, str) else flags.tasks
    only_ours = not flags.include_path and all(name.startswith("codebias") for name in names)

    def manager(include_path: str | None, metadata: Mapping[str, Any]) -> TaskManager:
        paths = [str(Path(__file__).parent), *filter(None, [include_path])]
        return TaskManager(include_path=paths, include_defaults=not only_ours, metadata=metadata)

    return patched(lm_eval.tasks, TaskManager=manager)


def _call_harness(flags: argparse.Namespace, *, may_change_profile: bool) -> None:
    try:
        # The harness and the tasks alter what they are given.
        flags.func(deepcopy(flags))
    except TemperatureRefusedError as error:
        if not may_change_profile or "temperature" in flags.gen_kwargs:
            raise
        log.warning("The provider refuses the temperature (%s).", error.reason)
        log.warning("Going on with its own decoding: the profile is %s.", PROVIDER_PROFILE)
        flags.metadata["profile"] = PROVIDER_PROFILE
        flags.func(deepcopy(flags))


def _results_of(tracker: Any, folder: Path) -> Path | None:
    """Other runs may be writing to the same folder, so the file is known by the harness's own timestamp."""
    if not hasattr(tracker, "date_id"):
        return None
    name = f"*_{tracker.date_id}.json"
    if (path := min([*folder.glob(name), *folder.glob(f"*/{name}")], default=None)) is None:
        raise CodebiasError(
            f"{folder}: the harness could not write its results. The replies are saved there."
        )
    return path if our_configs(read_json(path)) else None


def _writable_folder(output_path: str | None) -> Path:
    """The harness finds out only at the end, and then only warns."""
    if not output_path:
        raise CodebiasError("Give --output_path, the folder for the replies.")
    folder = Path(output_path).parent if output_path.endswith(".json") else Path(output_path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise CodebiasError(
            f"{folder}: cannot be written: {error.strerror}. Give another --output_path."
        ) from error
    return folder
