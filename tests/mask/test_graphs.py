# SPDX-License-Identifier: Apache-2.0
"""Each step from a graph to a pipeline keeps the function, and saves what it should."""

import functools
import itertools
import random

import pytest

from msntrup.mask.chains import Chains
from msntrup.mask.decompose import build
from msntrup.mask.exact import improved
from msntrup.mask.expand import expanded
from msntrup.mask.gadgets import CHOICES, Costs
from msntrup.mask.graph import FALSE, Graph, Kind
from msntrup.mask.merge import merged
from msntrup.mask.retime import retimed
from msntrup.mask.rewrite import rewritten
from msntrup.mask.search import cheapest_pipeline, minimised
from msntrup.mask.sums import reordered
from msntrup.netlists.tables import truth_columns

HPC2 = Costs(1, CHOICES["hpc2"])


def outputs_of(graph, ones, columns):
    values = [0, *columns]

    def value(literal):
        return values[literal >> 1] ^ ones * (literal & 1)

    for node in graph.gates():
        x, y = map(value, graph.operands[node])
        values.append(x & y if graph.kinds[node] is Kind.AND else x ^ y)
    return list(map(value, graph.outputs))


def tables(graph):
    return outputs_of(graph, *truth_columns(graph.kinds.count(Kind.INPUT)))


def or_(graph, x, y):
    return graph.and_(x ^ 1, y ^ 1) ^ 1


def random_graph(seed, gates=40):
    rng, graph = random.Random(seed), Graph()
    literals = [graph.input(index < 2 + seed % 7) for index in range(9)]
    for _ in range(gates):
        x, y = rng.choice(literals[-3:]), rng.choice(literals)
        gate = rng.choice((graph.and_, graph.xor))
        literals.append(gate(x ^ rng.getrandbits(1), y ^ rng.getrandbits(1)))
    graph.outputs = [literals[0], *rng.sample(literals, 3), *literals[-3:]]
    return graph.swept()


def adder(width):
    """Carries as textbooks write them, at three ANDs each."""
    graph, carry = Graph(), FALSE
    for x, y in [(graph.input(True), graph.input(True)) for _ in range(width)]:
        graph.outputs.append(graph.sum((x, y, carry)))
        carry = or_(graph, graph.and_(x, y), graph.and_(graph.xor(x, y), carry))
    return graph.swept()


def test_every_function_of_three_inputs_takes_the_fewest_ands():
    counts = []
    for table in range(256):
        graph = Graph()
        graph.outputs = [build(graph, table, [graph.input(True) for _ in range(3)])]
        assert tables(graph) == [table]
        counts.append(len(graph.gadgets()))
    # 16 are affine, 112 more are quadratic, and the rest are cubic.
    assert [counts.count(ands) for ands in range(3)] == [16, 112, 128]


@pytest.mark.parametrize("seed", range(30))
def test_every_step_keeps_the_function(seed):
    graph = random_graph(seed)
    results = [merged(graph), expanded(graph), rewritten(graph)]
    for lead, slack in itertools.product((1, 2), (0, 2)):
        results.append(Chains(reordered(graph, lead), lead).shortened(slack))
    assert all(tables(result) == tables(graph) for result in results)


def test_an_adder_takes_one_and_a_carry():
    assert len(minimised(adder(16)).gadgets()) == 15


@pytest.mark.parametrize(("lead", "latency", "ands"), [(1, 5, 117), (2, 8, 89)])
def test_an_adder_can_be_as_fast_as_its_degree_allows(lead, latency, ands):
    """The top carry has degree 32. HPC3 doubles a degree in a cycle; HPC2 follows Fibonacci."""
    slow, rng = adder(32), random.Random(0)
    fast = Chains(reordered(minimised(slow), lead), lead).shortened(0)
    assert fast.least_latency(lead) == latency
    assert len(fast.gadgets()) <= ands
    ones, columns = (1 << 4096) - 1, []
    for _ in range(32):  # mostly propagating, so that carries run far
        x, equal = rng.getrandbits(4096), ones
        for _ in range(4):
            equal &= rng.getrandbits(4096)
        columns += [x, x ^ ones ^ equal]
    assert outputs_of(fast, ones, columns) == outputs_of(slow, ones, columns)


def test_only_equal_gates_merge():
    graph = Graph()
    a, b, *rest = (graph.input(True) for _ in range(16))
    almost_never = functools.reduce(graph.and_, rest)
    graph.outputs = [or_(graph, a, b), graph.sum((a, b, graph.and_(a, b))), almost_never]
    result = merged(graph)
    assert result.outputs[0] == result.outputs[1] and tables(result) == tables(graph)


def test_a_sign_extension_makes_a_fast_adder_cheaper():
    def fast_sum(width):
        graph = Graph()
        xs, ys = ([graph.input(True) for _ in range(count)] for count in (8, width))
        carry = graph.input(True)
        for x, y in itertools.zip_longest(xs, ys, fillvalue=ys[-1]):
            graph.outputs.append(graph.sum((x, y, carry)))
            carry = graph.xor(graph.and_(graph.xor(x, y), graph.xor(x, carry)), x)
        fast = Chains(slow := graph.swept(), lead=1).shortened(0)
        assert tables(fast) == tables(slow)
        return len(fast.gadgets())

    assert fast_sum(2) < fast_sum(7)


def test_a_secret_choice_among_public_words_costs_no_and_for_each_bit():
    graph = Graph()
    low, high = graph.input(True), graph.input(True)
    words = [[graph.input(False) for _ in range(4)] for _ in range(3)]
    for a, b, c, d in words:
        x, y = (build(graph, 0xCA, [*pair, low]) for pair in ((a, b), (c, d)))
        graph.outputs.append(build(graph, 0xCA, [x, y, high]))
    assert (len(graph.gadgets()), len(minimised(graph).gadgets())) == (3, 1)
    assert tables(minimised(graph)) == tables(graph)


@pytest.mark.parametrize("seed", range(6))
def test_the_solver_keeps_to_the_gadgets_cycles(seed):
    graph, costs = random_graph(seed, 18), Costs(2, list(CHOICES.values())[seed % 3])
    quick = retimed(graph, graph.least_latency(costs.least_lead) + seed % 2, costs)
    for pipeline in (quick, improved(quick, 60)):
        there = {(literal >> 1, cycle) for literal, cycle in (*pipeline.gates, *pipeline.registers)}
        there |= {(each.node, each.cycle) for each in pipeline.executions}
        assert len(pipeline.executions) == len(graph.gadgets())
        for _, cycle, (gadget, held, other), _ in pipeline.executions:
            assert {(held >> 1, cycle - gadget.lead), (other >> 1, cycle - 1)} <= there
        assert pipeline.cost <= quick.cost


def test_sums_are_computed_again_where_that_saves_registers():
    graph = Graph()
    inputs = [graph.input(True) for _ in range(4)]
    sums = [graph.xor(x, y) for x, y in itertools.combinations(inputs, 2)]
    graph.outputs = [graph.and_(graph.and_(*sums[:2]), graph.and_(*sums[4:])), *sums]
    quick = retimed(graph, 6, HPC2)
    assert len(improved(quick, 60).registers) < len(quick.registers)


def test_a_sum_folds_into_its_gadget():
    graph = Graph()
    a, b, c = (graph.input(True) for _ in range(3))
    graph.outputs = [graph.xor(graph.and_(a, b), c)]
    pipeline = cheapest_pipeline(graph, HPC2, None, 60)
    assert [each.addend for each in pipeline.executions] == [c]
    assert (pipeline.latency, len(pipeline.registers)) == (2, 3)
