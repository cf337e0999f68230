"""Compiling our C++ hot loops on first use."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build

FLAGS = ("-std=c++20", "-O3", "-fPIC", "-pthread", "-Wall", "-Wextra")


def load_library(sources: Sequence[Path], flags: Sequence[str] = ()) -> ctypes.CDLL:
    """Build the .cpp files among `sources` into a library. List headers too: they key the cache."""
    compiler = tools.require(tools.CXX)
    units = [source for source in sources if source.suffix == ".cpp"]

    def build(folder: Path) -> None:
        command: list[str | Path] = [compiler.path, *FLAGS, "-shared", *units, *flags]
        command += ["-o", folder / "library.so"]
        tools.run_logged(tools.CXX.name, command, folder / "build.log")

    folder = cached_build("native", [compiler.banner, *FLAGS, *flags, *sources], build)
    return ctypes.CDLL(str(folder / "library.so"))
