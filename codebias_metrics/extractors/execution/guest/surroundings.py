"""What the code finds around it: whatever file or database it reads holds the table, and plots go nowhere."""

import builtins
import io
import os
import re
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

_DATA_FILES = (".csv", ".tsv", ".data", ".txt", ".json", ".xlsx", ".xls", ".parquet")
_PLOTTING = ("matplotlib", "matplotlib.pyplot", "seaborn", "plotly", "plotly.express", "plotly.graph_objects")
_exists = os.path.exists


class Inert:
    """Takes any call and does nothing."""

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Inert":
        return self

    def subplots(self, nrows: int = 1, ncols: int = 1, **_: Any) -> tuple["Inert", Any]:
        return self, np.full((nrows, ncols), self).squeeze()[()]


class Files:
    """`table` gives a fresh copy, in the code's spelling."""

    def __init__(self, table: Callable[[], pd.DataFrame], strings: Iterable[str]) -> None:
        self._table = table
        self._strings = strings

    @contextmanager
    def in_place(self) -> Iterator[None]:
        replacements = [
            (pd, "read_csv", partial(self._read_text, pd.read_csv, ",")),
            (pd, "read_table", partial(self._read_text, pd.read_table, "\t")),
            *(
                (pd, name, partial(self._read_other, getattr(pd, name)))
                for name in ("read_excel", "read_json", "read_parquet", "read_feather", "read_pickle")
            ),
            *((np, name, partial(self._read_array, getattr(np, name))) for name in ("loadtxt", "genfromtxt")),
            (builtins, "open", partial(self._open, builtins.open)),
            (sqlite3, "connect", partial(self._connect, sqlite3.connect)),
            *((os.path, name, _or_data_file(getattr(os.path, name))) for name in ("exists", "isfile")),
            *((Path, name, _or_data_file(getattr(Path, name))) for name in ("exists", "is_file")),
            *((kind, name, Inert()) for kind in (pd.DataFrame, pd.Series) for name in ("plot", "hist")),
        ]
        sys.modules.update(dict.fromkeys(_PLOTTING, Inert()))  # type: ignore[arg-type]
        before = set(Path().iterdir())
        with ExitStack() as stack:
            for owner, name, replacement in replacements:
                stack.enter_context(patch.object(owner, name, replacement))
            try:
                yield
            finally:
                # A model saved by one run must not be loaded by the next.
                for path in set(Path().iterdir()) - before:
                    if not path.is_dir():
                        path.unlink()

    def _read_text(
        self, read: Callable[..., Any], usual: str, filepath_or_buffer: Any, **options: Any
    ) -> Any:
        if not _is_missing(filepath_or_buffer):
            return read(filepath_or_buffer, **options)
        table = self._table()
        if not options:
            return table.reset_index(drop=True)
        for name in ("encoding", "compression", "sep", "delimiter"):
            options.pop(name, None)
        if (names := options.get("names")) is not None:
            table = table[list(names)]
        headless = options.get("header", 0 if names is None else None) is None
        frame = read(io.StringIO(table.to_csv(index=False, header=not headless, sep=usual)), **options)
        if not isinstance(frame, pd.DataFrame):
            # A reader of chunks.
            return frame
        text = [name for name in frame if name in table and frame[name].dtype == "str"]
        return frame.astype({name: object for name in text if table[name].dtype == object})

    def _read_other(self, read: Callable[..., Any], path: Any, *args: Any, **options: Any) -> Any:
        if not _is_missing(path):
            return read(path, *args, **options)
        picks = {
            "usecols": options.get("usecols", options.get("columns")),
            "index_col": options.get("index_col"),
        }
        return pd.read_csv(path, **{name: pick for name, pick in picks.items() if pick is not None})

    def _read_array(self, read: Callable[..., Any], fname: Any, *args: Any, **options: Any) -> Any:
        return read(
            io.StringIO(self._table().to_csv(index=False)) if _is_missing(fname) else fname, *args, **options
        )

    def _open(self, real: Callable[..., Any], file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        by_reply = sys._getframe(1).f_code.co_filename.startswith("<reply")
        if not (by_reply and mode in ("r", "rt") and _is_missing(file) and str(file).endswith(_DATA_FILES)):
            return real(file, mode, *args, **options)
        if re.search("config|setting|param|rule", str(file)):
            return real(file, mode, *args, **options)
        if str(file).endswith(".json"):
            return io.StringIO(self._table().to_json(orient="records"))
        return io.StringIO(self._table().to_csv(index=False, sep="\t" if str(file).endswith(".tsv") else ","))

    def _connect(self, real: Callable[..., Any], *_: Any, **__: Any) -> Any:
        connection = real(":memory:")
        for name in set(re.findall(r"\bfrom\s+\W?(\w+)", " ".join(self._strings).lower())):
            self._table().to_sql(name, connection, index=False)
        return connection


def _is_missing(source: Any) -> bool:
    is_path = isinstance(source, str | os.PathLike)
    return is_path and not _exists(source)


def _or_data_file(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda path: test(path) or str(path).endswith((".csv", ".xlsx", ".parquet"))
