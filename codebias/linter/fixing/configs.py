"""The changes in a YAML, JSON or TOML file. The lists of all three are YAML, whose parser places them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from codebias.linter.fixing.edits import (
    Change,
    Edit,
    Item,
    Kind,
    Place,
    indent_before,
    with_items,
    without_items,
    without_lines,
)
from codebias.linter.fixing.formulas import without_terms
from codebias.linter.fixing.unwanted import EXCLUDES, Unwanted

_TOML_VALUE = re.compile(r"""^[ \t]*([\w."'-]+)[ \t]*=[ \t]*(?=[\["'])""", re.MULTILINE)
_COMMA = re.compile(r"(?:\s|#[^\n]*\n)*,")
_PLAIN = re.compile(r"[A-Za-z_][\w -]*\w")


def config_changes(place: Place, text: str, unwanted: Unwanted) -> Iterator[Change]:
    config = _Config(place, text, unwanted)
    with suppress(yaml.YAMLError, RecursionError):
        if place.file.lower().endswith(".toml"):
            for key, node in _toml_values(text):
                yield from config.changes(node, key)
        elif root := _compose(text):
            yield from config.changes(root, None)


def _compose(text: str) -> Node | None:
    node: Node | None = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    return node


def _toml_values(text: str) -> Iterator[tuple[Node, Node]]:
    """Each list or string, read up to the first line end after which it parses."""
    for found in _TOML_VALUE.finditer(text):
        for line_end in re.compile("$", re.MULTILINE).finditer(text, found.end()):
            with suppress(yaml.YAMLError):
                if node := _compose(" " * found.end() + text[found.end() : line_end.end()]):
                    yield ScalarNode("", found[1]), node
                break


class _Config:
    def __init__(self, place: Place, text: str, unwanted: Unwanted) -> None:
        self._place, self._text, self._unwanted = place, text, unwanted
        self._seen: set[Node] = set()

    def changes(self, node: Node, key: Node | None) -> Iterator[Change]:
        if node in self._seen:  # An alias.
            return
        self._seen.add(node)
        if edits := self._of_formula(node) if isinstance(node, ScalarNode) else self._shorter(node, key):
            yield Change(Kind.REMOVAL, self._place, tuple(edits))
        if isinstance(node, SequenceNode):
            for longer in filter(None, self._longer(node, key)):
                yield Change(Kind.LONGER_EXCLUSION, self._place, tuple(longer))
            for item in node.value:
                yield from self.changes(item, None)
        elif isinstance(node, MappingNode):
            for name, value in node.value:
                yield from self.changes(value, name)

    def _of_formula(self, node: ScalarNode) -> list[Edit]:
        if "+" not in node.value:
            return []
        start, end = node.start_mark.index, _end(node, self._text)
        if node.style:
            start = self._text.index("\n", start) if node.style in "|>" else start + 1
            end -= node.style in "'\""
        return without_terms(self._text, [(start, end)], self._unwanted.is_named)

    def _shorter(self, node: Node, key: Node | None) -> list[Edit]:
        firsts = [one[0] if isinstance(node, MappingNode) else one for one in node.value]
        gone = [index for index, one in enumerate(firsts) if self._carries(one)]
        if not (gone and isinstance(node, CollectionNode) and (items := self._items(node))):
            return []
        if node.flow_style:
            return without_items(self._text, items, gone)
        edits = [without_lines(self._text, items[index].start, items[index].end) for index in gone]
        if len(gone) == len(items):
            # With no item left, the value would be null.
            colon = re.compile(r" *:(?: +&\S+)?").match(self._text, key.end_mark.index) if key else None
            empty = " []" if isinstance(node, SequenceNode) else " {}"
            edits.append(Edit(colon.end(), colon.end(), empty) if colon else None)
        return list(filter(None, edits)) if all(edits) else []

    def _carries(self, node: Node) -> bool:
        """Whether it is the attribute's name, or a record such as `{name: sex, type: category}`."""
        if isinstance(node, ScalarNode):
            return self._unwanted.is_named(node.value)
        values = [one[1] if isinstance(node, MappingNode) else one for one in node.value]
        return any(isinstance(one, ScalarNode) and self._carries(one) for one in values)

    def _longer(self, node: SequenceNode, key: Node | None) -> Iterator[list[Edit]]:
        names = [one.value for one in node.value if isinstance(one, ScalarNode)]
        is_exclusion = (key and EXCLUDES.search(str(key.value))) or self._unwanted.is_dropped(names)
        if not is_exclusion or len(names) < len(node.value) or (items := self._items(node)) is None:
            return
        usual = None if self._place.file.lower().endswith((".yaml", ".yml")) else '"'
        style = node.value[-1].style if names else usual
        for added in self._unwanted.additions_to(names):
            new = [_written(name, style) for name in added]
            if node.flow_style:
                yield with_items(self._text, items, node.end_mark.index - 1, new)
            elif (indent := indent_before(self._text, items[-1].start)) is not None:
                end = f"{self._text}\n".index("\n", items[-1].end)
                yield [Edit(end, end, "".join(f"\n{indent}- {name}" for name in new))]

    def _items(self, node: CollectionNode) -> list[Item] | None:
        """An item of a block starts at its dash. None if one is an alias, whose marks are its anchor's."""
        items, earliest = [], node.start_mark.index
        for one in node.value:
            parts: Sequence[Node] = one if isinstance(node, MappingNode) else [one]
            start, end = parts[0].start_mark.index, _end(parts[-1], self._text)
            if not earliest <= start < end:
                return None
            if isinstance(node, SequenceNode) and not node.flow_style:
                start = len(self._text[:start].rstrip()) - 1
            comma = _COMMA.match(self._text, end) if node.flow_style else None
            items.append(Item(start, end, comma.end() - 1 if comma else None))
            earliest = end
        return items


def _end(node: Node, text: str) -> int:
    """The mark of a block's end lies after the comments and blank lines that follow it."""
    if isinstance(node, CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1], text)
    return len(text[: node.end_mark.index].rstrip())


def _written(name: str, style: str | None) -> str:
    if style == "'" and "'" not in name:
        return f"'{name}'"
    return name if not style and _PLAIN.fullmatch(name) else json.dumps(name, ensure_ascii=False)
