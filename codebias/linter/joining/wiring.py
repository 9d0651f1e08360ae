"""Join functions that a framework joins by the names of their data sets, as Kedro's nodes and catalog do."""

import ast
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from codebias.linter.file_handlers import reader_of
from codebias.linter.joining.documents import merged, with_references
from codebias_metrics.interpreter import (
    NONE,
    Call,
    Const,
    Entries,
    Function,
    Imported,
    Items,
    Library,
    Partial,
    Table,
    Value,
    alternatives,
    any_of,
    bind,
    from_json,
    run_function,
    text_of,
)

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

LIBRARY = Library(also="kedro kedro_mlflow", needs_import=True, precedence=8)
SESSIONS = Library(also="catalog context", needs_import=True, precedence=8)
"""Kedro's notebooks are given these two variables."""
LIBRARIES = (LIBRARY, SESSIONS)
_MAKES_PIPELINES = re.compile(r"(?:create|register)_\w*pipelines?")
_ASSETS = frozenset({"asset"})
_PARAMETER = "params:"
_LOCAL_ENVIRONMENTS = ("base", "local")


class Node(NamedTuple):
    function: Value
    inputs: tuple[tuple[str | None, str], ...]
    """Each data set, after the parameter that takes it if that is named."""
    outputs: tuple[tuple[str | int | None, str], ...]
    """Each data set, after its key or position in the result. None stands for the whole result."""
    file: str


class NodeValue(Value):
    def __init__(self, node: Node) -> None:
        self.node = node


def _names(given: Value | None) -> list[tuple[Any, str]]:
    """A name such as `book@pandas` is the data set `book` in another format."""
    pairs: list[tuple[Any, Value]] = [(None, given)] if given else []
    if isinstance(given, Entries):
        pairs = list(given.content.items())
    elif isinstance(given, Items):
        pairs = list(enumerate(given.possible))
    return [(key, (text_of(name) or "").partition("@")[0]) for key, name in pairs]


@LIBRARY.function("node Node")
def _node(call: Call) -> Value:
    inputs = [(key if isinstance(key, str) else None, name) for key, name in _names(call.arg(1, "inputs"))]
    node = Node(
        call.arg(0, "func") or NONE, tuple(inputs), tuple(_names(call.arg(2, "outputs"))), call.m.file
    )
    reader_of(call).wiring.made.append(node)
    return NodeValue(node)


@LIBRARY.function("pipeline Pipeline")
def _pipeline(call: Call) -> Value:
    """A namespace renames every data set but those that the call lists."""
    namespace, renames = text_of(call.arg(None, "namespace")), {}
    for option in ("inputs", "outputs", "parameters"):
        start = _PARAMETER if option == "parameters" else ""
        for old, new in _names(call.arg(None, option)):
            key = old if isinstance(old, str) else new
            renames[start + key.removeprefix(start)] = start + new.removeprefix(start)
    if call.kwargs.get("prefix_datasets_with_namespace") == Const(False):
        namespace = None

    def renamed(name: str) -> str:
        if name in renames or not namespace or name == "parameters":
            return renames.get(name, name)
        start = _PARAMETER if name.startswith(_PARAMETER) else ""
        return f"{start}{namespace}.{name.removeprefix(start)}"

    return Items(
        NodeValue(
            Node(
                node.function,
                tuple((key, renamed(name)) for key, name in node.inputs),
                tuple((key, renamed(name)) for key, name in node.outputs),
                node.file,
            )
        )
        for node in _nodes_in(call.arg(0, "nodes", "pipe") or NONE)
    )


@SESSIONS.function("load")
def _load_from_catalog(call: Call) -> Value | None:
    name = text_of(call.first)
    return reader_of(call).wiring.data_set(name) if name else None


def _nodes_in(value: Value, depth: int = 0) -> Iterator[Node]:
    for option in alternatives(value) if depth < 6 else ():
        if isinstance(option, NodeValue):
            yield option.node
        elif isinstance(option, (Items, Entries)):
            for item in option.possible if isinstance(option, Items) else option.content.values():
                yield from _nodes_in(item, depth + 1)


class Wiring:
    """The project's nodes, each of which runs when its function or one of its outputs is needed."""

    def __init__(self, m: "ProjectReader") -> None:
        self._m = m
        self.made: list[Node] = []
        self._nodes: list[Node] | None = None
        self._results: dict[Node, Value | None] = {}
        self._assets: dict[str, Value | None] = {}

    def run_own_nodes(self) -> None:
        """Those that the checked file makes."""
        m = self._m
        if self.made and "kedro" in m.source_of(m.checked_file).code:
            own = {_code_of(node.function) for node in self.made if node.file == m.checked_file}
            for node in self._all_nodes():
                if _code_of(node.function) in own:
                    m.separately(partial(self._result, node))

    def arguments(self, function: Function, passed: Mapping[str, Value]) -> dict[str, Value]:
        """What a framework hands a function that nothing else calls."""
        if function.decorators & _ASSETS:
            names = (name for name in function.parameters if name not in passed)
            return {name: value for name in names if (value := self._asset(function, name))}
        if passed or function.owner or len(self._m.frames) > 1 or not self._m.project.around().has_catalog:
            return {}
        nodes = [node for node in self._all_nodes() if _code_of(node.function) is function.node]
        if not nodes:
            return {}
        *others, last = nodes
        for node in others:
            self._result(node)
        args, kwargs = self._inputs(last)
        if isinstance(last.function, Partial):
            args, kwargs = [*last.function.args, *args], {**last.function.kwargs, **kwargs}
        return bind(function, args, kwargs)

    def _asset(self, reader: Function, name: str) -> Value | None:
        """Dagster gives a parameter the result of the function that has its name."""
        m, around = self._m, self._m.project.around()
        if name not in self._assets:
            self._assets[name] = None
            files = around.mentioning([f"def {name}("], around.modules)
            for scope in chain([reader.scope], map(m.modules.scope_of, files)):
                if isinstance(maker := scope.find(name), Function) and maker.decorators & _ASSETS:
                    self._assets[name] = m.call(maker, [])
                    break
        value = self._assets[name]
        return value.copy() if isinstance(value, Table) else value

    def data_set(self, name: str) -> Value:
        m = self._m
        if name == "parameters" or name.startswith(_PARAMETER):
            found = _under(self._settings("parameters"), name.partition(":")[2])
            return m.unknown_argument(f"`{name}`") if found is None else from_json(found)
        values = [
            result if key is None else m.item(result, Const(key))
            for node in self._all_nodes()
            for key, output in node.outputs
            if output == name and (result := self._result(node))
        ]
        value = any_of(values) if values else self._from_catalog(name)
        return value.copy() if isinstance(value, Table) else value

    def _all_nodes(self) -> list[Node]:
        if self._nodes is None:
            m, around, self._nodes = self._m, self._m.project.around(), []
            nodes: list[Node] = []
            for file in around.mentioning(["ipeline"], around.mentioning(["kedro"], around.modules)):
                scope = m.modules.scope_of(file)
                for name, value in scope.bound().items():
                    is_maker = isinstance(value, Function) and _MAKES_PIPELINES.fullmatch(name)
                    nodes += _nodes_in(m.call(value, []) if is_maker else NONE)
            placed = {_code_of(node.function) for node in nodes}
            nodes += [node for node in self.made if _code_of(node.function) not in placed]
            self._nodes = list({(_code_of(node.function), *node[1:]): node for node in nodes}.values())
        return self._nodes

    def _inputs(self, node: Node) -> tuple[list[Value], dict[str, Value]]:
        args = [self.data_set(name) for key, name in node.inputs if key is None]
        return args, {key: self.data_set(name) for key, name in node.inputs if key is not None}

    def _result(self, node: Node) -> Value | None:
        """None while it runs, so that a cycle ends."""
        if node not in self._results:
            m, self._results[node] = self._m, None
            result = self._results[node] = m.call(node.function, *self._inputs(node))
            for key, name in node.outputs:
                if isinstance(path := self._entry(name).get("filepath"), str):
                    m.stages.save(path, result if key is None else m.item(result, Const(key)))
        return self._results[node]

    def _from_catalog(self, name: str) -> Value:
        m, entry = self._m, self._entry(name)
        kind, options = str(entry.get("type")).lower(), from_json(entry.get("load_args") or {})
        kwargs = (
            {str(key): item for key, item in options.content.items()} if isinstance(options, Entries) else {}
        )
        if "sql" in entry or ("sql" in kind and "filepath" in entry):
            query = entry.get("sql") or m.project.text_at(m.file, str(entry["filepath"]))
            return m.call(Imported("pandas.read_sql"), [from_json(query)])
        if table := entry.get("table_name") or entry.get("table"):
            return m.stored_table(str(table))
        if "filepath" not in entry:
            return m.schema.table(m.here, f"the data set `{name}`", argument=0)
        path = from_json(entry["filepath"])
        if kind.startswith(("yaml", "json")):
            return m.call(Imported("yaml.safe_load"), [path])
        if "pickle" in kind:
            return m.call(Imported("joblib.load"), [path])
        return m.call(Imported("pandas.read_excel" if "excel" in kind else "pandas.read_csv"), [path], kwargs)

    def _entry(self, name: str) -> Mapping[str, Any]:
        """A key such as `{name}_raw` stands for every data set that it matches."""
        entries = {
            str(key).partition("@")[0]: entry
            for key, entry in self._catalog.items()
            if isinstance(entry, dict)
        }
        if name in entries:
            return entries[name]
        for key in sorted((key for key in entries if "{" in key), key=len, reverse=True):
            fields = re.findall(r"\{\w+\}", key)
            pattern = "(.+)".join(map(re.escape, re.split(r"\{\w+\}", key)))
            if (found := re.fullmatch(pattern, name)) and isinstance(
                path := entries[key].get("filepath"), str
            ):
                for field, value in zip(fields, found.groups(), strict=True):
                    path = path.replace(field, value)
                return entries[key] | {"filepath": path}
        return {}

    @cached_property
    def _catalog(self) -> dict[str, Any]:
        return self._settings("catalog")

    def _settings(self, kind: str) -> dict[str, Any]:
        """Kedro reads `conf/base`, and then `conf/local`. The setting `configs` may add an environment."""
        project = self._m.project
        around = project.around()
        files = [
            file
            for environment in _LOCAL_ENVIRONMENTS
            for file in around.documents
            if re.search(rf"(?:^|/){environment}/(?:.*/)?{kind}", around.relative(file))
        ]
        files += [str(file) for file in project.settings.configs if kind in str(file)]
        content: Any = {}
        for file in files:
            content = merged(content, found) if isinstance(found := project.content(file), dict) else content
        found = with_references(content, None if kind == "globals" else self._settings("globals"))
        return found or {}


def run_component(
    m: "ProjectReader", step: Function, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    """Kubeflow gives a step a file for each output, and its task leads later steps to those."""
    outputs: dict[Hashable, Value] = {}
    passed = bind(step, args, kwargs)
    for parameter in step.node.args.args:
        name, kind = parameter.arg, ast.unparse(parameter.annotation) if parameter.annotation else ""
        if "Output" in kind and name not in passed:
            path = Const(f"artifacts/{step.name}/{name}")
            outputs[name] = Entries({"path": path, "uri": path, "metadata": Entries({})})
            passed[name] = path if "OutputPath" in kind else outputs[name]
        elif "InputPath" in kind and isinstance(given := passed.get(name), Entries):
            passed[name] = given.content.get("path", given)
    return Entries({"output": run_function(m, step, passed), "outputs": Entries(outputs)})


def _code_of(function: Value) -> object:
    """The same for each value that one definition makes."""
    while isinstance(function, Partial):
        function = function.function
    return function.node if isinstance(function, Function) else function


def _under(content: Any, keys: str) -> Any:
    if not keys or not isinstance(content, dict):
        return None if keys else content
    if keys in content:
        return content[keys]
    first, _, rest = keys.partition(".")
    return _under(content.get(first), rest)
