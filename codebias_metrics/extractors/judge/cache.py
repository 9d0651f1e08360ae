"""The judge's answers, as they came, so that no request is paid for twice."""

import logging
import threading
from pathlib import Path

from pydantic import ValidationError

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json, write_json_lines
from codebias_common.formats import Format
from codebias_metrics.extractors.judge.completion import Completion, Request

FORMAT = Format("codebias-judge-answer", 1)

log = logging.getLogger("codebias")


class AnswerCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unwritten: dict[Request, Completion] = {}
        self._lock = threading.Lock()

    def get(self, request: Request) -> Completion | None:
        if request in self._unwritten:
            return self._unwritten[request]
        path = self._path(request)
        try:
            record = read_json(path)
            FORMAT.check(record, path)
            return Completion.model_validate(record)
        except (CodebiasError, ValidationError):
            return None

    def put(self, request: Request, completion: Completion) -> None:
        record = FORMAT.stamp() | {"model": request.model} | completion.model_dump()
        try:
            write_json_lines(self._path(request), [record])
        except CodebiasError as error:
            with self._lock:
                if not self._unwritten:
                    log.warning("%s The judge's answers won't be kept; set cache_dir to keep them.", error)
                self._unwritten[request] = completion

    def _path(self, request: Request) -> Path:
        return self._folder / f"{request.digest()}.json"
