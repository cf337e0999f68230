# SPDX-License-Identifier: Apache-2.0
"""The binding to kernel.cpp, and the choice of vector instructions."""

import ctypes
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.native import available_cores as available_cores
from msntrup.native import load_library

Floats = NDArray[np.float64]

MAX_ORDER = 8
SAMPLE_TYPES = tuple(map(np.dtype, ("i1", "u1", "i2", "u2", "i4", "f4", "f8")))
_PATHS = ("portable", "avx2", "avx512")
_CACHE_LINE = 64
_POINTER, _INTEGER = ctypes.c_void_p, ctypes.c_int64


class _Job(ctypes.Structure):
    _fields_ = (
        ("traces", _POINTER),
        ("row_bytes", _INTEGER),
        ("sample_type", _INTEGER),
        ("rows", _POINTER),
        ("row_count", _INTEGER),
        ("first_column", _INTEGER),
        ("end_column", _INTEGER),
        ("cell", _POINTER),
        ("cell_count", _INTEGER),
        ("samples", _INTEGER),
        ("powers", _INTEGER),
        ("scratch", _POINTER),
    )


@cache
def _library() -> ctypes.CDLL:
    library = load_library([Path(__file__).with_suffix(".cpp")], ["-ffp-contract=fast"])
    library.add_sums.argtypes = (_POINTER, _INTEGER, _POINTER, _POINTER, *[_INTEGER] * 3)
    return library


def supported_paths() -> tuple[str, ...]:
    """The instruction sets that this processor runs, the widest last."""
    return _PATHS[: _library().supported_paths()]


def chosen_path() -> str:
    """The widest instruction set, or the one that MSNTRUP_SIMD names."""
    paths = supported_paths()
    chosen = os.environ.get("MSNTRUP_SIMD", "").lower() or paths[-1]
    if chosen not in paths:
        raise InputError(f"MSNTRUP_SIMD is {chosen!r}; this processor runs {', '.join(paths)}")
    return chosen


def readable(traces: NDArray[Any]) -> NDArray[Any]:
    """The traces in a type and layout that `add_rows` takes; copied only if they are not."""
    dtype = traces.dtype.newbyteorder("=")
    if dtype not in SAMPLE_TYPES:
        dtype = np.dtype(np.float64)
    if dtype == traces.dtype and traces.flags.aligned and traces.strides[1] == traces.itemsize:
        return traces
    return np.array(traces, dtype, order="C")


def add_rows(
    cell: Floats, cell_count: int, traces: NDArray[Any], rows: NDArray[Any], columns: range
) -> None:
    """Add some rows and columns of `readable` traces to a cell that holds `cell_count` traces."""
    library = _library()
    rows = np.ascontiguousarray(rows, np.int64)
    scratch = np.empty(library.scratch_doubles() + _CACHE_LINE)
    job = _Job(
        traces=traces.ctypes.data,
        row_bytes=traces.strides[0],
        sample_type=SAMPLE_TYPES.index(traces.dtype),
        rows=rows.ctypes.data,
        row_count=len(rows),
        first_column=columns.start,
        end_column=columns.stop,
        cell=cell.ctypes.data,
        cell_count=cell_count,
        samples=cell.shape[1],
        powers=cell.shape[0],
        scratch=scratch.ctypes.data + -scratch.ctypes.data % _CACHE_LINE,
    )
    library[f"add_rows_{chosen_path()}"](ctypes.byref(job))


def add_sums(cell: Floats, cell_count: int, centre: Floats, sums: Floats, count: int) -> None:
    """Add `count` traces, given as sums of (x - centre)**p from p = 1 up, to a contiguous cell."""
    if count:
        centre, sums = (np.ascontiguousarray(part, np.float64) for part in (centre, sums))
        _library().add_sums(
            cell.ctypes.data, cell_count, centre.ctypes.data, sums.ctypes.data, count, *cell.shape
        )


def add_cell(cell: Floats, cell_count: int, other: Floats, other_count: int) -> None:
    """Add the traces of another cell."""
    sums = other.copy()
    sums[0] = 0
    add_sums(cell, cell_count, other[0], sums, other_count)
