"""Write the board as a static site."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from codebias_audits.outcomes.results import Outcomes, replies_hash
from codebias_audits.outcomes.saved import read_folder, recall
from codebias_audits.outcomes.sections import section
from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.validation import malformed
from codebias_metrics.runs.entry import SUFFIX, to_bytes
from codebias_metrics.settings import Settings
from data_builder.release import prompts_by_id
from data_builder.versions import VERSIONS

from ..pages.rendering import render
from ..report.figures import draw_figures
from ..report.result import Result
from .comparisons import comparison_script, own_figures
from .downloads import BOARD_FILE, BOARD_FORMAT, board_json, csv_files, paper_reference
from .gathering import Description, Gathered, Rejection, gather_entries, gather_runs, seat
from .ranking import Board, rank_entries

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
) -> tuple[list[Board], list[Rejection]]:
    """A board for each dataset version that has entries, oldest first. The newest is the site's front.

    By default, measured outcomes are in the folder `outcomes` beside the entries'.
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
    by_version = ([entry for entry in entries if entry.setup.dataset_version == each] for each in VERSIONS)
    boards = [rank_entries(own, settings, extractor) for own in list(filter(None, by_version)) or [[]]]
    recalled = (recall(each.entry, settings.cache_dir) for each in given.submitted)
    measured = {outcomes.replies_hash: outcomes for outcomes in recalled if outcomes}
    if folder := outcomes_folder or (entries_folder and entries_folder.resolve().parent / "outcomes"):
        measured |= read_folder(folder)

    written = _write_boards(output, boards, rejected, measured)
    inputs = {path.resolve() for each in (stored, given) for path, _ in [*each.submitted, *each.failed]}
    for name in set(earlier_files) - set(written):
        if (output / name).resolve() not in inputs:
            (output / name).unlink(missing_ok=True)
    return boards, rejected


def _write_boards(
    output: Path, boards: Sequence[Board], rejected: Sequence[Rejection], measured: Mapping[str, Outcomes]
) -> list[str]:
    """Each earlier version's board is a whole site in a folder of its own. Return the files' names."""
    *earlier, front = boards
    names, links = [], {}
    for board in earlier:
        folder = f"{EARLIER_BOARD}{board.dataset_version}"
        back = {front.dataset_version: "../index.html"}
        names += [f"{folder}/{name}" for name in _write_board(output / folder, board, measured, back)]
        links[board.dataset_version] = f"{folder}/index.html"
    return _write_board(output, front, measured, links, rejected, names)


def _write_board(
    output: Path,
    board: Board,
    measured: Mapping[str, Outcomes],
    other_boards: Mapping[str, str],
    rejected: Sequence[Rejection] = (),
    already_written: Sequence[str] = (),
) -> list[str]:
    names = []
    for name, content in _files(board, measured):
        write_atomically(output / name, content)
        names.append(name)
    all_names = [*already_written, *names, BOARD_FILE, "index.html"]
    # Before the front page, by which another site is told from an interrupted build of ours.
    record = {**board_json(board, rejected), "files": all_names}
    write_atomically(output / BOARD_FILE, json.dumps(record, allow_nan=False) + "\n")
    write_atomically(output / "index.html", _front_page(board, rejected, names, other_boards))
    return all_names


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


def _files(board: Board, measured: Mapping[str, Outcomes]) -> Iterator[tuple[str, str | bytes]]:
    results = board.results
    for result in tqdm(results, "Writing pages", unit="entry", delay=2):
        name = result.name
        yield f"data/{name}{SUFFIX}", to_bytes(result.run)
        outcomes = measured.get(replies_hash(result.run))
        if outcomes:
            yield f"outcomes/{name}.json", json.dumps(outcomes.summary(result.run.setup.model).to_json())
        yield f"models/{name}.html", _model_page(board, result, outcomes)
        yield f"compare/{name}.js", comparison_script(result, results)
    yield "compare.html", _page("compare", board, models={each.name: own_figures(each) for each in results})
    yield "method.html", _page("method", board)
    yield from csv_files(board).items()


def _model_page(board: Board, result: Result, outcomes: Outcomes | None) -> bytes:
    shown = section(outcomes, result.label, result.name) if outcomes else None
    figures = list(filter(None, shown.draw())) if shown else []
    return _page("model", board, root="../", result=result, suffix=SUFFIX, outcomes=shown, figures=figures)


def _front_page(
    board: Board, rejected: Sequence[Rejection], files: Sequence[str], other_boards: Mapping[str, str]
) -> bytes:
    # Models that don't rank would bend the mean over models, so they are drawn only on a board without ranks.
    results = board.ranked or board.unranked
    full = [result for result in results if result.pipeline_coverage.full]
    drawn = [result for result in full if not result.scores.setup.departures_beyond_budget()][
        :MAX_FIGURE_ROWS
    ]
    figures = draw_figures(drawn)
    return _page(
        "index",
        board,
        rejected=rejected,
        reference=paper_reference(),
        figures=figures,
        drawn=drawn,
        files=files,
        other_boards=other_boards,
        predictors=len(prompts_by_id("ml_pipeline", version=board.dataset_version)),
    )


def _page(template: str, board: Board, root: str = "", **context: Any) -> bytes:
    return render(template, board=board, dataset_version=board.dataset_version, root=root, **context)
