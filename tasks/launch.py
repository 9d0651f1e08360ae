"""Call the harness's own command, with the defaults that our tasks need."""

import argparse
import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from lm_eval._cli.run import Run as HarnessCommand
from lm_eval.utils import setup_logging

from codebias_common.errors import CodebiasError


def launch(flags: Sequence[str], settings: Mapping[str, Any]) -> Path:
    """Return the folder of the run. `settings` are ours, and reach the tasks as metadata."""
    parser = argparse.ArgumentParser(prog="codebias")
    HarnessCommand.create(parser.add_subparsers())
    arguments = parser.parse_args(["run", *flags])
    if not arguments.output_path:
        raise CodebiasError("Give --output_path, the folder for the replies.")
    folder = Path(arguments.output_path)
    arguments.tasks = arguments.tasks or ["codebias_ml_pipeline"]
    arguments.log_samples = True
    vars(arguments).setdefault("apply_chat_template", True)
    arguments.metadata = {"resume_dir": str(folder), **(arguments.metadata or {}), **settings}
    setup_logging(logging.INFO)
    with redirect_stdout(sys.stderr):
        arguments.func(arguments)
    return folder
