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
from msntrup.tvla.formats.text import MAX_TEXT_BYTES, natural_key, text_lines
from msntrup.tvla.formats.trace_set import read_start

Labels = NDArray[np.uint8]

LABEL_NAMES = ("labels", "label", "groups", "group")
_WORDS = {"false": 0, "true": 1, "fixed": 0, "random": 1}
_TRACE_COLUMNS = ("", "trace", "index", "file", "filename", "name")
_NAME_THE_COLUMN = "put `label` above the one with the labels"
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


def checked_labels(values: NDArray[Any], origin: str) -> Labels:
    """The values as labels; `origin` names them in an error."""
    if values.ndim != 1:
        raise InputError(f"{origin}: labels must be a vector, not of shape {values.shape}")
    if (strange := (values != 0) & (values != 1)).any():
        at = int(strange.argmax())
        raise InputError(f"{origin}: trace {at} has the label {values[at]}; labels are 0 or 1")
    return values.astype(np.uint8)


def _one_digit_a_line(path: Path) -> Labels | None:
    """The common case, read at once: millions of lines take seconds otherwise."""
    text = np.fromfile(path, np.uint8)
    labels = text[::2] - ord("0")
    return (
        labels if labels.size and (labels <= 1).all() and (text[1::2] == ord("\n")).all() else None
    )


@lru_cache(maxsize=64)
def _value(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if is_number(cell) else _WORDS.get(cell.lower())


def _rows(path: Path) -> Iterator[_Row]:
    for number, line in text_lines(path):
        if line := line.partition(" #")[0].strip("[] "):
            separator = next((each for each in ";\t|," if each in line), " ")
            yield number, split(line, separator)


def _text_labels(path: Path) -> Iterator[int]:
    rows = _rows(path)
    titles, first = _skip_titles(path, rows)
    start = [first, *islice(rows, 2)]
    line, cells = first
    column = _named_column(titles, len(cells))
    if len(start) == 1 and column is None:
        digits = len(cells) == 1 and re.fullmatch("[01]+", cells[0])
        return (_label(path, line, cell) for cell in (cells[0] if digits else cells))
    body: Iterator[_Row] = chain(start, rows)
    if column is None and len(cells) > 1:
        if len(cells) > 2 or not _is_index([row[0] for _, row in start if row]):
            raise InputError(f"{path}: has {len(cells)} columns; {_NAME_THE_COLUMN}")
        body = _in_order(path, body)
    elif column and titles[0].lower() in _TRACE_COLUMNS:
        body = _in_order(path, body)
    return _column(path, body, len(cells), column)


def _skip_titles(path: Path, rows: Iterator[_Row]) -> tuple[list[str], _Row]:
    """The last line of titles, and the first line of labels."""
    titles: list[str] = []
    for number, cells in rows:
        column = _named_column(titles, len(cells))
        telling = (cells[:1] + cells[-1:]) if column is None else [cells[column]]
        if cells and all(_value(cell) is not None for cell in telling):
            return titles, (number, cells)
        titles = cells
    raise InputError(f"{path}: holds no labels; among several columns, {_NAME_THE_COLUMN}")


def _in_order(path: Path, rows: Iterator[_Row]) -> Iterator[_Row]:
    """Labels apply by position, so a table that was sorted another way would mislabel traces."""
    previous = None
    for number, cells in rows:
        key = natural_key("".join(cells[:1]))
        if previous is not None and key <= previous:
            raise InputError(f"{path}: line {number} is out of order; sort the lines by trace")
        previous = key
        yield number, cells


def _column(path: Path, rows: Iterator[_Row], width: int, column: int | None) -> Iterator[int]:
    for number, cells in rows:
        if len(cells) != width and (column is None or len(cells) <= column):
            raise InputError(f"{path}: line {number} has {len(cells)} values, not {width}")
        yield _label(path, number, cells[-1 if column is None else column])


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
