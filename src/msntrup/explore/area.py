# SPDX-License-Identifier: Apache-2.0
"""A core's RAM bits, and an estimate of its area from a linear model of each unit.

The model is fitted to syntheses.csv, which tests/benchmarks/explore_area.py measures.
"""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from msntrup.explore.formulas import ceil_div, rtl
from msntrup.explore.space import R3, Core, Rq, Setting, core_of
from msntrup.netlists.report import Report
from msntrup.netlists.synthesis import MIN_RAM_BITS

SYNTHESES = Path(__file__).with_name("syntheses.csv")
UNITS = ("u_rq.u_multiplier", "u_rq.u_reducer", "u_r3", "u_sha512", "rest")


@dataclass(frozen=True, eq=False)
class Unit:
    """How many it has of each thing that takes area. Things of one name cost the same."""

    counts: Mapping[str, int]
    ram_bits: int


class Synthesis(NamedTuple):
    core: Core
    order: int
    areas: tuple[float, ...]  # of UNITS


class AreaModel:
    def __init__(self, syntheses: Sequence[Synthesis]) -> None:
        rows = [unit.counts for each in syntheses for unit in units(each.core, each.order)]
        areas = np.array([area for each in syntheses for area in each.areas])
        names = sorted({name for row in rows for name in row})
        counts = np.array([[row.get(name, 0) for name in names] for row in rows])
        costs, _ = nnls(counts / areas[:, None], np.ones(len(areas)))
        self._costs = dict(zip(names, costs.tolist(), strict=True))
        self._areas: dict[Unit, float] = {}

    def ge(self, core: Core, order: int) -> int:
        return round(sum(map(self._area, units(core, order))))

    def _area(self, unit: Unit) -> float:
        if unit not in self._areas:
            self._areas[unit] = sum(self._costs[k] * count for k, count in unit.counts.items())
        return self._areas[unit]


def recorded_syntheses() -> list[Synthesis]:
    with SYNTHESES.open(newline="") as file:
        rows = [{key: int(text) for key, text in row.items()} for row in csv.DictReader(file)]
    return [
        Synthesis(
            core_of(row["P"], Setting.of(row)), row["Order"], tuple(map(row.__getitem__, UNITS))
        )
        for row in rows
    ]


def unit_areas(report: Report) -> tuple[int, ...]:
    by_path = {module["path"]: round(module["ge"]) for module in report["modules"]}
    named = [by_path[path] for path in UNITS[:-1]]
    return *named, by_path[""] - sum(named)


def ram_bits(core: Core, order: int) -> int:
    return sum(unit.ram_bits for unit in units(core, order))


def units(core: Core, order: int) -> tuple[Unit, ...]:
    shares = order + 1
    return (
        _multiplier(core.rq, shares),
        _reducer(core.rq, shares),
        _r3(core.r3, shares),
        _hash(core.hash_width, core.hash_round, shares),
        _rest(core.rq.p, core.bus, core.overlap, _late_bits(core), shares),
    )


def _unit(
    shares: int,
    public: Mapping[str, int],
    a_share: Mapping[str, int],
    a_pair: Mapping[str, int],
    rams: Sequence[int] = (),
) -> Unit:
    counts = Counter(public)
    counts.update({name: count * shares for name, count in a_share.items()})
    counts.update({name: count * shares * (shares - 1) // 2 for name, count in a_pair.items()})
    counts["bit of a small RAM"] = sum(bits for bits in rams if bits < MIN_RAM_BITS)
    return Unit(counts, sum(bits for bits in rams if bits >= MIN_RAM_BITS))


@cache
def _multiplier(rq: Rq, shares: int) -> Unit:
    entries, word = rtl("rq.table_entries", rq.taps), rtl("rq.word_bits", rq.q, rq.terms)
    rams = [rtl("CoeffBits") * rq.p] * 2 * rq.taps
    rams += [word * rq.period, (entries + 1) * rq.terms] * shares
    a_share = {
        "row": rq.rows,
        "entry of a row": rq.rows * entries,
        "re-masked choice": rq.rows * (entries + 1) * rq.hardened,
        "bit of a sum": word,
    }
    return _unit(shares, {"entry": entries, "operand": 1}, a_share, {"AND": rq.ands}, rams)


@cache
def _reducer(rq: Rq, shares: int) -> Unit:
    ands = rtl("rq.reducer_bits", rq.q, rq.terms, 1)
    a_share = {"reducer's AND": ands, "skew": rtl("rq.sum_bits", rq.q, rq.terms, 0) ** 2}
    return _unit(shares, {}, a_share, {"AND": ands, "slot": ands * (rq.sharing > 1)})


@cache
def _r3(r3: R3, shares: int) -> Unit:
    refreshes = rtl("r3.stagger", r3.lanes, r3.group)
    ands = rtl("r3.multiplier_bits", r3.lanes, r3.lanes, r3.split)
    a_share = {"lane": r3.lanes, "group": refreshes, "accumulator": 1, "split": r3.split}
    rams = [2 * r3.p] * 3
    if r3.split:
        rams += [2 * r3.p, 2 * r3.lanes * ceil_div(r3.p, r3.lanes)] * 2
    return _unit(shares, {}, a_share, {"AND": ands, "refresh": refreshes}, rams * shares)


@cache
def _hash(width: int, cycles: int, shares: int) -> Unit:
    words = [rtl(f"sha512_engine.{name}Words") for name in ("History", "Term", "Block")]
    rams = [64 * count for count in (*words, words[0], words[2])] * shares
    a_share = {
        "bit of a digit": width,
        "stage of the adder": width * rtl("sha512_engine.adder_latency", width),
        "short round": width * rtl("sha512_engine.is_short_round", width, cycles),
        "hash state": 1,
    }
    ands = rtl("sha512_engine.random_bits", 1, width)
    return _unit(shares, {"hash control": 1}, a_share, {"AND": ands}, rams)


def _late_bits(core: Core) -> int:
    """The random bits that pass a register on their way to the hash."""
    sizes = core.hash_width, core.hash_round
    is_late = not core.overlap and rtl("sha512_engine.is_short_round", *sizes)
    return rtl("sha512_engine.random_bits", 1, *sizes) if is_late else 0


@cache
def _rest(p: int, bus: int, overlap: int, late_bits: int, shares: int) -> Unit:
    rams = [8 * rtl("byte.secret_ram_bytes", p, overlap), 2 * p] * shares + [2 * p]
    rams += [8 * ceil_div(rtl("decode.store_bytes", p), 2)] * 2 * (1 + overlap)
    rams.append(2 * rtl("decode.ValueBits") * rtl("decode.value_words", p))
    ands = rtl("byte.ByteUnitBits") + rtl("tally.tally_bits", p)
    public = {"decoder": 1, "address bit": p.bit_length()}
    return _unit(
        shares, public, {"byte unit": 1}, {"AND": ands, "bus bit": bus, "late bit": late_bits}, rams
    )
