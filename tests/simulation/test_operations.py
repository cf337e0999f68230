# SPDX-License-Identifier: Apache-2.0
"""Described operations on the bit-sliced simulator."""

from pathlib import Path

import numpy as np
import pytest

from msntrup import model
from msntrup.design import load_design
from msntrup.netlists.synthesis import synthesize
from msntrup.sim import Simulation
from msntrup.tvla.api import open_traces
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.program import compile_circuit
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.choice import choose_stimulus
from msntrup.tvla.stimuli.decapsulation import decapsulate
from msntrup.tvla.stimuli.host import LaneHost, as_rows

VAULT = Path(__file__).parents[1] / "design" / "designs" / "vault.toml"
EXAMPLES = Path(__file__).parents[2] / "verify" / "examples"
EQUAL = EXAMPLES / "equal.toml"
QUICK = ("--target", "generic", "--traces", 1024)


def host_of(design, target="generic", masks=True):
    simulator, rng = (
        Simulator(compile_circuit(synthesize(design, target))),
        np.random.default_rng(1),
    )
    choose_stimulus(design, masks=masks).prepare(simulator, rng)
    return LaneHost(design, simulator, rng, masks)


def test_start_and_done_is_clean_with_masks_only(simulate):
    ran = simulate(EQUAL, *QUICK, "--operation", "compare,compare")
    assert (ran.status, ran.json["outputs_checked"], ran.json["model"]) == (0, 2048, "glitches")
    phases = [(phase["first_cycle"], phase["name"]) for phase in ran.json["phases"]]
    assert phases == [(0, "reset"), (1, "compare"), (19, "compare"), (37, "idle")]
    assert simulate(EQUAL, *QUICK, "--no-masks").json["verdict"] == "leak"


def test_a_chosen_operand_reaches_the_design(simulate):
    ran = simulate(EQUAL, *QUICK, "--input", "a_i=5", "--input", "b_i=0x5", "--save-traces")
    assert (ran.status, ran.json["inputs"]) == (0, {"a_i": "0x5", "b_i": "0x5"})
    fields = open_traces(ran.json["trace_index"]).fields
    fixed = fields["group"].read()[:, 0] == 0
    for name in ("a_i", "b_i"):
        assert np.unique(fields[name].read()[fixed]).tolist() == [5]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('wait = "done_o"', "hold = 9", "but the model gives"),
        ('a_i = "share"', 'a_i = { role = "share", layout = "bit-major" }', "but the model gives"),
    ],
)
def test_a_wrong_description_is_no_pass(simulate, edited, old, new, cause):
    ran = simulate(edited(EQUAL, old, new), *QUICK)
    assert (ran.status, ran.json["verdict"]) == (1, "mismatch")
    assert cause in ran.json["cause"]


def test_without_a_reference_the_masks_must_not_show(simulate, edited):
    bare = edited(EQUAL, 'reference = "equal_reference.py:equal"', "")
    assert simulate(bare, *QUICK).status == 0
    text = bare.read_text().replace(
        'a_i = "share"', 'a_i = { role = "share", layout = "bit-major" }'
    )
    bare.write_text(text)
    ran = simulate(bare, *QUICK, "--input", "a_i=0", "--input", "b_i=0")
    assert "varies with the masks" in ran.json["cause"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--operation", "sort"), "choose from: compare"),
        (("--test", "accept-reject"), "no test accept-reject"),
        (("--input", "a_i=16"), "not one of its legal values"),
    ],
)
def test_refusals(msntrup, words, cause):
    ran = msntrup("tvla", "simulate", EQUAL, *QUICK, *words)
    assert (ran.status, cause in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("path", "order", "operations"),
    [
        (VAULT, 2, "load,add,generate,add"),
        pytest.param(VAULT.with_stem("stepper"), 1, "add,add", marks=pytest.mark.signoff),
    ],
)
def test_every_kind_of_step_and_layout_agrees_with_verilator(path, order, operations):
    design = load_design(path, order)
    stimulus = choose_stimulus(design, operations=operations)
    inputs = stimulus.draw(np.random.default_rng(2), np.ones(LANES))
    host = host_of(design)
    host.reset()
    outputs = host.run(stimulus.sequence, inputs)
    for given, expected in zip(outputs, stimulus.expected(inputs), strict=True):
        assert {k: v.tolist() for k, v in given.items()} == {
            k: v.tolist() for k, v in expected.items()
        }
    with Simulation(design) as vault:
        vault.reset()
        for operation, given, got in zip(stimulus.sequence, inputs, outputs, strict=True):
            lane = {item.name: item.plain(given[item.name][7]) for item in operation.inputs}
            wanted = {item.name: item.plain(got[item.name][7]) for item in operation.outputs}
            assert vault.perform(operation, **lane).outputs == wanted


def test_each_lane_decapsulates_its_own_case_in_known_shares():
    design = load_design("core", params="toy", config="small")
    host, rng = host_of(design, "asic"), np.random.default_rng(3)
    cases = list(model.random_cases(design.params, 4, rng.bytes)) * (LANES // 4)
    parts = [model.split_secret_key(design.params, case.sk) for case in cases]
    secret, public = map(as_rows, zip(*parts, strict=True))
    mask = rng.integers(256, size=secret.shape, dtype=np.uint8)
    host.simulator.shares = {}
    host.reset()
    given = decapsulate(
        host, np.array([secret ^ mask, mask]), public, as_rows([c.ct for c in cases])
    )
    assert (given == as_rows([case.ss for case in cases])).all()
    (noted,) = host.simulator.shares.values()
    assert (noted[0] == np.hstack([secret ^ mask, mask])).all()
