# SPDX-License-Identifier: Apache-2.0
"""A labels file: a 0 or 1 for each trace, as text or as .npy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.tvla.formats.delimited import split
from msntrup.tvla.formats.npy import npy_table
from msntrup.tvla.formats.tables import ArrayTable, Table
from msntrup.tvla.formats.text import MAX_TEXT_BYTES, natural_key, text_lines
from msntrup.tvla.formats.titles import INDEX_TITLE
from msntrup.tvla.formats.trace_set import read_start, require_file

Labels = NDArray[np.uint8]

LABEL_NAMES = ("labels", "label", "groups", "group")
_WORDS = {"false": 0, "true": 1, "fixed": 0, "random": 1}
_FILE_TITLE = re.compile(r"(trace[ _]?)?(file[ _]?(name)?|name|path)")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,]000")
_NAME_THE_COLUMN = "put `label` above the one with the labels"
_SEPARATORS = ";\t|,"
_MIN_TELLING_ROWS = 10
_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class _Keys:
    """The column that says which trace a line is about. Only a `titled` one is sure to."""

    cells: list[str]
    lines: list[int]
    titled: bool


def read_labels(path: Path, traces: Sequence[str] = ()) -> Labels:
    """The labels in a file, in the order of the traces. Any third value is an error.

    A table's index or file names are matched with `traces`, the traces' own numbers or names.
    Without those, an index counts the traces from 0 or from 1.
    """
    require_file(path)
    if read_start(path, 6) == b"\x93NUMPY":
        table = npy_table(path)
        if min(table.rows, table.columns) > 1:
            raise InputError(f"{path}: labels must be a vector, not {table.rows} x {table.columns}")
        return checked_labels(table.read().ravel(), str(path))
    if path.stat().st_size <= MAX_TEXT_BYTES and (plain := _one_digit_a_line(path)) is not None:
        return plain
    return _text_labels(path, traces, many=False).astype(np.uint8)


def read_classes(path: Path, traces: Sequence[str] = ()) -> Table:
    """Like `read_labels`, for any whole numbers. A .npy file may have a column for each label."""
    require_file(path)
    if read_start(path, 6) == b"\x93NUMPY":
        table = npy_table(path)
        return ArrayTable(table.read().T) if table.rows == 1 else table
    labels = _text_labels(path, traces, many=True)
    if len(labels) > 2 and _is_count(labels.tolist()):
        raise InputError(f"{path}: only numbers the traces, and gives them no labels")
    return ArrayTable(labels[:, None])


def label_values(cells: Sequence[str]) -> Labels | None:
    """The cells as labels, if they all are."""
    values = [_value(cell) for cell in cells]
    return np.array(values, np.uint8) if set(values) <= {0, 1} else None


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
    if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]*)?(e[-+]?[0-9]+)?|nan|inf", cell, re.I):
        return float(cell.replace(",", "."))
    return _WORDS.get(cell.lower())


def _rows(path: Path) -> Iterator[_Row]:
    """Once titles have shown the separator, another one inside a cell does not replace it."""
    separators = _SEPARATORS
    for number, line in text_lines(path):
        if line := line.partition(" #")[0].strip("[] "):
            bare = re.sub(r'"[^"]*"', "", line) if '"' in line else line
            separator = next((each for each in separators if each in bare), " ")
            cells = split(line, separator)
            if separator != " " and _named_column(cells, len(cells)) is not None:
                separators = separator + _SEPARATORS
            yield number, cells


def _text_labels(path: Path, traces: Sequence[str], many: bool) -> NDArray[np.int64]:
    rows = _rows(path)
    titles, first = _skip_titles(path, rows, many)
    start = [first, *islice(rows, 2)]
    line, cells = first
    column = _named_column(titles, len(cells))
    if len(start) == 1 and column is None:
        digits = len(cells) == 1 and re.fullmatch("[01]+", cells[0])
        return np.array([_label(path, line, c, many) for c in (cells[0] if digits else cells)])
    if len(cells) == 1:
        return np.fromiter(_column(path, chain(start, rows), 1, None, many), np.int64)
    body = [*start, *rows]
    labels = np.fromiter(_column(path, iter(body), len(cells), column, many), np.int64)
    keys = _keys(body, titles, len(cells) - 1 if column is None else column)
    if column is None:
        indexed = keys and (keys.titled or not set(map(_value, keys.cells)) <= {0, 1})
        if len(cells) > 2 or not indexed:
            raise InputError(f"{path}: has {len(cells)} columns; {_NAME_THE_COLUMN}")
    return labels if keys is None else labels[_order(path, keys, traces)]


def _skip_titles(path: Path, rows: Iterator[_Row], many: bool) -> tuple[list[str], _Row]:
    """The line of titles, and the first line of labels."""
    titles: list[str] = []
    for number, cells in rows:
        column = _named_column(titles, len(cells))
        if titles and set(cells) <= {"-", ""}:  # a line of units, where there are none
            continue
        telling = (cells[:1] + cells[-1:]) if column is None else [cells[column]]
        if cells and all(_value(cell) is not None for cell in telling):
            return titles, (number, cells)
        is_row = column is not None and any(_value(cell) is not None for cell in cells)
        if is_row:
            _label(path, number, telling[0], many)
        if column is None:  # else a line of units, below the titles
            titles = cells
    raise InputError(f"{path}: holds no labels; among several columns, {_NAME_THE_COLUMN}")


def _keys(body: Sequence[_Row], titles: Sequence[str], label_column: int) -> _Keys | None:
    """A column titled as file names or as an index; else one that looks like an index."""
    others = [column for column in range(len(body[0][1])) if column != label_column]
    lines = [number for number, _ in body]

    def cells(column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for _, row in body]

    for pattern in (_FILE_TITLE, INDEX_TITLE):
        for column in others:
            if column < len(titles) and pattern.fullmatch(titles[column].lower()):
                return _Keys(cells(column), lines, titled=True)
    for column in others:
        unnamed = column == 0 and _named_column(titles, len(others) + 1) is None
        numbers = _whole_numbers(cells(column))
        shuffled = numbers and len(numbers) >= _MIN_TELLING_ROWS and _is_count(sorted(numbers))
        if unnamed or shuffled or (column < len(titles) and column == 0 and not titles[0]):
            return _Keys(cells(column), lines, titled=False)
    return None


def _order(path: Path, keys: _Keys, traces: Sequence[str]) -> list[int] | slice:
    """For each trace, its line of the table."""
    numbers = _whole_numbers(keys.cells)
    names = list(map(str, numbers)) if numbers else [PureWindowsPath(c).name for c in keys.cells]
    places = {name: place for place, name in enumerate(names)}
    unique = len(places) == len(names)
    if unique and len(traces) == len(names):
        for wanted in (traces, [Path(name).stem for name in traces]):
            if places.keys() == set(wanted):
                return [places[name] for name in wanted]
    absent = [name for name in traces if name not in places]
    counting = numbers is not None and _is_count(sorted(numbers))
    if keys.titled and unique and 0 < len(absent) < len(traces) and not counting:
        raise InputError(f"{path}: has no line for the trace {absent[0]}")
    if keys.titled and numbers and counting:
        return sorted(range(len(numbers)), key=numbers.__getitem__)
    for at, (earlier, later) in enumerate(pairwise(map(natural_key, names))):
        if later <= earlier:
            before, cell = (repr(text[:40]) for text in keys.cells[at : at + 2])
            hint = "" if keys.titled else ", or put `trace` above the column that numbers them"
            raise InputError(
                f"{path}: line {keys.lines[at + 1]} is out of order, as {cell} follows {before}; "
                f"sort the lines by trace{hint}"
            )
    return slice(None)


def _whole_numbers(cells: Sequence[str]) -> list[int] | None:
    values = [_value(cell) for cell in cells]
    whole = [int(value) for value in values if value is not None and float(value).is_integer()]
    return whole if len(whole) == len(values) else None


def _is_count(numbers: Sequence[int]) -> bool:
    return numbers[0] in (0, 1) and all(b == a + 1 for a, b in pairwise(numbers))


def _column(
    path: Path, rows: Iterator[_Row], width: int, column: int | None, many: bool
) -> Iterator[int]:
    for number, cells in rows:
        if len(cells) != width and (column is None or len(cells) <= column):
            raise InputError(f"{path}: line {number} has {len(cells)} values, not {width}")
        yield _label(path, number, cells[-1 if column is None else column], many)


def _named_column(titles: Sequence[str], width: int) -> int | None:
    named = (index for index, title in enumerate(titles[:width]) if title.lower() in LABEL_NAMES)
    return next(named, None) if 1 < len(titles) >= width else None


def _label(path: Path, line: int, cell: str, many: bool) -> int:
    value = _value(cell)
    whole = value is not None and abs(value) < 2**53 and value == int(value)
    # 1.000 is one, or a thousand.
    if value is not None and (whole and not _GROUPED.fullmatch(cell) if many else value in (0, 1)):
        return int(value)
    wanted = "whole numbers, in plain digits" if many else "0 or 1"
    raise InputError(f"{path}: line {line} has the label {cell[:40]!r}; labels are {wanted}")
