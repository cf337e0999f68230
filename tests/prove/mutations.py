"""Seeded faults in the core's netlist. Each one breaks a rule, wherever it lands."""

from dataclasses import replace

import numpy as np

from msntrup.netlists.builder import truth_table
from msntrup.netlists.circuit import ONE, ZERO
from msntrup.verify.compose.colours import Colours
from msntrup.verify.compose.leaf_kinds import LIBRARY_LEAVES
from msntrup.verify.compose.partition import partition

from ..editor import Editor
from .bench import AND, MUX, OR, XOR


def rewire_leaf(edit, gadget, pin, net):
    offset = next(
        p.offset for p, _ in gadget.body.inputs.items() if pin_name(gadget, p) == pin.name
    )
    port = pin.name.removeprefix(f"{gadget.path}.").partition("[")[0]
    node = next(node for node in edit.circuit.instances if node.path == gadget.path)
    nets = node.inputs[port].copy()
    nets[offset] = net
    edit.replace_instance(node, inputs={**node.inputs, port: nets})


def pin_name(gadget, pin):
    return f"{gadget.path}.{gadget.body.wiring.circuit.bit_name(pin.port, pin.offset)}"


class Sites:
    """The places in the sound netlist where a fault can go."""

    def __init__(self, circuit, design):
        self.circuit = circuit
        self.parts = partition(circuit, design, LIBRARY_LEAVES)
        self.colours = Colours(self.parts)
        self.gadgets = self.parts.gadgets
        self.rams = [ram for ram in circuit.rams if self.colours.is_share(int(ram.read_data[0]))]

    def port(self, name, bit=0):
        return self.parts.port_nets(name)[bit]

    def lane(self, share):
        return [q for q in self.parts.glue.flops if self.colours.of.get(q) == share]

    def operands(self, gadget, port):
        pins = [pin for pin in gadget.shares if f".{port}" in pin.name]
        return [pin for pin in pins if self.colours.is_share(pin.net)]

    def gadget_with(self, rng, port):
        return rng.choice([gadget for gadget in self.gadgets if self.operands(gadget, port)])

    def not_wiping(self, edit):
        phase = self.parts.port_nets("phase_o")
        return edit.gate(truth_table(len(phase), lambda *bits: any(bits)), *phase)

    @property
    def step_registers(self):
        """These steer in every cycle. A flag that only one step reads may flip without harm."""
        return self.circuit.signals["step"].tolist()


def two_shares_into_one_gate(edit, sites, rng):
    other = rng.choice(sites.lane(1))
    edit.gate(rng.choice((AND, OR, XOR)), rng.choice(sites.lane(0)), other)


def register_for_two_shares(edit, sites, rng):
    other, select = rng.choice(sites.lane(0)), rng.choice(sites.step_registers)
    edit.rewrite_flop(rng.choice(sites.lane(1)), lambda d: edit.gate(MUX, select, d, other))


def swapped_indices(edit, sites, rng):
    gadget = sites.gadget_with(rng, "a_i")
    first, second = [pin for pin in gadget.shares if ".a_i" in pin.name][:2]
    rewire_leaf(edit, gadget, first, second.net)
    rewire_leaf(edit, gadget, second, first.net)


def share_on_a_ram_control(edit, sites, rng):
    ram, share = rng.choice(sites.circuit.rams), rng.choice(sites.lane(rng.randrange(2)))
    pin = rng.choice(("write_address", "read_address", "write_enable", "read_enable"))
    nets = np.array(getattr(ram, pin), ndmin=1)
    position = rng.randrange(len(nets))
    nets[position] = edit.gate(XOR, nets[position], share)
    edit.replace_ram(ram, **{pin: nets if pin.endswith("address") else int(nets[0])})


def share_steers_the_schedule(edit, sites, rng):
    share = rng.choice(sites.lane(0))
    edit.rewrite_flop(rng.choice(sites.step_registers), lambda d: edit.gate(XOR, d, share))


def ciphertext_steers_the_schedule(edit, sites, rng):
    taken = edit.gate(AND, sites.port("ct_valid_i"), sites.port("ct_ready_o"))
    taken = edit.gate(AND, taken, sites.port("rst_ni"))
    bit = edit.gate(AND, taken, sites.port("ct_data_i", rng.randrange(8)))
    edit.rewrite_flop(rng.choice(sites.step_registers), lambda d: edit.gate(XOR, d, bit))


def stall_upsets_the_schedule(edit, sites, rng):
    stream = rng.choice((("ct_ready_o", "ct_valid_i"), ("ss_valid_o", "ss_ready_i")))
    waits = edit.gate(AND, edit.gate(0b0010, *map(sites.port, stream)), sites.port("rst_ni"))
    edit.rewrite_flop(rng.choice(sites.step_registers), lambda d: edit.gate(XOR, d, waits))


def _change_random_input(edit, sites, rng, function):
    gadget = rng.choice(sites.gadgets)
    pin = rng.choice(gadget.randoms)
    rewire_leaf(edit, gadget, pin, function(pin.net))


def constant_random_bit(edit, sites, rng):
    _change_random_input(edit, sites, rng, lambda _: rng.choice((ZERO, ONE)))


def held_random_bit(edit, sites, rng):
    def hold(net):
        q = edit.net()
        return edit.flop(edit.gate(MUX, rng.choice(sites.step_registers), net, q), q)

    _change_random_input(edit, sites, rng, hold)


def random_bit_under_public_data(edit, sites, rng):
    data = sites.port("ct_data_i", rng.randrange(8))
    _change_random_input(edit, sites, rng, lambda net: edit.gate(AND, net, data))


def shared_random_bit(edit, sites, rng):
    """A gadget takes the bit of another, at once or a few cycles later."""
    victim = rng.choice(sites.gadgets)
    net = sites.colours.of[rng.choice(victim.randoms).net].source
    for _ in range(rng.randrange(3)):
        net = edit.flop(net)
    gadget = rng.choice([gadget for gadget in sites.gadgets if gadget is not victim])
    rewire_leaf(edit, gadget, rng.choice(gadget.randoms), net)


def randomness_stops_at_an_interrupt(edit, sites, rng):
    """Reset or zeroize switches the whole bus off at once, with shares still in flight."""
    running = sites.port("rst_ni") if rng.randrange(2) else sites.not_wiping(edit)
    for gadget in sites.gadgets[rng.randrange(4) :: 4]:
        pin = gadget.randoms[0]
        rewire_leaf(edit, gadget, pin, edit.gate(AND, pin.net, running))


def feedback_without_a_bubble(edit, sites, rng):
    gadget = sites.gadget_with(rng, "a_i")
    pin = rng.choice(sites.operands(gadget, "a_i"))
    output = next(output.net for output in gadget.outputs if output.share == pin.share)
    if rng.randrange(2):
        output = edit.flop(edit.gate(AND, output, sites.not_wiping(edit)))
    rewire_leaf(edit, gadget, pin, edit.gate(XOR, pin.net, output))


def live_operand_in_bubbles(edit, sites, rng):
    """Stored key bits reach a gadget in every cycle."""
    gadget = sites.gadget_with(rng, "a_i")
    pin = rng.choice(sites.operands(gadget, "a_i"))
    key = edit.net()
    lane = sites.parts.port_nets("sk_data_i", pin.share)[rng.randrange(8)]
    loaded = edit.gate(MUX, sites.port("sk_ready_o"), lane, key)
    edit.flop(edit.gate(AND, loaded, sites.not_wiping(edit)), key)
    rewire_leaf(edit, gadget, pin, edit.gate(XOR, pin.net, key))


def zeroing_after_the_last_register(edit, sites, rng):
    """No settled value changes: only glitches carry the key lanes to a gadget."""
    gadget = sites.gadget_with(rng, "a_i")
    pin = rng.choice(sites.operands(gadget, "a_i"))
    lane = sites.parts.port_nets("sk_data_i", pin.share)[rng.randrange(8)]
    rewire_leaf(edit, gadget, pin, edit.gate(XOR, pin.net, edit.gate(AND, lane, edit.flop(ZERO))))


def leaf_without_a_flip_flop(edit, sites, rng):
    leaves = [node for node, kind in sites.parts.leaves if kind is LIBRARY_LEAVES[0]]
    node = rng.choice(leaves)
    body = Editor(sites.circuit.body(node))
    body.remove_flop(rng.randrange(len(body.circuit.flops)))
    _replace_body(edit, node, body)


def leaf_without_its_mask(edit, sites, rng):
    """The gates that add a random bit to the other share read zero instead."""
    node = rng.choice([node for node, kind in sites.parts.leaves if kind is LIBRARY_LEAVES[0]])
    body = Editor(sites.circuit.body(node))
    gates = body.circuit.gates
    bit = rng.choice(body.circuit.inputs["rnd_i"].tolist())
    inputs = np.where(gates.inputs == bit, ZERO, gates.inputs)
    body.circuit = replace(body.circuit, gates=replace(gates, inputs=inputs))
    _replace_body(edit, node, body)


def _replace_body(edit, node, body):
    read, mutant = edit.circuit.read_definition, body.finish()
    edit.replace_instance(node, definition="mutant")
    edit.circuit = replace(
        edit.circuit, read_definition=lambda name: mutant if name == "mutant" else read(name)
    )


def register_that_keeps_a_share(edit, sites, rng):
    q = edit.net()
    edit.flop(edit.gate(XOR, q, rng.choice(rng.choice(sites.gadgets).outputs).net), q)


def ram_that_is_not_wiped(edit, sites, rng):
    ram = rng.choice(sites.rams)
    edit.replace_ram(ram, write_enable=edit.gate(AND, ram.write_enable, sites.not_wiping(edit)))


# Each fault, and the rules of which it must break one first.
MUTATIONS = {
    two_shares_into_one_gate: "separation",
    register_for_two_shares: "separation",
    swapped_indices: "separation",
    share_on_a_ram_control: "public",
    share_steers_the_schedule: "separation random-path public",
    ciphertext_steers_the_schedule: "control freshness single-use",
    stall_upsets_the_schedule: "control freshness single-use",
    constant_random_bit: "freshness",
    held_random_bit: "random-path",
    random_bit_under_public_data: "freshness",
    shared_random_bit: "single-use",
    randomness_stops_at_an_interrupt: "freshness",
    # A gadget that works in every fourth cycle gets its result back while its bits are off.
    feedback_without_a_bubble: "feedback freshness",
    live_operand_in_bubbles: "freshness single-use feedback",
    zeroing_after_the_last_register: "leftover single-use",
    leaf_without_a_flip_flop: "leaf",
    leaf_without_its_mask: "leaf",
    register_that_keeps_a_share: "leftover",
    ram_that_is_not_wiped: "leftover",
}
