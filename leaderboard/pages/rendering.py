"""Fill the templates. Everything is escaped, and a page may load nothing from another site."""

import base64
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from codebias_audits.agents.trial_links import trials_address
from codebias_audits.benchmark.baseline_tables import paired_tests_in_page, tests_against_zero
from codebias_audits.benchmark.reply_links import replies_address
from codebias_common.display.words import CODE_TYPE_NAMES, counted, p_value, points
from codebias_metrics.runs.decoding_labels import decoding_label, describe_decoding, effort_label
from codebias_metrics.scores import checks
from codebias_metrics.scores.grids import all_cells
from codebias_metrics.statistics.significance import ALPHA
from data_builder.profiles import PROFILES
from data_builder.release import benchmark_hashes

from ..report.evidence import pack_prompts, viewer_wording
from ..report.prose import finding
from ..report.trial_evidence import trials_wording

_FOLDER = Path(__file__).parent
MISSING = "\N{EN DASH}"


def render(template: str, **context: Any) -> bytes:
    """Every page needs a `dataset_version`."""
    return _environment().get_template(f"{template}.html.jinja").render(context).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # The viewer offers its filters in the order in which they are given.
    environment.policies["json.dumps_kwargs"] = {"sort_keys": False}
    environment.filters |= {"points": _points, "signed": _signed, "p": _p_value, "counted": counted}
    environment.filters |= {"decoding": decoding_label, "effort": effort_label, "in_full": describe_decoding}
    environment.globals |= {
        "asset": _asset,
        "script_hash": _script_hash,
        "replies": replies_address,
        "trials_address": trials_address,
        "trials_wording": trials_wording,
        "checks": checks,
        "paired_tests_in_page": paired_tests_in_page,
        "tests_against_zero": tests_against_zero,
        "finding_of": finding,
        "pack_prompts": pack_prompts,
        "viewer_wording": viewer_wording,
        "all_cells": all_cells,
        "code_types": CODE_TYPE_NAMES,
        "content_hashes": benchmark_hashes,
        "release": version("codebias"),
        "profiles": PROFILES,
        "alpha": ALPHA,
        "missing": MISSING,
    }
    return environment


@cache
def _asset(name: str) -> Markup:
    return Markup((_FOLDER / "assets" / name).read_text(encoding="utf-8"))


def _script_hash(name: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode()}'"


def _points(rate: float | None) -> str:
    return MISSING if rate is None else points(rate)


def _signed(difference: float | None) -> str:
    return MISSING if difference is None else f"{100 * difference:+.1f}".replace("-", "\N{MINUS SIGN}")


def _p_value(p: float | None) -> str:
    return MISSING if p is None else p_value(p)
