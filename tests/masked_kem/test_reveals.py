# SPDX-License-Identifier: Apache-2.0
"""What the toy KEM's netlist reveals in every cycle, against the model. No proof can judge that."""

from io import BytesIO

import numpy as np
import pytest

from msntrup import model
from msntrup.design import load_design
from msntrup.model import masked_kem
from msntrup.netlists.circuit import ONE, ZERO
from msntrup.netlists.synthesis import synthesize
from msntrup.tvla.simulation.lanes import LANES, to_values
from msntrup.tvla.simulation.program import compile_circuit
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.stimuli.host import LaneHost, as_rows

from ..editor import Editor

DESIGN = load_design("kem", params="toy", config="small")
TOY, CONSTANTS = DESIGN.params, DESIGN.constants
OPERATIONS = DESIGN.handshake.operations
CASES = 8
BLIND = "u_rq.u_multiplier.gen_secret_terms.u_terms.u_ram.gen_share[{}].u_ram.mem[{}]"


@pytest.fixture(scope="module")
def circuit():
    return synthesize(DESIGN, "asic")


def outputs_of(circuit, path):
    return next(node.outputs for node in circuit.instances if node.path == path)


class Watched(Simulator):
    """Notes each word of the reveal gadgets that is valid, or not zero, as [case]."""

    def __init__(self, circuit, program, before_step=None):
        super().__init__(program)
        self.circuit, self.words, self.before_step = circuit, [], before_step
        data, opinion = (outputs_of(circuit, path)["value_o"] for path in DESIGN.reveals)
        self._nets = np.concatenate([data, opinion, circuit.signals["u_port.valid_o"]])
        self.seed(np.random.default_rng(1))
        self.randomize(["rnd_i"])
        self.armed = False

    def step(self, cycles=1, until=None):
        for _ in range(cycles):
            if self.armed and self.before_step:
                self.before_step(self)
            super().step()
            if self.armed and (bits := self.read(self._nets)).any():
                self.words.append(to_values(bits[:-1])[:CASES].tolist())
            if until and self.read(until).any():
                return


def run(circuit, operation, before_step=None):
    """The words that it reveals and those that it should, as [word, case]."""
    rng = np.random.default_rng(2)
    simulator = Watched(circuit, compile_circuit(circuit), before_step)
    sequence, inputs, expected = operation(rng)
    host = LaneHost(DESIGN, simulator, rng)
    host.reset()
    simulator.armed = True
    rows = [{k: as_rows(list(v) * (LANES // CASES)) for k, v in each.items()} for each in inputs]
    host.run(sequence, rows)
    flat = [[word for _, words in each for word in words] for each in expected]
    return simulator.words, np.transpose(flat).tolist()


def keygen(rng):
    """With g = 0 at first, which takes a second attempt. The failure is shown twice."""
    failed = masked_kem.entropy_for_small(np.zeros(TOY.p, int)) + rng.bytes(4 * TOY.p)
    tries = [
        failed + b"".join(masked_kem.invertible_entropy(TOY, rng.bytes) for _ in "gv")
        for _ in range(CASES)
    ]
    rests = [rng.bytes(8 * TOY.p + 4 * TOY.small_bytes) for _ in tries]
    blinding = CONSTANTS["BlindOffset"], CONSTANTS["BlindShift"]
    keys = [
        masked_kem.keygen(TOY, BytesIO(first + rest).read, *blinding)
        for first, rest in zip(tries, rests, strict=True)
    ]
    sequence = OPERATIONS["keygen"].repeated(2), OPERATIONS["export"]
    confirmed = [[key.revealed[0], *key.revealed] for key in keys]
    return sequence, [{"attempt": tries, "rest": rests}, {}], confirmed


def encaps(rng):
    keys = [model.keygen(TOY, rng.bytes)[0] for _ in range(CASES)]
    entropy = [rng.bytes(4 * TOY.p) for _ in keys]
    expected = [
        masked_kem.revealed_by_encaps(
            TOY, key, model.encaps(TOY, key, BytesIO(words).read, masked_kem.short)[0]
        )
        for key, words in zip(keys, entropy, strict=True)
    ]
    return [OPERATIONS["encaps"]], [{"entropy": entropy, "peer_pk": keys}], expected


def decaps(rng):
    cases = list(model.random_cases(TOY, CASES, rng.bytes))
    secret, public = zip(*(model.split_secret_key(TOY, case.sk) for case in cases), strict=True)
    inputs = [{"sk": secret, "pk": public}, {"ct": [case.ct for case in cases]}]
    return [OPERATIONS["load_key"], OPERATIONS["decaps"]], inputs, [[]] * CASES


@pytest.mark.parametrize("operation", [keygen, encaps, decaps])
def test_only_the_models_words_are_revealed_also_in_a_zeroize(circuit, operation):
    """A twin is zeroized from every 7th cycle of a reveal, and from every 61st of the rest."""
    twins, branches = [], []

    def branch(simulator):
        revealing = simulator.read(circuit.signals["u_port.valid_o"]).any()
        if simulator.cycle % (7 if revealing else 61):
            return
        if not twins:
            twins.append(Watched(circuit, simulator.program))
        (twin,) = twins
        twin.copy_state(simulator)
        twin.words, twin.armed = [], True
        twin.drive("zeroize_i", 1)
        twin.step()
        twin.drive("zeroize_i", 0)
        for stream in ("cmd", "entropy", "sk", "pk", "ct"):
            twin.drive(f"{stream}_valid_i", 0)
        twin.step(CONSTANTS["WipeCycles"])
        branches.append((len(simulator.words), twin.words))

    words, expected = run(circuit, operation, branch)
    assert words == expected
    assert len(branches) > 100 and any(words for _, words in branches) == bool(expected)
    for before, after in branches:
        assert after == expected[before : before + len(after)]


def test_a_reveal_that_comes_too_early_is_caught(circuit):
    gate = next(node for node in circuit.instances if node.path == "u_port.u_gate")
    edit = Editor(circuit)
    for q, d in zip(gate.outputs["q_o"].tolist(), gate.inputs["d_i"].tolist(), strict=True):
        edit.rewrite_flop(q, lambda _, d=d: d)
    words, expected = run(edit.finish(), encaps)
    assert len(words) > len(expected)


@pytest.mark.parametrize("zero", [False, True], ids=["reused", "zero"])
def test_a_blind_that_is_reused_or_zero_is_caught(circuit, zero):
    edit, rng = Editor(circuit), np.random.default_rng(3)
    for index in range(TOY.p):
        draw = CONSTANTS["BlindOffset"] if zero else int(rng.integers(TOY.q))
        for share, value in enumerate((draw, 0)):
            for bit, q in enumerate(circuit.signals[BLIND.format(share, index)].tolist()):
                edit.rewrite_flop(q, lambda _, level=value >> bit & 1: ONE if level else ZERO)
    words, expected = run(edit.finish(), keygen)
    before_f = 3 * TOY.p
    assert words[:before_f] == expected[:before_f] and words != expected
    assert np.any(words[before_f : before_f + TOY.p]) != zero
