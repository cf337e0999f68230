# SPDX-License-Identifier: Apache-2.0
"""What `msntrup keygen` and `msntrup encaps` share: their options, and the records they give."""

import argparse
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from msntrup import files
from msntrup.command import Outcome, at_least
from msntrup.design import Design, add_design_arguments
from msntrup.design.loader import KEM
from msntrup.errors import Status
from msntrup.model import nist
from msntrup.model.kem import RandomBytes
from msntrup.params import ParamSet
from msntrup.sim.inputs import read_random
from msntrup.sim.kem import Kem, Result, is_masked_kem, require_kem
from msntrup.sim.masked_kem import MaskedKem
from msntrup.sim.options import MAX_KNOWN_ANSWERS, add_stall_argument, heading, summary
from msntrup.sim.simulation import CoreError, Simulation

# Whether each calls NIST's generator word by word.
CONVENTIONS = {"pqclean": False, "nist": True}

_Record = dict[str, Any]


def add_kem_arguments(parser: argparse.ArgumentParser, things: str) -> None:
    add_design_arguments(parser, default=KEM)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--random",
        type=Path,
        metavar="FILE",
        help="the random bytes, raw or in hex (default: the system's, or those of --seed)",
    )
    source.add_argument(
        "--known-answers",
        type=str.lower,
        choices=CONVENTIONS,
        help="take the random bytes of PQClean's known answers, or of the NIST submission's",
    )
    parser.add_argument(
        "--count",
        type=at_least(1, at_most=MAX_KNOWN_ANSWERS),
        default=1,
        metavar="N",
        help=f"make N {things}",
    )
    add_stall_argument(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="save each value as a raw file")


def random_sources(args: argparse.Namespace, params: ParamSet) -> list[RandomBytes]:
    """One for each record. Only known answers have a generator each."""
    if args.known_answers:
        return list(nist.generators(params, args.count, CONVENTIONS[args.known_answers]))
    source: RandomBytes = os.urandom
    if args.random:
        source = read_random(args.random)
    elif args.seed is not None:
        source = np.random.default_rng(args.seed).bytes
    return [source] * args.count


def run_records(
    args: argparse.Namespace,
    design: Design,
    names: Sequence[str],
    work: Callable[[Kem | MaskedKem], Iterator[Result]],
    inputs: Sequence[Path | None] = (),
) -> Outcome:
    """Simulate `work`, whose results hold the values `names`, and compare them with the model's."""
    params = require_kem(design)
    paths = {
        (name, index): args.out / f"{name}{index}.bin"
        for index in range(args.count if args.out else 0)
        for name in names
    }
    files.claim(*paths.values(), inputs=filter(None, (args.random, *inputs)))
    seed = secrets.randbits(32) if args.seed is None else args.seed
    with Simulation(design, seed, args.stall) as core:
        replay = bool(args.known_answers)
        kem = MaskedKem(design, core, replay) if is_masked_kem(design) else Kem(design, core)
        records = list(_records(core, work(kem), names, args.count))
    for (name, index), path in paths.items():
        if index < len(records) and records[index]["match"]:
            files.write(path, bytes.fromhex(records[index][name]))

    matched = sum(record["match"] for record in records)
    failed = len(records) - matched
    cycles = [record["cycles"] for record in records if record["cycles"]]
    mean = round(sum(cycles) / len(cycles)) if cycles else None
    lines = [heading(design), *(_text(record, names) for record in records)]
    if len(set(cycles)) > 1:
        lines.append(f"{mean:,} cycles on average")
    is_repeatable = args.seed is not None or args.random or args.known_answers
    lines.append(
        summary(args.count, len(records), matched, failed, seed if is_repeatable else None)
    )
    data = {
        "module": design.name,
        "order": design.order,
        "config": design.config,
        "params": params.name,
        "seed": seed,
        "matched": matched,
        "failed": failed,
        "mean_cycles": mean,
        "records": records,
    }
    return Outcome(Status.FOUND if failed else Status.OK, "\n".join(lines), data)


def _records(
    core: Simulation, results: Iterator[Result], names: Sequence[str], count: int
) -> Iterator[_Record]:
    """A record for each result, up to the first on which the core breaks down."""
    try:
        core.reset()
        for result in tqdm(results, total=count, unit="record", leave=False, disable=None, delay=2):
            record: _Record = {name: result.values[name].hex() for name in names}
            if not result.matches:
                record["expected"] = {name: result.expected[name].hex() for name in names}
            yield record | {
                "cycles": result.cycles,
                "match": result.matches,
                "phases": result.phases,
            }
    except CoreError as error:
        yield dict.fromkeys(names) | {"cycles": None, "match": False, "fault": str(error)}


def _text(record: _Record, names: Sequence[str]) -> str:
    if "fault" in record:
        return f"FAULT: {record['fault']}"
    wrong = [name for name, value in record.get("expected", {}).items() if value != record[name]]
    verdict = f"MISMATCH: the model has another {' and '.join(wrong)}" if wrong else "match"
    values = "".join(f"{name} = {record[name]}\n" for name in names)
    return f"{values}{verdict}  {record['cycles']:,} cycles"
