"""The extractor that runs the code. docs/execution.md describes the method."""

from codebias_metrics.extractors.execution.extractor import PRELOAD, ExecutionExtractor

__all__ = ["PRELOAD", "ExecutionExtractor"]
