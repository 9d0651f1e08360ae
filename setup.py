"""What setup.cfg can't say: which packages there are, and where the harness's hook goes."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


def packages() -> list[str]:
    """Those in the folders of `package_dir`. setuptools' `find:` can't see that a folder has another name."""
    config = ConfigParser()
    config.read("setup.cfg")
    found = []
    for line in config["options"]["package_dir"].strip().splitlines():
        name, folder = (part.strip() for part in line.split("="))
        found += [name, *(f"{name}.{inner}" for inner in find_packages(folder))]
    return found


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


setup(packages=packages(), cmdclass={"build_py": BuildWithHook})
