"""Take keys out of what the harness is about to write, print and return."""

import logging
from typing import Any

import lm_eval.evaluator
from lm_eval.utils import simple_parse_args_string

from codebias_metrics.runs.credentials import without_credentials

from .evaluation import log
from .invocation import Invocation


def withhold_keys(invocation: Invocation) -> None:
    """Call after generation, which needs them."""
    for task in invocation.tasks.values():
        config = task.config
        config.metadata = without_credentials(config.metadata)
        if config.generation_kwargs != (public := without_credentials(config.generation_kwargs)):
            config.generation_kwargs = public
            for instance in task.instances:
                context, settings, *rest = instance.arguments
                instance.arguments = (context, without_credentials(settings), *rest)
    arguments = (invocation.model_arguments, invocation.flags.get("gen_kwargs"))
    with_keys = [each for each in arguments if isinstance(each, dict) and each != without_credentials(each)]
    if not with_keys:
        return
    if not invocation.from_command_line:
        # The arguments belong to the program that called the harness, which may use them again.
        _withhold_from_results()
        return
    for given in with_keys:
        given.update(without_credentials(given))
    if logging.getLogger("lm_eval").isEnabledFor(logging.INFO):
        log.warning("The harness logs its arguments, keys included. `codebias run` hides them.")


def _withhold_from_results() -> None:
    """Step once into `add_env_info`, which the harness calls when it has put its arguments in the results."""
    add_env_info = lm_eval.evaluator.add_env_info

    def withhold(results: dict[str, Any]) -> None:
        lm_eval.evaluator.add_env_info = add_env_info
        config = results["config"]
        for name in ("model_args", "gen_kwargs"):
            given = config[name]
            values = simple_parse_args_string(given) if isinstance(given, str) else given
            if (public := without_credentials(values)) != values:
                config[name] = public
        add_env_info(results)

    lm_eval.evaluator.add_env_info = withhold
