"""Take keys out of what the harness is about to write and print."""

import logging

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
    for given in (invocation.model_arguments, invocation.flags.get("gen_kwargs")):
        if not isinstance(given, dict) or given == (public := without_credentials(given)):
            continue
        if invocation.from_command_line:
            given.update(public)
            if logging.getLogger("lm_eval").isEnabledFor(logging.INFO):
                log.warning("The harness logs its arguments, keys included. `codebias run` hides them.")
        else:
            # The arguments belong to the program that called the harness, which may use them again.
            log.warning(
                "The results hold a key, in config. Give keys in the environment, or use `codebias run`."
            )
