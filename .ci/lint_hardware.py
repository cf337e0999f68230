# SPDX-License-Identifier: Apache-2.0
"""Verilator's lint on all RTL, and the compiler's warnings as errors on all C++."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msntrup import native, tools, verilator
from msntrup.design import (
    MASKED_CORE,
    PLAIN_CORE,
    Design,
    load_design,
    read_description,
    shipped_descriptions,
)
from msntrup.paths import MASKED_RTL_DIR, PACKAGE_DIR, RTL_DIR

Command = list[str | Path]


def designs() -> Iterator[Design]:
    for name, path in shipped_descriptions().items():
        for config in read_description(path).configs:
            yield load_design(name, config=config)
    yield load_design(MASKED_CORE, order=2, params="toy")
    yield load_design(MASKED_CORE, params="toy", overrides={"Hardened": 0})
    yield load_design(MASKED_CORE, params="toy", overrides={"Blinded": 1, "R3Split": 0})
    yield load_design("kem", order=2, params="toy", overrides={"Protected": 0})


def lint_command(design: Design, *options: str) -> Command:
    options += tuple(f"-G{name}={value}" for name, value in design.parameters.items())
    program = tools.require(tools.VERILATOR).path
    return [program, "--lint-only", "-Wall", "--top", design.top, *options, *design.sources]


def compile_commands(model: Path) -> Iterator[Command]:
    # The simulator's binding includes a Verilated core, whose own warnings are not ours.
    core = load_design(PLAIN_CORE, params="toy")
    verilator.verilate(model, "Vcore", core.top, core.sources, core.parameters)
    includes = [model, verilator.include_folder(), verilator.include_folder() / "vltstd"]
    flags = [*native.FLAGS, "-Werror", "-fsyntax-only", *(f"-isystem{path}" for path in includes)]
    (model / "pins.inc").write_text('PIN("clk_i", clk_i, 1)\n')
    for folder in (PACKAGE_DIR, *(path for path in PACKAGE_DIR.iterdir() if path.is_symlink())):
        for source in sorted(folder.rglob("*.cpp")):
            yield [tools.require(tools.CXX).path, *flags, source]


def passes(command: Command) -> bool:
    result = subprocess.run(command, env=tools.environment(), capture_output=True, text=True)
    if result.returncode:
        print(result.stdout + result.stderr, file=sys.stderr)
    return result.returncode == 0


def main() -> int:
    linted = list(designs())
    reached = {source for design in linted for source in design.sources}
    orphans = {*RTL_DIR.rglob("*.sv"), *MASKED_RTL_DIR.rglob("*.sv")} - reached
    for path in sorted(orphans):
        print(f"{path}: no shipped design uses it, so it is not linted", file=sys.stderr)
    with tempfile.TemporaryDirectory() as model, ThreadPoolExecutor(2) as pool:
        commands = [*map(lint_command, linted), *compile_commands(Path(model))]
        commands.append(lint_command(load_design("ip", params="toy"), "-DMSNTRUP_ASSERT"))
        failures = list(pool.map(passes, commands)).count(False) + len(orphans)
    print(f"{len(commands)} RTL and C++ checks, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
