"""Searches for the adder's carry networks, and prints msntrup_sha512_carry_pkg.sv.

A network is a parallel-prefix circuit. Position 0 is the carry into the digit, and position k is
bit k - 1. HPC2 takes one operand a cycle later than the other, so the trees are lopsided, and a
register that only delays a bit costs a fifth of an AND. Simulated annealing weighs both.
"""

import math
import random
import textwrap
from typing import NamedTuple

# The most cycles that each digit width may take: see adder_latency in msntrup_sha512_engine_pkg.
DEADLINES = {8: 39, 16: 19, 32: 10, 64: 10}
STEPS = 150_000

# Gate equivalents at order 1.
AREA = {"Select": 63.0, "And": 55.0, "Hop": 14.0}
REGISTER_AREA = 11.3
LATENESS_AREA = 400.0


class Signal(NamedTuple):
    """Of positions high..low: "pass" says that a carry crosses them, and "carry" what else leaves.

    "hop" is the carry out of the `high` digits before this one, and "out" that with this digit.
    """

    kind: str
    high: int
    low: int = 0


class Gate(NamedTuple):
    """An operation, and each operand with the cycles by which it must precede the result."""

    operation: str
    operands: tuple[tuple[Signal, int], ...]


Splits = dict[tuple[int, int], int]


def select(early: Signal, late: Signal, base: Signal) -> Gate:
    return Gate("Select", ((early, 2), (late, 1), (base, 1)))


class Network:
    """The gates that one choice of splits needs, each as late as its users allow."""

    def __init__(self, width: int, splits: Splits) -> None:
        self.width, self.splits = width, splits
        self.hops = 64 // width - 1
        self.gates: dict[Signal, Gate] = {}
        self.earliest: dict[Signal, int] = {}
        lowest = 0 if self.hops else 1
        # A digit that is a whole word has no carry in; its position 1 always holds zero.
        self.carries = [self.group("carry", max(k, lowest), lowest) for k in range(width)]
        self.arrivals = [self.build(carry) for carry in self.carries]
        self.latency = max(self.arrivals)
        self.last_use = dict.fromkeys(self.carries, self.latency)
        self.cycle: dict[Signal, int] = {}
        self.schedule()

    def group(self, kind: str, high: int, low: int) -> Signal:
        return Signal(kind, high, low) if high else Signal("hop", self.hops)

    def build(self, signal: Signal) -> int:
        """Add the gates behind a signal, and return the first cycle in which it can be ready."""
        if signal not in self.earliest:
            ready = 0
            if signal.kind in ("hop", "out") or signal.high > signal.low:
                gate = self.gate_for(signal)
                ready = max(self.build(operand) + lead for operand, lead in gate.operands)
                self.gates[signal] = gate
            self.earliest[signal] = ready
        return self.earliest[signal]

    def gate_for(self, signal: Signal) -> Gate:
        kind, high, low = signal
        passes, carry = Signal("pass", self.width, 1), Signal("carry", self.width, 1)
        if kind == "hop":
            return Gate("Hop", ((Signal("out", high - 1) if high > 1 else carry, 0),))
        if kind == "out":
            return select(passes, Signal("hop", high), carry)
        middle = self.splits.setdefault((high, low), fibonacci_split(high, low))
        upper, lower = Signal(kind, high, middle), self.group(kind, middle - 1, low)
        if kind == "carry":
            return select(Signal("pass", high, middle), lower, upper)
        early, late = sorted((upper, lower), key=self.build)
        return Gate("And", ((early, 2), (late, 1)))

    def schedule(self) -> None:
        due = dict(self.last_use)
        for signal, gate in reversed(self.gates.items()):
            cycle = self.cycle[signal] = due[signal]
            for operand, lead in gate.operands:
                due[operand] = min(due.get(operand, cycle), cycle - lead)
                # An early operand is needed again a cycle later.
                self.last_use[operand] = max(self.last_use.get(operand, 0), cycle - min(lead, 1))

    def area(self) -> float:
        """The estimated area, apart from the delay line that takes x ^ y to the sum."""
        deadline = DEADLINES[self.width]
        registers = sum(
            used - self.cycle.get(signal, 0)
            for signal, used in self.last_use.items()
            if signal in self.gates or signal.kind != "pass"
        )
        lateness = sum(max(0, arrival - deadline) for arrival in self.arrivals)
        gates = sum(AREA[gate.operation] for gate in self.gates.values())
        return gates + REGISTER_AREA * registers + LATENESS_AREA * lateness


def fibonacci_split(high: int, low: int) -> int:
    """The lowest position of the upper part, in the fastest tree. A carry in joins last."""
    if low == 0:
        return 1
    size, larger = 1, 2
    while larger <= high - low:
        size, larger = larger, size + larger
    return low + size


def mutate(network: Network, rng: random.Random) -> Splits:
    """Split one group anew, mostly where the network already has the parts."""
    splits = dict(network.splits)
    groups = sorted({(high, low) for kind, high, low in network.gates if kind == "carry"})
    present = {*groups, *((k, k) for k in range(network.width + 1))}

    def resplit(high: int, low: int, reuse: float) -> None:
        middles = range(low + 1, high + 1)
        weights = [reuse ** (((high, m) in present) + ((m - 1, low) in present)) for m in middles]
        middle = splits[high, low] = rng.choices(middles, weights)[0]
        for part in ((high, middle), (middle - 1, low)):
            if part not in present:
                resplit(*part, reuse=200)

    resplit(*rng.choice(groups), reuse=8)
    return splits


def search(width: int) -> Network:
    rng = random.Random(width)
    best = current = Network(width, {})
    best_area = area = current.area()
    steps = STEPS * min(width, 32) // 256
    for step in range(steps):
        candidate = Network(width, mutate(current, rng))
        candidate_area = candidate.area()
        temperature = 5 + 45 * (1 - step / steps)
        if candidate_area - area < -temperature * math.log(1 - rng.random()):
            current, area = candidate, candidate_area
            if area < best_area and current.latency <= DEADLINES[width]:
                best, best_area = current, area
    return best


def rows(network: Network) -> list[str]:
    """The network as the package lists it."""
    width, operations = network.width, list(AREA)
    order = sorted(
        network.gates, key=lambda s: (network.cycle[s], operations.index(network.gates[s][0]), s)
    )
    number = {Signal("carry", k + 1, k + 1): k for k in range(width)}
    number |= {Signal("pass", k + 1, k + 1): width + k if k else 2 * width for k in range(width)}
    number |= {signal: 2 * width + 1 + row for row, signal in enumerate(order)}
    table = [
        (network.gates[s].operation, network.cycle[s], *(number[o] for o, _ in network.gates[s][1]))
        for s in order
    ]
    table += [("Carry", network.latency, number[carry]) for carry in network.carries]
    return ["'{" + ",~".join(map(str, (*row, 0, 0)[:5])) + "}" for row in table]


def main() -> None:
    print("// Generated by plan_carries.py; msntrup_sha512_adder says what the rows mean.")
    print("package msntrup_sha512_carry_pkg;\n")
    print("  typedef enum int {Select, And, Hop, Carry} operation_e;\n")
    print("  typedef struct packed {\n    operation_e operation;")
    print("".join(f"    int {field};\n" for field in ("cycle", "first", "second", "third")), end="")
    print("  } row_t;\n")
    for width in DEADLINES:
        table = rows(search(width))
        text = textwrap.fill(", ".join(table), 100, initial_indent=" " * 6, subsequent_indent=" " * 6)
        print(f"  localparam int Rows{width} = {len(table)};")
        print(f"  localparam row_t Plan{width}[Rows{width}] = '{{\n{text.replace('~', ' ')}\n  }};\n")
    print("endpackage")


if __name__ == "__main__":
    main()
