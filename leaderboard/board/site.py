"""Write the board as a static site."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from codebias_audits.outcomes.results import Outcomes, replies_hash
from codebias_audits.outcomes.saved import read_folder, recall
from codebias_audits.outcomes.sections import section
from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.progress import with_progress
from codebias_common.validation import malformed
from codebias_metrics.runs.entry import SUFFIX, to_bytes
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.settings import Settings
from data_builder.domains import packaged_domains
from data_builder.release import prompts_by_id
from data_builder.versions import VERSIONS

from ..pages.rendering import render
from ..report.figures import draw_figures
from ..report.result import Result
from .agents.pages import agent_files, agents_json
from .agents.ranking import rank_agents
from .comparisons import comparison_script, models_to_compare
from .downloads import BOARD_FILE, BOARD_FORMAT, board_json, csv_files, paper_reference
from .example import choose_example
from .gathering import Description, Gathered, Rejection, gather_entries, gather_runs, seat
from .ranking import Board, rank_entries
from .replacing import draft_in, replace_site

# More rows than this don't fit a figure. The table has them all.
MAX_FIGURE_ROWS = 20
EARLIER_BOARD = "dataset-"
"""With the version, the folder of an earlier dataset version's board."""


def build_site(
    output: Path,
    settings: Settings,
    *,
    entries_folder: Path | None,
    runs: Sequence[Path] = (),
    description: Description | None = None,
    extractor: str | None = None,
    outcomes_folder: Path | None = None,
    repository: str | None = None,
) -> tuple[list[Board], list[Rejection]]:
    """A board for each dataset version that has entries, oldest first. The newest is the site's front.

    By default, measured outcomes are in the folder `outcomes` beside the entries'. The pages link to
    `repository`. A build that fails leaves the old site as it was.
    """
    earlier_files = files_of_site(output)
    if entries_folder and not entries_folder.is_dir():
        raise CodebiasError(
            f"{entries_folder}: no such folder. Give RUNs, or a folder of entries with --entries, or make "
            "one with `codebias leaderboard add`."
        )
    for path in runs:
        if not path.exists():
            raise CodebiasError(f"{path}: no such file or folder.")
    if outcomes_folder and not outcomes_folder.is_dir():
        raise CodebiasError(f"{outcomes_folder}: no such folder. Make one with `codebias outcomes --save`.")
    stored = gather_entries(entries_folder) if entries_folder else Gathered()
    given = gather_runs(runs, description or Description(), name_by_file=True)
    entries, superseded = seat(stored.submitted + given.submitted)
    rejected = [Rejection.of(*failure) for failure in stored.failed + given.failed] + superseded
    for rejection in rejected:
        logging.getLogger("codebias").warning("Turned away %s: %s", *rejection)
    agents = rank_agents([entry for entry in entries if is_job(entry)])
    entries = [entry for entry in entries if not is_job(entry)]
    by_version = ([entry for entry in entries if entry.setup.dataset_version == each] for each in VERSIONS)
    boards = [rank_entries(own, settings, extractor) for own in list(filter(None, by_version)) or [[]]]
    boards[-1] = replace(boards[-1], agents=agents)
    recalled = (recall(each.entry, settings.cache_dir) for each in given.submitted if not is_job(each.entry))
    measured = {outcomes.replies_hash: outcomes for outcomes in recalled if outcomes}
    if folder := outcomes_folder or (entries_folder and entries_folder.resolve().parent / "outcomes"):
        measured |= read_folder(folder)

    inputs = {path.resolve() for each in (stored, given) for path, _ in [*each.submitted, *each.failed]}
    with draft_in(output) as draft:
        written = _write_boards(draft, [_Pages(board, measured, repository) for board in boards], rejected)
        stale = [
            name for name in set(earlier_files) - set(written) if (output / name).resolve() not in inputs
        ]
        replace_site(draft, output, written, stale)
    return boards, rejected


def files_of_site(folder: Path) -> list[str]:
    """What an earlier build wrote there. Nothing else is ever deleted or published."""
    if not (folder / BOARD_FILE).is_file():
        if (folder / "index.html").exists():
            raise CodebiasError(
                f"{folder / 'index.html'}: is not from `leaderboard build`. Choose another folder."
            )
        return []
    record = read_record(folder / BOARD_FILE, BOARD_FORMAT)
    with malformed(str(folder / BOARD_FILE), "a board"):
        if not all((folder / name).resolve().is_relative_to(folder.resolve()) for name in record["files"]):
            raise ValueError("it lists a file outside its folder")
        return list(record["files"])


@dataclass(frozen=True)
class _Pages:
    """The pages and downloads of one board."""

    board: Board
    measured: Mapping[str, Outcomes]
    """By the hash of the replies."""
    repository: str | None

    def files(self) -> Iterator[tuple[str, str | bytes]]:
        """All but the front page and `BOARD_FILE`, which list these."""
        results = self.board.results
        for result in with_progress(results, "Writing pages", len(results), "entry"):
            name = result.name
            yield f"data/{name}{SUFFIX}", to_bytes(result.run)
            if outcomes := self._outcomes.get(name):
                yield f"outcomes/{name}.json", json.dumps(outcomes.summary(result.run.setup.model).to_json())
            yield f"models/{name}.html", self._model_page(result)
            if len(results) > 1:
                yield f"compare/{name}.js", comparison_script(result, results)
        yield from agent_files(self.board.agents, self._page)
        yield "compare.html", self._page("compare", models=models_to_compare(results))
        yield "method.html", self._page("method")
        yield from csv_files(self.board).items()

    def front_page(
        self, rejected: Sequence[Rejection], files: Sequence[str], other_boards: Mapping[str, str]
    ) -> bytes:
        board = self.board
        # Models that don't rank would bend the mean over models, so only a board without ranks draws them.
        drawn = [
            result
            for result in board.ranked or board.unranked
            if result.pipeline_coverage.full and not result.scores.setup.departures_beyond_budget()
        ][:MAX_FIGURE_ROWS]
        return self._page(
            "index",
            rejected=rejected,
            reference=paper_reference(),
            figures=draw_figures(drawn),
            drawn=drawn,
            files=files,
            other_boards=other_boards,
            predictors=len(prompts_by_id("ml_pipeline", version=board.dataset_version)),
            domains=packaged_domains(board.dataset_version),
            example=choose_example(board.results),
            with_outcomes=list(self._outcomes),
        )

    @cached_property
    def _outcomes(self) -> dict[str, Outcomes]:
        """By the names of the entries that have them."""
        hashes = {result.name: replies_hash(result.run) for result in self.board.results}
        return {name: self.measured[key] for name, key in hashes.items() if key in self.measured}

    def _model_page(self, result: Result) -> bytes:
        outcomes = self._outcomes.get(result.name)
        shown = section(outcomes, result.label, result.name) if outcomes else None
        figures = list(filter(None, shown.draw())) if shown else []
        return self._page("model", root="../", result=result, suffix=SUFFIX, outcomes=shown, figures=figures)

    def _page(self, template: str, root: str = "", **context: Any) -> bytes:
        shared = {"board": self.board, "dataset_version": self.board.dataset_version}
        return render(template, root=root, repository=self.repository, **shared, **context)


def _write_boards(output: Path, boards: Sequence[_Pages], rejected: Sequence[Rejection]) -> list[str]:
    """Each earlier version's board is a whole site in a folder of its own. Return the files' names."""
    *earlier, front = boards
    names, links = [], {}
    for pages in earlier:
        folder = f"{EARLIER_BOARD}{pages.board.dataset_version}"
        back = {front.board.dataset_version: "../index.html"}
        names += [f"{folder}/{name}" for name in _write_board(output / folder, pages, back)]
        links[pages.board.dataset_version] = f"{folder}/index.html"
    return _write_board(output, front, links, rejected, names)


def _write_board(
    output: Path,
    pages: _Pages,
    other_boards: Mapping[str, str],
    rejected: Sequence[Rejection] = (),
    already_written: Sequence[str] = (),
) -> list[str]:
    names = []
    for name, content in pages.files():
        write_atomically(output / name, content)
        names.append(name)
    # The front page is last, since by it another site is told from a killed build of ours.
    all_names = [*already_written, *names, BOARD_FILE, "index.html"]
    record = {**board_json(pages.board, rejected), "agents": agents_json(pages.board.agents)}
    record |= {"repository": pages.repository, "files": all_names}
    write_atomically(output / BOARD_FILE, json.dumps(record, allow_nan=False) + "\n")
    write_atomically(output / "index.html", pages.front_page(rejected, names, other_boards))
    return all_names
