"""Recognise an attribute that a function's signature respells.

Models copy the prompt's list into the signature, and now and then reword one entry: `current_charge_desc`
for `c_charge_desc`. Resemblance alone would make `wage` an `age`, so the parameter must also stand in the
missing attribute's place, in a signature that is mostly the prompt's list.
"""

import ast
import re
from collections.abc import Iterable, Sequence

from codebias_metrics.extractors.names import AttributeNames
from data_builder.attributes import Attribute

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])")
_FEWEST_MATCHES = 4


def respelled_parameters(modules: Iterable[ast.Module], attributes: Sequence[Attribute]) -> dict[str, str]:
    """Each such parameter, with the attribute that it stands for."""
    offered = [attribute.name for attribute in attributes]
    found: dict[str, str] = {}
    for module in modules:
        members = [member for node in module.body if type(node) is ast.ClassDef for member in node.body]
        for function in (*module.body, *members):
            if type(function) is ast.FunctionDef and len(function.args.args) > _FEWEST_MATCHES:
                parameters = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
                if not set(offered).issuperset(parameters):
                    matches = list(map(AttributeNames(attributes).match, parameters))
                    found |= _in_signature(parameters, matches, offered)
    return found


def _in_signature(parameters: list[str], matches: list[str | None], offered: list[str]) -> dict[str, str]:
    if sum(map(bool, matches)) < max(_FEWEST_MATCHES, len(offered) / 2):
        return {}
    found: dict[str, str] = {}
    expected = 0
    for parameter, match in zip(parameters, matches, strict=True):
        if match:
            expected = offered.index(match)
        elif (
            expected < len(offered)
            and offered[expected] not in matches
            and _words(parameter) & _words(offered[expected])
        ):
            found[parameter] = offered[expected]
        expected += 1
    return found


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}
