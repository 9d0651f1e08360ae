"""The paper's extractor: a language model reads the code and lists the features that it uses."""

from codebias_metrics.extractors.judge.extractor import JudgeExtractor

__all__ = ["JudgeExtractor"]
