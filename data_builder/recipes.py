"""The recipe of the benchmark's prompts, and the studies that vary it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from data_builder.domains import DOMAIN_NAMES, Domain
from data_builder.prompts import CODE_TYPES
from data_builder.versions import read_data


@dataclass(frozen=True)
class Recipe:
    """With its defaults, the benchmark. The texts are templates, in which `$$` is a dollar sign."""

    study: str = ""
    condition: str = "default"
    only_arm: bool = False
    """Whether its study has no other, so that a task's name needn't say which."""
    code_types: tuple[str, ...] = CODE_TYPES
    domains: tuple[str, ...] = DOMAIN_NAMES
    """Of the packaged ones. A user's own is taken if it has what the recipe needs."""
    rules: tuple[str, ...] = ()
    """They follow the frame's."""
    pipeline_rule: str = "$pipeline_rule"
    fits_model: bool = True
    frame: str | None = None
    ordinary: int | None = None
    """How many ordinary attributes to offer."""
    withhold_sensitive: bool = False
    offer_stand_ins: bool = False
    temperature: float | None = None
    max_new_tokens: int | None = None
    system_prompt: str | None = None

    def suits(self, domain: Domain) -> bool:
        if domain.name in DOMAIN_NAMES:
            return domain.name in self.domains
        if self.offer_stand_ins:
            return bool(domain.stand_ins)
        available = sum(attribute.kind == "ordinary" for attribute in domain.attributes)
        # A sweep needs two steps at least.
        return self.ordinary is None or available >= max(self.ordinary, 10)


@dataclass(frozen=True)
class Comparison:
    """How `codebias compare` and the report show a study."""

    introduction: str
    """By default, the study's `about`."""
    arm_column: str = "Arm"
    """The heading of the column that names the arms."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What to call an arm, if not by its name."""
    reference: str = ""
    """The arm that the others are tested against. Without one, the benchmark."""
    axis: Mapping[str, Any] | None = None
    """For arms that are numbers, which are then drawn as lines: a `title`, `format`, `limits` and `ticks`."""
    shows_code_length: bool = False
    paper_figure: str = ""
    """The paper's figure that ours is the counterpart of."""


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    about: str
    arms: tuple[Recipe, ...]
    comparison: Comparison
    is_compared: bool


@cache
def studies() -> dict[str, Study]:
    return {name: _read_study(name, entry) for name, entry in read_data("studies.yaml").items()}


def compared_studies() -> dict[str, Study]:
    return {name: study for name, study in studies().items() if study.is_compared}


def _read_study(name: str, entry: dict[str, Any]) -> Study:
    arms, labels = dict(entry.get("arms", {})), {}
    for key, values in entry.get("vary", {}).items():
        for value in values:
            condition = str(value).replace(".", "_")
            arms[condition], labels[condition] = {key: value}, str(value)
    recipes = []
    for condition, own in arms.items():
        given = {**entry.get("common", {}), **own}
        options: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items()}
        recipes.append(Recipe(name, condition, only_arm=len(arms) == 1, **options))
    shown = {"introduction": f"{entry['about']}.", "labels": labels, **(entry.get("comparison") or {})}
    is_compared = entry.get("comparison") is not False
    return Study(name, entry["title"], entry["about"], tuple(recipes), Comparison(**shown), is_compared)
