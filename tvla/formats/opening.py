# SPDX-License-Identifier: Apache-2.0
"""Choosing a file's reader: by its first bytes, else by its suffix."""

import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from msntrup.errors import InputError
from msntrup.tvla.formats import chipwhisperer, hdf5, lecroy, npy, simulated
from msntrup.tvla.formats.folder import open_folder
from msntrup.tvla.formats.matlab import open_matlab
from msntrup.tvla.formats.scope_csv import open_csv
from msntrup.tvla.formats.sqlite import open_sqlite
from msntrup.tvla.formats.tables import ArrayTable
from msntrup.tvla.formats.tek_isf import open_isf
from msntrup.tvla.formats.tek_wfm import open_wfm
from msntrup.tvla.formats.trace_set import (
    NUMERIC_KINDS,
    ReadOptions,
    TraceSet,
    read_start,
    require_file,
)
from msntrup.tvla.formats.trs import open_trs
from msntrup.tvla.formats.zarr_store import is_zarr, open_zarr

Reader = Callable[[Path, ReadOptions], TraceSet]

MAX_TRACES = 2_000_000_000
MAX_SAMPLES = 250_000_000


def _open_zip(path: Path, options: ReadOptions) -> TraceSet:
    return open_zarr(path, options) if is_zarr(path) else npy.open_npz(path, options)


_BY_START: dict[bytes, Reader] = {
    rb"\x93NUMPY": npy.open_npy,
    rb"PK\x03\x04": _open_zip,
    rb"SQLite format 3\0": open_sqlite,
    rb"\x89HDF\r\n": hdf5.open_hdf5,
    rb"MATLAB \d": open_matlab,
    rb".{0,32}WAVEDESC": lecroy.open_lecroy,
    rb"..:WFM#00": open_wfm,
    rb":WFM(P|O)": open_isf,
    simulated.START: simulated.open_simulated,
}
_BY_SUFFIX: dict[str, Reader] = {
    ".npy": npy.open_npy,
    ".npz": npy.open_npz,
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".ets"), hdf5.open_hdf5),
    ".mat": open_matlab,
    ".db": open_sqlite,
    ".trs": open_trs,
    ".cwp": chipwhisperer.open_project,
    ".cfg": chipwhisperer.open_segment,
    **dict.fromkeys((".csv", ".tsv", ".txt"), open_csv),
    ".trc": lecroy.open_lecroy,
    ".wfm": open_wfm,
    ".isf": open_isf,
}


def open_traces(
    path: Path | str,
    dataset: str | None = None,
    transpose: bool = False,
    ignored: Collection[Path] = (),
    **choices: str | None,
) -> TraceSet:
    """Open a trace file or a folder of them. Samples are read only when they are asked for.

    `dataset` names an array in a container, or a channel in a CSV file. `transpose` says that
    a matrix has a trace in each column. `ignored` files in a folder are not traces.
    The `choices` first_row, first_column, decimal and sample_type are as on the command line.
    """
    path = Path(path)
    options = ReadOptions(dataset, transpose, **choices)
    if path.is_dir() and is_zarr(path):
        return _checked(open_zarr(path, options))
    open_file = partial(_open_file, options=options)
    return open_folder(path, _BY_SUFFIX, open_file, ignored) if path.is_dir() else open_file(path)


def traces_from_array(array: ArrayLike, name: str = "array") -> TraceSet:
    """Traces in memory, one a row, as a set."""
    matrix = np.asarray(array)
    if matrix.ndim != 2 or matrix.dtype.kind not in NUMERIC_KINDS:
        raise InputError(f"{name}: traces must be a matrix of real numbers")
    return _checked(TraceSet(Path(name), "array", ArrayTable(matrix)))


def _open_file(path: Path, options: ReadOptions) -> TraceSet:
    require_file(path)
    start = read_start(path, 64)
    if not start:
        raise InputError(f"{path}: the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: is a Git LFS pointer; `git lfs pull` brings the traces")
    matches = (read for magic, read in _BY_START.items() if re.match(magic, start, re.DOTALL))
    # In a folder, JSON is more likely a report or a note than an index.
    by_suffix = _BY_SUFFIX | {".json": simulated.open_simulated}
    reader = next(matches, by_suffix.get(path.suffix.lower()))
    if reader is None:
        raise InputError(f"{path}: unknown trace format; known are {', '.join(by_suffix)}")
    return _checked(reader(path, options))


def _checked(opened: TraceSet) -> TraceSet:
    table = opened.traces
    if table.columns == 0:
        raise InputError(f"{opened.path}: the traces have no samples")
    if table.rows > MAX_TRACES or table.columns > MAX_SAMPLES:
        raise InputError(
            f"{opened.path}: states {table.rows} traces of {table.columns} samples; "
            f"the limits are {MAX_TRACES} and {MAX_SAMPLES}"
        )
    return opened
