"""Time `codebias check` against pyflakes on real packages, none of which decides anything about people.

python -m benchmarks.check_speed [PACKAGE_OR_FOLDER...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

PACKAGES = ("pip", "datasets", "rich", "sklearn", "transformers")
MOST_TIMES = 3
MOST_MEGABYTES = 500


class Usage(NamedTuple):
    seconds: float
    """Of CPU, over all its processes."""
    megabytes: float
    """The peak of the largest process."""
    status: int


def measure(module: str, *arguments: str, folder: Path) -> Usage:
    # With -P, the package under test does not stand in for the installed one.
    command = [sys.executable, "-P", "-m", module, *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Usage(used.ru_utime + used.ru_stime, peak / 1e6, process.returncode)


def locate(name: str) -> tuple[str, Path]:
    """Its title and its folder."""
    if Path(name).is_dir():
        return name, Path(name).resolve()
    if not ((spec := find_spec(name)) and spec.submodule_search_locations):
        sys.exit(f"{name} is neither a folder nor an installed package.")
    distribution = packages_distributions().get(name, [name])[0]
    return f"{distribution} {version(distribution)}", Path(spec.submodule_search_locations[0])


def compare(name: str) -> bool:
    title, source = locate(name)
    with tempfile.TemporaryDirectory() as scratch:
        # A copy, so that its imports of other installed packages are not followed.
        copy = Path(scratch, source.name)
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__", "*.so", ".*"))
        files = sum(1 for _ in copy.rglob("*.py"))
        theirs = measure("pyflakes", copy.name, folder=copy.parent)
        ours = measure("codebias", "check", copy.name, folder=copy.parent)
    times = ours.seconds / theirs.seconds
    figures = (
        f"{theirs.seconds:.1f} | {ours.seconds:.1f} | {times:.1f} | {ours.megabytes:.0f} | {ours.status}"
    )
    print(f"| {title} | {files:,} | {figures} |", flush=True)
    return times <= MOST_TIMES and ours.megabytes < MOST_MEGABYTES and ours.status == 0


def main() -> None:
    print(
        f"{os.cpu_count()} cores. The target is {MOST_TIMES} times, {MOST_MEGABYTES} MB and exit status 0.\n"
    )
    print("| Package | Files | pyflakes, s | `check`, s | Times | MB | Exit |\n|---|---|---|---|---|---|---|")
    met = [compare(name) for name in sys.argv[1:] or PACKAGES]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
