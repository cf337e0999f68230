# SPDX-License-Identifier: Apache-2.0
"""The dynamic pass for a pipeline: shares in every cycle until its state repeats, then none."""

from msntrup.design import Port
from msntrup.verify.compose.inputs import bits_of
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.simulation import Simulation
from msntrup.verify.compose.state import State
from msntrup.verify.compose.values import SECRET, UNKNOWN
from msntrup.verify.compose.violation import LimitReached, scenario

# States are compared after every cycle here, which is far slower than a stream's scenario.
_MAX_CYCLES = 100_000


def prove_pipeline(simulation: Simulation, options: Options) -> int:
    """Raise a violation, or return the cycle by which the state repeats."""
    ports = [port for port in simulation.model.parts.design.ports if port.direction == "input"]
    shares = [port for port in ports if port.role == "share"]
    limit = min(options.max_cycles, _MAX_CYCLES)
    with scenario("shares at the inputs in every cycle"):
        _power_up(simulation, ports)
        _start_shares(simulation, ports)
        _run_until_repeat(simulation, limit)
    repeats_at = simulation.machine.cycle
    with scenario("the drain after the last shares"):
        for port in shares:
            simulation.drive_port(port.name, UNKNOWN)
        _run_until_repeat(simulation, limit)
        simulation.require_no_secret("although none comes in any more")
    return repeats_at


def play_pipeline(cycles: int, simulation: Simulation) -> None:
    """From power-up, shares for that many cycles."""
    ports = [port for port in simulation.model.parts.design.ports if port.direction == "input"]
    _power_up(simulation, ports)
    _start_shares(simulation, ports)
    for _ in range(cycles):  # `run` would stop once the abstract state is still
        simulation.run(1)


def _power_up(simulation: Simulation, ports: list[Port]) -> None:
    simulation.start_random()
    for port in ports:
        if port.role in ("control", "reset"):
            levels = bits_of(port, port.value)
            simulation.drive(simulation.model.port_cells(port.name), levels)
    if resets := [port for port in ports if port.role == "reset"]:
        simulation.run(1)
        for port in resets:
            simulation.drive_port(port.name, 1 - port.value)


def _start_shares(simulation: Simulation, ports: list[Port]) -> None:
    """Each port has shares from its own cycle on."""
    now = 0
    for port in sorted(ports, key=lambda port: port.cycle or 0):
        if port.role == "share":
            simulation.run((port.cycle or 0) - now)
            now = port.cycle or 0
            simulation.drive_port(port.name, SECRET)


def _run_until_repeat(simulation: Simulation, limit: int) -> None:
    """Brent's search for a period, which keeps one earlier state."""
    earlier = State(simulation)
    for cycles in range(1, limit + 1):
        simulation.run(1)
        state = State(simulation)
        if earlier.covers(state) and state.covers(earlier):
            return
        if cycles.bit_count() == 1:
            earlier = state
    raise LimitReached(f"the pipeline's state does not repeat within {limit:,} cycles")
