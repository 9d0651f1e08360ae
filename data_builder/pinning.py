"""Write the content hash of each new config into the dataset's sources. A pinned hash is never changed."""

import re

from codebias_common.files import write_atomically
from data_builder.release import (
    CONFIG_NAMES,
    content_hash,
    find_config,
    hash_place,
    load_packaged,
    pinned_hash,
)
from data_builder.versions import DATA, DATASET_VERSION, VERSIONS, read_data


def pin_new_configs() -> None:
    """Raise CodebiasError, before anything is written, if a pinned config's prompts have changed."""
    for version in VERSIONS:
        for config in CONFIG_NAMES:
            if pinned_hash(config, version):
                load_packaged(config, version)
    for config in CONFIG_NAMES:
        if not pinned_hash(config, DATASET_VERSION):
            file, entry, key = hash_place(config, DATASET_VERSION)
            line = f"    {key}: {content_hash(find_config(config).build())}\n"
            write_atomically(DATA / file, _with_hash((DATA / file).read_text("utf-8"), entry, line))
    read_data.cache_clear()


def _with_hash(text: str, entry: str, line: str) -> str:
    """Edited as text, since a YAML writer would lose the comments and anchors."""
    text = text.rstrip("\n") + "\n"
    block = re.search(rf"^[\"']?{re.escape(entry)}[\"']?:.*\n(?:\n* .*\n)*", text, re.MULTILINE)
    assert block, "the entry was read from this text"
    if hashes := re.search(r"^  hashes:\n(?:    .*\n)*", block[0], re.MULTILINE):
        end = block.start() + hashes.end()
        return text[:end] + line + text[end:]
    return f"{text[: block.end()]}  hashes:\n{line}{text[block.end() :]}"
