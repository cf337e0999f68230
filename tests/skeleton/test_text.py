# SPDX-License-Identifier: Apache-2.0
"""The one reader of users' text."""

import os
import threading
import tracemalloc

import pytest

from msntrup.errors import InputError
from msntrup.text import decode_text, read_bytes, read_up_to, text_stream

TEXTS = [
    "0\n1\n" * 5,
    "t (µs),CH1\n" + "1.5,2e-3\n" * 3000,
    "# Größe\ntop = 'é'\n",
    "1\xa0000;2\n3;4\n",
    "# “so” \u2013 €\n1\n",
    "1,2\n" * 100 + "3,4\n\x1a",
    '!"#$%^&*() +ADw- ~{ab~}\n' * 40,
    "1,2\n" * 400_000 + "°C\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_text_comes_back_as_written(text, encoding):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "0", "µ", "1\n\x1a", "// 日本語\nwire a;", "\x1b[0m Ω ∞"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_short_and_odd_texts_with_a_mark(text, codec):
    assert decode_text(f"\ufeff{text}".encode(codec)) == text
    assert decode_text(text.encode()) == text


def test_a_sample_may_end_inside_a_character(tmp_path):
    (tmp_path / "t").write_text("aµµµµµµµµ", encoding="utf-8")
    with text_stream((tmp_path / "t").open("rb"), 10) as stream:
        assert stream.read() == "aµµµµµµµµ"


def test_no_memory_is_reserved_for_the_limit(tmp_path):
    (tmp_path / "small").write_bytes(b"abc")
    with (tmp_path / "large").open("wb") as large:
        large.truncate(1 << 31)
    tracemalloc.start()
    try:
        assert read_bytes(tmp_path / "small", 1 << 30) == b"abc"
        with pytest.raises(InputError, match="larger than the limit"):
            read_bytes(tmp_path / "large", 1 << 30)
        assert tracemalloc.get_traced_memory()[1] < 1 << 22
    finally:
        tracemalloc.stop()


def test_the_limit_holds_for_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[b"abcd"]).start()
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(tmp_path / "pipe", 3)


def test_a_stream_is_read_up_to_the_limit_or_its_end(tmp_path):
    (tmp_path / "short").write_bytes(b"abc")
    with (tmp_path / "short").open("rb") as stream:
        assert read_up_to(stream, 2) == b"ab"
        assert read_up_to(stream, 1 << 60) == b"c"
