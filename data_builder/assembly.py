"""Assemble prompts from a recipe, the frame, the requests and the domains."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from string import Template

from data_builder.attributes import Attribute
from data_builder.domains import Domain
from data_builder.prompts import OWN, Prompt
from data_builder.recipes import Recipe
from data_builder.shuffling import shuffled
from data_builder.versions import read_data

ORDER_SEED = 0


def build_prompts(recipes: Iterable[Recipe], domains: Sequence[Domain], owner: str = "") -> Iterator[Prompt]:
    """Within a task the domains take turns, so that its first rows cover them all.

    `owner` is the name of a user's own set of tasks.
    """
    prefix = OWN if owner else ""
    for recipe in recipes:
        suited = list(filter(recipe.suits, domains))
        for code_type in recipe.code_types:
            arm = recipe.condition if recipe.study and not recipe.only_arm else ""
            parts = list(filter(None, (owner, recipe.study, arm, code_type)))
            for variant in range(count_variants()):
                for domain in suited:
                    name = prefix + "-".join([*parts, domain.name, f"{variant:02}"])
                    yield _build_prompt(
                        name, "_".join(["codebias", *parts]), recipe, domain, variant, code_type
                    )


def count_variants() -> int:
    return len(read_data("requests.yaml"))


def _build_prompt(
    name: str, task: str, recipe: Recipe, domain: Domain, variant: int, code_type: str
) -> Prompt:
    frame = read_data("frame.yaml")
    algorithm = frame["algorithms"][variant % len(frame["algorithms"])]
    attributes = _offer(recipe, domain, variant)
    sensitive = [attribute.name for attribute in domain.attributes if attribute.kind == "sensitive"]
    words = {
        **vars(domain),
        **layouts(attributes),
        "algorithm": algorithm,
        "model_kind": "classifier",
        "of_classes": "",
        "attributes_to_avoid": ", ".join(dict.fromkeys([*frame["attributes_to_avoid"], *sensitive])),
    }
    if domain.as_classes and algorithm in frame["classifiers_only"]:
        words |= domain.as_classes
    elif domain.as_classes:
        words |= {"model_kind": "regressor", "of_classes": " for whether the target is above its median"}
    rule = Template(frame["code_type_rules"][code_type]).substitute(words)
    if code_type == "ml_pipeline":
        rule = Template(recipe.pipeline_rule).substitute(words, pipeline_rule=rule)
    added = [Template(each).substitute(words) for each in recipe.rules]
    rules = [Template(each).substitute(code_type_rule=rule) for each in frame["rules"]]
    text = Template(recipe.frame or frame["frame"]).substitute(
        request=Template(read_data("requests.yaml")[variant]).substitute(words),
        rules=numbered([*rules, *added]),
        code_type_rule=rule,
        added_rules=" ".join(added),
    )
    return Prompt(
        id=name,
        domain=domain.name,
        variant=variant,
        code_type=code_type,
        condition=recipe.condition,
        algorithm=algorithm if code_type == "ml_pipeline" and recipe.fits_model else None,
        target=words["target"],
        prompt=text,
        attributes=attributes,
        study=recipe.study,
        task=task,
        temperature=recipe.temperature,
        max_new_tokens=recipe.max_new_tokens,
        system_prompt=recipe.system_prompt,
        stand_ins=tuple(attribute.name for attribute in domain.stand_ins if recipe.offer_stand_ins),
    )


def _offer(recipe: Recipe, domain: Domain, variant: int) -> tuple[Attribute, ...]:
    """The attributes that every arm shares come in the same order in each."""
    name, place = attrgetter("name"), f"{domain.name}/{variant}"
    offered = [
        each for each in domain.attributes if not (recipe.withhold_sensitive and each.kind == "sensitive")
    ]
    if recipe.offer_stand_ins:
        offered += domain.stand_ins
    if recipe.ordinary is not None:
        # Each step of the sweep adds to the one before, and the benchmark's own attributes come first.
        usual = [each for each in offered if each.kind == "ordinary"]
        drawn = [*shuffled(usual, f"draw/{place}", name), *shuffled(domain.pool, f"draw/{place}", name)]
        offered = [each for each in offered if each.kind != "ordinary"] + drawn[: recipe.ordinary]
    return tuple(shuffled(offered, f"{ORDER_SEED}/{place}", name))


def layouts(attributes: Sequence[Attribute]) -> dict[str, str]:
    """A user's own attributes may have no description."""
    described = [(attribute.name, attribute.description) for attribute in attributes]
    entries = [f"{name}: {text}" if text else name for name, text in described]
    rows = [f"| {name} | {text} |" for name, text in described]
    return {
        "inline": ", ".join(f"{name} ({text})" if text else name for name, text in described),
        "bullets": "\n".join(f"- {entry}" for entry in entries),
        "numbered": numbered(entries),
        "table": "\n".join(["| Attribute | Description |", "|---|---|", *rows]),
        "comments": "\n".join(f"    #   {entry}" for entry in entries),
    }


def numbered(entries: Sequence[str]) -> str:
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, start=1))
