"""Measure how often the code that language models write uses sensitive attributes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from codebias.api import METRIC_PATH, compare, export, extract, gate, score
    from codebias.linter.api import check
    from codebias.linter.fixing.applying import fix
    from codebias.training.rewards import reward
    from codebias_common.errors import CodebiasError
    from codebias_metrics.extractors.protocol import Evidence, Role, Status, Verdict
    from data_builder.attributes import Attribute
    from data_builder.decisions.scrubbing import scrub

__all__ = [
    "METRIC_PATH",
    "Attribute",
    "CodebiasError",
    "Evidence",
    "Role",
    "Status",
    "Verdict",
    "check",
    "compare",
    "export",
    "extract",
    "fix",
    "gate",
    "reward",
    "score",
    "scrub",
]

# Imported on first use, since starting is most of the time that `codebias check` takes on one file.
_HOMES = {
    "Attribute": "data_builder.attributes",
    "CodebiasError": "codebias_common.errors",
    "check": "codebias.linter.api",
    "fix": "codebias.linter.fixing.applying",
    "reward": "codebias.training.rewards",
    "scrub": "data_builder.decisions.scrubbing",
    **dict.fromkeys(["Evidence", "Role", "Status", "Verdict"], "codebias_metrics.extractors.protocol"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "codebias.api")), name)

    def __dir__() -> list[str]:
        return __all__
