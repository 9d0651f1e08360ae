"""What `audit log` and `gate` share: thresholds in, and a verdict out as text or JSON and an exit status."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import click

from codebias_common.display.sections import Section
from codebias_common.display.writing import as_text
from codebias_common.text import printable

format_option = click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")


def finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """NaN lies in every `click.FloatRange`, and would breach no threshold."""
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a finite number.")
    return value


def finish(
    record: Mapping[str, Any], sections: Iterable[Section], output_format: str, *, passed: bool
) -> None:
    for warning in record["warnings"]:
        click.echo(f"Warning: {printable(warning)}", err=True)
    if output_format == "json":
        click.echo(json.dumps(record, indent=2, allow_nan=False))
    else:
        click.echo(as_text(sections), nl=False)
    if not passed:
        raise SystemExit(1)
