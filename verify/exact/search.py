"""The search of one slice for a probe set that breaks its bound."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from msntrup.verify.exact.distribution import Distribution
from msntrup.verify.exact.limits import Deadline, LimitError, OutOfTimeError
from msntrup.verify.exact.logic import RANDOMS
from msntrup.verify.exact.probes import Problem
from msntrup.verify.exact.result import Leak, Witness
from msntrup.verify.exact.sieve import Sieve
from msntrup.verify.exact.slices import Bound, Origin, Slice


class Search:
    def __init__(self, problem: Problem, part: Slice, origin: Origin, deadline: Deadline) -> None:
        self._problem, self._slice, self._origin, self._deadline = problem, part, origin, deadline
        self.sieve = Sieve(part)
        self.randoms = sum(node.op in RANDOMS for node in part.nodes)
        self.undecided = ""  # why some probe set was passed over
        self.varies_with_publics = False  # some set keeps its bound only value by value

    def leak_of_size(self, size: int) -> Leak | None:
        for members in self.sieve.doubtful_sets(size, self._deadline):
            try:
                if leak := self._decide(members):
                    return leak
            except OutOfTimeError:
                raise
            except LimitError as limit:
                self.undecided = str(limit)
        return None

    def _decide(self, members: Sequence[int]) -> Leak | None:
        sites = [self._slice.sites[member] for member in members]
        allowances, grants = zip(*(site.bound for site in sites), strict=True)
        bound = Bound(sum(allowances), reduce(or_, grants))
        view = sorted({node for site in sites for node in site.sees})
        # A leak in a part of the view is a leak, and is cheaper to find and easier to read.
        core = self._doubtful_core(view, bound)
        leak = self._leak(members, core, bound)
        return leak if leak or core == view else self._leak(members, view, bound)

    def _doubtful_core(self, view: list[int], bound: Bound) -> list[int]:
        for node in reversed(view):
            self._deadline.enforce()
            rest = [other for other in view if other != node]
            if not self.sieve.clears(rest, bound):
                view = rest
        return view

    def _leak(self, members: Sequence[int], view: list[int], bound: Bound) -> Leak | None:
        nodes = self._slice.nodes
        distribution = Distribution(nodes, view, self._deadline)

        def keeps_bound(entry: int) -> bool:
            return bound.admits(nodes[variable] for variable in distribution.depends_on(entry))

        if keeps_bound(distribution.root):
            return None
        for publics, entry in distribution.public_cases():
            if not keeps_bound(entry):
                return self._describe(members, view, bound, distribution, publics, entry)
        self.varies_with_publics = True
        return None

    def _describe(
        self,
        members: Sequence[int],
        view: list[int],
        bound: Bound,
        distribution: Distribution,
        publics: list[int],
        entry: int,
    ) -> Leak:
        problem, original = self._problem, self._origin.nodes
        wanted = [original[node] for node in view]
        probes = [
            probe
            for member in members
            for probe in self._origin.probes[member]
            if not probe.sees.isdisjoint(wanted)
        ]
        carriers = {
            problem.literals[cycle][net] >> 1: (net, cycle)
            for probe in probes
            for net, cycle in problem.observed(probe.net, probe.cycle)
        }
        observed = [carriers[node] for node in wanted]
        inverted = [problem.literals[cycle][net] & 1 for net, cycle in observed]
        witnesses = []
        for variable in distribution.depends_on(entry):
            ones, outcome, *probabilities = distribution.difference(entry, variable)
            name, *others = (problem.logic.names[original[n]] for n in [variable, *publics, *ones])
            values = tuple(bit ^ flip for bit, flip in zip(outcome, inverted, strict=True))
            witnesses.append(Witness(name, tuple(others), values, *probabilities))
        return Leak(
            problem.notion,
            tuple(problem.label(probe.net, probe.cycle) for probe in probes if not probe.is_output),
            tuple(problem.label(probe.net, probe.cycle) for probe in probes if probe.is_output),
            tuple(problem.label(*carrier) for carrier in observed),
            bound.allowance,
            tuple(sorted(witnesses, key=lambda witness: witness.variable)),
            problem.schedule.description,
        )
