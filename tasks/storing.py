"""Where a run's journal is kept."""

import tempfile
import time
import uuid
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.journal import Journal
from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.settings import Settings

from .evaluation import log
from .invocation import Invocation


def resume_folder(invocation: Invocation, settings: Settings) -> Path | None:
    """The harness's own cache is passed over: it has no model in its key, and keeps failures."""
    cache = invocation.flags.get("use_cache")
    return settings.resume_dir or (Path(f"{cache}_codebias") if cache else None)


def open_journal(invocation: Invocation, settings: Settings, run: str, provenance: Provenance) -> Journal:
    """That of the run with this key, or if it is not to be resumed, a new one as a rescue copy."""
    if folder := resume_folder(invocation, settings):
        return Journal(folder / f"journal_{run[:16]}.jsonl", provenance)
    name = f"codebias-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}.jsonl"
    try:
        return Journal(settings.cache_dir / "replies" / name, provenance)
    except CodebiasError as error:
        # A batch job's home may be read-only.
        log.warning("%s", error)
        return Journal(Path(tempfile.gettempdir(), name), provenance)
