"""CSV: an oscilloscope's export (time, then channels), or a matrix with a trace a line."""

from pathlib import Path

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.delimited import Numbers, is_number, read_numbers
from msntrup.tvla.formats.tables import ArrayTable
from msntrup.tvla.formats.trace_set import ReadOptions, TraceSet, oriented
from msntrup.tvla.stats.kernel import Floats

_MAX_CHANNELS = 8
_TIME_NAMES = ("time", "second", "x-axis")


def open_csv(path: Path, options: ReadOptions) -> TraceSet:
    """Open a CSV file. An export gives one trace, of the channel that `options` names."""
    numbers = read_numbers(path)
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
    table = oriented(ArrayTable(values), options)
    layout = "a trace a line" if isinstance(table, ArrayTable) else "a trace a column"
    return TraceSet(path, "CSV", table, facts={"layout": layout}, warnings=warnings)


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
