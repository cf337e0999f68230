# SPDX-License-Identifier: Apache-2.0
"""A whole proof: the leaves, the static pass and the dynamic pass, and what they amount to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msntrup.design import Design
from msntrup.design.protocols import PIPELINE
from msntrup.errors import InputError
from msntrup.netlists.circuit import Circuit
from msntrup.netlists.clocks import asynchronous_logic
from msntrup.verify.compose import claims, scope
from msntrup.verify.compose.cutting import cut
from msntrup.verify.compose.explain import Explainer
from msntrup.verify.compose.exposure import Exposure, measure
from msntrup.verify.compose.leaf_check import check_delayed_ports, check_leaves
from msntrup.verify.compose.model import Model
from msntrup.verify.compose.options import Options
from msntrup.verify.compose.partition import require_registered_outputs
from msntrup.verify.compose.pipeline import play_pipeline, prove_pipeline
from msntrup.verify.compose.random_use import RandomMonitors
from msntrup.verify.compose.reach import Reach
from msntrup.verify.compose.reveals import declared_reveals
from msntrup.verify.compose.scan import without_scan_paths
from msntrup.verify.compose.scripts import Session, session_of
from msntrup.verify.compose.simulation import Simulation
from msntrup.verify.compose.streams import StreamProof, play_without_stalls
from msntrup.verify.compose.surroundings import check_surroundings
from msntrup.verify.compose.violation import LimitReached, Violation
from msntrup.verify.exact import Verdict
from msntrup.verify.exact.result import Leak
from msntrup.verify.reference_check import disagreement

_MOST_OPERATIONS_TO_ENUMERATE = 2


@dataclass
class Proof:
    """`insecure` means that a rule is broken. The rules suffice, but not every breach leaks.

    `outside_rules` says why, if the design is of a kind that breaks them even when it is secure.
    If such a design was found to leak, `leak` takes its place.
    """

    verdict: Verdict = Verdict.INCONCLUSIVE
    violation: Violation | None = None
    limit: str = ""
    proved: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    exposure: Exposure | None = None
    outside_rules: str = ""
    leak: Leak | None = None

    @property
    def explanation(self) -> str:
        return self.violation.describe() if self.violation else self.limit


def require_provable(design: Design) -> None:
    """Refuse a question whose answer would be an empty `secure`."""
    if design.protocol != PIPELINE and not design.handshake:
        raise InputError(
            f"{design.name} has the protocol {design.protocol}, and the proof covers only "
            "pipelines and described operations; prove the core inside it"
        )
    if design.order < 1 or not any(port.role == "share" for port in design.inputs):
        raise InputError(f"{design.name} is not masked, so there is nothing to prove")
    design.require_secrets_given()


def prove(
    circuit: Circuit,
    design: Design,
    options: Options | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Proof:
    """Prove `circuit`, a netlist of `design`, secure with glitches and transitions at its order."""
    require_provable(design)
    if reason := scope.unfit_ports(design):
        return Proof(limit=reason, outside_rules=reason)
    proof, options = Proof(), options or Options()
    # The rules keep all shares apart, so they give the highest order that the shares allow.
    in_full = replace(design, order=design.shares - 1, spare_shares=0)
    try:
        _Prover(proof, options, report).run(circuit, in_full)
    except Violation as violation:
        found = violation.with_traceback(None)
        working = without_scan_paths(circuit)
        reason = scope.unfit_gadgets(violation, working, in_full, options)
        if reason and (leak := scope.counterexample(working, design)):
            return Proof(Verdict.INSECURE, found, figures=proof.figures, leak=leak)
        return Proof(Verdict.INSECURE, found, figures=proof.figures, outside_rules=reason)
    except LimitReached as limit:
        return Proof(limit=str(limit), figures=proof.figures)
    proof.verdict = Verdict.SECURE
    return proof


@dataclass
class _Prover:
    proof: Proof
    options: Options
    report: Callable[[str], None]

    def run(self, circuit: Circuit, design: Design) -> None:
        self.report(f"checking the wiring of {len(circuit.gates):,} gates")
        working = without_scan_paths(circuit)
        parts, colours = cut(working, design, self.options)
        reveals = declared_reveals(parts)
        check_delayed_ports(parts)
        self.report(f"checking {len(parts.gadgets):,} leaf gadgets exactly")
        distinct = check_leaves(parts, self.options.leaf_seconds)
        require_registered_outputs(parts)
        self.proof.figures |= {
            "gates": len(circuit.gates),
            "flip_flops": len(circuit.flops),
            "rams": len(circuit.rams),
            "gadgets": len(parts.gadgets),
            "distinct_gadgets": distinct,
            "gadgets_found_by": "name" if parts.leaves else "wiring",
            "reveals": reveals,
        }
        self.proof.proved += [*claims.structure(parts, distinct), claims.EXECUTIONS]
        self.proof.proved += claims.revealed(reveals)
        self.proof.assumed += claims.assumptions(parts) + [claims.SCAN] * (working is not circuit)
        self.proof.assumed += [claims.REVEALED] * bool(reveals)
        model = Model(parts, colours)
        self.proof.assumed += claims.quiet_alert(model.silence_alert())
        reach = Reach(model)
        monitors = RandomMonitors(model)
        start = Simulation(model, Explainer(model, monitors), model.power_up())
        simulation = start.fork()
        if design.handshake:
            session = session_of(design, self.options)
            simulation = self._prove_streams(simulation, session)
            self.proof.assumed += claims.operation_inputs(design)
            play = partial(play_without_stalls, session, self.options)
        else:
            repeats_at = prove_pipeline(simulation, self.options)
            self.proof.proved += claims.pipeline(repeats_at)
            self.proof.assumed += claims.pipeline_inputs(design)
            play = partial(play_pipeline, 2 * repeats_at)
        reach.require_secrets(simulation)
        self.proof.figures["exercised_gadgets"] = simulation.exercised_gadgets()
        if wrong := asynchronous_logic(circuit) or disagreement(circuit, design):
            raise LimitReached(wrong)
        self.proof.assumed += check_surroundings(circuit, design)
        if self.options.exposure:
            self.report("measuring the shares' fan-out and rest")
            self.proof.exposure = measure(start, monitors, play)

    def _prove_streams(self, simulation: Simulation, session: Session) -> Simulation:
        widens = len(session.operations) > _MOST_OPERATIONS_TO_ENUMERATE
        try:
            streams = StreamProof(session, self.options, self.report, widens)
            resting = streams.run(simulation.fork())
        except Violation:
            if not widens:
                raise
            streams = StreamProof(session, self.options, self.report)
            resting = streams.run(simulation)
        self.proof.figures |= {
            "cycles": streams.cycles,
            "interrupted_cycles": streams.interrupted_cycles,
            "shares_at_rest": resting.explainer.by_signal(resting.stored_secrets()),
        }
        self.proof.proved += claims.streams(
            session, streams.interrupted_cycles, self.options.seed, streams.wipes
        )
        self.proof.assumed += session.assumed
        return resting
