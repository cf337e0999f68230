"""MATLAB files. Version 7.3 is HDF5; older ones are read whole by SciPy."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.hdf5 import open_hdf5
from msntrup.tvla.formats.matlab_elements import sound_variables
from msntrup.tvla.formats.tables import ArrayTable, Table
from msntrup.tvla.formats.trace_set import (
    NUMERIC_KINDS,
    ReadOptions,
    TraceSet,
    from_arrays,
    read_start,
    reading,
)

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"IM": "<", b"MI": ">"}
_MAX_FILE_BYTES = 4 << 30


def open_matlab(path: Path, options: ReadOptions) -> TraceSet:
    """Open a .mat file."""
    header = read_start(path, _HEADER_BYTES)
    if header.startswith(b"MATLAB 7.3"):
        return open_hdf5(path, options)
    if not (order := _BYTE_ORDERS.get(header[-2:])):
        raise InputError(f"{path}: not a MATLAB file of version 5 or later")
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path}: is over {_MAX_FILE_BYTES >> 30} GiB; save it with -v7.3")
    import scipy.io  # slow to import

    arrays: dict[str, Table] = {}
    with reading(path, "a MATLAB file"):
        for variable in sound_variables(memoryview(path.read_bytes())[_HEADER_BYTES:], order):
            stream: Any = io.BytesIO(header + variable)  # the stubs admit only paths
            for name, value in scipy.io.loadmat(stream).items():
                arrays.update(_matrices(name, value))
    return from_arrays(path, "MATLAB 5", arrays, options)


def _matrices(name: str, value: Any) -> Iterator[tuple[str, Table]]:
    if not isinstance(value, np.ndarray) or name.startswith("__"):
        return
    if value.dtype.names and value.size == 1:
        for member in value.dtype.names:
            yield from _matrices(f"{name}/{member}", value[member].item())
    elif value.dtype.kind in NUMERIC_KINDS and value.ndim == 2:
        yield name, ArrayTable(value).as_vector(value.shape[1] == 1)
