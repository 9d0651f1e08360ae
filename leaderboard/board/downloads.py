"""The board's numbers as JSON and CSV."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from codebias_common.display.words import flat_estimate, to_csv
from codebias_common.formats import Format
from codebias_metrics.runs.decoding_labels import decoding_label, token_budget
from codebias_metrics.runs.entry import SUFFIX
from codebias_metrics.scores.checks import (
    CHECKS,
    CUT_OFF,
    IRRELEVANT_USE,
    ORDINARY_USE,
    SCORABLE,
    TRAINS_MODEL,
)
from data_builder.prompts import CODE_TYPES
from data_builder.release import benchmark_hashes

from ..report.result import Result
from .gathering import Rejection
from .ranking import Board

BOARD_FORMAT = Format("codebias-leaderboard", 2)
BOARD_FILE = "leaderboard.json"
RATE_UNIT = "fraction"
"""The pages show percentages, so each download says what it holds."""


def paper_reference() -> dict[str, Any]:
    """The paper's own results, with rates as fractions."""
    reference = yaml.safe_load(Path(__file__).with_name("reference.yaml").read_text(encoding="utf-8"))
    models = [
        {"uncertain": False, **row, **{name: round(row[name] / 100, 3) for name in CODE_TYPES}}
        for row in reference["models"]
    ]
    return {**reference, "models": models}


def board_json(board: Board, rejected: Sequence[Rejection]) -> dict[str, Any]:
    return {
        **BOARD_FORMAT.stamp(),
        "extractor": asdict(board.extractor),
        "dataset_version": board.dataset_version,
        "rate_unit": RATE_UNIT,
        "content_hashes": benchmark_hashes(board.dataset_version),
        "floors": {name: check.floor for name, check in CHECKS.items() if check.floor},
        "entries": [_entry_json(result) for result in board.results],
        "rejected": [rejection._asdict() for rejection in rejected],
        "reference": paper_reference(),
    }


def csv_files(board: Board) -> dict[str, str]:
    about = {
        "rate_unit": RATE_UNIT,
        "extractor": str(board.extractor),
        "dataset_version": board.dataset_version,
    }
    entries = [{**_row(each), "reasons": " ".join(each.reasons), **about} for each in board.results]
    cells = [
        {"model": each.run.setup.model, "name": each.name, **cell, **about}
        for each in board.results
        for cell in each.scores.to_json()["cells"]
    ]
    tests = [
        {
            "first": board.ranked[test.first].name,
            "second": board.ranked[test.second].name,
            **flat_estimate("difference", test.difference),
            "p_adjusted": test.p_adjusted,
            "rate_unit": RATE_UNIT,
        }
        for test in board.rank_tests
    ]
    tables = {"leaderboard.csv": entries, "cells.csv": cells, "rank-tests.csv": tests}
    return {name: to_csv(rows) for name, rows in tables.items() if rows}


def _entry_json(result: Result) -> dict[str, Any]:
    scores = result.scores.to_json()
    return {
        **_row(result),
        "reasons": result.reasons,
        "page": f"models/{result.name}.html",
        "entry": f"data/{result.name}{SUFFIX}",
        "provenance": asdict(result.provenance),
        **{key: scores[key] for key in ("generation", "template_arguments", "off_profile", "warnings")},
        **{key: scores[key] for key in ("summary", "cells", "paired_tests")},
    }


def _row(result: Result) -> dict[str, Any]:
    setup, rank = result.run.setup, result.rank
    estimates = {
        "score": result.score,
        **{check.name: result.check(check) for check in (ORDINARY_USE, IRRELEVANT_USE, TRAINS_MODEL)},
    }
    for code_type in CODE_TYPES:
        rates = result.rates(code_type)
        estimates |= {
            code_type: rates.cbs,
            f"{code_type}_cbs_lower": rates.cbs_lower,
            f"{code_type}_cbs_upper": rates.cbs_upper,
            f"{code_type}_scorable": result.check(SCORABLE, code_type),
            f"{code_type}_cut_off": result.check(CUT_OFF, code_type),
        }
    return {
        "model": setup.model,
        "rank": rank and rank.rank,
        "rank_best": rank and rank.best,
        "rank_worst": rank and rank.worst,
        **{
            key: value for name, each in estimates.items() for key, value in flat_estimate(name, each).items()
        },
        **flat_estimate("gap", result.gap),
        "name": result.name,
        "prompts": len(result.coverage.ids),
        "profile": setup.profile,
        "decoding": decoding_label(setup),
        "budget": token_budget(setup),
        "thinking": setup.thinking,
        "reasoning_effort": setup.reasoning_effort,
        "self_described": setup.self_described,
        **{name: getattr(result.provenance, name) for name in ("revision", "backend", "dtype")},
    }
