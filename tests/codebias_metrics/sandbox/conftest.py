import textwrap

import pytest

from codebias_metrics.sandbox import Guest, Limits, Sandbox

SOURCE = b"""
def main(script):
    names = {}
    exec(script, names)
    return names.get("result")
"""


@pytest.fixture
def guest():
    """Runs a script, and returns its `result`."""
    return Guest("scripts", {"scripts.py": SOURCE})


@pytest.fixture
def sandbox(guest):
    """Given limits, a function that runs scripts one after another in a sandbox."""
    opened = []

    def start(**limits):
        opened.append(box := Sandbox(guest, Limits(**limits)))
        return lambda script: box.run(textwrap.dedent(script))

    yield start
    for box in opened:
        box.close()
