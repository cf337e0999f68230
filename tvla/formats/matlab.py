"""MATLAB files. Version 7.3 is HDF5; older ones are read whole by SciPy."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.tables import ArrayTable, Table
from msntrup.tvla.formats.trace_set import (
    NUMERIC_KINDS,
    ReadOptions,
    TraceSet,
    from_arrays,
    read_start,
    reading,
)


def open_matlab(path: Path, options: ReadOptions) -> TraceSet:
    """Open a .mat file."""
    start = read_start(path, 128)
    if start.startswith(b"MATLAB 7.3"):
        from msntrup.tvla.formats.hdf5 import open_hdf5

        return open_hdf5(path, options)
    if start[126:] not in (b"IM", b"MI"):
        raise InputError(f"{path}: not a MATLAB file of version 5 or later")
    import scipy.io

    with reading(path, "a MATLAB file"):
        variables = scipy.io.loadmat(path, appendmat=False)
    arrays = dict(pair for name, value in variables.items() for pair in _matrices(name, value))
    return from_arrays(path, "MATLAB 5", arrays, options)


def _matrices(name: str, value: Any) -> Iterator[tuple[str, Table]]:
    if not isinstance(value, np.ndarray) or name.startswith("__"):
        return
    if value.dtype.names and value.size == 1:
        for member in value.dtype.names:
            yield from _matrices(f"{name}/{member}", value[member].item())
    elif value.dtype.kind in NUMERIC_KINDS and value.ndim == 2:
        yield name, ArrayTable(value)
