"""What every reader returns, and what they share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.tables import Stacked, Table, Transposed
from msntrup.tvla.wording import listed

NUMERIC_KINDS = "biuf"
_TRACE_NAMES = ("traces", "trace", "waves", "wave", "samples", "power", "data")


@dataclass(frozen=True)
class ReadOptions:
    """`dataset` names an array or a channel. `transpose` says that columns are traces."""

    dataset: str | None = None
    transpose: bool = False


@dataclass(frozen=True)
class TraceSet:
    """An opened capture. `fields` is its metadata, with a row for each trace."""

    path: Path
    format: str
    traces: Table
    fields: dict[str, Table] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def blank_tail(self) -> int:
        """How many traces at the end are all zero, as traces that were never recorded are."""
        table, stop, step = self.traces, self.traces.rows, 1
        while stop:
            rows = range(max(0, stop - step), stop)
            if (recorded := np.flatnonzero(table.read(rows).any(axis=1))).size:
                return table.rows - rows[int(recorded[-1])] - 1
            stop, step = rows.start, len(next(table.batches(range(2 * step))))
        return table.rows


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn whatever another library raises on a damaged file into one clear error."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{path}: cannot be read as {what}: {cause}") from error


def read_start(path: Path, size: int) -> bytes:
    """Up to `size` bytes from the start of a file."""
    with path.open("rb") as stream:
        return stream.read(size)


def oriented(table: Table, options: ReadOptions) -> Table:
    """A stored matrix with a row for each trace. A vector is one trace."""
    return Transposed(table) if table.is_vector != options.transpose else table


def from_arrays(
    path: Path, format_name: str, arrays: Mapping[str, Table], options: ReadOptions
) -> TraceSet:
    """The traces among a container's named arrays. Others with a row a trace are the fields."""
    name = _choose(path, arrays, options.dataset)
    traces = oriented(arrays[name], options)
    folder = name.rpartition("/")[0]
    fields = {}
    for other, table in arrays.items():
        if other == name or (folder and not other.startswith(folder + "/")):
            continue
        short = other.removeprefix(folder).lstrip("/").removeprefix("metadata/")
        if table.rows == traces.rows:
            fields[short] = table
        elif table.columns == traces.rows:
            fields[short] = Transposed(table)
    warnings = []
    if not options.dataset and (rivals := [n for n in _named_as_traces(arrays) if n != name]):
        warnings.append(f"read {name}; --dataset can pick {', '.join(rivals[:8])} instead")
    return TraceSet(path, format_name, traces, fields, {"dataset": name}, warnings)


def concatenated(path: Path, format_name: str, parts: Sequence[TraceSet]) -> TraceSet:
    """Several sets as one, with the fields that they all have."""
    first = parts[0]
    require_equal_lengths(parts)
    fields: dict[str, Table] = {
        name: Stacked([part.fields[name] for part in parts])
        for name, table in first.fields.items()
        if all(name in part.fields and part.fields[name].columns == table.columns for part in parts)
    }
    warnings = list(dict.fromkeys(warning for part in parts for warning in part.warnings))
    traces = Stacked([part.traces for part in parts])
    return TraceSet(path, format_name, traces, fields, dict(first.facts), warnings)


def require_equal_lengths(sets: Sequence[TraceSet]) -> None:
    """Raise unless all sets have the same number of samples."""
    for other in sets:
        if other.traces.columns != sets[0].traces.columns:
            raise InputError(
                f"{other.path} has {other.traces.columns} samples a trace, "
                f"but {sets[0].path} has {sets[0].traces.columns}"
            )


def _named_as_traces(arrays: Mapping[str, Table]) -> list[str]:
    for wanted in _TRACE_NAMES:
        names = [
            name
            for name in arrays
            if name.rpartition("/")[2].lower() == wanted and "metadata/" not in name
        ]
        if names:
            return sorted(names, key=lambda name: -arrays[name].rows)
    return []


def _choose(path: Path, arrays: Mapping[str, Table], wanted: str | None) -> str:
    if not arrays:
        raise InputError(f"{path}: holds no array of real numbers")
    shapes = (f"{name} ({table.rows} x {table.columns})" for name, table in arrays.items())
    choices = listed("array", shapes, len(arrays))
    if wanted:
        for name in (wanted.strip("/"), wanted.strip("/") + "/traces"):
            if name in arrays:
                return name
        raise InputError(f"{path}: has no dataset {wanted!r}; it has the {choices}")
    if names := _named_as_traces(arrays):
        return names[0]
    matrices = [name for name, table in arrays.items() if min(table.rows, table.columns) > 1]
    if len(matrices or arrays) == 1:
        return next(iter(matrices or arrays))
    raise InputError(f"{path}: say with --dataset which holds the traces: {choices}")
