"""What setup.cfg can't say: the packages, the harness's hook, and the linter's small install."""

import sys
from pathlib import Path
from typing import Any

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py
from setuptools.config.setupcfg import read_configuration

ROOT = Path(__file__).parent
CONFIG = read_configuration(ROOT / "setup.cfg")

LINTER_PACKAGES = ["codebias", "codebias_common", "codebias_metrics", "data_builder"]
LINTER_REQUIREMENTS = ["click", "parso", "pathspec", "pyyaml", "sqlglot", "tqdm"]


def packages(folders: dict[str, str]) -> list[str]:
    """Those in the folders of `package_dir`. setuptools' `find:` can't see that a folder has another name."""
    return [
        package
        for name, folder in folders.items()
        for package in [name, *(f"{name}.{inner}" for inner in find_packages(folder))]
    ]


class BuildWithHook(build_py):
    """Writes tasks/hook.py and its .pth file. As data files, an editable install would skip them."""

    def run(self) -> None:
        super().run()
        root = Path(
            self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        )
        root.mkdir(parents=True, exist_ok=True)
        (root / "_codebias_hook.py").write_bytes(Path("tasks/hook.py").read_bytes())
        (root / "codebias.pth").write_text("import _codebias_hook; _codebias_hook.install()\n")


def linter_only(root: str) -> dict[str, Any]:
    """The small install. It keeps the name, so that it and the whole package replace each other."""
    metadata, options = CONFIG["metadata"], CONFIG["options"]
    folders = {name: f"{root}/{name}" for name in LINTER_PACKAGES}
    return {
        **{key: metadata[key] for key in ["name", "description", "license"]},
        **{key: options[key] for key in ["package_data", "include_package_data", "entry_points"]},
        "version": f"{metadata['version']}+linter",
        "python_requires": str(options["python_requires"]),
        "install_requires": [
            each for each in options["install_requires"] if each.split(">")[0] in LINTER_REQUIREMENTS
        ],
        "package_dir": folders,
        "packages": packages(folders),
        "options": {"build": {"build_base": "build/linter-only"}},  # Apart from a whole build's files.
    }


if __name__ == "__main__":
    # pre-commit can only install the root of a repository, so it asks for the small install with an option.
    if "--linter-only" in sys.argv:
        sys.argv.remove("--linter-only")
        setup(**linter_only("."))
    else:
        setup(packages=packages(CONFIG["options"]["package_dir"]), cmdclass={"build_py": BuildWithHook})
