"""Reading and writing files, with the limits and guarantees that hold everywhere."""

import os
import re
import secrets
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import Path

from loquela.problems import LoquelaError

MAX_TEXT_BYTES = 100 * 2**20
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949")
# CHAT's time bullets and underlining are control characters, which chardet takes for a sign of binary data.
_CHAT_CONTROLS = bytes.maketrans(b"\x01\x02\x15", b"   ")
_INVISIBLE = "\0\x1a\xad\u200b\u200e\u200f\u2060\ufeff"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")


def read_bytes(path: Path) -> bytes:
    """The whole of a transcript or table."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise LoquelaError(f"The file is larger than {MAX_TEXT_BYTES >> 20} MB.", "Split it.", file=path)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> LoquelaError:
    """The error for a file that the operating system will not hand over."""
    cause = f"The file cannot be opened: {error.strerror}."
    return LoquelaError(cause, "Check that it exists and that you may read it.", file=path)


def read_text(path: Path) -> str:
    """A file's text, `as_seen`, with `\\n` line ends."""
    import chardet

    data = read_bytes(path)
    found = chardet.detect(data.translate(_CHAT_CONTROLS), include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    try:
        text = data.decode(found["encoding"] or "undefined")
    except UnicodeError as error:
        cause = "The file is not text in UTF-8, UTF-16, Windows-1252 or CP949."
        raise LoquelaError(cause, "Check that it is the right file, and save it as UTF-8.", file=path) from error
    return as_seen(text.replace("\r\n", "\n").replace("\r", "\n"))


def as_seen(text: str) -> str:
    """Words that look alike are alike: characters are composed, and the invisible ones that pasting leaves are gone."""
    if text.isascii() and text.isprintable():
        return text
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return unicodedata.normalize("NFC", _COLOUR.sub("", text).replace("\xa0", " "))


def spelt(name: str | Path) -> str:
    """A file's name `as_seen`. A byte that is not UTF-8, as an old zip archive leaves them, is written as `%F6`."""
    text = os.fsencode(name).decode(errors="surrogateescape")
    return as_seen(text if text.isascii() else _STRAY_BYTE.sub(lambda byte: f"%{ord(byte[0]) & 255:02X}", text))


def write_atomically(path: Path, data: bytes, *, like: Path | None = None) -> None:
    """Write so that a reader, or a crash, finds either the old file or the new one.

    It gets the permissions of the old one, or of the file that it is `like`.
    """
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                with suppress(OSError):
                    partial.chmod((like or path).stat().st_mode & 0o777 | 0o200)
                file.write(data)
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
    except OSError as error:
        remedy = "Close any program that has it open, free some disk space, or choose another place."
        raise LoquelaError(f"The file cannot be written: {error.strerror}.", remedy, file=path) from error


def keep_copy(path: Path) -> Path:
    """Copy a file that is about to be replaced to `NAME.bak`, `NAME.2.bak` and so on."""
    names = (path.with_name(f"{path.name}{f'.{n}' if n > 1 else ''}.bak") for n in count(1))
    copy = next(name for name in names if not name.exists())
    write_atomically(copy, path.read_bytes(), like=path)
    with copy.open("r+b") as file:
        os.fsync(file.fileno())  # or a power cut could lose the copy and keep the replacement
    return copy


def replace_file(path: Path, data: bytes) -> list[Path]:
    """Write a file that the user named. Gives the copy of one that was in the way, if any was."""
    backups = [keep_copy(path)] if path.is_file() and path.read_bytes() != data else []
    write_atomically(path, data)
    return backups


def is_writable(folder: Path) -> bool:
    """Whether files may be made in a folder. Its permission bits bind the administrator too."""
    return os.access(folder, os.W_OK) and bool(folder.stat().st_mode & 0o222)
