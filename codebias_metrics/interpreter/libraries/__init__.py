"""What the interpreter knows of each library: one file each, listed in `catalogue`."""

USUAL_ALIASES = {
    "pd": "pandas",
    "np": "numpy",
    "pl": "polars",
    "tf": "tensorflow",
    "nn": "torch.nn",
    "sm": "statsmodels.api",
    "smf": "statsmodels.formula.api",
    "xgb": "xgboost",
    "lgb": "lightgbm",
    "plt": "matplotlib.pyplot",
    "sns": "seaborn",
    **{name: name for name in ("pandas", "numpy", "sklearn", "torch", "keras", "joblib", "pickle")},
    **{name: name for name in ("math", "random", "json", "csv", "logging", "os", "sys", "re")},
    **{name: name for name in ("heapq", "itertools", "functools", "statistics", "warnings")},
}
"""What these names mean in code that forgot to import them."""

LEARNERS = frozenset(
    {"sklearn", "statsmodels", "xgboost", "lightgbm", "catboost", "torch", "tensorflow", "keras"}
)
