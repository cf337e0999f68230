"""Synthesis of a design for a target, cached by content."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from msntrup import tools
from msntrup.cache import cached_build
from msntrup.command import progress
from msntrup.design import Design
from msntrup.errors import InputError, ToolError
from msntrup.netlists import ownership, recipes
from msntrup.netlists.cells.macros import RAM_MODULE, own_macro_name
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.elaborate import elaborate
from msntrup.netlists.liberty import DEFAULT_LIBRARY, has_timing, library_paths, library_text
from msntrup.netlists.reader import read_netlist
from msntrup.netlists.yosys import (
    PARAMETER_PREFIX,
    Json,
    is_box,
    is_set,
    load_modules,
    rtl_name,
    run_yosys,
    save_modules,
)

TARGETS = ("asic", "xc7", "ecp5")
GENERIC = "generic"
MIN_RAM_BITS = 1024
NETLIST = "netlist.json"
LOG = "synthesis.log"

_REGISTER_LEAVES = ("msntrup_flop", "msntrup_gated_flop")
_KEPT_ATTRIBUTES = ("init", "keep", "module")
_FLOW_FILES = (Path(__file__), Path(ownership.__file__))

Liberty = Path | Sequence[Path] | None


def synthesize(design: Design, target: str, liberty: Liberty = None) -> Circuit:
    """The design's circuit for one of TARGETS, or for GENERIC: simple gates as written."""
    libraries = design.liberty if target == GENERIC else library_paths(liberty)
    if target == GENERIC and design.sources[-1].suffix.lower() == ".json":
        return read_netlist(design.sources[-1], design.top, libraries)
    path = build_netlist(design, target, liberty) / NETLIST
    try:
        return read_netlist(path, design.top, libraries)
    except InputError as error:
        raise InputError(str(error).replace(str(path), design.name)) from None


def build_netlist(design: Design, target: str, liberty: Liberty = None) -> Path:
    """The folder with the design's NETLIST and LOG."""
    libraries = _libraries(target, liberty)
    copies = {f"cells{index}.lib": path for index, path in enumerate(libraries)}
    recipe = _recipe(target, copies)
    source = elaborate(design, keep_cells=target == GENERIC)
    settings = {PARAMETER_PREFIX + name: value for name, value in design.parameters.items()}

    def build(folder: Path) -> None:
        if target != GENERIC:
            progress(f"synthesizing {design.name} for {target}")
        for name, path in copies.items():
            (folder / name).write_text(library_text(path))
        modules = load_modules(source)
        expected = _leaf_register_bits(modules, design.top)
        save_modules(_prepared(modules, target), folder / "input.json")
        script = ["read_json input.json", f"hierarchy -top {design.top}", *recipe]
        _run([*script, f"write_json {NETLIST}"], folder)
        modules = _tidied(load_modules(folder / NETLIST))
        if (found := _leaf_register_bits(modules, design.top)) != expected:
            raise ToolError(
                f"synthesis left {found} of the {expected} kept registers (log: {folder / LOG})"
            )
        modules[design.top]["attributes"] |= settings
        save_modules(modules, folder / NETLIST)
        for name in ("input.json", *copies):
            (folder / name).unlink()

    texts = (tools.require(tools.YOSYS).banner, str(settings), *recipe)
    return cached_build(f"synth-{target}", [*texts, source, *libraries, *_FLOW_FILES], build)


def ram_shape(name: str, module: Json, min_bits: int = MIN_RAM_BITS) -> tuple[int, int] | None:
    """The depth and width of an elaborated msntrup_ram, unless it is small enough to be logic."""
    memories = [cell["parameters"] for cell in _memories(module)]
    if rtl_name(name, module) != RAM_MODULE or len(memories) != 1:
        return None
    depth, width = (int(memories[0][key], 2) for key in ("SIZE", "WIDTH"))
    return (depth, width) if depth * width >= min_bits else None


def instance_counts(modules: Mapping[str, Json], top: str) -> Counter[str]:
    """How often each module occurs in the whole design."""
    counts = Counter({top: 1})
    children = Counter(cell["type"] for cell in modules[top].get("cells", {}).values())
    for child in children.keys() & modules.keys():
        for name, count in instance_counts(modules, child).items():
            counts[name] += count * children[child]
    return counts


def _run(script: Sequence[str], folder: Path) -> None:
    try:
        run_yosys(script, folder, Path(LOG).stem)
    except ToolError as error:
        # On some logic, the plain core's among it, ABC's choices trip an assertion of its own.
        if "ABC failed" not in str(error):
            raise
        progress("ABC failed; mapping again without structural choices")
        run_yosys(recipes.without_choices(script), folder, Path(LOG).stem)


def _libraries(target: str, liberty: Liberty) -> tuple[Path, ...]:
    given = library_paths(liberty)
    if given and target != "asic":
        raise InputError(f"a Liberty file applies to the target asic, not to {target}")
    return given or ((DEFAULT_LIBRARY,) if target == "asic" else ())


def _recipe(target: str, libraries: Mapping[str, Path]) -> list[str]:
    if target == "asic":
        return recipes.asic(list(libraries), has_timing(list(libraries.values())))
    choices = {GENERIC: recipes.generic, "xc7": recipes.xc7, "ecp5": recipes.ecp5}
    if target not in choices:
        raise InputError(f"unknown target {target!r}; choose from: {', '.join(TARGETS)}")
    return choices[target]()


def _prepared(modules: dict[str, Json], target: str) -> dict[str, Json]:
    """Mark what must survive, and turn the large RAMs into black boxes or block RAMs."""
    macros = {}
    for name, module in list(modules.items()):
        ownership.mark_registers(module)
        shape = ram_shape(name, module, 0 if target == GENERIC else MIN_RAM_BITS)
        if shape is None:
            if target == GENERIC:
                _fill_up_memories(module)
        elif target in ("asic", GENERIC):
            macros[name] = own_macro_name(*shape)
            modules[macros[name]] = {"attributes": {"blackbox": 1}, "ports": module["ports"]}
            del modules[name]
        else:
            module["attributes"]["keep_hierarchy"] = 1
            _memories(module)[0]["attributes"]["ram_style"] = "block"
    for module in modules.values():
        for cell in module.get("cells", {}).values():
            cell["type"] = macros.get(cell["type"], cell["type"])
            if is_set(modules.get(cell["type"], {}), "keep_hierarchy"):
                cell["attributes"]["keep"] = 1
    return modules


def _memories(module: Json) -> list[Json]:
    return [cell for cell in module["cells"].values() if cell["type"] == "$mem_v2"]


def _fill_up_memories(module: Json) -> None:
    """Words past the end would be undriven inputs of the read multiplexer."""
    for cell in _memories(module):
        parameters = cell["parameters"]
        size = 1 << (int(parameters["SIZE"], 2) - 1).bit_length()
        parameters["SIZE"] = f"{size:032b}"
        parameters["INIT"] = parameters["INIT"].rjust(size * int(parameters["WIDTH"], 2), "x")


def _tidied(modules: dict[str, Json]) -> dict[str, Json]:
    """Name the cells, and drop what only takes room: anonymous wires and source positions."""
    for module in modules.values():
        module["attributes"].pop("src", None)
        if is_box(module):
            module.update(attributes={"blackbox": 1}, cells={}, netnames={})
            continue
        ownership.name_cells_by_owner(module)
        wires = module["netnames"].items()
        module["netnames"] = {
            name: wire for name, wire in wires if name[0] != "$" or "init" in wire["attributes"]
        }
        for item in (*module["cells"].values(), *module["netnames"].values()):
            attributes = item["attributes"].items()
            item["attributes"] = {
                key: value for key, value in attributes if key in _KEPT_ATTRIBUTES
            }
    return modules


def _leaf_register_bits(modules: Mapping[str, Json], top: str) -> int:
    """The flip-flops inside all instances of the kept register cells."""
    return sum(
        count * _stored_bits(cell)
        for name, count in instance_counts(modules, top).items()
        if rtl_name(name, modules[name]) in _REGISTER_LEAVES
        for cell in modules[name]["cells"].values()
        if _is_clocked(cell, modules[name])
    )


def _is_clocked(cell: Json, leaf: Json) -> bool:
    # A library's flip-flop can have any name, but nothing else in a leaf takes the clock.
    return leaf["ports"]["clk_i"]["bits"] in cell["connections"].values()


def _stored_bits(cell: Json) -> int:
    return max(map(len, cell["connections"].values()))
