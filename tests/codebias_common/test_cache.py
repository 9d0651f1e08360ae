import gzip

import pytest

from codebias_common.cache import DiskCache
from codebias_common.formats import Format

STAMP = b'{"format": "codebias-test", "format_version": 2'


def cache(folder, suffix=".json"):
    def parse(*records):
        return [record["n"] for record in records]

    return DiskCache(folder, Format("codebias-test", 2), parse, what="The numbers", suffix=suffix)


@pytest.mark.parametrize("suffix", [".json", ".jsonl.gz"])
def test_what_was_put_is_there_for_another_process(tmp_path, suffix):
    cache(tmp_path, suffix).put("key", {"n": 1}, {"n": 2})
    assert [path.name for path in tmp_path.iterdir()] == [f"key{suffix}"]
    assert cache(tmp_path, suffix).get("key") == [1, 2]
    assert cache(tmp_path, suffix).get("other") is None


@pytest.mark.parametrize(
    ("suffix", "content", "numbers"),
    [
        (".json", STAMP + b', "n": 1}\n', [1]),
        (".json.gz", gzip.compress(STAMP + b', "n": 1}'), [1]),
        (".jsonl.gz", gzip.compress(STAMP + b', "n": 1}\n{"n": 2}'), [1, 2]),
    ],
)
def test_the_layouts_of_the_first_release_are_read(tmp_path, suffix, content, numbers):
    (tmp_path / f"key{suffix}").write_bytes(content)
    assert cache(tmp_path, suffix).get("key") == numbers


@pytest.mark.parametrize("suffix", [".json", ".json.gz"])
@pytest.mark.parametrize(
    "content",
    [b"", b"\xff\x00", b"[]", STAMP, STAMP + b"}", STAMP + b'0, "n": 1}', gzip.compress(STAMP)[:-9]],
)
def test_a_damaged_or_newer_file_is_a_miss(tmp_path, suffix, content):
    (tmp_path / f"key{suffix}").write_bytes(content)
    assert cache(tmp_path, suffix).get("key") is None


def test_an_unwritable_cache_warns_once_and_keeps_its_records_in_memory(tmp_path, caplog):
    (tmp_path / "file").touch()
    unwritable = cache(tmp_path / "file", ".json.gz")
    for number in range(3):
        unwritable.put(str(number), {"n": number})
    assert [unwritable.get(str(number)) for number in range(3)] == [[0], [1], [2]]
    [warning] = caplog.messages
    assert "The numbers won't be kept" in warning
