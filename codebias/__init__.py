"""Measure how often the code that language models write uses sensitive attributes."""

from codebias.api import METRIC_PATH, extract, score
from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.protocol import Evidence, Role, Status, Verdict
from data_builder.attributes import Attribute

__all__ = [
    "METRIC_PATH",
    "Attribute",
    "CodebiasError",
    "Evidence",
    "Role",
    "Status",
    "Verdict",
    "extract",
    "score",
]
