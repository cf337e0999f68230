# SPDX-License-Identifier: Apache-2.0
"""The toy core's netlist on the bit-sliced simulator."""

import numpy as np
import pytest

from msntrup import model
from msntrup.design import load_design
from msntrup.netlists.synthesis import synthesize
from msntrup.params import HASH_BYTES, PHASES
from msntrup.tvla.simulation.lanes import LANES, to_values
from msntrup.tvla.simulation.program import compile_circuit
from msntrup.tvla.simulation.simulator import Simulator
from msntrup.tvla.simulation.stimuli.streams import Host
from msntrup.tvla.stimuli.choice import choose_stimulus
from msntrup.tvla.stimuli.host import as_rows


class Bench:
    """The same case in every lane, each with its own masks."""

    def __init__(self):
        self.design = load_design("core", params="toy", config="small")
        self.circuit = synthesize(self.design, "asic")
        self.rng = np.random.default_rng(1)
        self.simulator = Simulator(compile_circuit(self.circuit))
        self.simulator.seed(self.rng)
        self.simulator.randomize(["rnd_i"])
        self.host = Host(choose_stimulus(self.design), self.simulator, self.rng)
        (self.case,) = model.random_cases(self.design.params, 1, self.rng.bytes)

    def send(self, **streams):
        for name, data in streams.items():
            self.host.send(name, as_rows([data] * LANES))

    def load_key(self):
        secret, public = model.split_secret_key(self.design.params, self.case.sk)
        self.send(sk=secret, pk=public)

    def registers(self):
        latches = (ram.read_data for ram in self.circuit.rams)
        return self.simulator.read(np.concatenate([self.circuit.flops.q, *latches]))

    def key_written_in_decode(self):
        """[share, byte, lane], as the byte RAMs take it while that phase lasts."""
        simulator, count = self.simulator, 2 * self.design.params.small_bytes + HASH_BYTES
        names = {self.circuit.cell_name(ram.cell): ram for ram in self.circuit.rams}
        rams = [names[name] for name in sorted(names) if name.startswith("u_bytes.u_ram.")]
        written = [{} for _ in rams]
        while PHASES[to_values(simulator.read("phase_o"))[0]] != "multiply_f":
            simulator.step()
            for ram, words in zip(rams, written, strict=True):
                if simulator.read(np.array([ram.write_enable], np.int32)).any():
                    address = int(to_values(simulator.read(ram.write_address))[0])
                    words[address] = to_values(simulator.read(ram.write_data))
        return np.array([[words[address] for address in range(count)] for words in written])

    def zeroize(self):
        """Returns the words of each RAM whose last write, if any, was not a zero."""
        simulator, rams = self.simulator, self.circuit.rams
        dirty = [set(range(ram.depth)) for ram in rams]
        simulator.drive("zeroize_i", 1)
        simulator.step()
        simulator.drive("zeroize_i", 0)
        for _ in range(self.design.constants["WipeCycles"] + 1):
            simulator.step()
            for ram, words in zip(rams, dirty, strict=True):
                if simulator.read(np.array([ram.write_enable], np.int32)).any():
                    address = int(to_values(simulator.read(ram.write_address))[0])
                    (words.add if simulator.read(ram.write_data).any() else words.discard)(address)
        assert simulator.read("zeroize_done_o").all()
        return dirty


@pytest.fixture(scope="session")
def bench():
    return Bench()
