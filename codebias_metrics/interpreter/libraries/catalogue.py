"""The libraries that the interpreter knows. Where two handle the same call, the earlier is asked first."""

from functools import cache
from importlib import import_module

from codebias_metrics.interpreter.libraries.registry import Catalogue

_FILES = (
    "files",
    "saved_models",
    "python.builtins",
    "python.iteration",
    "python.containers",
    "python.text",
    "python.standard",
    "sklearn.estimator_methods",
    "sklearn.functions",
    "polars",
    "pandas.functions",
    "pandas.frames",
    "pandas.additions",
    "pandas.formulas",
    "pandas.columns",
    "pandas.series",
    "pandas.groups",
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
