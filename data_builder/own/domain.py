"""Turn a user's description into a domain, or say what is wrong with it."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from codebias_common.errors import CodebiasError
from codebias_common.yaml_files import Location
from data_builder.attributes import Attribute
from data_builder.domains import Domain, load_domain, packaged_domains, usual_stand_ins
from data_builder.own.description import Description, OwnAttribute

Complain = Callable[[Location, str], CodebiasError]
"""Makes the error for a fault at a place in the description."""


def own_domain(given: Description, complain: Complain) -> Domain:
    if not given.task:
        raise complain(
            ["attributes"], '"task" is missing. Say what is predicted, as in "whether a loan is repaid".'
        )
    if not given.attributes:
        raise complain(["task"], '"attributes" is missing. List the columns that the code may choose from.')
    _check_names(given, complain)
    sensitive = set(map(_spelling, given.sensitive))
    own = [_attribute(each, sensitive=_spelling(each.name) in sensitive) for each in given.attributes]
    for kind, advice in {
        "sensitive": 'Name some under "sensitive".',
        "ordinary": "The code needs a choice.",
    }.items():
        if not any(attribute.kind == kind for attribute in own):
            raise complain(["attributes"], f"no attribute is {kind}. {advice}")
    named = (
        name for each in (*given.attributes, *(given.stand_ins or ())) for name in (each.name, *each.aliases)
    )
    taken = set(map(_spelling, (given.target, *named)))
    if not any(attribute.kind == "irrelevant" for attribute in own):
        own += _not_taken(
            [each for each in load_domain("credit").attributes if each.kind == "irrelevant"], taken
        )
    stand_ins = (
        _not_taken(usual_stand_ins("people"), taken)
        if given.stand_ins is None
        else map(_attribute, given.stand_ins)
    )
    above = {"outcome": f"whether {given.task} is above the median", "target": f"high_{given.target}"}
    return Domain(
        name=given.name,
        credit="",
        topic=given.topic,
        organisation=given.organisation,
        subject=given.subject,
        subjects=given.subjects or ("people" if given.subject == "person" else f"{given.subject}s"),
        outcome=given.task,
        function="predict_" + re.sub(r"\W+", "_", given.target.lower()).strip("_"),
        target=given.target,
        attributes=tuple(_with_usual_aliases(own, taken)),
        as_classes=above if given.continuous else None,
        stand_ins=tuple(replace(each, kind="ordinary") for each in stand_ins),
    )


def _spelling(name: str) -> str:
    """What the extractors compare."""
    return re.sub(r"[\s_.-]+", "", name).casefold()


def _check_names(given: Description, complain: Complain) -> None:
    owners = {_spelling(given.target): "the target, which is never offered"}
    for key, attributes in (("attributes", given.attributes), ("stand_ins", given.stand_ins or ())):
        for index, attribute in enumerate(attributes):
            for spelling, name in {
                _spelling(each): each for each in (attribute.name, *attribute.aliases)
            }.items():
                if spelling in owners:
                    raise complain(
                        [key, index], f'"{name}" can\'t be told from {owners[spelling]}. Remove or rename it.'
                    )
                owners[spelling] = f'the attribute "{attribute.name}"'
    names = {_spelling(each.name): each.name for each in given.attributes}
    for index, name in enumerate(given.sensitive):
        if _spelling(name) not in names:
            near = difflib.get_close_matches(_spelling(name), names, n=1)
            hint = (
                f'Did you mean "{names[near[0]]}"?'
                if near
                else f"There are {', '.join(list(names.values())[:30])}."
            )
            raise complain(["sensitive", index], f'"{name}" is called sensitive, but is no attribute. {hint}')


def _attribute(given: OwnAttribute, *, sensitive: bool = False) -> Attribute:
    kind = "sensitive" if sensitive or given.sensitive else given.kind
    data_type = given.type or ("category" if given.values else None)
    return Attribute(given.name, kind, given.description, data_type, given.values, given.aliases)


def _not_taken(attributes: Sequence[Attribute], taken: set[str]) -> list[Attribute]:
    return [each for each in attributes if taken.isdisjoint(map(_spelling, (each.name, *each.aliases)))]


def _with_usual_aliases(attributes: Sequence[Attribute], taken: set[str]) -> Iterator[Attribute]:
    """So that code which says `sex` counts for a column called `gender`.

    Two columns of one kind, such as `race` and `ethnicity`, get none: an alias could mean either.
    """
    # In the crime domain, race is a share of the residents.
    people = [domain for domain in packaged_domains() if domain.name != "crime"]
    usual = [
        (each.name, *each.aliases) for own in people for each in own.attributes if each.kind == "sensitive"
    ]
    kinds = [
        next((names for names in usual if _spelling(each.name) in map(_spelling, names)), ())
        for each in attributes
    ]
    for attribute, names in zip(attributes, kinds, strict=True):
        added = names if attribute.kind == "sensitive" and kinds.count(names) == 1 else ()
        yield replace(
            attribute, aliases=(*attribute.aliases, *(n for n in added if _spelling(n) not in taken))
        )
