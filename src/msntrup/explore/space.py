# SPDX-License-Identifier: Apache-2.0
"""The masked core's settings, and the units that each gives, as msntrup_core derives them."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from msntrup.explore.formulas import ceil_div, rtl

GROUP = 2  # the default R3Group; a larger one would weaken the hardening
NAMES = (
    *("RqTaps", "RqRows", "R3Lanes", "HashWidth", "ReducerSharing", "Hardened"),
    *("R3Split", "HashRound", "Overlap"),
)

_TAPS, _HASH_WIDTHS, _SHARINGS = (2, 3, 4), (8, 16, 32, 64), (1, 2, 4, 8)
_ROUNDS_TO_TRY = range(16)


class Setting(NamedTuple):
    """The parameters in NAMES. Rows and lanes are upper bounds."""

    taps: int
    rows: int
    lanes: int
    hash_width: int
    sharing: int
    hardened: int
    split: int = 1
    hash_round: int = 0
    overlap: int = 0

    @classmethod
    def of(cls, constants: Mapping[str, int]) -> "Setting":
        return cls(*(constants[name] for name in NAMES if name in constants))

    @property
    def parameters(self) -> dict[str, int]:
        return dict(zip(NAMES, self, strict=True))


class Rq(NamedTuple):
    """The multiplier and the reducer in R/q."""

    p: int
    taps: int
    rows: int
    sharing: int
    hardened: int

    @property
    def q(self) -> int:
        return rtl("modulus", self.p)

    @property
    def terms(self) -> int:
        return self.rows * ceil_div(self.p, self.taps * self.rows)

    @property
    def period(self) -> int:
        return rtl("rq.sweep_period", self.p, self.rows, self.terms)

    @property
    def steps(self) -> int:
        return rtl("rq.montgomery_steps", self.q, self.terms)

    @property
    def ands(self) -> int:
        return rtl("rq.multiplier_ands", self.q, self.taps, self.rows, self.terms)


class R3(NamedTuple):
    p: int
    lanes: int
    group: int
    split: int = 0


class Core(NamedTuple):
    """What is built. `bus` is the width of rnd_i at order 1.

    `hashes_beside` says that the bus lets the hash work while r is loaded.
    """

    rq: Rq
    r3: R3
    hash_width: int
    bus: int
    hash_round: int = 0
    overlap: int = 0
    hashes_beside: bool = True


def settings(p: int, hardened: int = 1) -> Iterator[Setting]:
    """All but those with rows or lanes that save no sweep."""
    lanes = [count for count in _useful(p) if count > 1]
    hashes = [
        (width, cycles)
        for width, cycles in product(_HASH_WIDTHS, _ROUNDS_TO_TRY)
        if not cycles or rtl("sha512_engine.is_short_round", width, cycles)
    ]
    flows = [*((sharing, 0) for sharing in _SHARINGS), (1, 1)]
    for taps in _TAPS:
        choices = product(_useful(ceil_div(p, taps)), lanes, hashes, flows, (0, 1))
        for rows, count, (width, cycles), (sharing, overlap), split in choices:
            yield Setting(taps, rows, count, width, sharing, hardened, split, cycles, overlap)


def core_of(p: int, setting: Setting) -> Core:
    """This and its helpers repeat core_sizes, which slang would take hours to run for all."""
    taps, rows, lanes, width, sharing, hardened, split, cycles, overlap = setting
    # The bus is the widest of the units' needs, so each unit can be asked beside the least others.
    room = (
        rtl("core.Unbounded")
        if overlap
        else max(
            rtl("core.serial_bus", p, taps, rows, 2, _HASH_WIDTHS[0], sharing),
            rtl("core.serial_bus", p, 2, 1, lanes, _HASH_WIDTHS[0], _SHARINGS[-1]),
            rtl("sha512_engine.random_bits", 1, width),
        )
    )
    zeros = rtl("core.zero_sources", room, p, taps) if hardened else 0
    rq = Rq(p, taps, _fitting_rows(room, zeros, p, taps, rows, sharing), sharing, hardened)
    r3 = _fitting_r3(room - zeros - _tally(p), p, lanes, GROUP if hardened else p, split)
    cycles = _fitting_round(room, width, cycles)
    hash_bits = rtl("sha512_engine.random_bits", 1, width, cycles)
    factor_bits = rtl("byte.FallbackBits") + rtl("rq.encoder_ands", taps)
    if overlap:
        products = max(sum(_rq_bits(rq)), rtl("r3.multiplier_bits", *r3[1:]))
        room = zeros + products + hash_bits + max(rtl("byte.ByteUnitBits"), factor_bits) + _tally(p)
    return Core(rq, r3, width, room, cycles, overlap, zeros + hash_bits + factor_bits <= room)


def _useful(work: int) -> list[int]:
    return sorted({ceil_div(work, sweeps) for sweeps in range(1, work + 1)})


def _tally(p: int) -> int:
    return rtl("tally.tally_bits", p)


@cache
def _rq_bits(rq: Rq) -> tuple[int, int]:
    """Of the product, and of the reducer."""
    return (
        rtl("rq.product_ands", rq.q, rq.rows, rq.terms),
        rtl("rq.reducer_bits", rq.q, rq.terms, rq.sharing),
    )


@cache
def _fitting_rows(bus: int, zeros: int, p: int, taps: int, most: int, sharing: int) -> int:
    rows = rtl("core.rq_rows", p, taps, most)
    multiplier, reducer = _rq_bits(Rq(p, taps, rows, sharing, 0))
    if rows > 1 and max(zeros + multiplier, reducer + _tally(p)) > bus:
        return _fitting_rows(bus, zeros, p, taps, rows - 1, sharing)
    return rows


@cache
def _fitting_r3(bits: int, p: int, most: int, group: int, split: int) -> R3:
    def cycles(lanes: int, split: int) -> int:
        return rtl("r3.product_cycles", p, lanes, group, split, 1)

    lanes = _fitting_lanes(bits, p, most, group, 0)
    if split:
        fewer = _fitting_lanes(bits, p, most, group, 1)
        if fewer >= rtl("r3.FewestSplitLanes") and cycles(fewer, 1) < cycles(lanes, 0):
            return R3(p, fewer, min(group, fewer), 1)
    return R3(p, lanes, min(group, lanes))


@cache
def _fitting_lanes(bits: int, p: int, most: int, group: int, split: int) -> int:
    lanes = rtl("core.r3_lanes", p, most)
    if lanes > 2 and rtl("r3.multiplier_bits", lanes, group, split) > bits:
        return _fitting_lanes(bits, p, lanes - 1, group, split)
    return lanes


@cache
def _fitting_round(bits: int, width: int, asked: int) -> int:
    tried = (asked, asked + 1)
    fits = (each for each in tried if rtl("sha512_engine.random_bits", 1, width, each) <= bits)
    return rtl("sha512_engine.round_cycles", width, next(fits, 0))
