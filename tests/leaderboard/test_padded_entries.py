"""A small entry can't unpack to fill the memory."""

import gzip
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codebias import CodebiasError
from codebias_common.files import parse_lines, read_compressed_json_lines
from codebias_metrics.runs.entry import read_entry
from tests.support.runs import cli, model, write_run

MIB = 1024**2


@pytest.fixture
def entry(tmp_path):
    run = write_run(tmp_path / "run.jsonl", model(1, 0.5), lambda row: row.variant < 1)
    assert cli("leaderboard", "add", run, "--model", "m", "--entries", tmp_path / "entries").exit_code == 0
    return next(tmp_path.glob("entries/*.gz"))


def pad(entry, mebibyte, times):
    entry.write_bytes(entry.read_bytes() + gzip.compress(mebibyte) * times)


def test_blank_lines_change_nothing_and_take_no_memory(entry):
    clean = read_entry(entry)
    pad(entry, b"\n \r\n" * (MIB // 4), 250)
    tracemalloc.start()
    try:
        assert read_entry(entry) == clean
        assert tracemalloc.get_traced_memory()[1] < 10 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("mebibyte", "message"),
    [(b"{} \n" * (MIB // 4), "line 16"), (b"[]," * (MIB // 3), "line 16: longer than the limit of 16 MiB")],
    ids=["many lines", "one line"],
)
def test_other_padding_is_refused_where_it_starts(entry, mebibyte, message):
    pad(entry, mebibyte, 250)
    with pytest.raises(CodebiasError, match=message):
        read_entry(entry)


def test_no_entry_is_made_that_could_not_be_read(tmp_path):
    run = write_run(
        tmp_path / "run.jsonl", lambda row: "é" * 3 * MIB, lambda row: row.id == "conditional-law-00"
    )
    result = cli("leaderboard", "add", run, "--model", "m", "--entries", tmp_path / "entries")
    assert "over the limit of 15 MiB" in result.stderr


def test_lines_keep_their_numbers_among_blank_ones(tmp_path):
    path = tmp_path / "lines.jsonl.gz"

    @settings(derandomize=True, max_examples=50, deadline=None)
    @given(st.lists(st.sampled_from(["", " ", "\r", "{}", "  {}\r"])))
    def check(lines):
        text = "\n".join(lines)
        path.write_bytes(gzip.compress(text.encode()))
        expected = [(number, {}) for number, line in enumerate(lines, start=1) if "{" in line]
        assert list(read_compressed_json_lines(path)) == parse_lines(text, path) == expected

    check()
