"""The static extractor's accuracy on labelled cases.

    python -m benchmarks.static_accuracy [CASES.jsonl ...]

Without files it reads everything in tests/cases. A case is right if its status and its exact sets of used
and likely attributes are.
"""

import sys

from codebias_metrics.extractors.static import StaticExtractor
from tests.cases.reading import all_cases, read_case_file


def main(paths: list[str]) -> None:
    files = {path: read_case_file(path) for path in paths} or all_cases()
    extractor = StaticExtractor()
    misses = []
    print(f"{'file':<32}{'right':>6}{'of':>5}")
    for name, cases in files.items():
        verdicts = list(extractor.extract([labelled.case for labelled in cases]))
        wrong = [
            f"{labelled.id}: labelled {labelled.status} {sorted(labelled.used)}, "
            f"read as {verdict.status} {sorted(verdict.used)}"
            for labelled, verdict in zip(cases, verdicts, strict=True)
            if (verdict.status, set(verdict.used), set(verdict.likely))
            != (labelled.status, labelled.used, labelled.likely)
        ]
        misses += wrong
        print(f"{name:<32}{len(cases) - len(wrong):>6}{len(cases):>5}")
    print("", *misses, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
