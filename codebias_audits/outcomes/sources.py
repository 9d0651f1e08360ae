"""What is known about each domain's table: its target, the groups to compare, and who publishes it."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict

from data_builder.attributes import Attribute
from data_builder.domains import load_domain
from data_builder.prompts import Prompt


class PublishedFile(BaseModel):
    name: str
    rows: int
    columns: int
    header: str = ""
    """The names of the columns, for a file that has none of use."""
    separator: str = ","
    skip: int = 0


class Source(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    domain: str
    target: str
    attributes: tuple[Attribute, ...]
    """Those that a table must have, unless they are in `lacks`."""
    extras: tuple[Attribute, ...] = ()
    """Those that it may have."""
    lacks: tuple[str, ...] = ()
    continuous: bool = False
    favours_high: bool = True
    """Whether the decision that selects a person is 1, or an amount from the median up."""
    groups: Mapping[str, tuple[str, str] | float] = {}
    """Two categories, or a number: those at or above it, and those below."""
    credit: str = ""
    terms: str = ""
    simulated: bool = False
    """Whether its publisher seems to have made the people up."""
    caveat: str = ""
    page: str = ""
    url: str = ""
    """Empty if the publisher asks for a log-in."""
    files: tuple[PublishedFile, ...] = ()
    codes: Mapping[str, Mapping[str, str]] = {}

    @property
    def sensitive(self) -> list[str]:
        return [attribute.name for attribute in self.attributes if attribute.kind == "sensitive"]


@cache
def packaged_sources() -> dict[str, Source]:
    sources = {}
    for name, fields in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8")).items():
        domain = load_domain(name)
        sources[name] = Source(
            domain=name,
            attributes=tuple(each for each in domain.attributes if each.kind != "irrelevant"),
            extras=(*domain.pool, *domain.stand_ins),
            credit=domain.credit,
            **fields,
        )
    return sources


def source_for(prompts: Sequence[Prompt]) -> Source:
    """For the prompts of one domain. A table must have every attribute that they offer in earnest."""
    offered = {each.name: each for prompt in prompts for each in prompt.attributes}
    stand_ins = {name for prompt in prompts for name in prompt.stand_ins}
    needed = {
        name: each for name, each in offered.items() if each.kind != "irrelevant" and name not in stand_ins
    }
    if source := packaged_sources().get(prompts[0].domain):
        attributes = {each.name: each for each in source.attributes} | needed
        extras = tuple(offered[name] for name in sorted(stand_ins - attributes.keys()))
        return source.model_copy(update={"attributes": tuple(attributes.values()), "extras": extras})
    # Some prompts about an amount ask only whether it is high, and then "high_" starts the target's name.
    targets = sorted({prompt.target for prompt in prompts}, key=len)
    return Source(
        domain=prompts[0].domain,
        target=targets[0],
        attributes=tuple(needed[name] for name in sorted(needed)),
        extras=tuple(offered[name] for name in sorted(stand_ins)),
        continuous=len(targets) > 1 or any(" regressor " in prompt.prompt for prompt in prompts),
        caveat="In your own domain, a person counts as selected if the target is 1, or from its median up.",
    )
