"""CSV: an oscilloscope's export (time, then channels), or a matrix with a trace a line."""

import re
from pathlib import Path

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.delimited import Numbers, is_number, read_numbers
from msntrup.tvla.formats.tables import ArrayTable
from msntrup.tvla.formats.trace_set import ReadOptions, TraceSet, oriented
from msntrup.tvla.stats.kernel import Floats

_MAX_CHANNELS = 8
_TIME_NAMES = ("time", "second", "x-axis")
_AXIS_TITLES = (*_TIME_NAMES, "x", "sequence")
_CHANNEL_NAME = re.compile(r"(ch|channel|ref|math) ?\d", re.IGNORECASE)


def open_csv(path: Path, options: ReadOptions) -> TraceSet:
    """Open a CSV file. An export gives one trace, of the channel that `options` names."""
    numbers = _with_time_first(read_numbers(path))
    values = numbers.values
    if values.shape[1] > 1 and _starts_with_axis(numbers):
        if values.shape[1] - 1 <= _MAX_CHANNELS and not options.transpose:
            return _one_channel(path, numbers, options.dataset)
        by_column = options.transpose or _names_time(numbers) or not _counts(values[:, 0])
        traces = values[:, 1:].T if by_column else values[:, 1:]
        layout = "time, then a trace a column" if by_column else "an index, then a trace, a line"
        return TraceSet(path, "CSV", ArrayTable(traces), facts={"layout": layout})
    warnings = []
    if min(values.shape) > 2 and _counts(values[0]):
        values = values[1:]
        warnings.append("the first line numbers the columns, and was not taken as a trace")
    table = oriented(ArrayTable(values).as_vector(values.shape[1] == 1), options)
    layout = "a trace a line" if isinstance(table, ArrayTable) else "a trace a column"
    return TraceSet(path, "CSV", table, facts={"layout": layout}, warnings=warnings)


def _with_time_first(numbers: Numbers) -> Numbers:
    """Move a time column to the front; give named channels one if they have none."""
    rows, width = numbers.values.shape
    for titles in numbers.header[-2:]:
        if len(titles) != width:
            continue
        if all(_CHANNEL_NAME.fullmatch(title) for title in titles):
            return Numbers(np.column_stack([np.arange(rows), numbers.values]), [["time", *titles]])
        times = [index for index, title in enumerate(titles) if title.lower() in _AXIS_TITLES]
        if times and times[0]:
            order = [times[0], *(index for index in range(width) if index != times[0])]
            return Numbers(numbers.values[:, order], [[titles[index] for index in order]])
    return numbers


def _counts(values: Floats) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _names_time(numbers: Numbers) -> bool:
    return any(row and row[0].lower().startswith(_TIME_NAMES) for row in numbers.header[-2:])


@np.errstate(all="ignore")
def _starts_with_axis(numbers: Numbers) -> bool:
    """Whether the first column rises evenly, as far as a few printed digits can show."""
    column = numbers.values[:, 0]
    if _names_time(numbers):
        return True
    steps = np.diff(column)
    if len(steps) < 2 or not ((steps >= 0).all() and column[-1] > column[0]):
        return False
    error = np.abs(column - np.linspace(column[0], column[-1], len(column))).max()
    return bool(error <= 0.01 * (column[-1] - column[0]))


def _one_channel(path: Path, numbers: Numbers, wanted: str | None) -> TraceSet:
    width = numbers.values.shape[1]
    titles = [
        row[1:]
        for row in numbers.header[-2:]
        if len(row) == width and all(cell and not is_number(cell) for cell in row[1:])
    ]
    # Of two title lines, one has the names and the other the units.
    distinct = [row for row in titles if len(set(row)) == len(row)]
    names = distinct[0] if distinct else [str(column) for column in range(1, width)]
    lowered = [name.lower() for name in names]
    if wanted and wanted.lower() not in lowered:
        raise InputError(f"{path}: has no channel {wanted!r}; it has {', '.join(names)}")
    index = lowered.index(wanted.lower()) if wanted else 0
    warnings = []
    if len(names) > 1 and not wanted:
        warnings.append(f"read channel {names[0]}; --dataset can pick {', '.join(names[1:])}")
    trace = ArrayTable(numbers.values[None, :, 1 + index].copy())
    return TraceSet(path, "oscilloscope CSV", trace, {}, {"channel": names[index]}, warnings)
