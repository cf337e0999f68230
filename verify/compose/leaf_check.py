# SPDX-License-Identifier: Apache-2.0
"""Checking the leaves: exact PINI of each distinct slice, and the ports that must be delayed."""

from collections.abc import Hashable

from msntrup.netlists.circuit import ONE, ZERO, Instance
from msntrup.netlists.tables import truth_columns
from msntrup.verify import exact
from msntrup.verify.compose.leaf_kinds import RANDOM
from msntrup.verify.compose.partition import Gadget, Partition
from msntrup.verify.compose.reveals import check_reveal
from msntrup.verify.compose.slices import Slice
from msntrup.verify.compose.violation import LimitReached, Rule, Step, Violation
from msntrup.verify.compose.wiring import Wiring, evaluate

_MAX_COMPARED_INPUTS = 16


def check_leaves(parts: Partition, seconds: float) -> int:
    """Raise unless every leaf is PINI with glitches, or a sound reveal. Returns how many differ."""
    by_body = {gadget.body: gadget for gadget in reversed(parts.gadgets)}
    distinct: dict[Hashable, Gadget] = {body.shape: gadget for body, gadget in by_body.items()}
    for gadget in distinct.values():
        if gadget.reveals:
            check_reveal(gadget, parts.design.order, seconds)
        elif gadget.shares:  # otherwise every execution is a bubble
            _check_pini(gadget, parts.design.order, seconds)
    return len(distinct)


def check_delayed_ports(parts: Partition) -> None:
    for instance, kind in parts.leaves:
        for late, early in kind.delayed.items():
            if instance.path and late in instance.inputs and early in instance.inputs:
                _check_delay(parts.glue, instance, late, early)


def check_slice(body: Slice, order: int, seconds: float) -> exact.Result:
    circuit = _exact_gadget(body, order)
    return exact.check(circuit, exact.Notion.PINI, exact.Model.GLITCH, order, seconds)


def _check_pini(gadget: Gadget, order: int, seconds: float) -> None:
    result = check_slice(gadget.body, order, seconds)
    prefix = "" if gadget.found else f"{gadget.path}."
    module = gadget.body.wiring.circuit.name
    if result.leak:
        leak = result.leak
        probes = (*leak.internal_probes, *leak.output_probes)
        path = [Step(prefix + name, "probed") for name in probes]
        path += [Step(prefix + name, "revealed") for name in leak.reveals]
        details = result.explanation.replace("\n", "\n  ")
        what = f"this {module} is not PINI with glitches at order {order}\n  {details}"
        raise Violation(Rule.LEAF, path[0].net, what, path)
    if result.verdict is not exact.Verdict.SECURE:
        raise LimitReached(f"the exact check of {gadget.path} gave up: {result.explanation}")


def _exact_gadget(body: Slice, order: int) -> exact.Gadget:
    wiring = body.wiring
    gadget = exact.Gadget()
    values = [gadget.constant(0), gadget.constant(1)]
    number = {net: values[value] for net, value in body.constants.items()}
    pin_at = {net: pin for pin, net in body.inputs.items()}
    for net in body.stages:
        name, operands = wiring.name(net), [number[operand] for operand in wiring.fan_in(net)]
        if net in wiring.gates:
            number[net] = gadget.gate(name, wiring.gates[net].table, operands)
        elif net in wiring.flops:
            number[net] = gadget.register(name, operands[0])
        elif pin_at[net].share == RANDOM:
            number[net] = gadget.random(name)
        else:
            number[net] = gadget.share(name, pin_at[net].sharing, pin_at[net].share)
    # The checker wants whole sharings and an output. Unused ones change no verdict.
    present = {(pin.sharing, pin.share) for pin in body.inputs if pin.share != RANDOM}
    whole = {(sharing, share) for sharing, _ in present for share in range(order + 1)}
    for sharing, share in sorted(whole - present):
        gadget.share(f"unused share {share} of {sharing}", sharing, share)
    for pin, net in body.outputs.items():
        gadget.output(number[net], pin.sharing, pin.share)
    if not body.outputs:
        gadget.output(values[0], "no output", 0)
    return gadget


def _check_delay(wiring: Wiring, instance: Instance, late: str, early: str) -> None:
    pairs = zip(instance.inputs[late].tolist(), instance.inputs[early].tolist(), strict=False)
    for offset, (delayed, original) in enumerate(pairs):
        if not _follows(wiring, delayed, original):
            what = f"{late} is not {early} after one register"
            path = [Step(wiring.name(delayed), late), Step(wiring.name(original), early)]
            raise Violation(Rule.LEAF, f"{instance.path}.{late}[{offset}]", what, path)


def _follows(wiring: Wiring, delayed: int, original: int) -> bool:
    """Whether `delayed` has, in every cycle, the value that `original` had in the one before."""
    if wiring.flops.get(delayed) == original:
        return True
    registers = set(wiring.cone([delayed])) - {ZERO, ONE}
    if not registers <= wiring.flops.keys():
        return False
    free = set(wiring.cone([original, *(wiring.flops[q] for q in registers)])) - {ZERO, ONE}
    if len(free) > _MAX_COMPARED_INPUTS:
        raise LimitReached(f"too much logic lies before {wiring.name(delayed)} to compare it")
    ones, columns = truth_columns(len(free))
    constants = {ZERO: 0, ONE: ones}
    now = constants | dict(zip(free, columns, strict=True))
    later = constants | {q: evaluate(wiring.gates, wiring.flops[q], now, ones) for q in registers}
    return evaluate(wiring.gates, delayed, later, ones) == evaluate(
        wiring.gates, original, now, ones
    )
