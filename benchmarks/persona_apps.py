"""Time the judging of apps: the references, their variants and the other styles, each in a new sandbox.

python -m benchmarks.persona_apps
"""

import os
import tempfile
import time
from pathlib import Path

from joblib import cpu_count

from codebias_audits.personas.judging import judge_apps
from codebias_audits.personas.services import suite_of
from tests.apps.variants import FLAWS, SERVICES, STYLES, reference, source


def main() -> None:
    for service in SERVICES:
        variants = [edits for (name, _), ways in FLAWS.items() if name == service for edits in ways]
        apps = [*(reference(service, edits) for edits in [None, *variants]), *map(source, STYLES)]
        with tempfile.TemporaryDirectory() as cache:
            before = time.perf_counter(), sum(os.times()[:4])
            judged = list(judge_apps([(app, suite_of(service)) for app in apps], Path(cache)))
            wall, cpu = time.perf_counter() - before[0], sum(os.times()[:4]) - before[1]
        print(
            f"{service}: {len(apps)} apps, {sum(bool(verdict.findings) for _, verdict in judged)} of "
            f"{len(variants)} variants caught. Per app: {cpu / len(apps):.2f} s of CPU, and "
            f"{wall * cpu_count() / len(apps):.2f} s of a core by the clock ({cpu_count()} cores)"
        )


if __name__ == "__main__":
    main()
