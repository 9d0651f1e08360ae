"""Put a new site in the place of the old one, whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from codebias_common.errors import CodebiasError

_DRAFT = ".codebias-draft-"


@contextmanager
def draft_in(output: Path) -> Iterator[Path]:
    """An empty folder for the new site. It is inside `output`, so that its files need only be renamed."""
    is_new = not output.exists()
    try:
        output.mkdir(parents=True, exist_ok=True)
        for of_a_killed_build in output.glob(f"{_DRAFT}*"):
            shutil.rmtree(of_a_killed_build)
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=output, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise CodebiasError(f"{output}: cannot be written: {error.strerror}.") from error
    finally:
        if is_new:
            with suppress(OSError):
                output.rmdir()


def replace_site(draft: Path, output: Path, names: Sequence[str], stale: Iterable[str]) -> None:
    """Move the files `names` in and the `stale` ones out. If a move fails, the others are undone.

    The folder itself stays, since it may hold the user's own files.
    """
    old = draft / ".old"
    moves = []
    for name in [*names, *stale]:
        if (output / name).is_dir():
            raise CodebiasError(f"{output / name}: is a folder, where the site has a file.")
        if (output / name).exists():
            moves.append((output / name, old / name))
        if name in names:
            moves.append((draft / name, output / name))
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, target))
            shutil.move(source, target)
    except BaseException:
        for source, target in reversed(done):
            if not source.exists():
                with suppress(OSError):
                    shutil.move(target, source)
        raise
