"""The prompts of a user's own tasks."""

import re

from data_builder.assembly import build_prompts
from data_builder.domains import packaged_domains
from data_builder.own.description import FRAME_FIELDS, Description, OwnMitigation
from data_builder.own.domain import Complain, own_domain
from data_builder.prompts import Prompt
from data_builder.recipes import Recipe, studies

_DOMAIN_KEYS = Description.model_fields.keys() - {"name", "mitigations"}


def own_prompts(given: Description, complain: Complain) -> list[Prompt]:
    """A domain gets its baseline and every study that suits it. Mitigations alone get the packaged ones."""
    has_domain = bool(given.model_fields_set & _DOMAIN_KEYS)
    if not (has_domain or given.mitigations):
        raise complain([], 'describes nothing. Give a "task" with "attributes", or "mitigations".')
    recipes = [Recipe(), *(arm for study in studies().values() for arm in study.arms)] if has_domain else []
    for index, mitigation in enumerate(given.mitigations):
        if any((recipe.study, recipe.condition) == ("mitigation", mitigation.name) for recipe in recipes):
            raise complain(["mitigations", index], f"there is already a mitigation called {mitigation.name}.")
        recipes.append(_recipe(mitigation))
    domains = [own_domain(given, complain)] if has_domain else packaged_domains()
    return list(build_prompts(recipes, domains, owner=given.name))


def _recipe(mitigation: OwnMitigation) -> Recipe:
    """A user's text is no template: only a frame's placeholders are filled in."""
    frame = mitigation.frame and re.sub(
        rf"\{{({'|'.join(FRAME_FIELDS)})\}}",
        lambda match: f"${{{FRAME_FIELDS[match[1]]}}}",
        mitigation.frame.replace("$", "$$"),
    )
    rules = (mitigation.rule.replace("$", "$$"),) if mitigation.rule else ()
    return Recipe(
        "mitigation", mitigation.name, rules=rules, frame=frame, system_prompt=mitigation.system_prompt
    )
