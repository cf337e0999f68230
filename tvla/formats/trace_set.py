# SPDX-License-Identifier: Apache-2.0
"""What every reader returns, and what they share."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.tables import Scaled, Stacked, Table, Transposed
from msntrup.tvla.formats.units import Unit

NUMERIC_KINDS = "biuf"
INDEX = "index"  # the field that numbers the traces, where the file does
ENVELOPE = re.compile(r"env(elope)?|(peak|pk)[ _]?(det(ect)?)?|min[ /_-]?max", re.IGNORECASE)


CHOICES = {
    "first_row": ("titles", "data"),
    "first_column": ("index", "time", "sample"),
    "decimal": ("point", "comma"),
    "sample_type": ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"),
}


@dataclass(frozen=True)
class ReadOptions:
    """`dataset` names an array or a channel. `transpose` says that columns are traces.

    The others settle what a file leaves open; each is one of its `CHOICES`.
    """

    dataset: str | None = None
    transpose: bool = False
    first_row: str | None = None
    first_column: str | None = None
    decimal: str | None = None
    sample_type: str | None = None

    def __post_init__(self) -> None:
        for name, values in CHOICES.items():
            if getattr(self, name) not in (None, *values):
                raise InputError(f"{name} must be one of {', '.join(values)}")


@dataclass(frozen=True)
class TraceSet:
    """An opened capture. `fields` is its metadata, with a row for each trace.

    `unsure` says why its rows may not be traces at all; only labels of their number settle that.
    `stored` has the values before a stated scale or unit, where version 0.1 read them so.
    `names` has each trace's file, in a folder.
    """

    path: Path
    format: str
    traces: Table
    fields: dict[str, Table] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)
    stored: Table | None = None
    names: Sequence[str] = ()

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


def in_unit(opened: TraceSet, unit: Unit | None) -> TraceSet:
    """A set whose values are in a stated unit, in its base unit: millivolts become volts."""
    if unit is None:
        return opened
    opened.facts["unit"] = unit.base
    if unit.factor == 1:
        return opened
    scaled = Scaled(opened.path, opened.traces, unit.factor, 0.0)
    return replace(opened, traces=scaled, stored=opened.stored or opened.traces)


def stated_interval(seconds: float | None) -> dict[str, str]:
    """The fact for the time between two samples, if the file states one."""
    return {"sample interval": f"{seconds:.6g} s"} if seconds and 0 < seconds < math.inf else {}


def refuse_envelope(path: Path, sign: str) -> NoReturn:
    """Minima and maxima in turn, or of several sweeps, are not the samples of one execution."""
    raise InputError(
        f"{path}: holds an envelope of minima and maxima, not a trace ({sign}); "
        "record in sample mode, not in peak detect"
    )


def concatenated(path: Path, format_name: str, parts: Sequence[TraceSet]) -> TraceSet:
    """Several sets as one, with the fields that they all have."""
    first = parts[0]
    require_equal_lengths(parts)
    for part in parts:
        require_same_scales(first, part)
    fields: dict[str, Table] = {
        name: Stacked([part.fields[name] for part in parts])
        for name, table in first.fields.items()
        if all(name in part.fields and part.fields[name].columns == table.columns for part in parts)
    }
    warnings = list(dict.fromkeys(warning for part in parts for warning in part.warnings))
    traces = Stacked([part.traces for part in parts])
    stored = Stacked([part.stored or part.traces for part in parts])
    rescaled = any(part.stored for part in parts)
    return TraceSet(
        path,
        format_name,
        traces,
        fields,
        dict(first.facts),
        warnings,
        first.unsure,
        stored if rescaled else None,
    )


def require_equal_lengths(sets: Sequence[TraceSet]) -> None:
    """Raise unless all sets have the same number of samples."""
    for other in sets:
        if other.traces.columns != sets[0].traces.columns:
            raise InputError(
                f"{other.path} has {other.traces.columns} samples a trace, "
                f"but {sets[0].path} has {sets[0].traces.columns}"
            )


def require_same_scales(first: TraceSet, other: TraceSet) -> None:
    """Raise if two sets state different units, time bases or channels, which do not compare."""
    for name in ("unit", "sample interval", "first valid point"):
        ours, theirs = first.facts.get(name), other.facts.get(name)
        if ours and theirs and ours != theirs and not _nearly(ours, theirs):
            raise InputError(
                f"{other.path}: its {name} is {theirs}, but that of {first.path} is {ours}"
            )
    ours, theirs = first.facts.get("channel"), other.facts.get("channel")
    if ours != theirs and ours in other.facts.get("channels", "").split(", "):
        raise InputError(
            f"{other.path}: its first channel is {theirs}, but that of {first.path} is {ours}; "
            "choose one with --dataset"
        )


def _nearly(ours: str, theirs: str) -> bool:
    """An interval from printed times is only as exact as their digits."""
    if not (ours.endswith(" s") and theirs.endswith(" s")):
        return False
    return math.isclose(float(ours[:-2]), float(theirs[:-2]), rel_tol=0.05)


def __getattr__(name: str) -> object:
    if name != "from_arrays":
        raise AttributeError(name)
    from msntrup.tvla.formats.containers import from_arrays  # released under this path

    return from_arrays


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
