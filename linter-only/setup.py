"""The linter's small install. An extra can only add requirements, so it has a folder of its own."""

import runpy
from pathlib import Path

from setuptools import setup

setup(**runpy.run_path(str(Path("../setup.py").resolve()))["linter_only"](".."))
