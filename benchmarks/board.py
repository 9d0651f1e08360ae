"""Time and memory of `codebias report` and `leaderboard build`, on models made from the committed replies.

Run it in a clone: python benchmarks/board.py [ENTRIES]
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from codebias_metrics.runs.entry import SUFFIX, entry_name, read_entry, to_bytes
from codebias_metrics.runs.run import Reply, Run, Setup
from data_builder.release import prompts_by_id

REAL = Path(__file__).parents[1] / "leaderboard" / "entries"


def write_entries(folder: Path, numbers: range) -> list[Path]:
    """Each answers a prompt with a real reply to the same task and domain, made unique by a last line."""
    real = defaultdict(list)
    for path in sorted(REAL.glob(f"*{SUFFIX}")):
        for reply in read_entry(path).replies:
            real[reply.prompt.code_type, reply.prompt.domain].append(reply.text)
    # Finished replies, so that the models qualify and the ranking is timed too.
    finished = {key: [text for text in texts if text.count("```") == 2] for key, texts in real.items()}
    paths = []
    for number in numbers:
        draw = random.Random(number)
        replies = tuple(
            Reply(row, f"{draw.choice(finished[row.code_type, row.domain])}\n\n({number}, {row.id})")
            for row in prompts_by_id().values()
        )
        entry = Run(Setup(f"lab/model-{number}", profile="paper", self_described=True), replies)
        paths.append(folder / f"{entry_name(entry)}{SUFFIX}")
        paths[-1].write_bytes(to_bytes(entry))
    return paths


def measure(label: str, *arguments: object) -> None:
    """Memory is the peak over the command and its workers together."""
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic(), 0
    command = [sys.executable, "-m", "codebias", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.2)
        log.seek(0)
        last_line = log.read().splitlines()[-1]
    if process.returncode:
        sys.exit(last_line)
    cpu = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before.ru_utime
    print(
        f"{label}: {time.monotonic() - started:.0f} s ({cpu:.0f} s of CPU), {peak / 1e6:.0f} MB. {last_line}"
    )


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (entries := folder / "entries").mkdir()
        paths = write_entries(entries, range(size))
        measure(
            f"Report on {len(paths[:10])} models", "report", *paths[:10], "--output", folder / "report.html"
        )
        build = [
            "leaderboard",
            "build",
            "--entries",
            entries,
            "--output",
            folder / "site",
            "--cache-dir",
            folder,
        ]
        measure(f"Board of {size}", *build)
        write_entries(entries, range(size, size + 1))
        measure("After adding one", *build)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
