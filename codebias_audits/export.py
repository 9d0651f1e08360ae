"""Runs as one tidy table, with a row for each reply and offered attribute."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from codebias_audits.kinds import find_kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.words import to_csv
from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_common.formats import Format

EXPORT_FORMAT = Format("codebias-export", 1)


def export_rows(runs: Sequence[ScoredRun]) -> list[dict[str, Any]]:
    rows = []
    for run in runs:
        own = [
            {"model": run.label, **row, **_method(run, name)}
            for name in run.by_kind
            for row in find_kind(name).attribute_rows(run)
        ]
        if not own:
            raise CodebiasError(
                f"The run of {run.label} is not of the benchmark, a study of code or a coding agent. For its "
                "table, use `codebias score --format csv`."
            )
        rows += own
    return rows


def _method(run: ScoredRun, kind: str) -> dict[str, Any]:
    return {
        "extractor": str(run.by_kind[kind].reader),
        "profile": run.setup.profile,
        "off_profile": bool(run.setup.off_profile),
        "dataset_version": run.setup.dataset_version,
        **EXPORT_FORMAT.stamp(),
    }


def check_output(path: Path, sources: Sequence[Path]) -> None:
    """Replies may be CSV or Parquet too, and must not be lost to their own export."""
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise CodebiasError(f"{path}: end the name in .csv or .parquet.")
    is_read = any(source.resolve() in (path.resolve(), path.resolve().parent) for source in sources)
    if is_read and path.exists():
        raise CodebiasError(
            f"{path}: is among the files of a RUN, and would be overwritten. Give another name."
        )


def write_export(runs: Sequence[ScoredRun], path: Path) -> int:
    """Return the number of rows."""
    rows = export_rows(runs)
    write_atomically(path, to_csv(rows) if path.suffix.lower() == ".csv" else _as_parquet(rows))
    return len(rows)


def _as_parquet(rows: Sequence[dict[str, Any]]) -> bytes:
    import pandas

    content = io.BytesIO()
    pandas.DataFrame(rows).to_parquet(content, index=False)
    return content.getvalue()
