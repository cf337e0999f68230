"""LeCroy's .trc: a WAVEDESC block, then one waveform or a sequence of segments."""

import struct
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.formats.tables import FileTable, Scaled, require_size
from msntrup.tvla.formats.trace_set import ReadOptions, TraceSet, read_start

_SIGNATURE = b"WAVEDESC"
_MAX_PREFIX_BYTES = 64
_DESCRIPTOR_BYTES = 346
# The offset and struct code of each field that we use.
_FIELDS = {
    "word_samples": (32, "h"),
    "block_lengths": (36, "6I"),
    "array_bytes": (60, "I"),
    "instrument": (76, "16s"),
    "points": (116, "I"),
    "segments": (144, "I"),
    "gain": (156, "f"),
    "offset": (160, "f"),
    "interval": (176, "f"),
}
_BYTE_ORDER_OFFSET = 34


def open_lecroy(path: Path, options: ReadOptions) -> TraceSet:
    """Open a .trc file. Each segment of a sequence is a trace."""
    head = read_start(path, _MAX_PREFIX_BYTES + _DESCRIPTOR_BYTES)
    start = head.find(_SIGNATURE, 0, _MAX_PREFIX_BYTES)
    if start < 0:
        raise InputError(f"{path}: not a LeCroy TRC file: it has no WAVEDESC block")
    require_size(path, start + _DESCRIPTOR_BYTES, len(head))
    order = "<" if head[start + _BYTE_ORDER_OFFSET] else ">"
    value: dict[str, Any] = {}
    for name, (offset, code) in _FIELDS.items():
        values = struct.unpack_from(order + code, head, start + offset)
        value[name] = values if len(values) > 1 else values[0]

    if value["word_samples"] not in (0, 1):
        raise InputError(f"{path}: unknown LeCroy sample type {value['word_samples']}")
    dtype = np.dtype(f"{order}i{1 + value['word_samples']}")
    points, segments = value["points"], max(1, value["segments"])
    if points * dtype.itemsize != value["array_bytes"] or points % segments:
        raise InputError(
            f"{path}: the header contradicts itself: {points} points in {segments} segments "
            f"and {value['array_bytes']} bytes"
        )
    shape = segments, points // segments
    codes = FileTable(path, start + sum(value["block_lengths"]), shape, dtype)
    facts = {
        "instrument": value["instrument"].partition(b"\0")[0].decode("latin-1"),
        "sample interval": f"{value['interval']:.6g} s",
        "stored as": dtype.name,
    }
    volts = Scaled(path, codes, value["gain"], -value["offset"])
    return TraceSet(path, "LeCroy TRC", volts, facts=facts)
