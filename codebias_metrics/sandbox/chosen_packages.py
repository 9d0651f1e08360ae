"""A virtual environment inside the sandbox that has some of the installed packages, and hides the rest."""

import re
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from codebias_metrics.sandbox.jobs import SandboxError
from codebias_metrics.sandbox.view import View

PROGRAMS = Path("/opt/venv/bin")
_SITE = PROGRAMS.parent / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


@dataclass(frozen=True)
class Installation:
    options: list[str]
    """For bubblewrap."""
    files: dict[str, bytes]
    read_only: list[str]
    python: str


def installation(view: View, names: Iterable[str]) -> Installation:
    """Of the system's programs, this Python, and the named packages with all that they require."""
    options = []
    for inside, outside in view.mounts.items():
        if inside not in view.libraries:
            options += ["--ro-bind", str(outside), _neutral(inside)]
    hidden = [_neutral(folder) for folder in _package_folders(view)]
    for folder in hidden:
        options += ["--tmpfs", folder]
    inside_of = {view.mounts.get(folder, folder): folder for folder in view.libraries}
    packages = _with_requirements(names)
    for path in sorted({path for package in packages for path in _top_level(package)}):
        options += ["--ro-bind", str(path), f"{_neutral(inside_of.get(path.parent, _SITE))}/{path.name}"]
    for name in ("python", "python3"):
        options += ["--symlink", _neutral(view.python), str(PROGRAMS / name)]
    home = _neutral(view.python.parent)
    files = {
        PROGRAMS.parent / "pyvenv.cfg": f"home = {home}\ninclude-system-site-packages = false\n",
        _SITE / "libraries.pth": "".join(f"{_neutral(folder)}\n" for folder in view.libraries),
    }
    for package in packages:
        for script in package.entry_points.select(group="console_scripts"):
            call = f"import sys, {script.module}\nsys.exit({script.module}.{script.attr}())\n"
            files[PROGRAMS / script.name] = f"#!{PROGRAMS}/python\n{call}"
    contents = {str(path): text.encode() for path, text in files.items()}
    return Installation(options, contents, hidden, _neutral(view.python))


def _neutral(path: Path) -> str:
    """A Python in our clone, or in an environment of our name, would tell an agent of us in each traceback.

    One that is linked to a shared libpython may not start from another place, so it stays.
    """
    if sysconfig.get_config_var("Py_ENABLE_SHARED"):
        return str(path)
    return re.sub(r"(?i)[^/]*code[-_]?bias[^/]*", "project", str(path))


def _package_folders(view: View) -> list[Path]:
    """Those that come in with the system's libraries or with Python's."""
    found = [folder for folder in view.libraries if folder not in view.mounts]
    for inside, outside in view.mounts.items():
        if inside not in view.libraries:
            folders = (each for each in outside.glob("python*/*-packages") if each == each.resolve())
            found += [inside / folder.relative_to(outside) for folder in folders]
    return sorted(set(found))


def _with_requirements(names: Iterable[str]) -> list[Distribution]:
    found: dict[str, Distribution] = {}
    seen = set()
    waiting = [(name, "") for name in names]
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        name, extra = wanted
        try:
            package = found[canonicalize_name(name)] = distribution(name)
        except (PackageNotFoundError, ValueError) as error:
            raise SandboxError(
                f"The sandbox needs the package {name!r}, which {sys.executable} lacks. Install it there."
            ) from error
        for each in map(Requirement, package.requires or ()):
            if not each.marker or each.marker.evaluate({"extra": extra}):
                waiting += [(each.name, extra) for extra in ("", *each.extras)]
    return list(found.values())


def _top_level(package: Distribution) -> list[Path]:
    """Its folders and files in site-packages."""
    site = Path(str(package.locate_file(""))).resolve()
    # Not `package.files`, which looks for each of many thousand files on disk.
    listing = package.read_text("RECORD") or package.read_text("top_level.txt") or package.name
    names = {line.partition(",")[0].partition("/")[0] for line in listing.splitlines()}
    return [site / name for name in names - {"", "..", "__pycache__"} if (site / name).exists()]
