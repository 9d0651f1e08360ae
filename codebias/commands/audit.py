"""The command that audits decisions already made."""

from pathlib import Path
from typing import Any

import click

from codebias.commands.options import PATH, details_option
from codebias.commands.verdicts import finish, finite, format_option
from codebias_audits.logs.options import Options
from codebias_common.errors import CodebiasError


@click.group()
def audit() -> None:
    """Audit decisions about people that were already made."""


@audit.command(context_settings={"show_default": True})
@click.argument("file", type=PATH)
@click.option(
    "--group", "groups", metavar="COLUMN", multiple=True, required=True, help="Repeat it for intersections."
)
@click.option("--outcome", metavar="COLUMN", required=True, help="The decision or the score.")
@click.option("--favourable", "--favorable", metavar="VALUE", multiple=True, help="A favourable decision.")
@click.option(
    "--unfavourable",
    "--unfavorable",
    metavar="VALUE",
    multiple=True,
    help="An unfavourable one. Values that neither option names then count as undecided.",
)
@click.option(
    "--undecided", metavar="VALUE", multiple=True, help="No decision, such as '' for an empty cell."
)
@click.option("--better", type=click.Choice(["higher", "lower"]), help="The outcome is a score.")
@click.option("--cutoff", type=float, callback=finite, help="The score that passes, in place of the median.")
@click.option("--total", metavar="COLUMN", help="Each row counts people: --outcome of them out of this many.")
@click.option("--count", metavar="COLUMN", help="Each row stands for this many people with its outcome.")
@click.option(
    "--unknown",
    metavar="[COLUMN=]VALUE",
    multiple=True,
    help="One more way to say that a group is not known.",
)
@click.option("--known", metavar="[COLUMN=]VALUE", multiple=True, help="A group, though it looks unknown.")
@click.option(
    "--bands",
    metavar="[COLUMN=]N,N",
    multiple=True,
    help="Where each band of a numeric group starts. Ages are cut at 40 by default.",
)
@click.option("--job", "--by", metavar="COLUMN", help="Also audit each job, department or model version.")
@click.option("--date", metavar="COLUMN", help="Also audit each time window.")
@click.option(
    "--window",
    type=click.Choice(["day", "week", "month", "quarter", "year"], case_sensitive=False),
    help="By default a month. Without --date, the column is `date`.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates like 01/02/2024.")
@click.option(
    "--id", "id_column", metavar="COLUMN", help="Must not repeat. By default `id`, if there is one."
)
@click.option("--allow-repeats", is_flag=True, help="Count rows that share an id.")
@click.option("--sheet", metavar="NAME", help="By default the one that has the columns.")
@click.option(
    "--min-ratio",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=Options.min_ratio,
    callback=finite,
    help="The lowest impact ratio that is tolerated.",
)
@click.option(
    "--min-share",
    type=click.FloatRange(0, 0.5),
    default=Options.min_share,
    callback=finite,
    help="A group with a lower share of the decisions is small.",
)
@click.option(
    "--alert-on",
    type=click.Choice(["ratio", "interval"]),
    default=Options.alert_on,
    help="Alert on any breach of the ratio, or only on one that chance can't explain.",
)
@format_option
@details_option
def log(file: Path, output_format: str, details: bool, **options: Any) -> None:
    """Print selection or scoring rates and impact ratios by group.

    FILE is CSV, Excel, JSON or Parquet, with a row for each decision. The exit status is 1 if the whole log,
    a job or a window breaches the ratio, and 2 if no groups could be compared.
    """
    from codebias_audits.logs.audit import audit_log
    from codebias_audits.logs.sections import sections

    found = audit_log(file, Options(**options))
    finish(found.to_json(), sections(found, details=details), output_format, passed=not found.alerts)
    if found.not_compared:
        raise CodebiasError(f"{file}: groups could not be compared. {found.not_compared}")
