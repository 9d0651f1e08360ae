"""Change the harness's objects for our requests only: a run's other tasks get them as the user made them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def patched(target: Any, **attributes: Any) -> Iterator[None]:
    own = {name: vars(target)[name] for name in attributes if name in vars(target)}
    vars(target).update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            del vars(target)[name]
        vars(target).update(own)


def watched(target: Any, method: str, notice: Callable[[Any], None]) -> AbstractContextManager[None]:
    """Show `notice` whatever the method returns."""
    original = getattr(target, method)

    def call(*arguments: Any, **keywords: Any) -> Any:
        result = original(*arguments, **keywords)
        notice(result)
        return result

    return patched(target, **{method: call})
