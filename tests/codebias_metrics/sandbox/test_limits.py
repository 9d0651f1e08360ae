"""Each limit, with a script that would end by itself if the limit failed."""

import resource
import subprocess
import sys
import time

import psutil
import pytest

from codebias_metrics.sandbox import Ending, Guest, Limits, run_all, run_fresh
from codebias_metrics.sandbox.jobs import MIB

BUSY = "import time\nwhile time.process_time() < 6: pass"


@pytest.mark.parametrize(
    ("limits", "script", "ending", "reason"),
    [
        ({"cpu_seconds": 1}, BUSY, Ending.OUT_OF_TIME, "1 seconds of CPU time"),
        ({"wall_seconds": 2}, "import time; time.sleep(30)", Ending.OUT_OF_TIME, "more than 2 seconds"),
        ({"memory_bytes": 128 * MIB}, "bytes(256 << 20)", Ending.OUT_OF_MEMORY, "134,217,728 bytes"),
        ({"output_bytes": 1000}, "print('x' * 10**6)", Ending.TOO_MUCH_OUTPUT, "1,000 bytes"),
        ({"result_bytes": 1000}, "result = 'x' * 10**6", Ending.TOO_MUCH_OUTPUT, "1,000 bytes"),
        ({"scratch_bytes": MIB}, "open('big', 'wb').write(bytes(4 << 20))", Ending.CRASHED, "No space left"),
        (
            {"scratch_bytes": MIB},
            "open('/dev/shm/big', 'wb').write(bytes(4 << 20))",
            Ending.CRASHED,
            "No space",
        ),
        ({}, "files = [open('/dev/null') for _ in range(300)]", Ending.CRASHED, "Too many open files"),
        ({}, "1 / 0", Ending.CRASHED, "raised ZeroDivisionError"),
        ({}, "import os; os._exit(3)", Ending.CRASHED, "exited with status 3"),
        ({}, "import os; os.abort()", Ending.CRASHED, "signal"),
    ],
)
def test_a_fault_costs_only_its_own_job(sandbox, limits, script, ending, reason):
    run = sandbox(**limits)

    outcome = run(script)

    assert outcome.ending is ending
    assert reason in outcome.reason
    assert len(outcome.output) <= Limits(**limits).output_bytes
    assert run("result = 'next'").value == "next"


def test_processes_are_limited(sandbox):
    outcome = sandbox(processes=4)("""
        import subprocess
        result = 0
        try:
            for _ in range(12):
                subprocess.Popen(["sleep", "10"])
                result += 1
        except BlockingIOError:
            pass
    """)

    assert outcome.value == 3


def test_a_time_out_ends_the_jobs_children(sandbox):
    run = sandbox(wall_seconds=2)

    outcome = run(
        "import subprocess; child = subprocess.Popen(['sleep', '30']); print('started'); child.wait()"
    )

    assert (outcome.ending, outcome.output) == (Ending.OUT_OF_TIME, "started\n")
    assert "sleep" not in [child.name() for child in psutil.Process().children(recursive=True)]


def test_a_lower_limit_that_we_inherit_is_kept():
    script = (
        "from codebias_metrics.sandbox import *\n"
        "code = b'import resource\\ndef main(_): return resource.getrlimit(resource.RLIMIT_NOFILE)'\n"
        "print(run_fresh(Guest('limit', {'limit.py': code}), None).value)"
    )

    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

    printed = subprocess.check_output([sys.executable, "-c", script], preexec_fn=lower, text=True)

    assert printed == "[100, 100]\n"


def test_scikit_learn_fits_within_the_limits():
    code = b"""
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_info

def main(rows):
    for model in (RandomForestClassifier(5, n_jobs=-1), HistGradientBoostingClassifier(max_iter=2)):
        model.fit(rows, [0, 1])
    return max(pool["num_threads"] for pool in threadpool_info())
"""

    assert run_fresh(Guest("fit", {"fit.py": code}), [[0], [1]]).value == 1


def test_the_last_value_yielded_outlives_a_crash():
    guest = Guest("steps", {"steps.py": b"import os\ndef main(_):\n yield 1\n yield 2\n os._exit(1)"})

    outcome = run_fresh(guest, None)

    assert (outcome.ending, outcome.value) == (Ending.CRASHED, 2)


def test_a_pool_keeps_the_order_and_uses_each_worker(guest):
    scripts = [f"import os, time; time.sleep(0.2); result = {n}, os.stat('.').st_dev" for n in range(4)]

    numbers, sandboxes = zip(*(one.value for one in run_all(guest, scripts, workers=2)), strict=True)

    assert numbers == (0, 1, 2, 3)
    assert len(set(sandboxes)) == 2


def test_closing_a_pool_ends_its_jobs(guest):
    before = set(psutil.Process().children(recursive=True))
    outcomes = run_all(guest, ["pass", "import time; time.sleep(60)"], workers=2)
    next(outcomes)
    started = set(psutil.Process().children(recursive=True)) - before

    outcomes.close()

    assert started
    assert all(map(has_ended, started))


def has_ended(process):
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False
