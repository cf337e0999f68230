# SPDX-License-Identifier: Apache-2.0
"""The files that go with a netlist: its Verilog, the roles of its ports, and constraints."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from msntrup.cache import cached_build
from msntrup.design import Design
from msntrup.netlists.cells.macros import RAM_MODULE, own_macro_name
from msntrup.netlists.yosys import is_set, load_modules, run_yosys

PORTS_VERSION = 1
VERILOG = "netlist.v"
RAM_STUBS = "rams.v"
RAM_ADAPTERS = "ram_adapters.v"

_TO_VERILOG = (
    "read_json netlist.link",
    f"write_verilog -noexpr -nodec {VERILOG}",
    f"select ={RAM_MODULE}_*",
    f"write_verilog -selected -blackboxes {RAM_STUBS}",
)
_ADAPTER = """\
module {name} (
    input clk_i, we_i, re_i,
    input [{last_address_bit}:0] waddr_i, raddr_i,
    input [{last_bit}:0] wdata_i,
    output [{last_bit}:0] rdata_o
);
  {module} #(.Width({width}), .Depth({depth})) u_ram (
      .clk_i(clk_i), .we_i(we_i), .waddr_i(waddr_i), .wdata_i(wdata_i),
      .re_i(re_i), .raddr_i(raddr_i), .rdata_o(rdata_o));
endmodule
"""


def verilog_folder(netlist: Path) -> Path:
    """The folder with the JSON netlist as VERILOG, and its RAM_STUBS."""

    def build(folder: Path) -> None:
        run_yosys(_TO_VERILOG, folder, "write", {"netlist.link": netlist})

    return cached_build("verilog", [netlist, *_TO_VERILOG], build)


def ram_adapters(shapes: Iterable[tuple[int, int]]) -> str:
    """For each depth and width, a body for its black box: one instance of the RAM module."""
    return "\n".join(
        _ADAPTER.format(
            name=own_macro_name(depth, width),
            module=RAM_MODULE,
            depth=depth,
            width=width,
            last_address_bit=max((depth - 1).bit_length() - 1, 0),
            last_bit=width - 1,
        )
        for depth, width in sorted(set(shapes))
    )


def port_roles(design: Design) -> dict[str, Any]:
    """Each port's role. A sharing lists where each of its shares lies."""
    ports = []
    for port in design.ports:
        entry: dict[str, Any] = {
            key: getattr(port, key) for key in ("name", "direction", "role", "width", "cycle")
        }
        if port.role == "share":
            starts = (port.bits(share)[0] for share in range(port.shares))
            entry["shares"] = [{"port": pin, "offset": offset} for pin, offset in starts]
        ports.append(entry)
    return {"version": PORTS_VERSION, "top": design.top, "order": design.order, "ports": ports}


def constraints(design: Design, netlist: Path, megahertz: float) -> str:
    """A starting SDC. Its times are in ns."""
    period = 1000 / megahertz

    def ports(direction: str, is_clock: bool = False) -> str:
        chosen = [
            p for p in design.ports if (p.direction, p.role == "clock") == (direction, is_clock)
        ]
        return _tcl_list([pin for port in chosen for pin in port.pin_names])

    clocked = any(port.role == "clock" for port in design.ports)
    source = f" [get_ports {ports('input', is_clock=True)}]" if clocked else ""
    lines = [
        "# A starting point. Times are in ns; each port leaves a fifth of the period outside.",
        f"create_clock -name clk -period {period:.3f}{source}",
        *(
            f"set_{direction}_delay -clock clk {period / 5:.3f} [get_ports {ports(direction)}]"
            for direction in ("input", "output")
        ),
    ]
    modules = load_modules(netlist)
    kept = [name for name in modules if is_set(modules[name], "keep_hierarchy")]
    if kept := [name for name in kept if name != design.top]:
        lines += [
            "",
            "# These modules hold the masking. Their cells may be sized, but nothing may cross",
            "# their boundaries, and nothing in the design may be retimed.",
            f"set masking_modules {_tcl_list(kept)}",
            "if {[llength [info commands set_boundary_optimization]]} {",
            "  set_ungroup [get_designs $masking_modules] false",
            "  set_boundary_optimization [get_designs $masking_modules] false",
            "  set_dont_retime [get_designs $masking_modules] true",
            "  set_register_merging [get_designs $masking_modules] false",
            "}",
        ]
    return "\n".join(lines) + "\n"


def _tcl_list(names: Sequence[str]) -> str:
    """Characters that Tcl would act on become wildcards."""
    return "{" + " ".join(re.sub(r"[^\w$]", "?", name) for name in names) + "}"
