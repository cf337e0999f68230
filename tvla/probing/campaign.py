# SPDX-License-Identifier: Apache-2.0
"""A whole test of a circuit's probes: rounds and passes within the memory, and a confirmation."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from msntrup.errors import InputError, Status
from msntrup.native import available_cores
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.clocks import asynchronous_logic
from msntrup.netlists.probing_model import Model
from msntrup.tvla.probing import statistics
from msntrup.tvla.probing.prober import (
    BLOCK_TESTS,
    TABLE_BYTES,
    TEST,
    Prober,
    Scope,
    Tests,
    merged,
)
from msntrup.tvla.probing.probes import place_probes
from msntrup.tvla.probing.recording import Recorder, Tape
from msntrup.tvla.probing.tally import Tally
from msntrup.tvla.simulation.lanes import LANES
from msntrup.tvla.simulation.ports import check_ports
from msntrup.tvla.simulation.program import PowerModel, compile_circuit
from msntrup.tvla.simulation.selection import Selection, run_batches, try_phases
from msntrup.tvla.stimuli.base import CHECKED, MAY_BE_DEAD, VARIED, DesignError, Stimulus

MAX_PROBES = 2
MAX_PAIR_TESTS = 2_000_000_000
DEFAULT_MEMORY = 1 << 30
CONFIRMATION_RATE = 1e-3
MAX_WIDE_SHARE = 0.25

_SEARCH, _CONFIRMATION = range(2)
_COPIES = 8  # of a pass's tests, while they are merged
_QUIET_SECONDS = 2


@dataclass(frozen=True)
class Plan:
    """`max_order` probes at once, by default the design's order, at most `span` cycles apart.

    `effect` is the Cohen's w that every test of a pass must be able to show. `memory` is in bytes.
    """

    simulations: int
    seed: int = 0
    model: Model = Model.TRANSITION
    max_order: int | None = None
    span: int | None = None
    phases: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    effect: float | None = None
    memory: int = DEFAULT_MEMORY
    workers: int | None = None


@dataclass(frozen=True)
class Result:
    """`leaks` are the suspects that were confirmed, and `confirmations` their tests on new
    simulations. `doubts` forbid a pass.
    """

    scope: Scope
    selection: Selection
    tally: Tally
    simulations: int
    rounds: int
    passes: int
    leaks: Tests
    confirmations: Tests
    doubts: list[str]

    @property
    def status(self) -> Status:
        if len(self.leaks):
            return Status.FOUND
        return Status.INCONCLUSIVE if self.doubts else Status.OK


def probe(circuit: Circuit, stimulus: Stimulus, plan: Plan) -> Result:
    """Raises DesignError if the circuit does not work."""
    check_ports(circuit, stimulus.design)
    campaign = _Campaign(circuit, stimulus, plan)
    tally = Tally(campaign.scope, campaign.selection, campaign.rounds[-1] * LANES)
    for tests in campaign.search():
        tally.add(tests)
    suspects, again = tally.suspects, campaign.retest(tally.suspects)
    level = statistics.threshold(max(len(suspects), 1), CONFIRMATION_RATE)
    confirmed = statistics.significance(again) > level
    doubts = [*campaign.doubts, *_doubts(tally, plan), asynchronous_logic(circuit)]
    return Result(
        scope=campaign.scope,
        selection=campaign.selection,
        tally=tally,
        simulations=sum(campaign.rounds) * LANES,
        rounds=len(campaign.rounds),
        passes=campaign.passes,
        leaks=suspects[confirmed],
        confirmations=again[confirmed],
        doubts=[doubt for doubt in doubts if doubt],
    )


class _Campaign:
    """A round is the batches that fit in memory together.

    With several rounds, each test's sums must be kept. A pass is the tests whose sums fit.
    """

    def __init__(self, circuit: Circuit, stimulus: Stimulus, plan: Plan) -> None:
        self._stimulus, self._plan = stimulus, plan
        self.doubts: list[str] = []
        self.passes = 0
        probes = place_probes(circuit, plan.model, plan.within)
        restless = [pin for port in stimulus.random_ports for pin in port.pin_names]
        self._program = compile_circuit(circuit, PowerModel.REGISTERS, 1, restless)
        trial = Recorder(self._program)
        self.selection = try_phases(trial, stimulus, plan.phases)
        self.scope = self._with_pairs(Scope(probes, self.selection.cycles))
        self._length = trial.cycle
        if not (self.selection.trial.tallies & Counter((CHECKED, VARIED))):
            self.doubts.append(MAY_BE_DEAD)

        # An eighth of the memory is for the threads' tables, and a quarter for a pass's sums.
        needed = self.scope.batch_bytes(self._program, trial.tapes()[0])
        fitting = min(plan.memory * 5 // 8 // needed, plan.memory // 8 // TABLE_BYTES)
        if not fitting:
            raise InputError(
                f"this test needs --memory {(max(needed, TABLE_BYTES) * 8 // 5 >> 20) + 1} or more"
                + ", or a smaller --span" * bool(self.scope.span)
            )
        batches = -(-plan.simulations // LANES)
        count = -(-batches // fitting)
        self.rounds = [batches // count + (index < batches % count) for index in range(count)]
        room = plan.memory // 8 // (TABLE_BYTES * self.rounds[0])
        self._threads = min(plan.workers or available_cores(), room)

    def search(self) -> Iterator[Tests]:
        """Every test once, with the sums of all rounds."""
        start, positions, rounds = 0, self.scope.positions, len(self.rounds)
        shape = "testing probes: {l_bar}{bar}| {elapsed}<{remaining}"
        total = positions * rounds
        with tqdm(total=total, bar_format=shape, delay=_QUIET_SECONDS, leave=False) as bar:
            while start < positions:
                self.passes += 1
                end, held = positions, [np.empty(0, TEST)]
                for number in range(rounds):
                    with self._prober(_SEARCH, number) as prober:
                        done = start
                        for tests, position in prober.scan(start, end):
                            bar.update(position - done)
                            done = position
                            if rounds == 1:
                                yield tests
                                continue
                            held.append(tests)
                            size = _COPIES * sum(each.nbytes for each in held)
                            if number == 0 and size > self._plan.memory // 4:
                                break
                    end, held = done, [merged(held)]
                yield from np.array_split(held[0], len(held[0]) // BLOCK_TESTS + 1)
                start = end

    def retest(self, suspects: Tests) -> Tests:
        """On as many new simulations. `suspects` must be sorted, as `merged` leaves them."""
        rounds = [suspects[:0]]
        for number in range(len(self.rounds) if len(suspects) else 0):
            with self._prober(_CONFIRMATION, number) as prober:
                rounds = [merged([*rounds, prober.retest(suspects)])]
        return rounds[0]

    def _with_pairs(self, scope: Scope) -> Scope:
        plan, whole = self._plan, scope.cycles[-1] - scope.cycles[0]
        order = plan.max_order or self._stimulus.design.order
        if order < 2:
            if plan.span is not None:
                raise InputError("--span is for pairs of probes, and needs --max-order 2")
            return scope
        if order > MAX_PROBES:
            self.doubts.append(
                f"order {order} needs sets of {order} probes, and the limit is {MAX_PROBES}; "
                f"give --max-order {MAX_PROBES} to judge only so many"
            )
        paired = replace(
            scope, pairs=True, span=whole if plan.span is None else min(plan.span, whole)
        )
        if paired.tests <= MAX_PAIR_TESTS:
            return paired
        self.doubts.append(
            f"the {paired.tests:.1e} pairs of probes were left out, as the limit is "
            f"{MAX_PAIR_TESTS:.0e}; choose fewer with --span, --phases or --within, "
            "or judge single probes with --max-order 1"
        )
        return scope

    def _prober(self, stage: int, number: int) -> Prober:
        stimulus, batches = self._stimulus, self.rounds[number]
        rng = np.random.default_rng([self._plan.seed, stage, number, 0x50524F])
        recorder = Recorder(self._program)
        stimulus.prepare(recorder, rng)
        if self._plan.phases:
            recorder.keep_cycles(self.scope.cycles)
        tapes: list[Tape] = []
        while left := batches - len(tapes):
            seen = run_batches(stimulus, recorder, rng, min(left, stimulus.batches_at_once))
            whole = self._length, self.selection.trial.phases
            if seen.phases and (recorder.cycle, seen.phases) != whole:
                raise DesignError("the timing differs between batches of simulations")
            tapes += recorder.tapes()
        return Prober(self.scope, self._program, tapes, recorder.random_sources, rng, self._threads)


def _doubts(tally: Tally, plan: Plan) -> Iterator[str]:
    tests, wide, weakest = int(tally.tests.sum()), int(tally.too_wide.sum()), tally.effect(1)
    more = "run more simulations"
    if plan.simulations < LANES:
        yield f"a pass needs at least {LANES} simulations"
    if not tests:
        yield "no probe saw anything vary"
    if tally.above > len(tally.suspects):
        yield f"only {len(tally.suspects)} of {tally.above:,} findings were tested again; {more}"
    if tally.untested:
        yield f"{tally.untested:,} tests were too wide for the parity test too"
    if wide > (MAX_WIDE_SHARE * tests if plan.effect is None else 0):
        yield f"{wide:,} of {tests:,} tests were too wide for the G-test; {more}"
    elif plan.effect is not None and weakest is not None and weakest > plan.effect:
        enough = plan.simulations * (weakest / plan.effect) ** 2
        yield f"an effect of {plan.effect:g} needs about {enough:,.0f} simulations"
