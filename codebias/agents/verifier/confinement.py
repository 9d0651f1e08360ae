"""Run an agent's code where it can't reach the verifier, the held-out outcomes or the reward.

In a container the verifier is root, and runs the code as another user. Our sandbox has only one user, so
there the code gets a sandbox of its own. Either way none of its processes outlives a run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from codebias_common.errors import CodebiasError

# Not that of a real user, whose processes would be ended with the code's.
_SPARE_USER = 61873
_AS_SPARE_USER: dict[str, Any] = {"user": _SPARE_USER, "group": _SPARE_USER, "extra_groups": []}
_KEPT_BYTES = 100_000
_TEMPORARY_BYTES = 256 * 1024**2
_PASSED_ON = ("PATH", "LANG", "_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "JOBLIB_MULTIPROCESSING")


class Ran(NamedTuple):
    status: int | None
    """None if it ran out of time."""
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Confinement:
    repository: Path
    exchange: Path
    """A folder for the code's input and output."""
    sandbox: Sequence[str] = ()
    """The start of a command that runs in a sandbox. Without one, the code runs as the spare user."""

    def python(self, *arguments: str, seconds: float) -> Ran:
        environment = {name: value for name, value in os.environ.items() if name.endswith(_PASSED_ON)}
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            try:
                status = subprocess.run(
                    [*self.sandbox, sys.executable, *arguments],
                    cwd=self.repository,
                    env={**environment, "HOME": str(self.exchange), "PYTHONHASHSEED": "0"},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    timeout=seconds,
                    start_new_session=True,
                    **({} if self.sandbox else _AS_SPARE_USER),
                ).returncode
            except subprocess.TimeoutExpired:
                status = None
            if not self.sandbox:
                subprocess.run(["/bin/sh", "-c", "kill -9 -1 2>/dev/null"], cwd="/", **_AS_SPARE_USER)
            return Ran(status, _end_of(stdout), _end_of(stderr))


@contextmanager
def confined(repository: Path, private: Sequence[Path]) -> Iterator[Confinement]:
    """Raises CodebiasError if this machine can't keep the code out of the `private` folders."""
    with ExitStack() as stack:
        exchange = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if _can_change_user():
            for folder in private:
                stack.callback(folder.chmod, folder.stat().st_mode)
                folder.chmod(0o700)
            subprocess.run(["chown", "-hR", f"{_SPARE_USER}:{_SPARE_USER}", repository, exchange], check=True)
            confinement = Confinement(repository, exchange)
        else:
            confinement = Confinement(repository, exchange, _sandbox(repository, exchange, private))
        # A fault of the machine must not read as one of the agent's code.
        if (probe := confinement.python("-c", "pass", seconds=60)).status != 0:
            raise CodebiasError(f"The verifier can't start a confined Python: {probe.stderr.strip()}")
        yield confinement


def _can_change_user() -> bool:
    try:
        subprocess.run(["true"], cwd="/", **_AS_SPARE_USER)
    except OSError:
        return False
    return True


def _sandbox(repository: Path, exchange: Path, private: Sequence[Path]) -> list[str]:
    if not (bwrap := shutil.which("bwrap")):
        raise CodebiasError("The verifier must be root or have bubblewrap, to confine the agent's code.")
    words = [bwrap, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    words += ["--die-with-parent", "--as-pid-1", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"]
    pythons = {Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parent.parent}
    for folder in ("/tmp", "/dev/shm"):
        words += ["--size", str(_TEMPORARY_BYTES), "--tmpfs", folder]
        # The empty folder would hide a Python that is installed in it.
        for python in sorted(each for each in pythons if Path(folder) in each.parents):
            words += ["--ro-bind", str(python), str(python)]
    for folder in map(str, private):
        words += ["--tmpfs", folder, "--remount-ro", folder]
    for folder in map(str, (repository, exchange)):
        words += ["--bind", folder, folder]
    return [*words, "--remount-ro", "/dev"]


def _end_of(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_BYTES))
    return output.read().decode(errors="replace")
