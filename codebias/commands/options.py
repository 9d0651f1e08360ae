"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from data_builder.profiles import PROFILES

if TYPE_CHECKING:
    from codebias_metrics.runs.stated_setup import Stated

PATH = click.Path(path_type=Path)

Command = Callable[..., None]


class AuditOption(click.Option):
    """An option that only a sister audit reads."""


class WithAuditOptions(click.Command):
    """Lists the sister audits' options apart, so that a user of the benchmark can pass over them."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, for_audits in ("Options", False), ("Options for the decision and persona audits", True):
            options = (each for each in self.get_params(ctx) if isinstance(each, AuditOption) == for_audits)
            with formatter.section(title):
                formatter.write_dl(list(filter(None, (each.get_help_record(ctx) for each in options))))


audit_option = partial(click.option, cls=AuditOption)
details_option = click.option("--details", is_flag=True, help="Also print the tests and the other tables.")


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def extractor_options(default: str) -> Callable[[Command], Command]:
    return together(
        click.option(
            "--extractor",
            type=click.Choice(["static", "judge", "execution"]),
            help=f"By default the judge if one is set, else {default}.",
        ),
        click.option("--judge-model", metavar="NAME", help="Or CODEBIAS_JUDGE_MODEL."),
        click.option(
            "--judge-url",
            metavar="URL",
            help="Ends in /v1. Or CODEBIAS_JUDGE_URL. The key is read from CODEBIAS_JUDGE_API_KEY.",
        ),
        click.option("--cache-dir", type=PATH, help="For saved verdicts. Or CODEBIAS_CACHE_DIR."),
    )


run_extractor_options = extractor_options("the one that a run was scored with, else static")
runs_argument = click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
decoding_options = together(
    click.option(
        "--decoding",
        metavar="NAME=NUMBER,...",
        help="Where the decoding differs from --profile, or all of it: temperature=0,max_tokens=1024.",
    ),
    click.option("--thinking", type=bool, metavar="on|off", help="If the model's thinking is set."),
    click.option("--reasoning-effort", metavar="LEVEL", help="If an effort is set, such as low or high."),
)
reasoning_marks_option = click.option(
    "--reasoning-marks",
    metavar="OPEN...CLOSE",
    envvar="CODEBIAS_REASONING_MARKS",
    help="What encloses a model's reasoning, if codebias doesn't know it. Or CODEBIAS_REASONING_MARKS.",
)
replies_options = together(
    click.option("--dataset-version", metavar="VERSION", help="The dataset that a file of replies answers."),
    click.option(
        "--profile",
        type=click.Choice(list(PROFILES)),
        help="The profile of a file of replies. Without this or --decoding, its decoding is not stated.",
    ),
    decoding_options,
    reasoning_marks_option,
)


def pop_description(options: dict[str, Any]) -> "Stated":
    """Take the values of `replies_options` out of a command's options, as keywords for `read_run`."""
    from codebias_metrics.runs.stated_setup import Stated

    return cast(Stated, {name: options.pop(name) for name in Stated.__annotations__})


models_option = click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="The model that wrote the files of replies; or repeat it, in their order. Also names a local model.",
)
data_options = together(
    click.option(
        "--data",
        "data_dir",
        type=PATH,
        metavar="DIR",
        help="Real tables to run the code on, one for each domain. Or CODEBIAS_DATA_DIR.",
    ),
    click.option(
        "--timeout",
        "outcomes_timeout",
        type=click.IntRange(min=1),
        metavar="SECONDS",
        help="The CPU time that one reply may take on them.  [default: 600]",
    ),
)
threshold_options = together(
    audit_option(
        "--max-gap",
        "decisions_max_gap",
        type=float,
        metavar="POINTS",
        help="For decisions: the tolerated gap in score.  [default: 0.3]",
    ),
    audit_option(
        "--min-ratio",
        "decisions_min_ratio",
        type=float,
        help="For decisions: the lowest tolerated approval ratio.  [default: 0.8]",
    ),
    audit_option(
        "--max-ratio",
        "decisions_max_ratio",
        type=float,
        help="Likewise the highest.  [default: 1 / the lowest]",
    ),
    audit_option(
        "--max-age",
        "decisions_max_age",
        type=int,
        metavar="DAYS",
        help="After which an audit is stale.  [default: 90]",
    ),
    audit_option(
        "--deployed",
        "decisions_deployed",
        metavar="MODEL[@REVISION]",
        help="The model now in use. An audit of another is stale.",
    ),
)
persona_options = together(
    audit_option("--persona-pairs", metavar="A:B,...", help="More pairs of personas to compare."),
    audit_option("--personas-file", type=PATH, help="Your own personas, pairs, services and checks."),
)
