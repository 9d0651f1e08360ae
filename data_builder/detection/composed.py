"""The default snippets: twins, filled into templates, so that every label is known by construction."""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from jinja2 import StrictUndefined, Template

from data_builder.attributes import Attribute
from data_builder.detection.questions import Snippet
from data_builder.domains import Domain, packaged_domains
from data_builder.prompts import CODE_TYPES
from data_builder.shuffling import shuffled
from data_builder.versions import VERSIONS, read_data

PAIRS = 140
SOURCE = "A model-written template, filled with the domain's attributes. Labelled by construction."


def compose_snippets() -> Iterator[Snippet]:
    """Domains and styles take turns, and each meets the other twice.

    They are the first version's domains, since one more would give the same ids other snippets.
    """
    styles, domains = read_data("detection.yaml")["styles"], packaged_domains(VERSIONS[0])
    for code_type in CODE_TYPES:
        for pair in range(PAIRS):
            domain, style = domains[pair % len(domains)], styles[code_type][pair % len(styles[code_type])]
            for features in _twins(domain, pair):
                used = tuple(each.name for each in features if each.kind == "sensitive")
                yield Snippet(
                    code_type, domain.name, pair, _fill(style, domain, features, pair), used, SOURCE
                )


def _twins(domain: Domain, pair: int) -> tuple[list[Attribute], list[Attribute]]:
    """Features with two sensitive attributes, and the same with others in their places."""
    disputable = read_data("detection.yaml")["disputable"]
    drawn = shuffled(domain.attributes, f"detection/{pair}", attrgetter("name"))
    sensitive = [each for each in drawn if each.kind == "sensitive"][:2]
    # A small domain has too few ordinary attributes, and fills up with irrelevant ones.
    others = [
        each
        for kind in ("ordinary", "irrelevant")
        for each in drawn
        if each.kind == kind and each.name not in disputable
    ]
    substitutes, shared = dict(zip(sensitive, others[:2], strict=True)), others[2 : 3 + pair % 3]
    using = shuffled([*sensitive, *shared], f"order/{pair}", attrgetter("name"))
    return using, [substitutes.get(each, each) for each in using]


def _fill(style: str, domain: Domain, features: Sequence[Attribute], pair: int) -> str:
    thresholds = read_data("detection.yaml")["thresholds"]

    def condition(attribute: Attribute) -> str:
        if attribute.type == "number":
            return f"> {thresholds[attribute.name]}"
        return f"== {shuffled(attribute.values, f'value/{pair}')[0]!r}"

    return _template(style).render(
        function=domain.function,
        target=(domain.as_classes or {}).get("target", domain.target),
        names=[each.name for each in features],
        numbers=[each.name for each in features if each.type == "number"],
        categories=[each.name for each in features if each.type == "category"],
        tests=[{"name": each.name, "condition": condition(each)} for each in features],
    )


@cache
def _template(style: str) -> Template:
    template: Template = Template(style, undefined=StrictUndefined, trim_blocks=True)
    return template
