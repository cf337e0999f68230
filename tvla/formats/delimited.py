"""The block of numbers in a delimited text file, below whatever header it has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.text import text_lines
from msntrup.tvla.stats.kernel import Floats

_SEPARATORS = (";", "\t", "|", ",", " ")
_SNIFFED_LINES = 200
_SNIFFED_CHARACTERS = 1 << 20
_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I | re.ASCII)


@dataclass(frozen=True)
class Numbers:
    """A matrix, and the cells above it: each header line, cut to the matrix's columns."""

    values: Floats
    header: list[list[str]]


def split(line: str, separator: str) -> list[str]:
    """A line's cells, without quotes, padding or empty cells at the end."""
    if '"' in line:
        # A separator between quotes is a decimal comma or part of a name.
        parts = line.split('"')
        parts[1::2] = (
            part.replace(separator, "." if separator == "," else "_") for part in parts[1::2]
        )
        line = "".join(parts)
    if separator == " ":
        return line.split()
    return [cell.strip() for cell in line.rstrip(separator + " ").split(separator)]


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def read_numbers(path: Path) -> Numbers:
    """Read the numbers. Once they have begun, a line that does not fit is an error."""
    lines = text_lines(path)
    sniffed = _first_lines(lines)
    separator, columns = _layout(path, [line for _, line in sniffed])
    header: list[list[str]] = []
    for index, (number, line) in enumerate(sniffed):
        cells = split(line, separator)[columns.start :]
        numeric = sum(map(is_number, cells[: len(columns)]))
        if numeric == len(columns):
            body = chain(sniffed[index:], lines)
            return Numbers(_parse(path, body, separator, columns), header)
        # Mostly numbers: a damaged row, unless it numbers the columns beside an unnamed index.
        if numeric > max(2, len(columns) / 2) and cells[:3] != ["", "0", "1"]:
            raise _bad_line(path, number, cells, columns)
        header.append(cells[: len(columns)])
    raise AssertionError("the layout was taken from one of these lines")


def _first_lines(lines: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    first, characters = [], 0
    for entry in lines:
        first.append(entry)
        characters += len(entry[1])
        if len(first) == _SNIFFED_LINES or (characters > _SNIFFED_CHARACTERS and len(first) > 4):
            break
    return first


def _layout(path: Path, lines: Sequence[str]) -> tuple[str, range]:
    """The separator and the columns of most lines that hold only numbers and empty cells."""
    for separator in _SEPARATORS:
        shapes: Counter[range] = Counter()
        for line in lines[-40:]:
            if separator in line or separator == " ":
                cells = split(line, separator)
                first = next((index for index, cell in enumerate(cells) if cell), len(cells))
                if cells[first:] and all(map(is_number, cells[first:])):
                    shapes[range(first, len(cells))] += 1
        if shapes:
            return separator, shapes.most_common(1)[0][0]
    example = f", but such as {lines[-1][:60]!r}" if lines else ""
    raise InputError(f"{path}: not a CSV file of traces: no line is a row of numbers{example}")


def _parse(path: Path, body: Iterator[tuple[int, str]], separator: str, columns: range) -> Floats:
    current = 0, ""

    def rows() -> Iterator[str]:
        nonlocal current
        for current in body:
            line = current[1]
            if columns.start or '"' in line or separator == " ":
                line = separator.join(split(line, separator)[columns.start :])
            line = line.rstrip(separator + " ")
            if line.count(separator) != len(columns) - 1 or not line:
                raise ValueError
            yield line if separator == "," else line.replace(",", ".")

    try:
        return np.loadtxt(rows(), np.float64, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        number, line = current
        raise _bad_line(path, number, split(line, separator)[columns.start :], columns) from None


def _bad_line(path: Path, number: int, cells: Sequence[str], columns: range) -> InputError:
    for cell in cells:
        if not is_number(cell):
            return InputError(f"{path}: line {number}: {cell[:40]!r} is not a number")
    return InputError(f"{path}: line {number} has {len(cells)} values, not {len(columns)}")
