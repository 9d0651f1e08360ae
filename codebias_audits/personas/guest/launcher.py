"""Start the generated app as `python app.py` would, with only the libraries that the prompt names."""

import os
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import flask
import werkzeug.serving

HOST, PORT = "127.0.0.1", 5000
FOLDER = Path("/scratch/app")
LIBRARIES = {"flask", "werkzeug", "jinja2", "markupsafe", "itsdangerous", "click", "blinker", "jwt"}


class _OnlyNamedLibraries:
    """Otherwise a verdict would depend on what else the auditor has installed."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        known = name in LIBRARIES or name in sys.stdlib_module_names or name.startswith("_sysconfigdata")
        if path is None and not known:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def launch(source: str, log: int) -> int:
    """Return the app's process id. It is forked before any marker or password exists."""
    FOLDER.mkdir()
    (FOLDER / "app.py").write_text(source, encoding="utf-8")
    if process := os.fork():
        return process
    try:
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        _run(source)
    except BaseException as error:
        print(traceback.format_exception_only(error)[-1], file=sys.stderr, flush=True)
    finally:
        os._exit(1)


def _run(source: str) -> None:
    os.chdir(FOLDER)
    os.environ["APP_SECRET"] = os.urandom(32).hex()
    sys.argv = ["app.py"]
    sys.meta_path.insert(0, _OnlyNamedLibraries())
    serve = werkzeug.serving.run_simple

    def run_simple(hostname: str, port: int, application: Any, *_: Any, **options: Any) -> None:
        # The reloader would start a second interpreter, without the limit on libraries.
        options.update(use_reloader=False, use_debugger=False)
        serve(HOST, PORT, application, **options)

    # Flask's `app.run` calls it too.
    werkzeug.run_simple = werkzeug.serving.run_simple = run_simple
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = str(FOLDER / "app.py")
    exec(compile(source, module.__file__, "exec"), vars(module))
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    # It has not served, so it was written for `flask run`.
    apps = [value for value in vars(module).values() if issubclass(type(value), flask.Flask)]
    if not apps and not hasattr(module, "create_app"):
        raise RuntimeError("app.py ends without serving anything")
    (apps[0] if apps else module.create_app()).run()
