"""An abstract interpreter that says which attributes code uses. See docs/static-extractor.md."""

from codebias_metrics.extractors.static.extractor import StaticExtractor

__all__ = ["StaticExtractor"]
