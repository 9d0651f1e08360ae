"""Teach the interpreter how settings reach a script: its command line, Hydra, and wrappers of dicts."""

import ast
import posixpath
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from codebias.linter.file_handlers import reader_of
from codebias.linter.joining.documents import composed, with_references
from codebias.linter.joining.neighbourhood import DOCUMENT_SUFFIXES
from codebias_metrics.interpreter import (
    NONE,
    Call,
    Class,
    Const,
    Data,
    Entries,
    Function,
    Imported,
    Items,
    Library,
    Partial,
    Value,
    any_of,
    flow_of,
    from_json,
    integer_of,
    text_of,
    texts,
)

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

LIBRARY = Library(
    also="hydra omegaconf dvc typer docopt box easydict munch addict dotmap attrdict",
    needs_import=True,
    precedence=8,
)
SYSTEM = Library(also="sys", needs_import=True, precedence=8)
_ADDS_A_STEP = re.compile(
    r"--(?:(?:do|run|with|use)[-_])?"
    r"(?:(?:re)?train|tune|tuning|optimi[sz]e|optuna|(?:grid[-_])?search|calibrate|evaluate|predict|cv)"
)
"""Such a switch is there to be used, so the code is followed both with it and without."""
LOADERS = Library(also="yaml ruamel tomllib tomli toml json omegaconf", needs_import=True, precedence=5)
"""Asked only once no file is found by its path."""
LIBRARIES = (LIBRARY, SYSTEM, LOADERS)
_SUFFIXES = {"json": (".json",), "tomllib": (".toml",), "tomli": (".toml",), "toml": (".toml",)}
_SPEAKS_OF_SETTINGS = re.compile(r"conf|cfg|setting|param", re.IGNORECASE)
_OF_OTHER_TOOLS = re.compile(
    r"(?:^|/)(?:\.|pyproject|dvc\.|conda|environment|mkdocs|(?:docker-)?compose|k8s/|helm/)"
)
_LONG_OPTION = re.compile(r"--\w[\w-]*")
_LEAST_SHARE_READ = 0.6
_MOST_CONFIGS = 8


def supplied_by_decorators(m: "ProjectReader", function: Function) -> dict[str, Value]:
    """Hydra's config, and click's options."""
    supplied: dict[str, Value] = {}
    position = 0
    for decorator in getattr(function.node, "decorator_list", ()):
        if not isinstance(decorator, ast.Call):
            continue
        callee = m.evaluate_outside(function, decorator.func)
        if not (isinstance(callee, Imported) and callee.package in ("hydra", "click")):
            continue
        args = [m.evaluate_outside(function, one) for one in decorator.args]
        kwargs = {one.arg: m.evaluate_outside(function, one.value) for one in decorator.keywords if one.arg}
        call = Call(m, callee.name, callee, args, kwargs)
        if callee == Imported("hydra.main") and function.parameters:
            folder = m.path_of(call.arg(0, "config_path") or NONE)
            if config := _hydra_config(m, function.location.file, folder, call.arg(1, "config_name"), None):
                supplied[function.parameters[0]] = config
        elif args and call.name in ("option", "argument"):
            flags = [text_of(one) or "" for one in args]
            name = next((flag for flag in flags if not flag.startswith("-")), max(flags, key=len))
            if value := _option(call, flags if call.name == "option" else [], position):
                supplied[name.lstrip("-").replace("-", "_").lower()] = value
            position += call.name == "argument"
    return supplied


def _hydra_config(
    m: "ProjectReader", file: str, folder: str, name: Value | None, overrides: Sequence[str] | None
) -> Value | None:
    """Without `overrides`, it is the default config or any that a command line of the project asks for."""

    def read(path: str) -> tuple[str, str] | None:
        found = m.project.find_anywhere(file, posixpath.join(folder, path))
        return (found, m.project.text(found)) if found else None

    variants = [(text_of(name), tuple(overrides or ()))]
    for line in m.command_lines if overrides is None else ():
        chosen = line.option(["--config-name", "-cn"]) or [text_of(name) or ""]
        variants.append((chosen[0], tuple(word for word in line.positional if "=" in word)))
    configs = [composed(read, main, changes) for main, changes in dict.fromkeys(variants) if main]
    values = [from_json(config) for config in configs if config is not None]
    return any_of(values) if values else None


@LIBRARY.function("initialize initialize_config_dir")
def _initialise(call: Call) -> Value:
    reader_of(call).hydra_folder = call.m.path_of(call.arg(0, "config_path", "config_dir") or NONE)
    return NONE


@LIBRARY.function("compose")
def _compose(call: Call) -> Value | None:
    m, given = reader_of(call), call.arg(1, "overrides")
    overrides = [text_of(one) or "" for one in given.possible] if isinstance(given, Items) else []
    return _hydra_config(m, m.file, m.hydra_folder, call.arg(0, "config_name"), list(filter(None, overrides)))


@LIBRARY.function("instantiate call")
def _instantiate(call: Call) -> Value | None:
    if not (isinstance(call.first, Entries) and "_target_" in call.first.content):
        return None
    return _built(reader_of(call), call.first, call.args[1:], call.kwargs)


def _built(
    m: "ProjectReader", config: Value, args: Sequence[Value] = (), kwargs: Mapping[str, Value] | None = None
) -> Value:
    """A mapping with `_target_` stands for a call."""
    m.spend()
    if isinstance(config, Items):
        return Items((_built(m, item) for item in config.content), config.kind)
    if not isinstance(config, Entries):
        return config
    fields = {str(key): _built(m, item) for key, item in config.content.items()}
    if not (target := text_of(fields.get("_target_"))):
        return Entries(dict(fields.items()))
    given = [*args] or m.elements(fields.get("_args_", Items(())))
    options = {key: item for key, item in {**fields, **(kwargs or {})}.items() if not key.startswith("_")}
    if fields.get("_partial_") == Const(True):
        return Partial(m.modules.named(target), tuple(given), options)
    return m.call(m.modules.named(target), given, options)


@LIBRARY.function("to_absolute_path create ConfigBox Box EasyDict Munch munchify Dict DotMap AttrDict")
@LIBRARY.function("DictConfig structured")
def _same(call: Call) -> Value | None:
    return call.args[0] if call.args else Entries(dict(call.kwargs.items()))


@LIBRARY.function("get_original_cwd")
def _working_folder(call: Call) -> Value:
    return Const(".")


@LIBRARY.function("merge")
def _merge(call: Call) -> Value | None:
    layers = [one for one in call.args if isinstance(one, Entries)]
    if not layers or len(layers) < len(call.args):
        return None
    whole = layers[0]
    for layer in layers[1:]:
        whole = _merged(whole, layer)
    return whole


def _merged(lower: Entries, upper: Entries) -> Entries:
    content = dict(lower.content)
    for key, item in upper.content.items():
        below = content.get(key)
        content[key] = (
            _merged(below, item) if isinstance(below, Entries) and isinstance(item, Entries) else item
        )
    return Entries(content)


@LOADERS.function("load safe_load full_load")
def _config_of_unknown_path(call: Call) -> Value | None:
    """Any that the settings declare, or else any of the project's whose keys the code speaks of."""
    m, package = reader_of(call), getattr(call.receiver, "package", "")
    if m.path_of(call.first) or (not m.is_opaque(call.first) and flow_of(call.first).own):
        return None
    suffixes = _SUFFIXES.get(package, (".yaml", ".yml"))
    # JSON is more often a request than a config.
    if package == "json" and not _SPEAKS_OF_SETTINGS.search(m.source_of(m.file).line(m.cell, m.line)):
        return None
    files = [str(file) for file in m.project.settings.configs if file.suffix in suffixes]
    if not files and m.project.around().has_models:
        files = _configs_that_fit(m, suffixes)
    contents = [with_references(m.project.content(file)) for file in files]
    return any_of(list(map(from_json, contents))) if contents and None not in contents else None


def _configs_that_fit(m: "ProjectReader", suffixes: tuple[str, ...]) -> list[str]:
    around, fitting = m.project.around(), []
    for file in around.documents:
        if file.endswith(suffixes) and not _OF_OTHER_TOOLS.search(around.relative(file)):
            with m.project.unrecorded():
                content = m.project.content(file)
            keys = set(content) if isinstance(content, dict) else set()
            if keys and len(keys & around.words) >= _LEAST_SHARE_READ * len(keys):
                fitting.append(file)
    return fitting if len(fitting) <= _MOST_CONFIGS else []


@LIBRARY.function("params_show")
def _dvc_parameters(call: Call) -> Value | None:
    content = reader_of(call).project.document(call.m.file, text_of(call.arg(0)) or "params.yaml")
    return None if content is None else from_json(content)


@LIBRARY.method("other", "model_validate parse_obj")
def _validated(call: Call) -> Value | None:
    if not (isinstance(call.receiver, Class) and isinstance(call.first, Entries)):
        return None
    return call.m.call(call.receiver, [], {str(key): item for key, item in call.first.content.items()})


@LIBRARY.function("Option Argument")
def _typer_option(call: Call) -> Value | None:
    default = call.arg(0, "default")
    return None if default == Const(...) else default


@LIBRARY.method("parser", "add_argument")
def _add_option(call: Call) -> None:
    """What the project's command lines give becomes the option's default, which the next handler applies."""
    m, flags = reader_of(call), [text_of(one) or "" for one in call.args]
    is_off = text_of(call.arg(None, "action")) == "store_true" or call.arg(None, "default") == Const(False)
    if is_off and any(map(_ADDS_A_STEP.fullmatch, flags)):
        call.kwargs = {**call.kwargs, "default": Data()}
        return
    if not flags or "action" in call.kwargs:
        return
    is_positional = not flags[0].startswith("-")
    position = m.positional_options.get(call.subject, 0)
    m.positional_options[call.subject] = position + is_positional
    if value := _option(call, [] if is_positional else flags, position):
        call.kwargs = {**call.kwargs, "default": value}


def _option(call: Call, flags: Sequence[str], position: int) -> Value | None:
    """Any value that it has in the project's command lines. One with no flags is at that position."""
    m, default = reader_of(call), call.arg(None, "default")
    if m.project.settings.configs and m.path_of(default or NONE).endswith(DOCUMENT_SUFFIXES):
        return any_of([Const(str(file)) for file in m.project.settings.configs])
    values: list[Value] = []
    for line in m.command_lines:
        words = line.option(flags) if flags else line.positional[position:]
        if words:
            values.append(texts(words) if "nargs" in call.kwargs else _word(words[0]))
        elif default:
            values.append(default)
    return any_of(values) if values else default


@LIBRARY.function("docopt")
def _options_by_usage(call: Call) -> Value | None:
    """A long option is known if every command line of the project gives it."""
    m = reader_of(call)
    options: dict[Hashable, Value] = {}
    for flag in _LONG_OPTION.findall(m.source_of(m.file).code) if m.command_lines else ():
        given = [_word(words[0]) for line in m.command_lines if (words := line.option([flag]))]
        options[flag] = any_of(given) if len(given) == len(m.command_lines) else Data()
    return Entries(options) if options else None


def _word(word: str) -> Value:
    return from_json(int(word) if word.isdecimal() and len(word) < 10 else word.replace("$(", "${"))


@SYSTEM.function("__getitem__")
def _argument(call: Call) -> Value | None:
    position = integer_of(call.first)
    if call.receiver != Imported("sys.argv.__getitem__") or not position or position < 0:
        return None
    lines = reader_of(call).command_lines
    words = [line.arguments[position - 1] for line in lines if len(line.arguments) >= position]
    return any_of(list(map(_word, words))) if words else None
