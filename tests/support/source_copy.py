"""A copy of the project's source, for tests that extend the project as a contributor would."""

import os
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).parents[2]


def package_folders():
    """The name of the package that each source folder installs as, by folder."""
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    pairs = (line.split("=") for line in config["options"]["package_dir"].strip().splitlines())
    return {folder.strip(): package.strip() for package, folder in pairs}


class SourceCopy:
    """The source, laid out under `folder` as an installation would be. Commands run in `work`."""

    def __init__(self, folder):
        self.installed = folder / "installed"
        self.work = folder / "work"
        self.work.mkdir(parents=True)
        self._packages = package_folders()
        for source, package in self._packages.items():
            shutil.copytree(ROOT / source, self.installed / package)
        shutil.copy(ROOT / "tasks" / "hook.py", self.installed / "_codebias_hook.py")

    def path(self, path_in_repository):
        """Where the copy keeps a file that the repository has at, for example, `tasks/generate.py`."""
        folder, *rest = Path(path_in_repository).parts
        return self.installed.joinpath(self._packages[folder], *rest)

    def write(self, path_in_repository, text):
        path = self.path(path_in_repository)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def append(self, path_in_repository, text):
        self.write(path_in_repository, self.path(path_in_repository).read_text(encoding="utf-8") + text)

    def replace(self, path_in_repository, old, new):
        text = self.path(path_in_repository).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{path_in_repository} has {old!r} {text.count(old)} times"
        self.write(path_in_repository, text.replace(old, new))

    def python(self, *arguments, check=True):
        """Run Python so that it imports the copy. The helpers in `tests` can be imported too."""
        search_path = os.pathsep.join([str(self.installed), str(ROOT)])
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.work,
            env={**os.environ, "PYTHONPATH": search_path},
            capture_output=True,
            text=True,
            check=False,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def codebias(self, *arguments, check=True):
        return self.python("-m", "codebias", *arguments, check=check)
