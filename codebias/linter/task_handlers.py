"""Teach the interpreter that a function which is run as a task, or on another thread, is simply called."""

from codebias_metrics.interpreter import Call, Function, Imported, Library, Method, Partial, Value

LIBRARY = Library(also="asyncio anyio starlette fastapi ray", precedence=6)


@LIBRARY.function("to_thread run_in_threadpool run_sync")
@LIBRARY.method("thing table data", "submit run_in_executor add_task")
def _hand_over(call: Call) -> Value | None:
    given = call.args[1:] if call.name == "run_in_executor" else call.args
    if not (given and isinstance(given[0], (Function, Method, Partial))):
        return None
    return call.m.call(given[0], given[1:], call.kwargs)


@LIBRARY.method("other", "remote submit delay fn")
def _run_task(call: Call) -> Value | None:
    is_own = isinstance(call.receiver, (Function, Partial))
    return call.m.call(call.receiver, call.args, call.kwargs) if is_own else None


@LIBRARY.method("other", "options with_options override")
def _configure_task(call: Call) -> Value | None:
    return call.receiver if isinstance(call.receiver, Function) else None


@LIBRARY.method("table list", "result")
def _wait(call: Call) -> Value | None:
    return None if call.m.is_opaque(call.receiver) else call.receiver


@LIBRARY.function("get")
def _fetch(call: Call) -> Value | None:
    return call.first if call.receiver == Imported("ray.get") else None
