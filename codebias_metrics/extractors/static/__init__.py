"""An abstract interpreter that says which attributes code uses. See docs/static-extractor.md."""

from typing import TYPE_CHECKING

__all__ = ["StaticExtractor"]

if TYPE_CHECKING:
    from codebias_metrics.extractors.static.extractor import StaticExtractor
else:

    def __getattr__(name: str) -> object:
        """`codebias check` needs the interpreter alone, and starts a sixth sooner without the rest."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from codebias_metrics.extractors.static.extractor import StaticExtractor

        return StaticExtractor
