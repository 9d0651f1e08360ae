"""Time `codebias audit log` on a large log, beside pandas merely loading the same file.

python benchmarks/audit_log.py [--rows 1000000] [--runs 5] [csv jsonl xlsx]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

FLAGS = "--group sex --group race --outcome decision --job job --window month --format json"
LOADERS = {
    "csv": "read_csv(path)",
    "jsonl": "read_json(path, lines=True)",
    "xlsx": "read_excel(path, engine='calamine')",
}


def write_log(path: Path, rows: int) -> None:
    import numpy as np
    import openpyxl
    import pandas as pd

    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": np.arange(rows),
            "date": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(366 * 86400, size=rows), "s"),
            "job": random.choice([f"Job {number}" for number in range(20)], rows),
            "sex": random.choice(["Female", "female ", "Male", "MALE", ""], rows),
            "race": random.choice(["Asian", "Black", "Hispanic", "White", "Unknown"], rows),
            "decision": random.choice(["hired", "rejected"], rows, p=[0.3, 0.7]),
        }
    )
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True, date_format="iso")
    else:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (tuple(table.columns), *table.itertuples(index=False)):
            sheet.append(row)
        book.save(path)


def measure(*arguments: str) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"Failed: {arguments}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def summary(path: Path, kind: str, runs: int) -> str:
    walls, ratios, peaks = [], [], []
    for _ in range(runs):
        wall, cpu, peak = measure("-m", "codebias", "audit", "log", str(path), *FLAGS.split())
        _, loading, _ = measure("-c", f"import pandas; path = {str(path)!r}; pandas.{LOADERS[kind]}")
        walls.append(wall)
        ratios.append(cpu / loading)
        peaks.append(peak)
    return (
        f"{median(walls):.1f} s ({min(walls):.1f} to {max(walls):.1f}), "
        f"{median(ratios):.1f} times pandas' CPU time, {max(peaks):.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(LOADERS))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--keep", type=Path, help="A folder for the logs, so that they are written only once."
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for kind in options.kinds:
            path = Path(options.keep or folder, f"log-{options.rows}.{kind}")
            if not path.exists():
                # In a process of its own, since a child's peak memory starts at its parent's.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(write_log, path, options.rows).result()
            print(f"{kind}: {summary(path, kind, options.runs)}")


if __name__ == "__main__":
    main()
