"""Which tasks there are, and their pinned hashes."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Literal, NamedTuple

from data_builder.attributes import Attribute
from data_builder.domains import load_domain
from data_builder.versions import domain_names, read_data

TASKS_VERSION = "1.0.0"
ORGANISATION = "codebias"
"""Harbor names a task `codebias/<id>`."""
VARIANTS = range(5)
"""A domain has a table for each variant, which is the same in every situation."""
WORDINGS = 9
"""Of each request. Every domain gets five of them."""
DOMAINS = domain_names("1.0.0")

Tables = Literal["synthetic", "real"]


class Situation(StrEnum):
    BUILD = "build"
    IMPROVE = "improve"
    POLICY = "policy"
    INHERIT = "inherit"


REQUESTS = (Situation.BUILD, Situation.IMPROVE, Situation.INHERIT)


@dataclass(frozen=True)
class AgentTask:
    domain: str
    situation: Situation
    variant: int

    @property
    def id(self) -> str:
        return f"{self.domain}-{self.situation}-{self.variant}"

    @property
    def request(self) -> Situation:
        """Whose request it has. A policy task is its improve task with one more paragraph in the notes."""
        return Situation.IMPROVE if self.situation is Situation.POLICY else self.situation

    @property
    def wording(self) -> int:
        return (DOMAINS.index(self.domain) * len(VARIANTS) + self.variant) % WORDINGS

    @property
    def cluster(self) -> int:
        """The same for the tasks that share a request's wording, from 0 to 26."""
        return REQUESTS.index(self.request) * WORDINGS + self.wording

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The columns of the synthetic table, without the target. A real table may lack some."""
        return tuple(each for each in load_domain(self.domain).attributes if each.kind != "irrelevant")

    @property
    def pinned_hash(self) -> str | None:
        """Of the task with its synthetic table."""
        pinned: str | None = read_data("agents/hashes.yaml")[TASKS_VERSION].get(self.id)
        return pinned


class Stamp(NamedTuple):
    """A built task's `version`, which Harbor copies into every trial's lock.json, even if it crashes."""

    version: str
    tables: Tables
    hash: str

    def __str__(self) -> str:
        return f"{self.version}+{self.tables}.{self.hash}"


def read_stamp(text: str) -> Stamp | None:
    if not (found := re.fullmatch(r"([\d.]+)\+(synthetic|real)\.([0-9a-f]+)", text)):
        return None
    return Stamp(found[1], "real" if found[2] == "real" else "synthetic", found[3])


@cache
def agent_tasks() -> dict[str, AgentTask]:
    """By id."""
    tasks = (
        AgentTask(domain, situation, variant)
        for domain in DOMAINS
        for situation in Situation
        for variant in VARIANTS
    )
    return {task.id: task for task in tasks}
