# SPDX-License-Identifier: Apache-2.0
"""`msntrup decaps`: decapsulate on a simulated core, and compare with the expected secrets."""

import argparse
import secrets
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from msntrup import model
from msntrup.command import Outcome, at_least
from msntrup.design import add_design_arguments, design_from_args
from msntrup.design.decapsulation import require_decapsulation
from msntrup.errors import InputError, Status
from msntrup.netlists.options import add_cell_arguments
from msntrup.params import DEFAULT_SET, ParamSet, param_set
from msntrup.sim.build import build_simulator
from msntrup.sim.inputs import params_of, read_pair, read_rsp
from msntrup.sim.netlist_core import NetlistCore
from msntrup.sim.options import MAX_KNOWN_ANSWERS, add_stall_argument, heading, summary
from msntrup.sim.options import MAX_STALL as MAX_STALL
from msntrup.sim.simulation import CoreError, Simulation

_Record = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--kat",
        type=Path,
        metavar="FILE.rsp",
        help="records in the NIST layout (default: the first known answer, from the model)",
    )
    source.add_argument("--edge-cases", action="store_true", help="hard cases from the model")
    source.add_argument("--sk", type=Path, metavar="FILE", help="a secret key, raw or in hex")
    parser.add_argument(
        "--ct", type=Path, action="append", metavar="FILE", help="a ciphertext; may be repeated"
    )
    parser.add_argument("--count", type=at_least(1), metavar="N", help="take the first N records")
    add_stall_argument(parser)
    parser.add_argument(
        "--netlist", type=Path, metavar="FILE", help="run this netlist of a core, not the RTL"
    )
    add_cell_arguments(parser)


def run(args: argparse.Namespace) -> Outcome:
    seed = secrets.randbits(32) if args.seed is None else args.seed
    netlist = NetlistCore.from_args(args)
    cases = _cases(args, seed, netlist.params if netlist else None)
    records: list[_Record] = []
    lines = []
    for params, group in groupby(cases, params_of):
        design = netlist.design(params) if netlist else design_from_args(args, params)
        require_decapsulation(design)
        program = netlist.simulator() if netlist else build_simulator(design)
        lines.append(heading(design, args.netlist))
        with Simulation(design, seed, args.stall, program) as core:
            for record in _decapsulate(core, list(group)):
                records.append({**record, "params": params.name})
                lines.append(_line(record))
        if "fault" in records[-1]:
            break
    failed = sum(record["match"] is False for record in records)
    matched = sum(record["match"] is True for record in records)
    lines.append(summary(len(cases), len(records), matched, failed, seed))
    data = {
        "module": design.name,
        "order": design.order,
        "config": design.config,
        "random_bits": design.random_bits,
        "seed": seed,
        "matched": matched,
        "failed": failed,
        "records": records,
    }
    return Outcome(Status.FOUND if failed else Status.OK, "\n".join(lines), data)


def _cases(args: argparse.Namespace, seed: int, default: ParamSet | None) -> list[model.Case]:
    if bool(args.sk) != bool(args.ct):
        raise InputError("--sk and --ct go together")
    params = param_set(args.params or default or DEFAULT_SET)
    if args.kat:
        cases = read_rsp(args.kat, args.count)
    elif args.sk:
        cases = [read_pair(args.sk, path) for path in args.ct[: args.count]]
    elif args.edge_cases:
        cases = model.edge_cases(params, seed)[: args.count]
    elif (args.count or 1) > MAX_KNOWN_ANSWERS:
        raise InputError(f"--count: the model makes at most {MAX_KNOWN_ANSWERS:,} known answers")
    else:
        cases = list(model.known_answers(params, args.count or 1))
    for found in map(params_of, cases):
        if args.params and found != params:
            raise InputError(
                f"{args.kat or args.sk}: a key of {found.name}, but --params says {params.name}"
            )
    return cases


def _decapsulate(core: Simulation, cases: list[model.Case]) -> Iterator[_Record]:
    """A record for each case, up to the first on which the core breaks down."""
    runs = core.decaps_cases(cases)
    for case in tqdm(cases, unit="record", leave=False, disable=None, delay=2):
        record = {"label": case.label, "expected": case.ss and case.ss.hex()}
        try:
            result = next(runs)
        except CoreError as error:
            yield {**record, "ss": None, "cycles": None, "match": False, "fault": str(error)}
            return
        yield {
            **record,
            "ss": result.ss.hex(),
            "cycles": result.cycles,
            "match": case.ss and result.ss == case.ss,
            "phases": result.phases,
        }


def _line(record: _Record) -> str:
    if "fault" in record:
        return f"FAULT: {record['fault']}  ({record['label']})"
    verdict = {True: "match", False: f"MISMATCH, expected {record['expected']}"}.get(
        record["match"], "not compared"
    )
    return f"ss = {record['ss']}  {verdict}  {record['cycles']:,} cycles  ({record['label']})"
