# SPDX-License-Identifier: Apache-2.0
"""The sentences in which a successful proof says what it showed and what it assumed."""

from collections.abc import Mapping

from msntrup.design import Design, Port
from msntrup.verify.compose.partition import Partition
from msntrup.verify.compose.scripts import Session
from msntrup.verify.compose.wipes import Wipes

MODEL = "probing with glitches and transitions"
OUTSIDE = "couplings, faults, the random generator, and whatever place and route changes"
EXECUTIONS = (
    "every execution on shares has fresh random bits that nothing else uses, and no run of a "
    "gadget depends on itself"
)
REVEALED = (
    "the revealed values may be public. The proof does not look at them: a reveal of the key "
    "itself would pass"
)
SCAN = "a flip-flop's cell does not leak an input that its held pins keep it from taking"


def structure(parts: Partition, distinct: int) -> list[str]:
    kind = "bit slices" if parts.leaves else "found from the wiring"
    leaves = (
        f"every leaf gadget ({len(parts.gadgets):,} {kind}, {distinct} distinct as "
        "synthesized) is a pure pipeline, and PINI with glitches by an exact check"
    )
    if any(gadget.reveals for gadget in parts.gadgets):
        leaves += ", or a reveal that shows no more than its value by an exact check"
    glue = (
        "outside leaf gadgets, no net, cell or RAM can carry two share indices or a random bit "
        "with a share, and no address, RAM enable, clock gate or public output carries a share"
    )
    return [leaves, glue] if parts.gadgets else [glue]


def revealed(reveals: Mapping[str, str]) -> list[str]:
    listed = "; ".join(f"{path} ({what})" for path, what in reveals.items())
    return [f"probes learn nothing beyond the values of these reveals: {listed}"] * bool(reveals)


def quiet_alert(alert: Port | None) -> list[str]:
    return [f"no fault raises {alert.name}, or it acts as the wipe signal does"] if alert else []


def pipeline(repeats_at: int) -> list[str]:
    return [
        f"this holds for ever with shares in every cycle (the state repeats by cycle {repeats_at}),"
        " so the whole stream is PINI",
        "no share stays behind once the inputs carry none",
    ]


def streams(
    session: Session, interrupted_cycles: int, seed: int, wipes: Wipes | None = None
) -> list[str]:
    if wipes and wipes.every_sequence:
        ends = "after any number of cycles, also if they come again in any sequence"
    elif wipes and wipes.every_length:
        ends = "after any number of cycles, also if they come again in seeded sequences"
    else:
        ends = "at once, after a seeded time or late, also if they come again in seeded sequences"
    handshake = session.handshake
    start = " through reset" if handshake.resets else ""
    proved = [f"this holds from any power-up state{start}, and for {session.claim}"]
    clears = ["zeroize"] * bool(handshake.wipe) + ["reset"] * bool(handshake.resets)
    if not clears:
        return proved
    which = "zeroize, reset and both together" if clears[1:] else f"each {clears[0]}"
    proved.append(
        f"it holds for {which} from {interrupted_cycles:,} cycles (both ends of each phase, and "
        f"others drawn with seed {seed}), however long they are held"
    )
    if not handshake.wiped:
        return [*proved, f"any operations may follow when they end {ends}; shares may stay behind"]
    return [
        *proved,
        f"it holds for the wipe that follows when they end {ends}; no share is left after it, and "
        "all of the above may follow",
    ]


def assumptions(parts: Partition) -> list[str]:
    design = parts.design
    assumed = [
        f"any {design.order} of the inputs' {design.order + 1} share lanes are independent of the "
        "secrets, given the public data, and each lane carries its own share only",
        "all inputs come from registers, and nothing is secret at power-up",
    ]
    if design.random_bits:
        assumed.append("every random input bit is uniform, independent and new in every cycle")
    if parts.glue.rams:
        assumed.append("a RAM leaks at most its own words and pins")
    if any(port.role == "reset" for port in design.ports):
        assumed.append("reset is synchronous, and active in the first cycle")
    return assumed


def held_controls(design: Design) -> list[str]:
    """What a pipeline's proof assumes of its control and reset inputs."""
    return [
        f"{port.name} stays at {port.value}"
        if port.role == "control"
        else f"{port.name} stays at {1 - port.value} once the reset after power-up has ended"
        for port in design.ports
        if port.role in ("control", "reset") and port.direction == "input"
    ]


def operation_inputs(design: Design) -> list[str]:
    return [f"{port.name} stays at {port.value}" for port in design.held_controls]


def pipeline_inputs(design: Design) -> list[str]:
    """The held inputs, and the start-up cycles in which the share inputs must carry no share."""
    reset = any(port.role == "reset" for port in design.ports)
    late = [
        f"{port.name} before cycle {port.cycle or 0}"
        for port in design.inputs
        if port.role == "share" and (port.cycle or reset)
    ]
    start = "the reset" if reset else "power-up"
    early = f"no share is on {', '.join(late)}, where cycle 0 is the first after {start}"
    return [*held_controls(design), *([early] if late else [])]
