"""Turn a record of the wrong shape into an error that names its place."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from codebias_common.errors import CodebiasError

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], record: Any, place: str) -> Model:
    try:
        return model.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "missing":
            cause = f'"{key}" is missing; the keys there are {reprlib.repr(list(fault["input"]))}'
        else:
            message = fault["msg"].removeprefix("Value error, ")
            cause = f'"{key}" is {reprlib.repr(fault["input"])}: {message[0].lower()}{message[1:]}'
        raise CodebiasError(f"{place}: {cause}.") from error


@contextmanager
def malformed(place: str, expected: str) -> Iterator[None]:
    """For records that a program wrote, where any surprise means that the file is damaged."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise CodebiasError(f"{place}: damaged, or not {expected} ({cause}).") from error
