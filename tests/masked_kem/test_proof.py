# SPDX-License-Identifier: Apache-2.0
"""`prove` on the masked KEM and its sampler, and the faults in a reveal that it must catch."""

import re
from dataclasses import replace

import pytest

from msntrup.design import load_design
from msntrup.errors import InputError
from msntrup.netlists.circuit import ZERO
from msntrup.netlists.synthesis import synthesize
from msntrup.paths import MASKED_RTL_DIR
from msntrup.tvla.simulation.revealed import find_revealed
from msntrup.verify.compose.leaf_kinds import LIBRARY_LEAVES
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.partition import partition
from msntrup.verify.compose.proof import prove

from ..editor import Editor
from ..prove.mutations import rewire_leaf

TOY = ("--params", "toy", "--config", "small")
DESIGN = load_design("kem", params="toy", config="small")
REVEAL = "u_port.u_reveal"
REGISTER = "msntrup_flop #(.Width(Order + 1)) u_plain (.clk_i, .d_i(a_i), .q_o(fresh));"
ALONE = """
module shown #(parameter int Order = 1) (
    input logic clk_i, input logic [Order:0] a_i, input logic [Order*(Order+1)/2-1:0] rnd_i,
    output logic value_o);
  msntrup_reveal #(.Order(Order)) u_reveal (.*);
endmodule
"""
ALONE_DESCRIBED = """
version = 1
sources = ["shown.sv"]
top = "shown"
order_parameter = "Order"
[ports]
clk_i = "clock"
a_i = { role = "share", cycle = 1 }
rnd_i = "random"
value_o = { role = "public", cycle = 3 }
[reveals]
u_reveal = "a"
"""


@pytest.fixture(scope="module")
def circuit():
    return synthesize(DESIGN, "asic")


def broken_rule(circuit, design=DESIGN):
    proof = prove(circuit, design, Options(interrupts=0))
    assert proof.verdict == "insecure", proof.explanation
    return proof.violation.rule


def test_the_toy_kem_is_secure_but_for_its_reveals(msntrup):
    report = msntrup("prove", "kem", *TOY, "--interrupts", 5, "--json").json
    assert report["verdict"] == "secure", report["violation"]
    assert report["reveals"] == dict(DESIGN.reveals)


def test_an_undeclared_reveal_fails(circuit):
    declared = {path: what for path, what in DESIGN.reveals.items() if path != REVEAL}
    assert broken_rule(circuit, replace(DESIGN, reveals=declared)) == "reveal"


@pytest.mark.parametrize("order", [2, 3])
def test_a_reveal_without_its_refresh_fails(tmp_path, order):
    """At order 1 it would be sound: one share and the value give the other share."""
    (tmp_path / "shown.toml").write_text(ALONE_DESCRIBED)
    sound = (MASKED_RTL_DIR / "gadgets/msntrup_reveal.sv").read_text()
    verdicts = []
    for source in (sound, re.sub("msntrup_refresh #.*", REGISTER, sound)):
        (tmp_path / "shown.sv").write_text(ALONE + source)
        design = load_design(str(tmp_path / "shown.toml"), order)
        proof = prove(synthesize(design, "asic"), design)
        verdicts.append((proof.verdict, proof.violation and proof.violation.rule))
    assert verdicts == [("secure", None), ("insecure", "reveal")]


def test_every_slice_of_a_reveal_is_checked(tmp_path):
    """Bit 0 is sound. The other two are the same circuit, but join shares of different bits."""
    sound = (MASKED_RTL_DIR / "gadgets/msntrup_reveal.sv").read_text()
    wide = ALONE.replace("[Order:0] a_i", "[Order:0][2:0] a_i").replace(
        "logic value_o", "logic [2:0] value_o"
    )
    wide = wide.replace("[Order*(Order+1)/2-1:0]", "[2:0]").replace(
        "(Order))", "(Order), .Width(3))"
    )
    crossed = sound.replace(".a_i,", ".a_i({a_i[1][1], a_i[1][2], a_i[1][0], a_i[0]}),")
    (tmp_path / "shown.toml").write_text(ALONE_DESCRIBED)
    verdicts = []
    for source in (sound, crossed):
        (tmp_path / "shown.sv").write_text(wide + source)
        design = load_design(str(tmp_path / "shown.toml"), 1)
        verdicts.append(prove(synthesize(design, "asic"), design).verdict)
    assert verdicts == ["secure", "insecure"]


def test_the_t_test_sets_only_a_reveal_gadget_apart(circuit):
    with pytest.raises(InputError, match="not a msntrup_reveal"):
        find_revealed(circuit, replace(DESIGN, reveals={"u_port": "all of it"}))


def test_a_reveal_without_random_bits_fails(circuit):
    gadget = next(g for g in partition(circuit, DESIGN, LIBRARY_LEAVES).gadgets if g.path == REVEAL)
    rewire_leaf(edit := Editor(circuit), gadget, (gadget.randoms[0], ZERO))
    assert broken_rule(edit.finish()) == "freshness"


def test_the_sampler_alone_is_right_and_secure(msntrup, tmp_path):
    assert msntrup("prove", "sampler", "--params", "toy", "--interrupts", 10).status == 0
    words = ("tvla", "simulate", "sampler", "--params", "toy", "--traces", 2048, "--seed", 1)
    assert msntrup(*words, "--out", tmp_path).status == 0
    assert msntrup(*words, "--out", tmp_path, "--no-masks", "--json").json["verdict"] == "leak"


@pytest.mark.signoff
def test_the_kem_inside_its_block_is_secure(msntrup):
    report = msntrup("prove", "kem_ip", *TOY, "--interrupts", 5, "--json").json
    assert (report["verdict"], report["inside"]) == ("secure", ["msntrup_kem_ip"])


@pytest.mark.signoff
@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_kem_of_sntrup761_is_secure(msntrup, order):
    report = msntrup("prove", "kem", "--order", order, "--json").json
    print({name: report[name] for name in ("gates", "gadgets", "interrupted_cycles")})
    assert report["verdict"] == "secure", report["violation"]
