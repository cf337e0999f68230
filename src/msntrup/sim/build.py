"""Building the simulator of a core."""

from collections.abc import Sequence
from pathlib import Path

from msntrup import verilator
from msntrup.cache import cached_build
from msntrup.command import progress
from msntrup.design import Design
from msntrup.errors import InputError

_HOST, _BINDING, HEADER = (
    Path(__file__).with_name(name) for name in ("host.cpp", "core.cpp", "core.h")
)


def host_object() -> Path:
    return verilator.shared_object(_HOST, "-O1", [HEADER])


def build_simulator(design: Design, sources: Sequence[Path] = (), optimise: str = "-O1") -> Path:
    """The cached program that simulates `design`.

    `sources` puts other Verilog with the same ports in its place, such as a netlist.
    """
    if design.protocol != "kem":
        raise InputError(f"{design.name} does not decapsulate: its protocol is {design.protocol}")
    top = design.top
    files = [path.resolve() for path in sources] or design.sources
    parameters = {} if sources else design.parameters
    flags = [f"-DSHARES={design.order + 1}", f"-DRANDOM_BITS={design.random_bits}"]

    def build(folder: Path) -> None:
        progress(f"building the simulator of {design.name}; later runs reuse it")
        verilator.verilate(folder, "Vcore", top, files, parameters)
        model = verilator.compile_model(folder, _BINDING, flags, optimise)
        verilator.link(folder / "simulator", [*model, host_object(), *verilator.runtime_objects()])
        for leftover in (*model, *folder.glob("Vcore*")):
            leftover.unlink()

    inputs = [top, *(sources or design.cache_inputs), *flags, optimise, _HOST, _BINDING, HEADER]
    return cached_build("simulator", [*inputs, *verilator.tool_versions()], build) / "simulator"
