"""Write the dataset as a folder that `load_dataset` and the Hub read."""

import json
from pathlib import Path

from jinja2 import StrictUndefined, Template

from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format
from data_builder.domains import DOMAIN_NAMES, packaged_domains
from data_builder.parquet import data_file, to_parquet
from data_builder.profiles import PROFILES
from data_builder.release import CONFIG_NAMES, find_config, load_packaged, pinned_hash
from data_builder.versions import DATA, DATASET_VERSION

BUILD_FORMAT = Format("codebias-dataset", 1)
MANIFEST = "manifest.json"
CARD = "README.md"


def build_dataset(folder: Path, *, repo: str | None = None) -> None:
    """The card's example loads from the Hub's `repo` if one is given, and else from the folder itself."""
    _refuse_to_overwrite_others(folder)
    configs = {
        name: {
            "file": data_file(name),
            "rows": len(load_packaged(name)),
            "content_hash": pinned_hash(name),
        }
        for name in CONFIG_NAMES
    }
    # First, so that an interrupted build is still known as ours.
    manifest = {**BUILD_FORMAT.stamp(), "version": DATASET_VERSION, "configs": configs}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
    for config in configs:
        write_atomically(folder / data_file(config), to_parquet(load_packaged(config)))
    source = (DATA / "card.md.jinja").read_text(encoding="utf-8")
    card = Template(source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True).render(
        version=DATASET_VERSION,
        repo=repo,
        configs=configs,
        described={name: find_config(name) for name in configs},
        domains=packaged_domains(),
        profiles=PROFILES,
        example=load_packaged("ml_pipeline")[DOMAIN_NAMES.index("insurance")],
    )
    write_atomically(folder / CARD, card)


def _refuse_to_overwrite_others(folder: Path) -> None:
    if (folder / MANIFEST).is_file():
        read_record(folder / MANIFEST, BUILD_FORMAT)
    elif (folder / CARD).is_file():
        raise CodebiasError(
            f"{folder / CARD}: would be overwritten, and is not part of an earlier build. "
            "Choose another folder."
        )
