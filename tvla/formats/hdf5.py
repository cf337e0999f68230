"""HDF5: ASCAD's layout, .ets, MATLAB 7.3, or any named dataset."""

import math
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.tables import Array, Table, Transposed
from msntrup.tvla.formats.trace_set import (
    NUMERIC_KINDS,
    ReadOptions,
    TraceSet,
    from_arrays,
    reading,
)

_WHAT = "an HDF5 file"


class _Dataset(Table):
    """A dataset of one or two dimensions, or one member of a table of records."""

    def __init__(self, path: Path, dataset: Any, member: str | None = None) -> None:
        if member is None:
            super().__init__(dataset.shape[0], math.prod(dataset.shape[1:]), dataset.dtype)
        else:
            dtype = dataset.dtype[member]
            super().__init__(dataset.shape[0], math.prod(dtype.shape), dtype.base)
        self._path, self._name, self._member = path.absolute(), dataset.name, member
        self._written = dataset.is_virtual or dataset.id.get_storage_size() > 0
        if dataset.chunks:
            self.preferred_rows = max(self.preferred_rows, dataset.chunks[0])

    def fetch(self, rows: range, columns: range) -> Array:
        if not self._written:
            raise InputError(f"{self._path}: the dataset {self._name} was never written")
        down, across = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
        with reading(self._path, _WHAT), _open(self._path) as file:
            dataset = file[self._name]
            if dataset.ndim == 2:
                return np.asarray(dataset[down, across])
            values = dataset.fields(self._member)[down] if self._member else dataset[down]
            return np.asarray(values).reshape(len(rows), self.columns)[:, across]


def open_hdf5(path: Path, options: ReadOptions) -> TraceSet:
    """Open an HDF5 file."""
    arrays: dict[str, Table] = {}

    def collect(name: str | bytes, item: Any) -> None:
        if isinstance(name, str) and isinstance(item, h5py.Dataset) and item.shape:
            arrays.update(_tables(path, name, item))

    with reading(path, _WHAT), _open(path) as file:
        file.visititems(collect)
        if options.dataset and (linked := file.get(options.dataset)) is not None:
            same_file = isinstance(linked, h5py.Dataset) and linked.file == file
            if same_file:
                collect(options.dataset.strip("/"), linked)
        matlab = any("MATLAB_class" in item.attrs for item in file.values() if item is not None)
    return from_arrays(path, "MATLAB 7.3" if matlab else "HDF5", arrays, options)


def _open(path: Path) -> Any:
    # Without a chunk cache, part of an uncompressed chunk is read without the rest of it.
    return h5py.File(path, "r", rdcc_nbytes=0, locking=False)


def _tables(path: Path, name: str, dataset: Any) -> dict[str, Table]:
    if dataset.dtype.names and dataset.ndim == 1:
        return {
            f"{name}/{member}": _Dataset(path, dataset, member)
            for member in dataset.dtype.names
            if dataset.dtype[member].base.kind in NUMERIC_KINDS
        }
    matlab_class = dataset.attrs.get("MATLAB_class")
    is_matrix = dataset.dtype.kind in NUMERIC_KINDS and sum(n != 1 for n in dataset.shape[1:]) <= 1
    if not is_matrix or name.startswith("#refs#") or matlab_class in (b"char", "char"):
        return {}
    table = _Dataset(path, dataset)
    # MATLAB stores by columns, so HDF5 shows its matrices transposed.
    if matlab_class is not None:
        return {name: Transposed(table).as_vector(table.rows == 1)}
    return {name: table.as_vector(dataset.ndim == 1)}
