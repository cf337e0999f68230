# SPDX-License-Identifier: Apache-2.0
"""Putting each trace in a group: by its file, by a list of labels, or by a metadata field."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from msntrup.errors import InputError
from msntrup.tvla.formats.labels import LABEL_NAMES, Labels, checked_labels, read_labels
from msntrup.tvla.formats.tables import Array, Stacked, Table
from msntrup.tvla.formats.trace_set import INDEX, TraceSet

_PROBES, _PROBE_ROWS = 16, 256
_MIN_FIXED_SHARE = 0.05


@dataclass(frozen=True)
class ByField:
    """Groups from a metadata field, such as "plaintext", "key[3]" or "data[0:16]".

    With `bit`, that bit is the group; bit 0 is the lowest of the first element. Otherwise the
    traces with the `fixed` value are group 0. That defaults to the commonest value. Of only two
    it is the first trace's, or zero in a field of zeros and ones.
    """

    field: str
    bit: int | None = None
    fixed: bytes | None = None


GroupSpec = ByField | Path | str | ArrayLike | None


@dataclass(frozen=True)
class Grouping:
    """For each set its labels, or the group of all its traces; and how they were found."""

    labels: Sequence[Labels | int]
    description: str


def group_traces(sets: Sequence[TraceSet], spec: GroupSpec) -> Grouping:
    """Label the traces of all sets. A set's labels may stop short of its blank tail."""
    if isinstance(spec, ByField):
        labels, description = _from_field(sets, spec)
    elif isinstance(spec, Path | str):
        labels, description = read_labels(Path(spec), trace_names(sets)), f"the labels in {spec}"
    elif spec is not None:
        labels, description = checked_labels(np.asarray(spec), "labels"), "the given labels"
    elif len(sets) == 2:
        for each in sets:
            _require_one_group(each)
        return Grouping([0, 1], f"0 is {sets[0].path}, 1 is {sets[1].path}")
    else:
        name = next((name for name in sets[0].fields if name.lower() in LABEL_NAMES), None)
        if name is None:
            fields = f" (fields: {', '.join(sets[0].fields)})" if sets[0].fields else ""
            raise InputError(
                f"{sets[0].path}: no groups: give two sets, --labels or --group-by{fields}"
            )
        table, _ = find_field(sets, name)
        labels = checked_labels(table.read().squeeze(), f"{sets[0].path}, field {name}")
        description = f"the field {name}"
    _require_one_label_a_trace(sets, len(labels), description)
    edges = np.cumsum([each.traces.rows for each in sets])[:-1]
    return Grouping(np.split(labels, edges), description)


def trace_names(sets: Sequence[TraceSet]) -> list[str]:
    """Each trace's file or index, if all have one."""
    if all(each.names for each in sets):
        return [name for each in sets for name in each.names]
    if all(each.format.endswith("CSV") and INDEX in each.fields for each in sets):
        return [f"{value:.0f}" for each in sets for value in each.fields[INDEX].read().ravel()]
    return []


def _require_one_group(traces: TraceSet) -> None:
    """Two mixtures of both groups would look alike, whatever leaks."""
    for name, table in traces.fields.items():
        if name.lower() in LABEL_NAMES and np.unique(table.read()).tolist() == [0, 1]:
            raise InputError(
                f"{traces.path}: holds both groups, so it cannot be one; give --group-by {name}"
            )


def _require_one_label_a_trace(sets: Sequence[TraceSet], count: int, origin: str) -> None:
    traces = sum(each.traces.rows for each in sets)
    if count == traces or 0 < traces - count <= sets[-1].blank_tail():
        return
    holder = f"{sets[0].path} has" if len(sets) == 1 else f"the {len(sets)} sets have"
    turned = "; if its columns are traces, add --transpose" * (count == sets[0].traces.columns)
    raise InputError(f"{origin} number {count}, but {holder} {traces} traces{turned}")


def find_field(sets: Sequence[TraceSet], text: str) -> tuple[Table, range]:
    """The field that `text` names, over all sets, and the chosen elements of it."""
    parts = re.fullmatch(r"(.*?)(?:\[([0-9]{1,9})(?::([0-9]{1,9}))?\])?", text, re.DOTALL)
    assert parts
    name, start, stop = parts.groups()
    tables = []
    for each in sets:
        matches = [key for key in each.fields if key.lower() == name.lower()]
        if not matches:
            known = ", ".join(each.fields) or "none"
            raise InputError(f"{each.path}: has no field {name!r}; its fields: {known}")
        tables.append(each.fields[name if name in matches else matches[0]])
        if tables[-1].columns != tables[0].columns:
            raise InputError(f"{each.path}: the field {name} is not as wide as in {sets[0].path}")
    width = tables[0].columns
    columns = range(int(start), int(stop or int(start) + 1)) if start else range(width)
    if not columns or columns.stop > width:
        raise InputError(f"{sets[0].path}: {text} is outside the field's {width} elements")
    return Stacked(tables), columns


def _from_field(sets: Sequence[TraceSet], spec: ByField) -> tuple[Labels, str]:
    table, columns = find_field(sets, spec.field)
    origin = f"{sets[0].path}, field {spec.field}"
    if spec.bit is not None and spec.fixed is not None:
        raise InputError("groups come from one bit or from a fixed value, not from both")
    labels = np.empty(table.rows, np.uint8)
    if spec.bit is not None:
        # MATLAB and Python users often keep bytes in doubles or in 64-bit integers.
        element, bit = (0, spec.bit) if len(columns) == 1 else divmod(spec.bit, 8)
        if not (0 <= element < len(columns) and 0 <= bit < min(8 * table.dtype.itemsize, 63)):
            raise InputError(f"{origin}: has no bit {spec.bit}")
        for rows in table.batches(range(table.rows)):
            values = table.read(rows, columns[element : element + 1])[:, 0]
            labels[rows.start : rows.stop] = _whole(values, origin) >> bit & 1
        return labels, f"bit {spec.bit} of {spec.field}"
    fixed = _fixed_value(table, columns, spec.fixed, origin)
    for rows in table.batches(range(table.rows)):
        labels[rows.start : rows.stop] = (table.read(rows, columns) != fixed).any(axis=1)
    shown = fixed.tobytes().hex() if fixed.dtype == np.uint8 else " ".join(map(str, fixed[:32]))
    return labels, f"0 where {spec.field} is {shown}, else 1"


def _whole(values: Array, origin: str) -> Array:
    if values.dtype.kind == "f" and not (np.isfinite(values) & (values == values.round())).all():
        raise InputError(f"{origin}: holds values that are not whole numbers, and have no bits")
    return values.astype(np.int64)


def _fixed_value(table: Table, columns: range, given: bytes | None, origin: str) -> Array:
    if given is not None:
        if len(given) != len(columns):
            raise InputError(f"{origin}: has {len(columns)} bytes, the fixed value {len(given)}")
        return np.frombuffer(given, np.int8 if table.dtype == np.int8 else np.uint8)
    seen: Counter[tuple[float, ...]] = Counter()
    for start in range(0, table.rows, max(_PROBE_ROWS, table.rows // _PROBES)):
        probe = table.read(range(start, min(start + _PROBE_ROWS, table.rows)), columns)
        seen.update(map(tuple, probe.tolist()))
    if seen.keys() <= {(0,), (1,)}:
        return np.zeros(len(columns), table.dtype)
    if len(seen) <= 2:
        return np.array(next(iter(seen)), table.dtype)
    (value, count), (_, runner_up) = seen.most_common(2)
    if count < max(_MIN_FIXED_SHARE * seen.total(), 3 * runner_up):
        raise InputError(f"{origin}: no one value stands out as fixed; give --fixed or --bit")
    return np.array(value, table.dtype)
