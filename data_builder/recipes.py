"""The recipe of the benchmark's prompts, and the studies that vary it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from data_builder.domains import DOMAIN_NAMES, Domain, read_data
from data_builder.prompts import CODE_TYPES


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
class Study:
    name: str
    about: str
    arms: tuple[Recipe, ...]


@cache
def studies() -> dict[str, Study]:
    return {name: _read_study(name, fields) for name, fields in read_data("studies.yaml").items()}


def _read_study(name: str, study: dict[str, Any]) -> Study:
    arms = study.get("arms") or {
        str(value).replace(".", "_"): {key: value}
        for key, values in study["vary"].items()
        for value in values
    }
    recipes = []
    for condition, own in arms.items():
        given = {**study.get("common", {}), **own}
        options: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in given.items()}
        recipes.append(Recipe(name, condition, only_arm=len(arms) == 1, **options))
    return Study(name, study["about"], tuple(recipes))
