# SPDX-License-Identifier: Apache-2.0
"""A run graph that is thinned all the time finds the loops of one that never is."""

from random import Random

import pytest

from msntrup.verify.compose.machine import Machine
from msntrup.verify.compose.program import Op, Program
from msntrup.verify.compose.values import FIRST_NODE, ONE, SECRET, ZERO

XOR, AND = 0b0110, 0b1000


def tangle(rng):
    """Gadgets and registers that read each other, with a switch before each way back."""
    program = Program()
    switches = [program.add(Op.SOURCE) for _ in range(6)]
    clocked = [program.add(rng.choice((Op.RUN, Op.FLOP))) for _ in range(rng.choice((20, 150)))]
    secret = program.add(Op.SOURCE, detail=SECRET)
    for at, cell in enumerate(clocked):
        earlier = rng.choices([secret, *clocked[:at]], k=3)
        anywhere = program.gate(AND, rng.choice(clocked), switches[0])
        operands = [program.gate(AND, earlier[0], rng.choice(switches[1:]))]
        operands += [program.gate(XOR, *earlier[1:])] * rng.randrange(2)
        operands += [anywhere] * (rng.random() < 4 / len(clocked))
        program.operands[cell] = [program.reduce(Op.GATHER, operands)]
    return program, switches, clocked


def open_runs_upstream(machine, program, clocked):
    values = machine.values[clocked].tolist()
    runs = (
        value if program.ops[c] == Op.RUN else 0 for c, value in zip(clocked, values, strict=True)
    )
    upstream = {node: {at} for at, node in enumerate(runs) if node >= FIRST_NODE}
    for node, source in machine.edges():
        upstream[node] = upstream.get(node, set()) | upstream[source]
    return [(min(value, SECRET), upstream.get(value)) for value in values]


@pytest.fixture(scope="module")
def outcomes():
    """For each seed and cycle, of the whole and the thinned graph: its ancestry and its size."""
    found = []
    for seed in range(60):
        program, switches, clocked = tangle(rng := Random(seed))
        machines = [Machine.power_up(program, most) for most in (2**40, 0)]
        for _ in range(40):
            levels = [ONE if rng.random() < chance else ZERO for chance in (0.05, *[0.8] * 5)]
            pair = []
            for machine in machines:
                machine.force(switches, levels)
                machine.run(1)
                machine.collect()
                seen = "loop" if machine.loop else open_runs_upstream(machine, program, clocked)
                pair.append((seen, len(machine.edges())))
            found.append(pair)
            if machines[0].loop:
                break
    return found


def test_both_have_the_same_loops_and_the_same_runs_upstream(outcomes):
    assert all(whole[0] == thinned[0] for whole, thinned in outcomes)
    assert 10 < sum(whole[0] == "loop" for whole, _ in outcomes) < 60


def test_the_thinned_one_is_smaller(outcomes):
    whole, thinned = (sum(pair[which][1] for pair in outcomes) for which in (0, 1))
    assert 2 * thinned < whole
