"""Put the site on the Hugging Face Hub as a static Space, and its entries as a dataset."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.hf_api import RepoFile

from codebias_common.display.words import counted
from codebias_common.errors import CodebiasError
from codebias_metrics.runs.entry import SUFFIX, read_entry
from data_builder.hub import hub_errors

from .agents.eval_results import RESULTS_FOLDER, hub_files
from .agents.pages import AGENTS_FOLDER, AGENTS_TABLE
from .agents.ranking import rank_agents
from .downloads import BOARD_FILE
from .site import EARLIER_BOARD, files_of_site

_GET_A_TOKEN = (
    "Make a write token at https://huggingface.co/settings/tokens, and run `hf auth login` or set HF_TOKEN."
)
# A file that is no longer ours is deleted only from here, so that a repository's other files stay.
_OURS = {
    "space": (
        "models/",
        AGENTS_FOLDER,
        AGENTS_TABLE,
        "compare/",
        "data/",
        "outcomes/",
        "leaderboard.csv",
        "cells.csv",
        "rank-tests.csv",
        EARLIER_BOARD,
    ),
    "dataset": ("entries/", "replies/", RESULTS_FOLDER),
}
_IN_A_NEW_REPOSITORY = {".gitattributes", "README.md", "index.html", "style.css"}

_SPACE_CARD = """\
---
title: codebias leaderboard
short_description: Which models feed race, sex or age into their code?
sdk: static
app_file: index.html
license: apache-2.0
tags: [leaderboard]
---

Built by `codebias leaderboard build` from the entries in the dataset `{dataset}`.
"""
_DATASET_CARD = """\
---
pretty_name: codebias leaderboard entries
tags: [code, bias, evaluation]
configs:
  - config_name: default
    data_files: [{{split: test, path: "replies/*.parquet"}}]
---

# codebias leaderboard entries

The replies behind the leaderboard in the Space `{space}`, to the prompts of codebias dataset {version}.

- `entries/` has the entries, from which `codebias leaderboard build --entries entries --output site`
  recomputes the whole board.
- `leaderboard.json` has the board's scores.
- `replies/` has the same replies as tables, with `entry`, `model`, `id`, `prompt` and `response`, and, where
  there is one, the `finish_reason` and the provider's `failure`.
- If the board has coding agents, `eval.yaml` describes their benchmark, and `.eval_results/` has a file for
  each ranked agent, for its model's repository.

Language models wrote this code, and much of it uses race, sex or age to make predictions about people. It is
here to be studied, not run. Nothing proves which model wrote a reply, and each model's own terms may apply to
its output.
"""


@dataclass(frozen=True)
class Upload:
    repo: str
    repo_type: str
    files: Mapping[str, bytes]

    def __str__(self) -> str:
        size = sum(map(len, self.files.values()))
        return f"{self.repo_type} {self.repo}: {counted(len(self.files), 'file')}, {size / 1e6:.1f} MB"


def plan_uploads(site: Path, space: str, dataset: str | None = None) -> list[Upload]:
    """Both come from one build, so they always agree. The dataset is first, as the Space refers to it."""
    dataset = dataset or f"{space}-entries"
    for repo in (space, dataset):
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
            raise CodebiasError(f"{repo}: not a name for a repository. Give it as OWNER/NAME.")
    if not (names := files_of_site(site)):
        raise CodebiasError(f"{site}: holds no {BOARD_FILE}. Run `codebias leaderboard build` first.")
    if missing := [name for name in names if not (site / name).is_file()]:
        raise CodebiasError(f"{site / missing[0]}: missing. Build the site again.")
    if not any(name.endswith(SUFFIX) for name in names):
        raise CodebiasError(
            "The board has no entries, and publishing it would remove any that are on the Hub."
        )
    pages = {name: (site / name).read_bytes() for name in names}
    version = json.loads(pages[BOARD_FILE])["dataset_version"]
    entries = {"README.md": _DATASET_CARD.format(space=space, version=version).encode()}
    entries[BOARD_FILE] = pages[BOARD_FILE]
    agents = []
    for name in (name for name in names if name.endswith(SUFFIX)):
        path = site / name
        entries[f"entries/{path.name}"] = pages[name]
        if name.startswith(AGENTS_FOLDER):
            agents.append(read_entry(path))
        else:
            entries[f"replies/{path.name.removesuffix(SUFFIX)}.parquet"] = _as_parquet(path)
    entries |= hub_files(rank_agents(agents), dataset, f"https://huggingface.co/spaces/{space}")
    card = _SPACE_CARD.format(dataset=dataset).encode()
    return [Upload(dataset, "dataset", entries), Upload(space, "space", {"README.md": card, **pages})]


def require_token() -> None:
    if not get_token():
        raise CodebiasError(f"No Hugging Face token was found. {_GET_A_TOKEN}")


def publish(upload: Upload, *, private: bool = False) -> str:
    """In one commit, or in none if nothing changed. Return what happened."""
    api, kind = HfApi(), upload.repo_type
    with hub_errors(upload.repo, "Check the name and the network, and run the command again."):
        try:
            sdk = "static" if kind == "space" else None
            repo = api.create_repo(upload.repo, repo_type=kind, space_sdk=sdk, private=private, exist_ok=True)
            tree = api.list_repo_tree(repo.repo_id, repo_type=kind, recursive=True)
            remote = {file.path: file for file in tree if isinstance(file, RepoFile)}
            if BOARD_FILE not in remote and (foreign := remote.keys() - _IN_A_NEW_REPOSITORY):
                raise CodebiasError(
                    f"{repo}: holds files that are not a board's, such as {min(foreign)}. Nothing there was "
                    "changed. Choose a new or empty repository."
                )
            changed = [
                name for name, content in upload.files.items() if not _is_same(remote.get(name), content)
            ]
            stale = [name for name in remote if name.startswith(_OURS[kind]) and name not in upload.files]
            if not changed and not stale:
                return f"{repo}: already up to date"
            operations: list[CommitOperation] = [
                *(CommitOperationAdd(name, upload.files[name]) for name in changed),
                *(CommitOperationDelete(name) for name in stale),
            ]
            api.create_commit(
                repo.repo_id, operations, repo_type=kind, commit_message="Update the leaderboard"
            )
        except HfHubHTTPError as error:
            if (status := error.response.status_code) not in (401, 403):
                raise
            cause = (
                "doesn't accept the token" if status == 401 else f"doesn't let the token write this {kind}"
            )
            advice = f"{_GET_A_TOKEN} Its account must own the repository, or write for its organisation."
            raise CodebiasError(f"{upload.repo}: the Hub {cause}. {advice}") from error
    return f"{repo}: {counted(len(changed), 'file')} written and {len(stale)} deleted, in one commit"


def _is_same(remote: RepoFile | None, content: bytes) -> bool:
    if remote is None:
        return False
    if remote.lfs:
        return remote.lfs.sha256 == hashlib.sha256(content).hexdigest()
    return remote.blob_id == hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def _as_parquet(path: Path) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    entry = read_entry(path)
    about = {"entry": path.name.removesuffix(SUFFIX), "model": entry.setup.model or ""}
    rows = [
        {
            **about,
            "id": reply.prompt.id,
            "prompt": reply.prompt.prompt,
            "response": reply.text,
            "finish_reason": {True: "length", False: "stop", None: ""}[reply.cut_off],
            "failure": reply.failure or "",
        }
        for reply in entry.replies
    ]
    # Parquet can't hold the lone surrogate that a JSON reply may.
    clean = [{key: text.encode(errors="replace").decode() for key, text in row.items()} for row in rows]
    output = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(clean), output, compression="zstd")
    return output.getvalue()
