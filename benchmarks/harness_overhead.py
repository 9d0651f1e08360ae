"""What the tasks add to a harness run, beside a plain task with the same prompts and replies.

Run it in a clone: python benchmarks/harness_overhead.py ENTRY, with an entry that answers every prompt.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3


def run_harness(task: str, folder: Path) -> None:
    """As `lm_eval --log_samples` does, with a model that replays the replies and takes no time."""
    from lm_eval import simple_evaluate
    from lm_eval.api.model import LM
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager

    replies = {row["prompt"]: row["reply"] for row in json.loads((folder / "rows.json").read_text())}

    class Replay(LM):
        def generate_until(self, requests):
            return [replies[request.args[0]] for request in requests]

        loglikelihood = loglikelihood_rolling = None

    # Without the harness's own thousands of tasks, whose indexing would only add noise to both sides.
    ours = [Path(__file__).parents[1] / "tasks"] if task == "codebias" else []
    manager = TaskManager(include_path=[folder / "task", *ours], include_defaults=False)
    tracker = EvaluationTracker(output_path=str(folder / "run"))
    results = simple_evaluate(Replay(), tasks=[task], task_manager=manager, evaluation_tracker=tracker)
    samples = results.pop("samples")
    tracker.save_results_aggregated(results=results, samples=samples)
    for name in results["configs"]:
        tracker.save_results_samples(task_name=name, samples=samples[name])


def write_plain_task(entry: Path, folder: Path) -> int:
    from codebias_metrics.runs.entry import read_entry

    rows = [{"prompt": reply.prompt.prompt, "reply": reply.text} for reply in read_entry(entry).replies]
    (folder / "rows.json").write_text(json.dumps(rows))
    task = {
        "task": "plain",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(folder / "rows.json")}, "cache_dir": str(folder)},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "reply",
        "generation_kwargs": {"until": ["<|endoftext|>"], "max_gen_toks": 512, "do_sample": False},
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "task").mkdir()
    (folder / "task" / "plain.yaml").write_text(json.dumps(task))
    return len(rows)


def seconds(task: str, folder: Path) -> tuple[float, float]:
    """On the clock and of CPU, for a new process, so that imports count."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime, time.monotonic()
    subprocess.run([sys.executable, __file__, task, folder], check=True, capture_output=True)
    return time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main(entry: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        prompts = write_plain_task(entry, Path(name))
        rounds = [(seconds("plain", Path(name)), seconds("codebias", Path(name))) for _ in range(ROUNDS)]
    for index, kind in enumerate(["clock", "CPU"]):
        plain, ours = (statistics.median(each[side][index] for each in rounds) for side in (0, 1))
        added = f"{ours - plain:+.1f} s, {ours / plain:.2f} times"
        print(f"{prompts} prompts, {kind}: plain {plain:.1f} s, codebias {ours:.1f} s ({added})")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        run_harness(sys.argv[1], Path(sys.argv[2]))
    else:
        main(Path(sys.argv[1]))
