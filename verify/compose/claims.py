"""The sentences in which a successful proof says what it showed and what it assumed."""

from msntrup.design import Design, Port
from msntrup.verify.compose.partition import Partition
from msntrup.verify.compose.scripts import Session

EXECUTIONS = (
    "every execution on shares has fresh random bits that nothing else uses, and no run of a "
    "gadget depends on itself"
)


def structure(parts: Partition, distinct: int) -> list[str]:
    leaves = (
        f"every leaf gadget ({len(parts.gadgets):,} bit slices, {distinct} distinct as "
        "synthesized) is a pure pipeline, and PINI with glitches by an exact check"
    )
    glue = (
        "outside leaf gadgets, no net, cell or RAM can carry two share indices or a random bit "
        "with a share, and no address, enable or public output carries a share"
    )
    return [leaves, glue] if parts.gadgets else [glue]


def pipeline(repeats_at: int) -> list[str]:
    return [
        f"this holds for ever with shares in every cycle (the state repeats by cycle {repeats_at}),"
        " so the whole stream is PINI",
        "no share stays behind once the inputs carry none",
    ]


def streams(session: Session, interrupted_cycles: int, seed: int) -> list[str]:
    return [
        f"this holds from any power-up state through reset, and for {session.claim}",
        f"it holds for zeroize and reset from {interrupted_cycles:,} cycles (both ends of each "
        f"phase, and others drawn with seed {seed}), also when the wipe is interrupted; no share "
        "is left after it, and all of the above may follow",
    ]


def assumptions(parts: Partition) -> list[str]:
    design = parts.design
    assumed = [
        f"any {design.order} of the inputs' {design.order + 1} share lanes are independent of the "
        "secrets, and each lane carries its own share only",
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

    def level(port: Port) -> int:
        return port.value if port.role == "control" else 1 - port.value

    return [
        f"{port.name} stays at {level(port)}"
        for port in design.ports
        if port.role in ("control", "reset") and port.direction == "input"
    ]
