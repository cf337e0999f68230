# SPDX-License-Identifier: Apache-2.0
"""Compiling Verilator's output. Its runtime is compiled once, for all designs."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build, note_reads
from msntrup.native import available_cores, with_headers

# Registers and RAMs can then power up random.
RANDOM_STATE_FLAGS = ("--x-initial", "unique", "--x-assign", "unique")
RUNTIME = ("verilated.cpp", "verilated_threads.cpp")

_CXX_FLAGS = ("-std=c++20", "-pthread", "-fPIC", "-fno-stack-protector", "-w")
_MODEL_FLAGS = (
    *("--no-timing", "-Wno-fatal", "-Wno-lint", "-Wno-style", "--relative-includes"),
    *("--output-groups", "0"),
)
# The compiler's time grows faster than a function's length.
_SPLIT_FLAGS = ("--output-split", "20000", "--output-split-cfuncs", "200")
# Each unit parses the headers anew, so few large ones cost least; this bounds their memory.
_UNIT_BYTES = 4 << 20


@cache
def include_folder() -> Path:
    command = [str(tools.require(tools.VERILATOR).path), "--getenv", "VERILATOR_ROOT"]
    root = subprocess.run(command, capture_output=True, text=True, env=tools.environment()).stdout
    return Path(root.strip()) / "include"


def tool_versions() -> list[str]:
    """What every build depends on, for a cache key."""
    found = (tools.require(tool).banner for tool in (tools.VERILATOR, tools.CXX))
    return [*found, *_CXX_FLAGS, *_MODEL_FLAGS, *_SPLIT_FLAGS, *RANDOM_STATE_FLAGS]


def shared_object(source: Path, optimisation: str = "-O0", headers: Sequence[Path] = ()) -> Path:
    """The cached object file of a source that does not depend on the design."""
    folder = cached_build(
        "verilator-objects",
        [*with_headers([source, *headers]), optimisation, *tool_versions()],
        lambda folder: _compile(source, folder / "unit.o", [optimisation]),
    )
    return folder / "unit.o"


def runtime_objects(names: Sequence[str] = RUNTIME) -> list[Path]:
    return [shared_object(include_folder() / name) for name in names]


def verilate(
    folder: Path,
    prefix: str,
    top: str,
    sources: Sequence[Path],
    parameters: Mapping[str, int],
    flags: Sequence[str] = (),
) -> None:
    """Write the C++ model of `top`, as the class `prefix`, into `folder`."""
    command: list[str | Path] = [
        tools.require(tools.VERILATOR).path,
        *("--cc", "--Mdir", ".", "--prefix", prefix, "--top-module", top),
        *(*_MODEL_FLAGS, *RANDOM_STATE_FLAGS, *_SPLIT_FLAGS, *flags),
        *(f"-G{name}={value}" for name, value in parameters.items()),
        *sources,
    ]
    tools.run_logged(tools.VERILATOR.name, command, folder / "verilator.log", cwd=folder)
    listing = os.fsdecode((folder / f"{prefix}__verFiles.dat").read_bytes())
    read = (folder / name for name in re.findall(r'^S [^"]*"[^"]*" +"(.*)"$', listing, re.M))
    own = tools.require(tools.VERILATOR).path.resolve().parent, include_folder().resolve()
    note_reads(
        folder, (path for path in read if path.is_file() and path.resolve().parent not in own)
    )


def compile_model(folder: Path, binding: Path, flags: Sequence[str], hot_flag: str) -> list[Path]:
    """Compile the model in `folder`, and the source that binds it to a host."""
    generated = sorted(folder.glob("*.cpp"))
    # Verilator marks the code that runs only once.
    cold = [path for path in generated if path.stem.endswith("__Slow")]
    hot = [path for path in generated if path not in cold]
    includes = (f"-I{folder}", f"-I{binding.parent}")
    jobs = [(group, hot_flag) for group in _groups(hot)]
    jobs += [(group, "-O0") for group in _groups([*cold, binding])]

    def compile_unit(index: int) -> Path:
        group, optimisation = jobs[index]
        unit = folder / f"unit{index}.cc"
        unit.write_text("".join(f'#include "{path.name}"\n' for path in group))
        _compile(unit, unit.with_suffix(".o"), [optimisation, *includes, *flags])
        return unit.with_suffix(".o")

    with ThreadPoolExecutor(available_cores()) as pool:
        return list(pool.map(compile_unit, range(len(jobs))))


def link(program: Path, objects: Sequence[Path]) -> None:
    command: list[str | Path] = [tools.require(tools.CXX).path, "-pthread", *objects, "-o", program]
    tools.run_logged(tools.CXX.name, command, program.with_name("link.log"))


def _groups(paths: Sequence[Path]) -> Iterator[list[Path]]:
    group: list[Path] = []
    size = 0
    for path in paths:
        if group and size + path.stat().st_size > _UNIT_BYTES:
            yield group
            group, size = [], 0
        group.append(path)
        size += path.stat().st_size
    yield group


def _compile(source: Path, target: Path, flags: Sequence[str]) -> None:
    includes = (f"-I{include_folder()}", f"-I{include_folder() / 'vltstd'}")
    compiler = tools.require(tools.CXX).path
    command: list[str | Path] = [compiler, *_CXX_FLAGS, *includes, *flags, "-c", source]
    tools.run_logged(tools.CXX.name, [*command, "-o", target], target.with_suffix(".log"))
