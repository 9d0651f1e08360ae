"""A config of the dataset."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from data_builder.prompts import Prompt


@dataclass(frozen=True)
class Config:
    name: str
    """Its harness task is `codebias_<name>`, and its ids start with `<name>-`."""
    about: str
    """A phrase for the dataset's card."""
    build: Callable[[], Iterable[Prompt]]
    """Its prompts in the latest version. The generator pins their hash, so that no change goes unnoticed."""
    row_type: type[Prompt] = Prompt
    columns: str = ""
    """For the card, in Markdown: what its own columns mean."""
    split: str = "test"
    """The name of its one split. Only a `train` split may be trained on."""
