"""Standard cells, modelled from their Liberty functions."""

from collections.abc import Callable, Mapping, Sequence

from msntrup.netlists import expression
from msntrup.netlists.cells.site import (
    BUFFER,
    NOT,
    CellModel,
    Control,
    Site,
    async_register,
    refused,
    wide_gate,
)
from msntrup.netlists.cells.yosys_gates import FALLING_EDGE, LATCH
from msntrup.netlists.circuit import UNKNOWN
from msntrup.netlists.liberty import Group

_Nets = Mapping[str, int]


def pins_of(cell: Group, direction: str) -> dict[str, Group]:
    pins = cell.named("pin")
    return {name: pin for name, pin in pins.items() if pin.values.get("direction") == direction}


def library_model(cell: Group) -> CellModel:
    kinds = {group.kind for group in cell.groups}
    outputs = pins_of(cell, "output")
    if kinds & {"latch", "latch_bank", "statetable"}:
        return LATCH
    if kinds & {"bus", "bundle", "ff_bank"} or any(
        "function" not in pin.values for pin in outputs.values()
    ):
        return refused("its Liberty entry has no single-bit function; declare it if it is a RAM")
    if any("three_state" in pin.values for pin in cell.each("pin")):
        return refused("three-state cells are not supported")
    functions = {name: pin.values["function"] for name, pin in outputs.items()}
    inputs = list(pins_of(cell, "input"))
    try:
        if "ff" in kinds:
            return CellModel(set(outputs), _sequential(cell, inputs, functions))
        tables = {name: expression.evaluate(text, inputs) for name, text in functions.items()}
    except ValueError as error:
        return refused(str(error))

    def lower(site: Site) -> None:
        for name, table in tables.items():
            wide_gate(site.builder, table, site.bits(inputs), site.bit(name))

    return CellModel(set(outputs), lower)


class Function:
    """An expression over named nets. One that only names a net needs no gate."""

    def __init__(self, text: str, known: Sequence[str] | None = None) -> None:
        self.names = expression.variables(text)
        self.table = expression.evaluate(text, self.names)
        if known is not None and (unknown := set(self.names) - set(known)):
            raise ValueError(f"the function {text!r} names the unknown pin {min(unknown)}")
        self.copied = self.names[0] if len(self.names) == 1 and self.table == BUFFER else None

    def build(self, site: Site, nets: _Nets, output: int | None = None) -> int:
        if self.copied and output in (None, nets[self.copied]):
            return nets[self.copied]
        return wide_gate(site.builder, self.table, [nets[name] for name in self.names], output)


def _sequential(
    cell: Group, inputs: list[str], functions: dict[str, str]
) -> Callable[[Site], None]:
    flop, *more = cell.each("ff")
    if more or len(flop.names) != 2 or not {"clocked_on", "next_state"} <= flop.values.keys():
        raise ValueError("its `ff` group is not that of one plain flip-flop")
    state, inverse = flop.names
    known = [*inputs, state, inverse]
    clock, next_state = (Function(flop.values[key], known) for key in ("clocked_on", "next_state"))
    if not clock.copied or "clocked_on_also" in flop.values:
        raise ValueError(FALLING_EDGE)
    forces = {
        value: Function(flop.values[key], inputs)
        for value, key in enumerate(("clear", "preset"))
        if key in flop.values
    }
    outputs = {name: Function(text, known) for name, text in functions.items()}
    state_pin = next((name for name, shown in outputs.items() if shown.copied == state), "")
    preset_wins = flop.values.get("clear_preset_var1") == "H"

    def lower(site: Site) -> None:
        nets = {name: site.bit(name) for name in inputs}
        nets[state] = site.bit(state_pin)
        shown = {name: function for name, function in outputs.items() if site.pins.get(name)}
        if any(inverse in function.names for function in (next_state, *shown.values())):
            nets[inverse] = site.builder.gate(NOT, [nets[state]])
        forced = {value: function.build(site, nets) for value, function in forces.items()}
        d, clock_net = next_state.build(site, nets), clock.build(site, nets)
        _store(site, d, nets[state], clock_net, forced, preset_wins)
        for name, function in shown.items():
            function.build(site, nets, site.bit(name))

    return lower


def _store(
    site: Site, d: int, q: int, clock: int, forced: dict[int, int], preset_wins: bool
) -> None:
    builder = site.builder
    if not forced:
        builder.flop(d, q, clock, UNKNOWN)
    elif len(forced) == 1:
        [(value, net)] = forced.items()
        async_register(builder, d, q, clock, None, Control(net, 1, value))
    else:
        rule = "set | bit & !clear" if preset_wins else "(set | bit) & !clear"
        table = expression.evaluate(rule, ["bit", "clear", "set"])
        stored = builder.new_net()
        builder.flop(builder.gate(table, [d, forced[0], forced[1]]), stored, clock)
        builder.gate(table, [stored, forced[0], forced[1]], q)
