# SPDX-License-Identifier: Apache-2.0
"""The cycles of a decapsulation: the units' own formulas, in the order of msntrup_schedule_pkg."""

from functools import cache
from typing import NamedTuple

from msntrup.explore.formulas import rtl
from msntrup.explore.space import R3, Core, Rq

_START_AND_DONE = 2


class _RqSteps(NamedTuple):
    """Loading and decoding too, since they fill its taps."""

    refresh_and_taps: int
    decoder: int
    scale: int
    load_r: int
    multiply: int
    multiply_and_reduce: int
    reduce: int


class _ByteSteps(NamedTuple):
    streams: int  # taking the ciphertext; giving the secret, and wiping it
    feed: int  # until the hash has the secret part of a session key's message
    hash_r: int
    confirm: int
    session: int
    select: int
    judge: int
    compare: int


def cycles(core: Core) -> int:
    rq, steps = _rq_steps(core.rq), _byte_steps(core.rq.p, core.hash_width, core.hash_round)
    ginv = _r3_step(core.r3, core.overlap) + steps.judge
    feed = steps.feed * core.overlap
    decode = max(feed + rq.refresh_and_taps, rq.decoder) + rq.scale
    fixed = steps.streams + steps.select
    if not core.overlap:
        # A step that only starts a unit, or waits for one that is done, takes one cycle.
        together = max(1 + rq.load_r + 1, steps.hash_r)
        r = together if core.hashes_beside else steps.hash_r + rq.load_r + 1
        hashes = r + steps.select + steps.confirm + steps.session
        return fixed + decode + 2 * (rq.multiply + rq.reduce) + ginv + hashes + steps.compare

    decrypted = max(decode + rq.multiply_and_reduce + ginv + 1, steps.session)
    loaded = 1 + rq.load_r
    confirmed = max(loaded + 2, steps.hash_r) + steps.select + steps.confirm
    compared = max(confirmed + feed + 1, loaded + rq.multiply_and_reduce) + steps.compare
    return fixed + decrypted + max(compared + 1, confirmed + steps.session)


@cache
def _rq_steps(rq: Rq) -> _RqSteps:
    sizes = rq.p, rq.taps, rq.rows, rq.terms
    load = rq.taps * rq.terms + rtl("byte.FactorCycles")
    return _RqSteps(
        refresh_and_taps=rtl("byte.fallback_hash_addr", rq.p) + 5 + load,
        decoder=rtl("cycles.decode_cycles", rq.p),
        scale=rq.steps + 1,
        load_r=load,
        multiply=rtl("cycles.rq_cycles", *sizes, 0, 0) + _START_AND_DONE,
        multiply_and_reduce=rtl("cycles.rq_cycles", *sizes, 1, 0) + _START_AND_DONE,
        reduce=rtl("cycles.replay_cycles", *sizes, rq.sharing, 0) + _START_AND_DONE,
    )


@cache
def _r3_step(r3: R3, overlap: int) -> int:
    return rtl("r3.product_cycles", *r3, 1 - overlap) + 1


@cache
def _byte_steps(p: int, width: int, hash_round: int) -> _ByteSteps:
    digest, judge = rtl("HashBytes"), rtl("tally.judge_cycles", p)

    def hashing(length: int) -> int:
        return rtl("cycles.hash_cycles", length, hash_round) + _START_AND_DONE

    scrub = max(rtl("sha512_engine.wipe_cycles", width) + _START_AND_DONE, rtl("byte.ForgetCycles"))
    return _ByteSteps(
        streams=rtl("ct_bytes", p) + _START_AND_DONE + digest + 1 + scrub,
        feed=digest + 1 + _START_AND_DONE,
        hash_r=hashing(rtl("small_bytes", p)),
        confirm=hashing(2 * digest),
        session=hashing(digest + rtl("ct_bytes", p)),
        select=rtl("byte.SelectCycles"),
        judge=judge,
        compare=8 * digest + judge,
    )
