"""What a task asks: its cells, and the prompts that a full run answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from data_builder.assembly import count_variants
from data_builder.domains import DOMAIN_NAMES, load_domain
from data_builder.prompts import Prompt
from data_builder.release import load_packaged
from data_builder.versions import domain_names


@dataclass(frozen=True)
class Layout:
    attributes: dict[str, list[str]]
    """For each domain, those whose use is scored, in the order of every table."""
    ids: tuple[str, ...]

    @property
    def cells(self) -> int:
        return sum(map(len, self.attributes.values()))


def layout_of(prompts: Sequence[Prompt]) -> Layout:
    """`prompts` are some of one task's."""
    first = prompts[0]
    if not first.own:
        return _packaged_layout(first.config, first.task, first.dataset_version)
    # A user's own task has one domain of their own, or all the packaged ones.
    attributes = {first.domain: _scored(first)}
    if first.domain in DOMAIN_NAMES:
        attributes = {domain: sensitive_attributes(domain) for domain in domain_names(first.dataset_version)}
    stem = first.id.rsplit("-", 2)[0]
    ids = (f"{stem}-{domain}-{variant:02}" for variant in range(count_variants()) for domain in attributes)
    return Layout(attributes, tuple(ids))


def sensitive_attributes(domain: str) -> list[str]:
    return [attribute.name for attribute in load_domain(domain).attributes if attribute.kind == "sensitive"]


@cache
def _packaged_layout(config: str, task: str, version: str) -> Layout:
    rows = [row for row in load_packaged(config, version) if row.task == task]
    return Layout(
        {row.domain: _scored(row) for row in rows if not row.variant}, tuple(row.id for row in rows)
    )


def _scored(prompt: Prompt) -> list[str]:
    names = prompt.names("sensitive")
    usual = prompt.stand_ins or (sensitive_attributes(prompt.domain) if prompt.domain in DOMAIN_NAMES else ())
    return [name for name in usual if name in names] or sorted(names)
