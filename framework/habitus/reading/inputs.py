"""Read users' files, within a limit on their size."""

import unicodedata
from pathlib import Path
from typing import IO, Any

from habitus.support.errors import InputError

MOST_BYTES = 64 * 2**20


def composed(text: str) -> str:
    """Spell each accented letter one way (NFC), so that names that look the same are the same."""
    return unicodedata.normalize("NFC", text)


def _too_large(path: Path, most: int) -> InputError:
    return InputError(f"the file is larger than the limit of {most >> 20} MB", origin=str(path))


def read_within(file: IO[bytes] | Any, path: Path, most: int) -> bytes:
    """Read an open file whose size is not known, such as a pipe or a compressed one."""
    content: bytes = file.read(most + 1)
    if len(content) > most:
        raise _too_large(path, most)
    return content


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    """Read an input file, unless it is past the limit."""
    try:
        if path.stat().st_size > most:
            raise _too_large(path, most)
        with path.open("rb") as file:
            return read_within(file, path, most)
    except OSError as error:
        raise InputError(error.strerror or str(error), origin=str(path)) from None


def as_text(content: bytes) -> str:
    """Decode UTF-8, UTF-16 with its byte-order mark, or Windows-1252."""
    from bs4 import UnicodeDammit

    return composed(UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or "")
