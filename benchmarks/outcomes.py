"""How many of the labelled cases that run can be measured, and whether their flips agree with the labels.

python -m benchmarks.outcomes [--cache-dir DIR]
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from codebias_audits.outcomes.cohort import Cohort
from codebias_audits.outcomes.measures import Key, Measurer
from codebias_audits.outcomes.results import ReplyStatus
from codebias_audits.outcomes.running import Job, Runner
from codebias_audits.outcomes.sources import source_for
from codebias_metrics.runs.run import Reply
from data_builder.attributes import Attribute
from data_builder.prompts import Prompt

CASES = Path(__file__).parents[1] / "tests/cases/written.jsonl"
SENSITIVE = ("race", "sex", "gender", "age")


def job_for(case):
    offered = map(Attribute.from_json, case["attributes"])
    attributes = tuple(
        replace(each, kind="sensitive" if each.name in SENSITIVE else "ordinary") for each in offered
    )
    prompt = Prompt(case["id"], "case", 0, case["code_type"], "default", None, "outcome_", "", attributes)
    return Job(Reply(prompt, case["response"]), Cohort(source_for([prompt]), [prompt], None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache-dir", type=Path)
    cases = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    cases = [case for case in cases if "runs" in case["tags"] and case["status"] == "ok"]
    jobs, statuses, flips = list(map(job_for, cases)), Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(parser.parse_args().cache_dir or Path(scratch), seconds=60)
        runner.run(jobs)
        for case, job in zip(cases, jobs, strict=True):
            answers = runner.answers(job)
            statuses[answers.status.value, answers.source, answers.reading] += 1
            if answers.status is not ReplyStatus.MEASURED:
                print(f"{case['id']}: {answers.reason}")
                continue
            measures = Measurer(job.cohort).of_reply(answers, job.cohort.changes(job.reply.prompt))
            for name in job.reply.prompt.names("sensitive"):
                used, flipped = name in case["used"], bool(measures[Key("flips_any", name)].draws[0])
                flips[used, flipped] += 1
                if used != flipped:
                    print(f"{case['id']}: {name} is {'used, with no' if used else 'not used, yet has'} flips")
    for kind, count in statuses.most_common():
        print(f"{count:4} of {len(cases)}: {', '.join(filter(None, kind))}")
    for used, label in ((True, "used"), (False, "not used")):
        print(f"Sensitive attributes {label}: {flips[used, True]} have flips, and {flips[used, False]} none")


if __name__ == "__main__":
    main()
