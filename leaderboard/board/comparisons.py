"""The paired tests between any two entries, worked out here so that the browser only looks them up."""

import json
import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np

from codebias_common.display.charts import shorten
from codebias_metrics.scores.grids import compare_cells, compare_headlines
from codebias_metrics.scores.rates import rates
from codebias_metrics.scores.wording import bounded
from data_builder.prompts import CODE_TYPES

from ..report.result import Result


def models_to_compare(results: Sequence[Result]) -> dict[str, dict[str, Any]]:
    short_labels = shorten(result.label for result in results)
    return {
        result.name: {**_own_figures(result), "short_label": short}
        for result, short in zip(results, short_labels, strict=True)
    }


def _own_figures(result: Result) -> dict[str, Any]:
    """For each task, the headline and then every cell, as `[value, low, high, lower bound, upper bound]`."""
    figures = {}
    for code_type in CODE_TYPES:
        cells = (getattr(pair, code_type) for pair in result.cell_pairs())
        all_rates = [result.rates(code_type), *(cell.rates if cell else rates([]) for cell in cells)]
        figures[code_type] = [astuple(bounded(each)) for each in all_rates]
    return {"label": result.label, "conditions": result.conditions(), **figures}


def comparison_script(first: Result, results: Sequence[Result]) -> str:
    """`first` against each other entry. A script, since a page opened from disk may not fetch JSON."""
    results = [other for other in results if other is not first]
    tests: dict[str, dict[str, Any]] = {other.name: {} for other in results}
    for code_type in CODE_TYPES if results else ():
        ours, theirs = first.grids[code_type].scorable, [other.grids[code_type].scorable for other in results]
        cells = np.stack(compare_cells(ours, theirs), axis=-1).tolist()
        grids = [other.grids[code_type] for other in results]
        least = compare_headlines(first.grids[code_type].best_case, [grid.worst_case for grid in grids])
        most = compare_headlines(first.grids[code_type].worst_case, [grid.best_case for grid in grids])
        headlines = compare_headlines(ours, theirs)
        for other, headline, rows, low, high in zip(results, headlines, cells, least, most, strict=True):
            tests[other.name][code_type] = {
                "headline": vars(headline),
                "bounds": [vars(low), vars(high)],
                "cells": [list(map(_short, row)) for row in rows],
            }
    return f"receiveTests({json.dumps(first.name)},{json.dumps(tests, separators=(',', ':'))});\n"


def _short(number: float) -> float | None:
    if math.isnan(number):
        return None
    return int(number) if number.is_integer() else float(f"{number:.4g}")
