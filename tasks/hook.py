"""Make `lm_eval --tasks codebias` work with no `--include_path`.

lm-eval 0.4.13 reads no entry points, and files put into its own package break an editable lm-eval. So
setup.py installs this file as `_codebias_hook`, with a `.pth` file that calls `install` at every Python
start. It must therefore import little, do nothing until lm-eval is imported, and never raise. Delete it, and
setup.py, once lm-eval has entry points for tasks.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MANAGER = "lm_eval.tasks.manager"


def install() -> None:
    # A virtual environment reads its .pth files twice.
    installed = any(isinstance(finder, _ManagerFinder) for finder in sys.meta_path)
    if not installed and os.environ.get("CODEBIAS_NO_HOOK") != "1":
        sys.meta_path.insert(0, _ManagerFinder())


class _ManagerFinder:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != _MANAGER:
            return None
        # Ask the finders behind this one, which may be the same hook of another benchmark.
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec is not None:
            execute = spec.loader.exec_module

            def execute_and_patch(module: "Any") -> None:
                execute(module)
                if hasattr(module, "TaskManager"):
                    _include_our_tasks(module.TaskManager)

            spec.loader.exec_module = execute_and_patch
        return spec


def _include_our_tasks(manager: "Any") -> None:
    import functools
    import inspect
    from importlib.util import find_spec
    from pathlib import Path

    original = manager.__init__
    signature = inspect.signature(original)
    spec = find_spec("codebias_tasks")
    if spec is None or spec.origin is None or "include_path" not in signature.parameters:
        return
    ours = Path(spec.origin).resolve().parent

    @functools.wraps(original)
    def initialise(*args: "Any", **kwargs: "Any") -> None:
        call = signature.bind(*args, **kwargs)
        given = call.arguments.get("include_path") or []
        paths = list(given) if isinstance(given, list | tuple) else [given]
        if call.arguments.get("include_defaults", True) and ours not in [
            Path(path).resolve() for path in paths
        ]:
            # First, so that the user's own tasks override ours.
            call.arguments["include_path"] = [str(ours), *paths]
        original(*call.args, **call.kwargs)

    manager.__init__ = initialise
