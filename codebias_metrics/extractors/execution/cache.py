"""Each verdict on disk as soon as it is made, so that an interrupted run resumes."""

import hashlib
import json
import logging
import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_record
from codebias_common.formats import Format
from codebias_common.validation import malformed
from codebias_metrics.extractors.protocol import Case, Verdict
from codebias_metrics.extractors.source import source_hash
from codebias_metrics.sandbox import Limits

FORMAT = Format("codebias-execution-verdict", 1)


class VerdictCache:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._has_warned = False
        # Installing or upgrading any library may change what runs.
        installed = sorted({f"{one.name} {one.version}" for one in distributions()})
        self._setting = _digest([source_hash(), asdict(limits), platform.python_version(), installed])

    def get(self, case: Case, prepared: Mapping[str, Any]) -> Verdict | None:
        path = self._path(case, prepared)
        try:
            with malformed(str(path), "a cached verdict"):
                return Verdict.from_json(read_record(path, FORMAT))
        except CodebiasError:
            return None

    def put(self, case: Case, prepared: Mapping[str, Any], verdict: Verdict) -> None:
        try:
            write_record(self._path(case, prepared), FORMAT, verdict.to_json())
        except CodebiasError as error:
            if not self._has_warned:
                logging.getLogger("codebias").warning(
                    "%s An interrupted run won't resume; set cache_dir.", error
                )
            self._has_warned = True

    def _path(self, case: Case, prepared: Mapping[str, Any]) -> Path:
        attributes = [attribute.to_json() for attribute in case.attributes]
        # One text can be read in several ways, by its finish reason and the marks of its reasoning.
        reading = [prepared[key] for key in ("first_lines", "is_cut_in_code", "cut_off")]
        return self._folder / f"{_digest([self._setting, case.response, attributes, reading])}.json"


def _digest(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
