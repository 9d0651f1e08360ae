"""Read the syntax of Python 3.12 and later as a tree of Python 3.11, so that every version reads alike.

A template string becomes an f-string, a type alias an assignment, and type parameters are erased. None of
these changes where a value flows. Every statement keeps its line.
"""

import ast
import re

OLDEST_PYTHON = (3, 11)

_STRING_START = r"(?:\b(?P<prefix>[rRbBuUfFtT]{1,2}))?(?P<quote>\"\"\"|'''|\"|')"
_IN_CODE = re.compile(
    rf"(?m)#.*|{_STRING_START}"
    r"|^(?P<indent>[ \t]*)type +(?P<alias>\w+) *(?=[\[=])"
    r"|\b(?:def|class) +(?P<generic>\w+) *(?=\[)"
    r"|^(?P<clause>[ \t]*except\b\*?) *(?P<errors>(?:[\w.]+ *, *)+(?:[\w.]+\.\w+|[A-Z]\w+)) *(?=:)"
    r"|^(?P<margin>[ \t]*)lazy +(?=import |from )"
)
_IN_EXPRESSION = re.compile(rf"#.*|{_STRING_START}|!=|[()\[\]{{}}:!]")
_IN_STRING = re.compile(r"\\N\{[^}]*\}|\\[^{}]|\"\"\"|'''|[\"'{}\n]")
_MAY_BE_NEWER = re.compile(r"[fFtT][rR]?[\"']|type |(?:def|class) +\w+ *\[|except|lazy ")
_FIELD = "__field_{}__"


def parse_newer(source: str) -> ast.Module | None:
    """None if the source has no newer syntax. Raises what `ast.parse` raises."""
    if not _MAY_BE_NEWER.search(source):
        return None
    lowering = _Lowering(source)
    lowered = lowering.lowered()
    return None if lowered == source else lowering.finish(ast.parse(lowered, feature_version=OLDEST_PYTHON))


class _Lowering:
    """Rewrites the text until Python 3.11 can parse it, and then completes the tree."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._fields: dict[str, tuple[str, int]] = {}
        """For each name that stands in for an f-string's expression, that expression and its position."""
        self._parameters: dict[str, set[str]] = {}
        """The type parameters of each generic function, class and alias."""
        self._aliases: set[str] = set()

    def lowered(self) -> str:
        pieces, done = [], 0
        while found := _IN_CODE.search(self._source, done):
            text, end = self._rewritten(found)
            pieces += [self._source[done : found.start()], text]
            done = end
        return "".join([*pieces, self._source[done:]])

    def _rewritten(self, found: re.Match[str]) -> tuple[str, int]:
        """What replaces the source from the start of `found`, and up to where."""
        if found["quote"]:
            return self._string(found)
        if found["alias"]:
            self._aliases.add(found["alias"])
            return self._without_parameters(found["alias"], found["indent"] + found["alias"], found.end())
        if found["generic"]:
            return self._without_parameters(found["generic"], found[0], found.end())
        if found["errors"]:
            return f"{found['clause']} ({found['errors']})", found.end()
        return found[0] if found["margin"] is None else found["margin"], found.end()

    def _without_parameters(self, name: str, before: str, start: int) -> tuple[str, int]:
        if self._source[start] != "[":
            return before, start
        end = self._end_of_expression(start + 1, "]") + 1
        listed = self._source[start:end]
        self._parameters.setdefault(name, set()).update(re.findall(r"[\[,]\s*\**([A-Z_]\w*)", listed))
        return before + " \\\n" * listed.count("\n"), end

    def _string(self, start: re.Match[str]) -> tuple[str, int]:
        prefix, quote = (start["prefix"] or "").lower().replace("t", "f"), start["quote"]
        pieces, position, open_fields = [prefix + quote], start.end(), 0
        while found := _IN_STRING.search(self._source, position):
            token, before = found[0], self._source[position : found.start()]
            position = found.end()
            if token.startswith(quote):
                text, end = "".join([*pieces, before, quote]), found.start() + len(quote)
                lines_lost = self._source.count("\n", start.start(), end) - text.count("\n")
                return text + ' \\\n""' * lines_lost, end
            if token == "\n" and len(quote) == 1:
                break
            pieces += [before, token]
            if "f" not in prefix or token not in "{}":
                continue
            if not open_fields and self._source.startswith(token, position):
                pieces.append(token)
                position += 1
            elif token == "}":
                open_fields = max(0, open_fields - 1)
            else:
                open_fields += 1
                stand_in, position = self._field(position)
                pieces.append(stand_in)
        raise SyntaxError("unterminated string")

    def _field(self, start: int) -> tuple[str, int]:
        end = self._end_of_expression(start, "}:!")
        written = self._source[start:end]
        expression = written.rstrip()
        name = _FIELD.format(len(self._fields))
        self._fields[name] = expression.removesuffix("="), start
        if expression.endswith("="):
            return name + "=" + written[len(expression) :].replace("\n", ""), end
        return name, end

    def _end_of_expression(self, position: int, stops: str) -> int:
        """Where the first of `stops` is that stands in no bracket, string or comment."""
        depth = 0
        while found := _IN_EXPRESSION.search(self._source, position):
            token, position = found[0], found.end()
            if found["quote"]:
                _, position = self._string(found)
            elif not depth and token in set(stops):
                return found.start()
            elif token in ("(", "[", "{"):
                depth += 1
            elif token in (")", "]", "}"):
                depth -= 1
        raise SyntaxError("unclosed bracket")

    def finish(self, module: ast.Module) -> ast.Module:
        for node in list(ast.walk(module)):
            if isinstance(node, ast.JoinedStr):
                self._restore_fields(node)
        if self._parameters or self._aliases:
            self._erase_types(module)
        return module

    def _restore_fields(self, string: ast.JoinedStr) -> None:
        for part in string.values:
            if isinstance(part, ast.FormattedValue) and isinstance(part.value, ast.Name):
                expression, position = self._fields[part.value.id]
                part.value = _parse_expression(expression, self._source.count("\n", 0, position))
            elif isinstance(part, ast.Constant) and isinstance(part.value, str):
                # `f"{age=}"` spells its expression out.
                name = part.value[part.value.rfind("__field_") :].partition("=")[0]
                if name in self._fields:
                    part.value = part.value.replace(name, self._fields[name][0])

    def _erase_types(self, module: ast.Module) -> None:
        defined_on = {
            name: node.lineno
            for node in ast.walk(module)
            if isinstance(node, ast.stmt) and (name := _name_defined_by(node))
        }
        for node in list(ast.walk(module)):
            name = _name_defined_by(node)
            parameters = self._parameters.get(name, set())
            if isinstance(node, ast.Assign) and name in self._aliases:
                # An alias is evaluated lazily, so it may name itself, or what comes later.
                named = {inner.id for inner in ast.walk(node.value) if isinstance(inner, ast.Name)}
                later = {each for each in named if defined_on.get(each, 0) >= node.lineno}
                node.value = _object_if_it_names(parameters | later, node.value)
            elif parameters and not isinstance(node, ast.Assign):
                _erase_parameters(node, parameters)
        functions = {node.name for node in ast.walk(module) if isinstance(node, ast.FunctionDef)}
        _TypeArgumentEraser(self._parameters.keys() - functions).visit(module)


def _parse_expression(text: str, lines_before: int) -> ast.expr:
    source = f"({text}\n)"
    module = parse_newer(source) or ast.parse(source, feature_version=OLDEST_PYTHON)
    match module.body:
        case [ast.Expr(expression)] if text.strip():
            return ast.increment_lineno(expression, lines_before)
    raise SyntaxError("no expression in an f-string's field")


def _name_defined_by(node: ast.AST) -> str:
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Assign([ast.Name(name)]):
            return name
    return ""


def _erase_parameters(definition: ast.AST, parameters: set[str]) -> None:
    for node in ast.walk(definition):
        for field in ("annotation", "returns"):
            if annotation := getattr(node, field, None):
                setattr(node, field, _object_if_it_names(parameters, annotation))
    variables = {
        node.id for node in ast.walk(definition) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store
    }
    variables |= {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and node.id in parameters - variables:
            node.id = "object"


def _object_if_it_names(names: set[str], node: ast.expr) -> ast.expr:
    if any(isinstance(inner, ast.Name) and inner.id in names for inner in ast.walk(node)):
        return ast.copy_location(ast.Name("object", ast.Load()), node)
    return node


class _TypeArgumentEraser(ast.NodeTransformer):
    """Turns `Box[int]` into `Box`, which no longer takes type arguments."""

    def __init__(self, generics: set[str]) -> None:
        self._generics = generics

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self._generics:
            return node.value
        return self.generic_visit(node)
