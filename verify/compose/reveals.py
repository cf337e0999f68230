# SPDX-License-Identifier: Apache-2.0
"""The leaves in which shares join: each must be declared, and must show nothing but its value.

A reveal's registers are affine in its inputs, so ranks decide exactly what any probes learn. It is
a pipeline with new random bits for each execution, so a transition shows the same of two of them.
"""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from msntrup.netlists.tables import truth_columns
from msntrup.verify.compose.leaf_kinds import PUBLIC, RANDOM, Pin
from msntrup.verify.compose.partition import Gadget, Partition
from msntrup.verify.compose.slices import Slice
from msntrup.verify.compose.violation import LimitReached, Rule, Step, Violation
from msntrup.verify.compose.wiring import evaluate

_MAX_INPUTS_OF_A_REGISTER = 16


def declared_reveals(parts: Partition) -> dict[str, str]:
    """What the description says of each reveal in the netlist. Raises for one that it lacks."""
    declared = parts.design.reveals
    paths = dict.fromkeys(gadget.path for gadget in parts.gadgets if gadget.reveals)
    for path in paths:
        if path not in declared:
            what = "shares join here, and the description's [reveals] does not name this instance"
            raise Violation(Rule.REVEAL, path, what, [Step(path, "a reveal gadget")])
    return {path: declared[path] for path in paths}


def check_reveal(gadget: Gadget, order: int, seconds: float) -> None:
    """Raise unless any k probes can be simulated from k share indices and the unshared inputs."""
    body, deadline = gadget.body, time.monotonic() + seconds
    # The random inputs come last, so that they are the leading bits.
    pins = sorted(body.inputs, key=lambda pin: pin.share == RANDOM)
    forms = _linear_forms(gadget, {body.inputs[pin]: 1 << at for at, pin in enumerate(pins)})
    shares = [pin for pin in pins if pin.share != RANDOM]
    outputs = [net for pin, net in body.outputs.items() if pin.share == PUBLIC]
    known = [_form(gadget, net, forms) for net in outputs]
    probes = _widest_probes(body)
    for count in range(order + 1):
        for chosen in combinations(probes, count):
            if time.monotonic() > deadline:
                raise LimitReached(f"the exact check of {gadget.path} ran out of time")
            seen = [forms[source] for net in chosen for source in probes[net]]
            if _indices_needed([*known, *seen], shares, order) > count:
                names = [f"{gadget.path}.{body.wiring.name(net)}" for net in chosen or outputs]
                what = f"with {count} probe(s), this reveal shows more shares than that"
                raise Violation(Rule.REVEAL, names[0], what, [Step(n, "seen") for n in names])


def _linear_forms(gadget: Gadget, inputs: dict[int, int]) -> dict[int, int]:
    """For each input and register, the inputs whose XOR it is, as bits. Constants do not matter."""
    forms, flops = dict(inputs), gadget.body.wiring.flops
    for net in gadget.body.stages:
        if net in flops:
            forms[net] = _form(gadget, flops[net], forms)
    return forms


def _form(gadget: Gadget, net: int, forms: dict[int, int]) -> int:
    body = gadget.body
    sources = _sources(body, net)
    if len(sources) > _MAX_INPUTS_OF_A_REGISTER:
        raise LimitReached(f"too many nets meet in {gadget.path} to check that reveal")
    ones, columns = truth_columns(len(sources))
    values = {constant: ones * value for constant, value in body.constants.items()}
    table = evaluate(
        body.wiring.gates, net, values | dict(zip(sources, columns, strict=True)), ones
    )
    table ^= ones * (table & 1)
    form, rest = 0, table
    for source, column in zip(sources, columns, strict=True):
        if table & column & -column:
            form, rest = form ^ forms[source], rest ^ column
    if rest:
        name = f"{gadget.path}.{body.wiring.name(net)}"
        raise Violation(Rule.REVEAL, name, "a reveal may only XOR", [Step(name, "not linear")])
    return form


def _sources(body: Slice, net: int) -> list[int]:
    return [source for source in body.wiring.cone([net]) if source not in body.constants]


def _widest_probes(body: Slice) -> dict[int, frozenset[int]]:
    """What each probe sees through glitches, without those that see only a part of another's."""
    nets = {frozenset(_sources(body, net)): net for net in body.stages}
    return {net: seen for seen, net in nets.items() if not any(seen < other for other in nets)}


def _indices_needed(forms: Iterable[int], shares: Sequence[Pin], order: int) -> int:
    """The fewest share indices that, with the unshared inputs, fix all that no random bit hides."""
    pivots: dict[int, int] = {}
    for form in forms:
        while form.bit_length() in pivots:
            form ^= pivots[form.bit_length()]
        if form:
            pivots[form.bit_length()] = form
    bare = [form for length, form in pivots.items() if length <= len(shares)]
    # Indices that always come together add up to the unshared input, once the others are known.
    roles = Counter(
        frozenset(
            (row, pin.sharing)
            for row, form in enumerate(bare)
            for at, pin in enumerate(shares)
            if pin.share == index and form >> at & 1
        )
        for index in range(order + 1)
    )
    return order + 1 - max(roles.values())
