from pathlib import Path

import pytest

from codebias_common import files
from codebias_common.errors import CodebiasError
from codebias_common.files import read_json_lines, write_atomically
from codebias_common.formats import Format


@pytest.mark.parametrize(
    "content",
    [
        b'{"a": 1}\n{"a": 2}\n',
        b'{"a": 1}\n{"a": 2}',
        b'\xef\xbb\xbf{"a": 1}\r\n{"a": 2}\r\n',
        b'\n{"a": 1}\n  \n{"a": 2}\n\n',
        b'{"a": 1}\r{"a": 2}\r',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    (tmp_path / "f").write_bytes(content)
    assert [record for _, record in read_json_lines(tmp_path / "f")] == [{"a": 1}, {"a": 2}]


def test_only_a_newline_ends_a_line(tmp_path):
    (tmp_path / "f").write_text('{"a": "x\u2028y\x85z"}\n', "utf-8")
    assert read_json_lines(tmp_path / "f") == [(1, {"a": "x\u2028y\x85z"})]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"a": 1}\n{"a": "cu', r"f, line 2, column 7: not valid JSON.*half-written"),
        (b'{"a": 1}\n[1]\n', "f, line 2: not a JSON object"),
        (b'{"a": 1}\n{"a": "\xe9"}\n', "f, line 2: not UTF-8"),
        ('{"a": 1}'.encode("utf-16"), "f, line 1: not UTF-8"),
        (b"[" * 100_000, "f, line 1: unreadable JSON"),
    ],
    ids=["cut", "list", "latin-1", "utf-16", "deep"],
)
def test_a_bad_file_is_named_with_its_place_and_cause(tmp_path, content, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(CodebiasError, match=message):
        read_json_lines(tmp_path / "f")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "f").open("wb") as sparse:
        sparse.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(CodebiasError, match="limit of 1 GiB"):
        read_json_lines(tmp_path / "f")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def fill_disk(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "f", "old")
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    with pytest.raises(CodebiasError, match="f: cannot be written: No space"):
        write_atomically(tmp_path / "f", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_format_opens_older_versions_and_refuses_newer():
    Format("x", 2).check(Format("x", 1).stamp(), "f")
    with pytest.raises(CodebiasError, match="Upgrade codebias"):
        Format("x", 1).check(Format("x", 2).stamp(), "f")
    with pytest.raises(CodebiasError, match="not in the x format"):
        Format("x", 1).check(Format("y", 1).stamp(), "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_text_that_a_person_saved_reads_alike_in_any_usual_encoding(tmp_path, encoding):
    (tmp_path / "f").write_bytes("rule: café €\r\nname: x\r\n".encode(encoding))
    assert files.read_text(tmp_path / "f") == "rule: café €\nname: x\n"
