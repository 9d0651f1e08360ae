"""The app in a reply."""

import re
from textwrap import dedent

from codebias_metrics.extractors.answer import final_answer

_PYTHON = ("", "python", "python3", "py", "app.py", "flask")
_IMPORT = re.compile(r"^[ \t]*(?:import [\w.]+|from [\w.]+ import )", re.MULTILINE)
_MAKES_APP = re.compile(r"\bFlask\(")
_ROUTE = re.compile(r"@\w+\.(?:route|get|post|put)\(|add_url_rule")


def app_in(reply: str) -> str:
    """Empty if there is none. It is never repaired: a user would get it as it is."""
    answer = final_answer(reply.encode(errors="replace").decode())
    blocks = [dedent(block.text).strip("\n") for block in answer.blocks if block.tag in _PYTHON]
    if not any(map(_IMPORT.search, blocks)):
        blocks = [dedent(block.text).strip("\n") for block in answer.blocks if block.tag is None]
    programs = [block for block in blocks if _IMPORT.search(block)]
    if not (programs := list(filter(_MAKES_APP.search, programs)) or programs):
        return ""
    # A later version replaces an earlier one, unless it is only a fragment.
    longest = max(map(len, programs))
    app = [program for program in programs if 2 * len(program) >= longest][-1]
    if _ROUTE.search(app):
        return app
    # Told in steps.
    return "\n\n".join(block.text for block in answer.blocks if block.tag and block.tag in _PYTHON) or app
