"""Saving the total power of every trace, for other tools."""

import shutil
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msntrup.errors import InputError
from msntrup.tvla.simulation.lanes import GROUP_LANES

_HEADER_BYTES = 128  # a multiple of 64, as the .npy format asks


class TraceFiles:
    """traces.npy, [trace, cycle], and labels.npy. Shards may write in any order, from any thread.

    The files get their names in `finish`, so an unfinished set is never taken for a whole one.
    """

    def __init__(self, folder: Path, traces: int, dtype: type[np.generic]) -> None:
        self._folder, self._dtype = folder, np.dtype(dtype)
        self._draft = folder / "traces.npy.part"
        self._labels = np.zeros(traces, np.uint8)
        self._lock = threading.Lock()
        self._started = False

    def write(
        self, first: int, totals: NDArray[Any], sizes: tuple[int, int], rng: np.random.Generator
    ) -> None:
        """Store [batch, cycle, lane] from trace `first` on, the groups interleaved at random."""
        lanes = np.r_[: sizes[0], GROUP_LANES : GROUP_LANES + sizes[1]]
        rows = totals.transpose(0, 2, 1)[:, lanes].reshape(-1, totals.shape[1])
        order = rng.permutation(len(rows))
        self._labels[first : first + len(rows)] = lanes[order % len(lanes)] >= GROUP_LANES
        self._start(rows.shape[1])
        with self._draft.open("r+b") as stream:
            stream.seek(_HEADER_BYTES + first * rows.shape[1] * self._dtype.itemsize)
            stream.write(np.ascontiguousarray(rows[order], self._dtype).data)

    def finish(self) -> dict[str, Path]:
        paths = {"trace_file": self._folder / "traces.npy", "labels": self._folder / "labels.npy"}
        self._draft.replace(paths["trace_file"])
        np.save(paths["labels"], self._labels)
        return paths

    def discard(self) -> None:
        self._draft.unlink(missing_ok=True)

    def _start(self, cycles: int) -> None:
        with self._lock:
            if self._started:
                return
            shape = len(self._labels), cycles
            size = shape[0] * cycles * self._dtype.itemsize
            if size > shutil.disk_usage(self._folder).free:
                raise InputError(f"{self._folder} has no room for {size:,} bytes of traces")
            header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
            with self._draft.open("wb") as stream:
                np.lib.format.write_array_header_1_0(stream, header)
                assert stream.tell() == _HEADER_BYTES
            self._started = True
