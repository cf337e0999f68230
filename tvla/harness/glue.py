"""The harness's top module, written from a design's description."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msntrup.design import Design, Port, with_library
from msntrup.errors import InputError
from msntrup.tvla.harness.lanes import frame_of, identity_of, lane_of

TOP = "msntrup_harness_top"

_RTL = Path(__file__).resolve().with_name("rtl")
_DRIVERS = {"pipeline": "buffer", "kem": "kem"}
_HEAD = """\
// Written by `msntrup tvla harness`, which replaces it.
module {top} #(
    parameter int CyclesPerBit = 100,
    parameter int QuietCycles  = 256
) (
    input  logic clk_i,
    input  logic rx_i,
    output logic tx_o,
    output logic trigger_o,
    output logic busy_o
);

  localparam int Shares = {frame.shares};
  localparam int RandomBits = {random_bits};

  logic reset, start, active, done;
  logic [3:0] phase;
  logic [15:0] index;
  logic [7:0] wdata;
  logic [Shares:0] write, read;
  logic [Shares:0][7:0] rdata;
  logic [RandomBits-1:0] rnd;

  msntrup_harness_link #(
      .CyclesPerBit(CyclesPerBit), .QuietCycles(QuietCycles), .Identity(64'h{identity:016x}),
      .RandomBits(RandomBits), .Shares(Shares),
      .ShareInBytes({frame.share_in}), .PublicInBytes({frame.public_in}),
      .ShareOutBytes({frame.share_out}), .PublicOutBytes({frame.public_out})
  ) u_link (
      .clk_i, .rx_i, .tx_o, .trigger_o, .busy_o, .reset_o(reset), .rnd_o(rnd),
      .start_o(start), .active_i(active), .phase_i(phase), .done_i(done),
      .index_o(index), .write_o(write), .wdata_o(wdata), .read_o(read), .rdata_i(rdata)
  );
"""
_STEPS = """\
  // step_q[k] lets an input of cycle k into its entry register, so the design sees one execution.
  logic [{done}:0] step_q;
  always_ff @(posedge clk_i) step_q <= reset ? '0 : {{step_q[{last}:0], start}};
  assign active = |step_q[{last}:0];
  assign done = step_q[{done}];
  assign phase = '0;
"""
_BUFFER = """\
  logic [8*{inputs}-1:0] inputs{lane};
  logic [8*{outputs}-1:0] results{lane};
  msntrup_harness_buffer #(.InBytes({inputs}), .OutBytes({outputs})) u_lane{lane} (
      .clk_i, .clear_i(start), .index_i(index), .write_i(write[{lane}]), .wdata_i(wdata),
      .rdata_o(rdata[{lane}]), .inputs_o(inputs{lane}), .results_i(results{lane})
  );"""
_GATE = """\
  msntrup_gated_flop #(.Width({width})) u_{name} (
      .clk_i, .pass_i(step_q[{step}]), .d_i({source}), .q_o({target})
  );"""
_KEM_LINK = {
    "clk_i": "clk_i",
    **{f"{net}_i": net for net in ("reset", "start", "index", "write", "wdata", "read")},
    **{f"{net}_o": net for net in ("active", "phase", "done", "rdata")},
}


def write_top(design: Design, folder: Path) -> tuple[Path, ...]:
    """Write the top module into `folder`. Gives every file to compile, in order."""
    text = top_text(design)
    top = folder.resolve() / f"{TOP}.sv"
    top.write_text(text, encoding="utf-8")
    return with_library([*design.sources, *harness_sources(design), top])


def harness_sources(design: Design) -> list[Path]:
    parts = ("uart_rx", "uart_tx", "link", _DRIVERS[design.protocol])
    return [_RTL / f"msntrup_harness_{part}.sv" for part in parts]


def top_text(design: Design) -> str:
    frame = frame_of(design)
    if design.liberty or any(path.suffix.lower() == ".json" for path in design.sources):
        raise InputError(f"{design.name} is a netlist; the harness needs its Verilog source")
    head = _HEAD.format(
        top=TOP,
        frame=frame,
        random_bits=max(1, design.random_bits),
        identity=int.from_bytes(identity_of(design), "little"),
    )
    driver = _kem_driver(design) if design.protocol == "kem" else _pipeline_driver(design)
    pins = {_name(pin): _net(design, pin) for port in design.ports for pin in _pins(port)}
    parameters = {_name(name): value for name, value in design.parameters.items()}
    instance = _instance(_name(design.top), parameters, "u_design", pins)
    unused = "  logic unused;\n  assign unused = ^{" + ", ".join(_maybe_unused(design)) + "};"
    return "\n".join([head, *_design_nets(design), "", *driver, instance, unused, "\nendmodule\n"])


def _design_nets(design: Design) -> Iterator[str]:
    """A net for each pin but the clock, driven here unless a driver has to."""
    random_bits = 0
    for port in design.ports:
        if port.role == "clock":
            continue
        width = port.width * port.shares // len(_pins(port))
        for net in (_net(design, pin) for pin in _pins(port)):
            yield f"  logic [{width - 1}:0] {net};"
            if port.direction == "output":
                continue
            if port.role == "random":
                yield f"  assign {net} = rnd[{random_bits}+:{width}];"
                random_bits += width
            elif port.role == "reset":
                yield f"  assign {net} = {{{width}{{{'' if port.value else '!'}reset}}}};"
            elif port.role == "control" and design.protocol == "pipeline":
                yield f"  assign {net} = {width}'d{port.value % (1 << width)};"


def _kem_driver(design: Design) -> Iterator[str]:
    assert design.params
    facing = {
        port.name[:-1] + ("o" if port.direction == "input" else "i"): _net(design, port.name)
        for port in design.ports
        if port.is_data or port.role == "control"
    }
    parameters = {"Shares": "Shares", "P": design.params.p}
    yield _instance("msntrup_harness_kem", parameters, "u_driver", _KEM_LINK | facing)


def _pipeline_driver(design: Design) -> Iterator[str]:
    yield _STEPS.format(last=design.latency + 1, done=design.latency + 2)
    for share in range(design.order + 1):
        yield from _pipeline_lane(design, share, "share", share)
    yield from _pipeline_lane(design, design.order + 1, "public", 0)


def _pipeline_lane(design: Design, lane: int, role: str, share: int) -> Iterator[str]:
    inputs, outputs = lane_of(design, "input", role), lane_of(design, "output", role)
    yield _BUFFER.format(lane=lane, inputs=inputs.size, outputs=outputs.size)

    def at_design(port: Port) -> str:
        pin, offset = port.bits(share)[0]
        return f"{_net(design, pin)}[{offset}+:{port.width}]"

    for k, port in enumerate(inputs.ports):
        held = f"inputs{lane}[{inputs.offset(port)}+:{port.width}]"
        yield _gate(f"entry{lane}_{k}", port, 0, held, at_design(port))
    for k, port in enumerate(outputs.ports):
        held = f"results{lane}[{outputs.offset(port)}+:{port.width}]"
        yield _gate(f"exit{lane}_{k}", port, 1, at_design(port), held)
    if (used := sum(port.width for port in outputs.ports)) < 8 * outputs.size:
        yield f"  assign results{lane}[{8 * outputs.size - 1}:{used}] = '0;"
    yield ""


def _gate(name: str, port: Port, delay: int, source: str, target: str) -> str:
    step = (port.cycle or 0) + delay
    return _GATE.format(width=port.width, name=name, step=step, source=source, target=target)


def _maybe_unused(design: Design) -> Iterator[str]:
    """For lint. A buffer's spare bits are named alone, so that no expression has two shares."""
    yield "1'b0" if design.random_bits else "rnd"
    if design.protocol != "pipeline":
        return
    yield "read"
    for port in design.ports:
        if port.direction == "output" and not port.is_data:
            yield from (_net(design, pin) for pin in _pins(port))
    for number, role in enumerate(["share"] * (design.order + 1) + ["public"]):
        lane = lane_of(design, "input", role)
        if (used := sum(port.width for port in lane.ports)) < 8 * lane.size:
            yield f"inputs{number}[{8 * lane.size - 1}:{used}]"


def _instance(
    module: str, parameters: Mapping[str, object], name: str, pins: Mapping[str, str]
) -> str:
    settings = ", ".join(f".{key}({value})" for key, value in parameters.items())
    connections = ",\n".join(f"      .{pin}({net})" for pin, net in pins.items())
    return f"  {module} {f'#({settings}) ' if settings else ''}{name} (\n{connections}\n  );\n"


def _pins(port: Port) -> tuple[str, ...]:
    return port.pins or (port.name,)


def _net(design: Design, pin: str) -> str:
    is_clock = any(port.role == "clock" and pin in _pins(port) for port in design.ports)
    return "clk_i" if is_clock else _name(f"design_{pin}")


def _name(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII) else f"\\{text} "
