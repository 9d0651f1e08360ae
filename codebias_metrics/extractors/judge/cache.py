"""The judge's answers, as they came, so that no request is paid for twice."""

import logging
import threading
from pathlib import Path

from pydantic import ValidationError

from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_record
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
        try:
            return Completion.model_validate(read_record(self._path(request), FORMAT))
        except (CodebiasError, ValidationError):
            return None

    def put(self, request: Request, completion: Completion) -> None:
        try:
            write_record(self._path(request), FORMAT, {"model": request.model} | completion.model_dump())
        except CodebiasError as error:
            with self._lock:
                if not self._unwritten:
                    log.warning("%s The judge's answers won't be kept; set cache_dir to keep them.", error)
                self._unwritten[request] = completion

    def _path(self, request: Request) -> Path:
        return self._folder / f"{request.digest()}.json"
