"""Reading users' small files, as editors and shells really save them."""

import codecs
from pathlib import Path

from msntrup.errors import InputError


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's bytes; a file of more than `limit` is refused unread."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit:,} bytes")
    return data


def decode_text(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or Latin-1, without its byte-order mark and with plain newlines."""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int) -> str:
    return decode_text(read_bytes(path, limit))
