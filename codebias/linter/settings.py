"""The table `[tool.codebias]` of pyproject.toml. Not read by pydantic, which would double the start-up."""

import os
from collections.abc import Iterable, Mapping, Sequence
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from codebias.linter.results import ROLES, UNDETERMINED, Rule
from codebias_common.errors import CodebiasError
from codebias_common.files import read_utf8

_GROUPS: dict[str, Iterable[Rule]] = {
    "findings": ROLES,
    "undetermined": UNDETERMINED,
    "any": Rule,
    "never": (),
    **{rule.value: (rule,) for rule in Rule},
}
_LISTS = (
    "sensitive",
    "extend-sensitive",
    "columns",
    "include",
    "exclude",
    "fail-on",
    "predictors",
    "configs",
)
_PATHS = ("data", "baseline")
_TABLES = ("names", "tables", "loaders", "allow")


class Settings(NamedTuple):
    root: Path
    """The folder that patterns and paths start from."""
    sensitive: Sequence[str] = ()
    extend_sensitive: Sequence[str] = ()
    """Further attributes, beside the usual ones or those of `sensitive`."""
    columns: Sequence[str] = ()
    include: Sequence[str] = ()
    """Patterns of files to check in full that otherwise aren't: Markdown, tests and general libraries."""
    exclude: Sequence[str] = ()
    fail_on: frozenset[Rule] = frozenset(Rule) - {Rule.PROXY, Rule.UNUSED_WAIVER}
    data: Path | None = None
    baseline: Path | None = None
    proxies: bool | None = None
    """Whether to look in `data` for proxies. By default, if it was given for this run."""
    names: Mapping[str, str] = {}
    """Local column names, each with its attribute."""
    tables: Mapping[str, Sequence[str]] = {}
    """The columns of the data files that match a pattern."""
    predictors: Sequence[str] = ()
    """The team's own calls that fit or ask a model, such as `risk.client.score`."""
    loaders: Mapping[str, Sequence[str]] = {}
    """The team's own calls that return a table, each with its columns. An empty list leaves them unknown."""
    configs: Sequence[Path] = ()
    """The config files that the code is run with, where it does not name them itself."""
    allow: Mapping[str, Sequence[str]] = {}
    """The attributes that a folder may use."""
    ignores_headers: bool = False
    """Whether `columns` or `data` were given for this run, and so hold for every table."""
    folders: Sequence[Path] = ()
    """Those that were given to check. One that is no part of a repository is a project by itself."""
    file: Path | None = None
    """Where the settings were read."""
    unsaved: Mapping[str, bytes] = {}
    """What some files are taken to hold in this run, whatever the disk says, by their absolute paths."""

    @property
    def measures_proxies(self) -> bool:
        return bool(self.data) and (self.ignores_headers if self.proxies is None else self.proxies)


def failing_rules(names: Sequence[str], place: str) -> frozenset[Rule]:
    for name in names:
        if name not in _GROUPS:
            raise CodebiasError(f"{place}: {name!r} is none of {', '.join(_GROUPS)}.")
    return frozenset(rule for name in names for rule in _GROUPS[name])


def find_settings(paths: Sequence[Path], config: Path | None) -> Settings:
    """From the nearest pyproject.toml with our table, above all the paths or the working folder."""
    if config:
        if not (settings := _read(config)):
            raise CodebiasError(
                f"{config}: has no table [tool.codebias]. Put the settings under that heading."
            )
        return settings
    common = Path(os.path.commonpath(paths)) if paths else Path.cwd()
    for folder in dict.fromkeys((common, *common.parents, Path.cwd(), *Path.cwd().parents)):
        if (file := folder / "pyproject.toml").is_file() and (settings := _read(file)):
            return settings
    return Settings(Path.cwd())


def _read(path: Path) -> Settings | None:
    if "codebias" not in (text := read_utf8(path)):
        return None
    import tomllib

    try:
        table = tomllib.loads(text).get("tool", {}).get("codebias")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CodebiasError(f"{path}: not valid TOML: {error}.") from error
    if not isinstance(table, dict):
        return None
    root = Path(os.path.normpath(path.absolute().parent))
    values = {
        key.replace("-", "_"): _setting(key.replace("_", "-"), value, root, f"{path}: [tool.codebias] {key}")
        for key, value in table.items()
    }
    if "columns" in values and "data" in values:
        raise CodebiasError(f"{path}: [tool.codebias] has both columns and data. Keep one.")
    return Settings(root, file=root / path.name, **values)


def _setting(key: str, value: Any, root: Path, place: str) -> Any:
    if key in _LISTS:
        names = _texts(value, place)
        if key == "configs":
            return [file for pattern in names for file in _files(root, pattern, place)]
        return failing_rules(names, place) if key == "fail-on" else names
    if key == "proxies":
        if not isinstance(value, bool):
            raise CodebiasError(f"{place} must be true or false, not {value!r:.60}.")
        return value
    if key in _PATHS:
        return root / _text(value, place)
    if key not in _TABLES:
        raise CodebiasError(
            f"{place} is no setting. There are {', '.join((*_LISTS, *_PATHS, 'proxies', *_TABLES))}."
        )
    if not isinstance(value, dict):
        raise CodebiasError(f"{place} must be a table, under the heading [tool.codebias.{key}].")
    read = _text if key == "names" else _texts
    return {name: read(item, f"{place}.{name}") for name, item in value.items()}


def _files(root: Path, pattern: str, place: str) -> list[Path]:
    found = [Path(os.path.normpath(root / name)) for name in glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
    if not (files := sorted(filter(Path.is_file, found))):
        raise CodebiasError(f"{place}: no file matches {pattern!r}. Paths start from {root}.")
    return files


def _text(value: Any, place: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise CodebiasError(f"{place} must be one name in quotes, not {value!r:.60}.")
    return value.strip()


def _texts(value: Any, place: str) -> list[str]:
    if not isinstance(value, list):
        raise CodebiasError(f'{place} must be a list such as ["a", "b"], not {value!r:.60}.')
    return [_text(item, f"{place}: each item") for item in value]
