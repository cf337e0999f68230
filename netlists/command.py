# SPDX-License-Identifier: Apache-2.0
"""`msntrup synth`: a netlist whose masking is intact, and its report."""

import argparse
import json
import math
from pathlib import Path

from msntrup import files
from msntrup.command import Outcome, at_least
from msntrup.design import add_design_arguments, default_folder, design_from_args
from msntrup.errors import InputError, Status
from msntrup.netlists import outputs, place
from msntrup.netlists.liberty import DEFAULT_LIBRARY
from msntrup.netlists.options import add_liberty_argument
from msntrup.netlists.report import make_report, report_text
from msntrup.netlists.synthesis import LOG, NETLIST, TARGETS, build_netlist


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_arguments(parser)
    parser.add_argument("--target", type=str.lower, choices=TARGETS, default=TARGETS[0])
    add_liberty_argument(parser, "asic: map to this cell library")
    parser.add_argument(
        "--dont-use",
        action="append",
        default=[],
        metavar="PATTERN",
        help="asic: leave out the cells whose names match, as in '*_lp_*' (may be repeated)",
    )
    parser.add_argument("--place", action="store_true", help="ecp5: place and route with nextpnr")
    parser.add_argument(
        "--frequency",
        type=_megahertz,
        default=place.DEFAULT_MHZ,
        metavar="MHZ",
        help=f"the clock of the SDC, and nextpnr's goal (default: {place.DEFAULT_MHZ:g})",
    )
    parser.add_argument(
        "--levels",
        type=at_least(0),
        default=2,
        metavar="N",
        help="levels of hierarchy to print (default: 2); the report files have all",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: under ./msntrup-out")


def run(args: argparse.Namespace) -> Outcome:
    design = design_from_args(args)
    if args.place:
        if args.target != "ecp5":
            raise InputError("--place needs --target ecp5")
        place.find_nextpnr()
    out: Path = args.out or default_folder("synth", design, args.target)
    inputs = [path for path in (*design.cache_inputs, *args.liberty) if isinstance(path, Path)]
    _adopt_earlier_run(out)
    files.claim(out / NETLIST, out / outputs.VERILOG, out / "report.json", inputs=inputs)

    report = make_report(design, args.target, args.liberty, args.dont_use)
    built = build_netlist(design, args.target, args.liberty, args.dont_use)
    verilog = outputs.verilog_folder(built / NETLIST)
    copies = [built / NETLIST, built / LOG, verilog / outputs.VERILOG]
    texts = {"ports.json": json.dumps(outputs.port_roles(design), indent=2) + "\n"}
    if args.target == "asic":
        texts["constraints.sdc"] = outputs.constraints(design, built / NETLIST, args.frequency)
        if shapes := [(ram["depth"], ram["width"]) for ram in report["rams"]]:
            copies.append(verilog / outputs.RAM_STUBS)
            texts[outputs.RAM_ADAPTERS] = outputs.ram_adapters(shapes)
        copies += [] if args.liberty else [DEFAULT_LIBRARY]
    if args.place:
        placed = place.place_and_route(design, built / NETLIST, args.frequency, args.seed)
        copies += [placed / place.LOG, placed / place.ROUTED]
        report |= place.read_placement(placed)

    netlists = {"netlist": outputs.VERILOG, "netlist_json": NETLIST}
    netlists |= {"routed_netlist": place.ROUTED} if args.place else {}
    report = {key: str((out / name).resolve()) for key, name in netlists.items()} | report
    texts["report.json"] = json.dumps(report, indent=2) + "\n"
    texts["report.txt"] = report_text(report) + "\n"
    files.claim(*(out / name for name in (*texts, *(each.name for each in copies))), inputs=inputs)
    for file in copies:
        files.copy(file, out / file.name)
    for name, text in texts.items():
        files.write(out / name, text)
    text = f"{report_text(report, args.levels)}\n\nThe netlists and the whole report are in {out}"
    return Outcome(Status.OK, text, report)


def _adopt_earlier_run(out: Path) -> None:
    names = (NETLIST, LOG, place.LOG, outputs.VERILOG, outputs.RAM_STUBS, DEFAULT_LIBRARY.name)
    written = [out / name for name in (*names, "ports.json", "constraints.sdc", "report.txt")]
    here = str((out / NETLIST).resolve())
    files.adopt(out / "report.json", lambda data: data.get("netlist_json") == here, written, 2)


def _megahertz(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0.001 <= value <= 100_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a frequency in MHz")
    return value
