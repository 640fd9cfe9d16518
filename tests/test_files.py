import os

import pytest

from loquela import LoquelaError
from loquela.files import MAX_TEXT_BYTES, read_text, replace_file, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_chat_bullets_and_rare_signs_do_not_disturb_decoding(tmp_path, encoding):
    text = "*CHI:\t↫a↫and ça ⌈ va ⌉ . \x15100_200\x15\n" * 30
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


def test_decomposed_characters_are_composed(tmp_path):
    (tmp_path / "a").write_bytes("u\u0308 \u1112\u1161\u11ab".encode())
    assert read_text(tmp_path / "a") == "ü 한"


def test_invisible_characters_do_not_make_another_word(tmp_path):
    (tmp_path / "a").write_text("the\u200b dog\xa0and \ufeffthe ele\xadphant \x1b[32mran\x1b[0m\0\n" * 9, "utf-8")
    assert read_text(tmp_path / "a") == "the dog and the elephant ran\n" * 9


def test_binary_and_oversized_files_are_refused(tmp_path):
    (tmp_path / "binary").write_bytes(bytes(range(256)) * 8)
    with pytest.raises(LoquelaError, match="not text"):
        read_text(tmp_path / "binary")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(LoquelaError, match="larger than 100 MB"):
        read_text(tmp_path / "huge")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(LoquelaError, match="cannot be written"):
        write_atomically(tmp_path / "taken", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


@pytest.mark.skipif(os.name != "posix", reason="it uses POSIX permissions")
def test_a_private_file_stays_private_and_so_does_its_copy(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "a").chmod(0o600)
    files = [tmp_path / "a", *replace_file(tmp_path / "a", b"new")]
    assert [(file.read_bytes(), file.stat().st_mode & 0o777) for file in files] == [(b"new", 0o600), (b"old", 0o600)]
