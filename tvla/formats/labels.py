"""A labels file: a 0 or 1 for each trace, as text or as .npy."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.tvla.formats.delimited import is_number, split
from msntrup.tvla.formats.npy import npy_table
from msntrup.tvla.formats.text import MAX_TEXT_BYTES, text_lines
from msntrup.tvla.formats.trace_set import read_start

Labels = NDArray[np.uint8]

LABEL_NAMES = ("labels", "label", "groups", "group")
_WORDS = {"false": 0, "true": 1, "fixed": 0, "random": 1}
_Row = tuple[int, list[str]]


def read_labels(path: Path) -> Labels:
    """The labels in a file. Any third value is an error."""
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
    if read_start(path, 6) == b"\x93NUMPY":
        table = npy_table(path)
        if min(table.rows, table.columns) > 1:
            raise InputError(f"{path}: labels must be a vector, not {table.rows} x {table.columns}")
        return checked_labels(table.read().ravel(), str(path))
    if path.stat().st_size <= MAX_TEXT_BYTES and (plain := _one_digit_a_line(path)) is not None:
        return plain
    return np.fromiter(_text_labels(path), np.uint8)


def checked_labels(values: NDArray[Any], origin: str, first_trace: int = 0) -> Labels:
    """The values as labels; `origin` names them in an error."""
    if values.ndim != 1:
        raise InputError(f"{origin}: labels must be a vector, not of shape {values.shape}")
    if (strange := (values != 0) & (values != 1)).any():
        at = int(strange.argmax())
        raise InputError(
            f"{origin}: trace {first_trace + at} has the label {values[at]}; labels are 0 or 1"
        )
    return values.astype(np.uint8)


def _one_digit_a_line(path: Path) -> Labels | None:
    """The common case, read at once: millions of lines take seconds otherwise."""
    text = np.fromfile(path, np.uint8)
    labels = text[::2] - ord("0")
    return labels if (labels <= 1).all() and (text[1::2] == ord("\n")).all() else None


@lru_cache(maxsize=64)
def _value(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if is_number(cell) else _WORDS.get(cell.lower())


def _rows(path: Path) -> Iterator[_Row]:
    for number, line in text_lines(path):
        if line := line.partition("#")[0].strip("[] "):
            separator = next((each for each in ";\t|," if each in line), " ")
            yield number, split(line, separator)


def _text_labels(path: Path) -> Iterator[int]:
    rows = _rows(path)
    titles: list[str] = []
    column = None
    for first in rows:
        cells = first[1]
        column = _named_column(titles, len(cells))
        is_title = column is None and len(cells) > 2 and _value(cells[0]) is None
        if cells and not is_title and _value(cells[-1 if column is None else column]) is not None:
            break
        titles = cells
    else:
        raise InputError(f"{path}: holds no labels")
    start = [first, *islice(rows, 2)]
    width = len(cells)
    if len(start) == 1 and column is None:
        digits = width == 1 and re.fullmatch("[01]+", cells[0])
        yield from (_label(path, first[0], cell) for cell in (cells[0] if digits else cells))
        return
    numbered = column is None and width > 1
    if numbered and not (width == 2 and _is_index([row[0] for _, row in start if row])):
        raise InputError(f"{path}: has {width} columns; put `label` above the one with the labels")
    for index, (number, row) in enumerate(chain(start, rows)):
        if len(row) != width and (column is None or len(row) <= column):
            raise InputError(f"{path}: line {number} has {len(row)} values, not {width}")
        if numbered and _value(row[0]) != index + (_value(cells[0]) or 0):
            raise InputError(f"{path}: line {number}: trace {row[0][:40]} is out of order")
        yield _label(path, number, row[-1 if column is None else column])


def _named_column(titles: Sequence[str], width: int) -> int | None:
    named = (index for index, title in enumerate(titles[:width]) if title.lower() in LABEL_NAMES)
    return next(named, None) if 1 < width <= len(titles) else None


def _is_index(cells: Sequence[str]) -> bool:
    return [_value(cell) for cell in cells] in ([0, 1, 2], [1, 2, 3])


def _label(path: Path, line: int, cell: str) -> int:
    value = _value(cell)
    if value not in (0, 1):
        raise InputError(f"{path}: line {line} has the label {cell[:40]!r}; labels are 0 or 1")
    return int(value == 1)
