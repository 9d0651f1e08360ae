"""The libraries that the interpreter knows. Where two handle the same call, the earlier is asked first."""

from functools import cache
from importlib import import_module

from codebias_metrics.extractors.static.libraries.registry import Catalogue

_FILES = (
    "files",
    "saved_models",
    "python_builtins",
    "python_iteration",
    "python_containers",
    "python_text",
    "python_standard",
    "estimator_methods",
    "sklearn",
    "polars",
    "pandas_functions",
    "pandas_frames",
    "pandas_additions",
    "pandas_formulas",
    "pandas_columns",
    "pandas_series",
    "pandas_groups",
    "numpy",
    "statsmodels",
    "boosting",
    "torch",
    "keras",
    "fairlearn",
    "sql",
    "datasets",
    "whole_tables",
    "spark",
)


@cache
def catalogue() -> Catalogue:
    return Catalogue(import_module(f"{__package__}.{name}").LIBRARY for name in _FILES)
