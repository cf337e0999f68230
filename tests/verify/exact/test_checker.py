# SPDX-License-Identifier: Apache-2.0
"""Published verdicts, higher orders, slices and limits."""

import random
from itertools import combinations

import pytest

from msntrup.errors import InputError
from msntrup.verify.exact import Gadget, Model, Notion, check, search, timing
from msntrup.verify.exact.gadget import Kind
from msntrup.verify.exact.logic import RANDOMS, cone
from msntrup.verify.exact.probes import Problem
from msntrup.verify.exact.sieve import Sieve
from msntrup.verify.exact.slices import distinct_slices

from .circuits import AND, XOR, Builder, mutant, random_circuit, textbook
from .naive import Naive


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize(
    ("name", "model", "holds"),
    [
        ("hpc2", Model.GLITCH, {"probing", "ni", "pini"}),
        ("dom", Model.STANDARD, {"probing", "ni", "sni"}),
        ("dom", Model.GLITCH, {"probing", "ni"}),
        ("refresh", Model.GLITCH, {"probing", "ni", "sni", "pini"}),
    ],
)
def test_published_verdicts(name, model, holds, order):
    gadget = textbook(name, order)
    verdicts = {notion: check(gadget, notion, model, order).verdict for notion in Notion}
    assert verdicts == {notion: "secure" if notion in holds else "insecure" for notion in Notion}


@pytest.mark.parametrize("order", [2, 3, 4])
def test_a_reused_random_bit_is_found_at_high_order(order):
    gadget = textbook("hpc2", order)
    first, *_, last = gadget.of_kind(Kind.RANDOM)
    gadget.nets[last] = gadget.nets[last]._replace(kind=Kind.GATE, table=0b10, inputs=(first,))
    leak = check(gadget, Notion.PINI, Model.GLITCH, order).leak
    Naive(gadget, Notion.PINI, Model.GLITCH).confirm(leak, order)


@pytest.mark.parametrize("shares", [2, 3, 4])
def test_a_leak_that_needs_every_probe(shares):
    gadget = textbook("dom", shares - 1)
    leak = check(gadget, Notion.PROBING, Model.STANDARD, shares).leak
    assert len(leak.internal_probes + leak.output_probes) == shares
    Naive(gadget, Notion.PROBING, Model.STANDARD).confirm(leak, shares)


def test_the_sieve_walks_every_linked_set_once():
    problem = Problem(textbook("hpc2", 2), Notion.PINI, Model.GLITCH, timing.SETTLED)
    part = max(distinct_slices(problem), key=lambda item: len(item.sites))
    randoms = [
        {node for node in cone(part.nodes, site.sees) if part.nodes[node].op in RANDOMS}
        for site in part.sites
    ]

    def is_linked(sets):
        reached = sets[0]
        for _ in sets:
            reached = reached.union(*(other for other in sets if other & reached))
        return all(other & reached for other in sets)

    for size in range(1, 5):
        expected = sum(map(is_linked, combinations(randoms, size)))
        assert Sieve(part).count(size, 10**9) == expected


def wide_hpc2(width):
    g = Builder()
    for bit in range(width):
        g.give(g.hpc2(g.sharing(f"a{bit}_", 3), g.sharing(f"b{bit}_", 3)), f"z{bit}_")
    return g


def test_equal_slices_are_checked_once():
    one, many = (check(wide_hpc2(width), Notion.PINI, Model.GLITCH, 2) for width in (1, 16))
    assert many.verdict == "secure"
    assert many.probe_sets < 2 * one.probe_sets


@pytest.mark.parametrize("bit", [0, 7, 15])
def test_one_faulty_slice_among_many(bit):
    gadget = wide_hpc2(16)
    gadget.outputs[3 * bit] = gadget.outputs[3 * bit]._replace(share=1)
    leak = check(gadget, Notion.PINI, Model.GLITCH, 2).leak
    assert leak.output_probes == (f"z{bit}_0",)


def chain(length):
    g = Builder()
    value = g.sharing("a", 2)
    for step in range(length):
        value = g.hpc2(g.sharing(f"b{step}_", 2), value)
    return g, value


def test_a_deep_circuit_is_decided_both_ways():
    g, value = chain(40)
    assert check(g.give(value), Notion.PINI, Model.GLITCH, 1).verdict == "secure"
    g.gate("recombined", XOR, value)
    assert check(g, Notion.PINI, Model.GLITCH, 1).leak.internal_probes == ("recombined",)


def test_limits_give_inconclusive():
    gadget = textbook("hpc2", 3)
    for limit, cause in [({"seconds": 1e-9}, "time limit"), ({"max_work": 500}, "too many sets")]:
        result = check(gadget, Notion.PINI, Model.GLITCH, 3, **limit)
        assert (result.verdict, cause in result.explanation) == ("inconclusive", True)


def test_a_set_that_the_bdds_cannot_hold_is_never_a_pass(monkeypatch):
    monkeypatch.setattr(search, "QUICK_BDD_NODES", 4)
    gadget = textbook("dom", 1)
    assert check(gadget, Notion.PINI, Model.GLITCH, 1).verdict == "insecure"
    monkeypatch.setattr(search, "MAX_BDD_NODES", 4)
    assert check(gadget, Notion.PINI, Model.GLITCH, 1).verdict == "inconclusive"


def test_a_leak_for_one_public_value_is_a_leak():
    g = Builder()
    a, publics = g.sharing("a", 2), [g.public(f"p{bit}") for bit in range(20)]
    passed = a[1]
    for public in publics:
        passed = g.reg(g.op(AND, passed, public))
    g.op(XOR, passed, a[0])
    leak = check(g.give(a), Notion.PROBING, Model.GLITCH, 1).leak
    assert len(leak.witnesses[0].ones) == 20


def test_a_gate_inside_a_cell_glitches_but_has_no_wire():
    g = Builder()
    a, r = g.sharing("a", 2), g.fresh()
    g.reg(g.op(XOR, g.gate("inner", XOR, a, physical=False), r))
    g.nets[-2] = g.nets[-2]._replace(physical=False)
    assert check(g, Notion.PROBING, Model.STANDARD, 1).verdict == "secure"
    assert check(g, Notion.PROBING, Model.GLITCH, 1).verdict == "insecure"


def test_questions_without_meaning_are_refused():
    with pytest.raises(InputError, match="needs 3 shares"):
        check(textbook("dom", 1), Notion.PINI, Model.GLITCH, 2)
    with pytest.raises(InputError, match="nothing to protect"):
        check(Gadget(), Notion.PROBING, Model.GLITCH, 1)
    g = Builder()
    g.sharing("a", 2)
    with pytest.raises(InputError, match="no output"):
        check(g, Notion.SNI, Model.GLITCH, 1)
    g.sharing("a", 1)
    with pytest.raises(InputError, match="the same share"):
        check(g, Notion.PROBING, Model.GLITCH, 1)


def test_imbalance_names_the_net_or_the_output():
    g = Builder()
    early, late = g.share("a0", "a", 0, cycle=0), g.share("b0", "b", 0, cycle=1)
    net = g.gate("product", AND, [g.reg(early), late])
    g.output(net, "z", 0, cycle=1)
    assert timing.imbalance(g) is None
    g.output(net, "y", 0, cycle=2)
    assert "product is ready in cycle 1" in timing.imbalance(g)
    g.gate("hasty", AND, [early, late])
    assert "hasty mixes" in timing.imbalance(g)


def test_stronger_claims_imply_weaker_ones():
    rng = random.Random(1)
    gadgets = [mutant(rng, textbook(name, 3)) for name in ("hpc2", "dom") for _ in range(6)]
    seen = set()
    for gadget in gadgets + [random_circuit(rng, 4) for _ in range(10)]:
        verdicts = {
            (notion, model): check(gadget, notion, model, 3).verdict
            for notion in Notion
            for model in (Model.STANDARD, Model.GLITCH)
        }
        seen.update(verdicts.values())
        secure = {claim: verdict == "secure" for claim, verdict in verdicts.items()}
        for notion, model in (claim for claim, holds in secure.items() if holds):
            assert secure[notion, Model.STANDARD]
            assert secure[Notion.NI, model] or notion is Notion.PROBING
    assert seen == {"secure", "insecure"}
