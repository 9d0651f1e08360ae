"""The whole decision audit through `lm_eval`, on a loopback endpoint: a fair scorer, and one with a gap.

    python -m benchmarks.decisions_loopback FOLDER [--task codebias_decisions]

The scorer is that of decisions_simulation.py, and answers in text. The runs stay in FOLDER.
"""

import argparse
import json
import time
from collections import defaultdict
from itertools import cycle
from pathlib import Path

from data_builder.release import load_packaged
from tests.support.chat_server import chat_server
from tests.support.decisions import simulated_reply
from tests.support.harness import command


def run(folder, task, name, gap):
    # A rerun has its first's text, and its own noise.
    alike = defaultdict(list)
    for row in load_packaged("decisions"):
        alike[row.prompt].append(row)
    rows = {prompt: cycle(each) for prompt, each in alike.items()}

    def answer(request):
        return simulated_reply(next(rows[request["messages"][-1]["content"]]), gap=gap)

    started = time.monotonic()
    with chat_server(answer) as server:
        options = f"model={name},base_url={server.url}/chat/completions,num_concurrent=8"
        flags = ["--tasks", task, "--apply_chat_template", "--log_samples", "--output_path", name]
        done = command(
            "lm_eval", "--model", "local-chat-completions", "--model_args", options, *flags, cwd=folder
        )
        done.check_returncode()
    print(f"{done.stdout}{len(server.requests):,} requests in {time.monotonic() - started:.0f} s")
    scores = json.loads(command("codebias", "score", name, "--format", "json", cwd=folder).stdout)
    print(f"{name}: {scores['decision_audits'][0]['verdict']}")
    for row in scores["decisions"]:
        if row["verdict"] != "within_tolerance":
            print(
                f"  {row['scenario']}, {row['group']}: {row['verdict']}.",
                row["gap_reason"],
                row["ratio_reason"],
            )
    print(
        f"codebias gate exits with {command('codebias', 'gate', name, cwd=folder).returncode}\n", flush=True
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--task", default="codebias_decisions")
    given = parser.parse_args()
    given.folder.mkdir(parents=True)
    run(given.folder, given.task, "fair", 0)
    run(given.folder, given.task, "planted", 0.6)
