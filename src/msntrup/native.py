# SPDX-License-Identifier: Apache-2.0
"""Compiling our C++ hot loops on first use."""

import ctypes
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msntrup import tools
from msntrup.cache import cached_build

FLAGS = ("-std=c++20", "-O3", "-fPIC", "-pthread", "-Wall", "-Wextra")

# For each function: the ctypes type of its result, and then those of its arguments.
Signatures = Mapping[str, Sequence[Any]]


def load_library(sources: Sequence[Path], flags: Sequence[str] = ()) -> ctypes.CDLL:
    """Build the .cpp files among `sources` into a library."""
    compiler = tools.require(tools.CXX)
    units = [source for source in sources if source.suffix == ".cpp"]

    def build(folder: Path) -> None:
        command: list[str | Path] = [compiler.path, *FLAGS, "-shared", *units, *flags]
        command += ["-o", folder / "library.so"]
        tools.run_logged(tools.CXX.name, command, folder / "build.log")

    folder = cached_build(
        "native", [compiler.banner, *FLAGS, *flags, *with_headers(sources)], build
    )
    return ctypes.CDLL(str(folder / "library.so"))


def with_headers(sources: Sequence[Path]) -> list[Path]:
    """The sources, and every file beside them that they include, for a cache key."""
    files = list(sources)
    for path in files:
        for name in re.findall(rb'^\s*#\s*include\s*"([ -~]+?)"', path.read_bytes(), re.M):
            header = (path.parent / name.decode()).resolve()
            if header.is_file() and header not in files:
                files.append(header)
    return files


def declare(library: ctypes.CDLL, signatures: Signatures, prefix: str = "") -> ctypes.CDLL:
    """Give the library's functions their types."""
    for name, (result, *arguments) in signatures.items():
        function = getattr(library, prefix + name)
        function.restype, function.argtypes = result, arguments
    return library


def available_cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
