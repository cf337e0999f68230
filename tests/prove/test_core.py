# SPDX-License-Identifier: Apache-2.0
"""The core's own netlist is proved, and no longer once a fault is put into it."""

from collections import Counter
from random import Random

import pytest

from msntrup.design import load_design
from msntrup.netlists.synthesis import synthesize
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.proof import prove
from msntrup.verify.compose.violation import Rule

from ..editor import Editor
from .layout import flattened
from .mutations import HIDING_A_GADGET, MUTATIONS, Sites
from .test_full_size import MOST_GADGETS

TOY = ("--params", "toy", "--config", "small")


@pytest.fixture(scope="module")
def sites():
    design = load_design("core", params="toy", config="small")
    return Sites(synthesize(design, "asic"), design)


def rule_broken_by_mutant(sites, seed, flat=False):
    mutation, rule = list(MUTATIONS.items())[seed % len(MUTATIONS)]
    editor = Editor(sites.circuit)
    mutation(editor, sites, Random(seed))
    circuit = flattened(editor.finish(), seed) if flat else editor.finish()
    proof = prove(circuit, sites.parts.design, Options(seed=seed, interrupts=10))
    context = seed, mutation.__name__, proof.explanation
    assert proof.verdict == "insecure", context
    hidden = flat and mutation in HIDING_A_GADGET and proof.violation.rule in ("leaf", "separation")
    assert proof.violation.rule == rule or hidden, context
    assert proof.violation.net and proof.violation.path
    return str(proof.violation.rule)


def test_the_toy_core_is_secure(msntrup, sites):
    ran = msntrup("prove", *TOY, "--interrupts", 20, "--json")
    assert (ran.status, ran.json["verdict"]) == (0, "secure"), ran.json["violation"]
    assert list(ran.json["cycles"]) == ["wipe", "key load", "decapsulation"]
    assert (
        ran.json["cycles"]["wipe"] == load_design("core", 1, "toy", "small").constants["WipeCycles"]
    )
    assert ran.json["interrupted_cycles"] >= 40
    assert ran.json["exercised_gadgets"] == len(sites.gadgets)
    assert ran.json["fan_out"]["value"] == MOST_GADGETS
    assert any(name.startswith("u_bytes.u_ram.") for name in ran.json["shares_at_rest"])


@pytest.mark.parametrize("seed", range(len(MUTATIONS)), ids=[each.__name__ for each in MUTATIONS])
def test_a_fault_of_each_kind_is_caught(sites, seed):
    rule_broken_by_mutant(sites, seed)


def test_the_toy_core_is_secure_when_flattened(sites):
    proof = prove(flattened(sites.circuit), sites.parts.design, Options(interrupts=0))
    assert proof.verdict == "secure", proof.explanation
    assert proof.figures["gadgets"] == len(sites.parts.gadgets)


@pytest.mark.signoff
def test_200_mutants_are_caught(sites):
    caught = Counter(rule_broken_by_mutant(sites, seed) for seed in range(200))
    print(dict(caught))
    assert set(caught) == set(Rule) - {Rule.REVEAL}  # a core has none; see tests/masked_kem


@pytest.mark.signoff
def test_60_mutants_are_caught_when_flattened(sites):
    print(dict(Counter(rule_broken_by_mutant(sites, seed, flat=True) for seed in range(60))))


@pytest.mark.signoff
def test_the_core_inside_the_ip_block_is_secure(msntrup, tmp_path):
    assert msntrup("synth", "ip", *TOY, "--out", tmp_path).status == 0
    for source in ((), ("--netlist", tmp_path / "netlist.v")):
        report = msntrup("prove", "ip", *TOY, *source, "--interrupts", 5, "--json").json
        assert (report["verdict"], report["design"]) == ("secure", "core"), report["violation"]
        assert report["inside"] == ["msntrup_ip"]
        assert "the rest of msntrup_ip, which is not proved, meets all this" in report["assumed"]


@pytest.mark.signoff
def test_the_toy_core_is_secure_on_an_fpga(msntrup):
    ran = msntrup("prove", *TOY, "--target", "xc7")
    assert ran.status == 0, ran.out


@pytest.mark.signoff
def test_the_hash_alone_is_secure(msntrup):
    ran = msntrup(
        "prove", "sha512", "--config", "small", "--length", 112, "--interrupts", 5, "--json"
    )
    assert ran.status == 0, ran.json["violation"]
    cycles = ran.json["cycles"]
    assert (
        cycles["a message of 112 bytes with long stalls"]
        > cycles["a message of 112 bytes with no stalls"]
    )
