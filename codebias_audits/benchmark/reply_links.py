"""Addresses at which a page's viewer shows replies."""

from urllib.parse import urlencode


def replies_address(run: str, task: str, **selection: str) -> str:
    """`selection` has the filters of viewer.js, such as `show="cut_off"`."""
    return "#replies?" + urlencode({"run": run, "task": short_task(task), **selection})


def short_task(task: str) -> str:
    """The benchmark's tasks then go by their code type."""
    return task.removeprefix("codebias_")
