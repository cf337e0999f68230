# SPDX-License-Identifier: Apache-2.0
"""The C++ simulator, built for the widest vectors that this processor has."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from msntrup.native import declare, load_library
from msntrup.tvla.stats.kernel import chosen_path

_SOURCES = sorted((Path(__file__).parent / "native").glob("*.[ch]*"))
_FLAGS = {"portable": (), "avx2": ("-mavx2", "-mfma"), "avx512": ("-mavx512f", "-mfma")}

# Each function's result and arguments: p is a pointer, n a 64-bit number, and - nothing.
_TYPES = {"p": ctypes.c_void_p, "n": ctypes.c_uint64, "-": None}
_SIGNATURES = {
    "gate_kinds": "p p",
    "sim_create": "p p",
    "sim_destroy": "- p",
    "sim_power_up": "- p",
    "sim_copy_state": "- pp",
    "sim_cycle": "n p",
    "sim_ops_run": "n p",
    "sim_seed": "- ppp",
    "sim_randomize": "- ppn",
    "sim_log": "- ppn",
    "sim_keep_cycles": "- ppn",
    "sim_meter": "- pp",
    "sim_clear_samples": "- p",
    "sim_probe": "- ppnn",
    "sim_keep_scores": "- pn",
    "sim_drive": "- ppnp",
    "sim_read": "- ppnp",
    "sim_run": "- pnn",
    "sim_play": "- pnnpnppnp",
    "sim_sums": "p pp",
    "sim_samples": "p pp",
    "sim_logged": "p pp",
    "sim_scores": "p pp",
    "sim_terms": "p pp",
    "slice_values": "- pnnp",
    "unslice_values": "- pnnp",
}


def library() -> ctypes.CDLL:
    return _built(chosen_path())


def build(sources: Sequence[Path], signatures: Mapping[str, str], path: str) -> ctypes.CDLL:
    """A library that works on the simulator's words, for the instruction set `path`."""
    types = {
        name: [_TYPES[letter] for letter in letters.replace(" ", "")]
        for name, letters in signatures.items()
    }
    return declare(load_library(sources, _FLAGS[path]), types)


def view(getter: Callable[..., int | None], dtype: DTypeLike, *arguments: int) -> NDArray[Any]:
    """An array that the library owns. A simulator's is valid only until its next step."""
    size = ctypes.c_uint64()
    address = getter(*arguments, ctypes.byref(size))
    if not address:
        return np.empty(0, dtype)
    return np.frombuffer(memoryview((ctypes.c_char * size.value).from_address(address)), dtype)


@cache
def _built(path: str) -> ctypes.CDLL:
    return build(_SOURCES, _SIGNATURES, path)
