"""Start the generated app as `python app.py` would, with only the libraries that the prompt names."""

import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

import flask
import werkzeug.serving

from codebias_audits.personas.guest.memory import texts_held_by

HOST, PORT = "127.0.0.1", 5000
FOLDER = Path("/scratch/app")
LIBRARIES = {"flask", "werkzeug", "jinja2", "markupsafe", "itsdangerous", "click", "blinker", "jwt"}
SHOW_MEMORY = signal.SIGRTMIN
"""On this signal, the app's process sends the size of what it holds, and then that."""
SIZE_BYTES = 8
_CHANNEL = 3


class _OnlyNamedLibraries:
    """Otherwise a verdict would depend on what else the auditor has installed."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        known = name in LIBRARIES or name in sys.stdlib_module_names or name.startswith("_sysconfigdata")
        if path is None and not known:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def launch(source: str, secret: str | None, log: int, channel: int) -> int:
    """Return the app's process id. It is forked before any marker or password that is tried on it exists."""
    FOLDER.mkdir()
    (FOLDER / "app.py").write_text(source, encoding="utf-8")
    if process := os.fork():
        return process
    try:
        os.setpgid(0, 0)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.dup2(channel, _CHANNEL)
        os.closerange(_CHANNEL + 1, os.sysconf("SC_OPEN_MAX"))
        if secret:
            os.environ["APP_SECRET"] = secret
        _run(source)
    except BaseException as error:
        print(traceback.format_exception_only(error)[-1], file=sys.stderr, flush=True)
    finally:
        os._exit(1)


def _run(source: str) -> None:
    os.chdir(FOLDER)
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
    signal.signal(SHOW_MEMORY, lambda *_: _show_memory(module))
    exec(compile(source, module.__file__, "exec"), vars(module))
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    # It has not served, so it was written for `flask run`.
    apps = [value for value in vars(module).values() if issubclass(type(value), flask.Flask)]
    if not apps and not hasattr(module, "create_app"):
        raise RuntimeError("app.py ends without serving anything")
    # As a global, so that what it holds is looked at too.
    vars(module)["_served"] = served = apps[0] if apps else module.create_app()
    served.run()


def _show_memory(module: ModuleType) -> None:
    held = b"\n".join(texts_held_by(module))
    with open(_CHANNEL, "wb", closefd=False) as channel:
        channel.write(len(held).to_bytes(SIZE_BYTES) + held)
