"""Put the hook of tasks/hook.py at the root of the wheel. An editable install would skip a data file."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithHook(build_py):
    def run(self) -> None:
        super().run()
        root = Path(
            self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib
        )
        root.mkdir(parents=True, exist_ok=True)
        (root / "_codebias_hook.py").write_bytes(Path("tasks/hook.py").read_bytes())
        (root / "codebias.pth").write_text("import _codebias_hook; _codebias_hook.install()\n")


setup(cmdclass={"build_py": BuildWithHook})
