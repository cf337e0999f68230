# SPDX-License-Identifier: Apache-2.0
"""`msntrup results`: measure the cores, and rewrite the marked parts of a Markdown page."""

import argparse
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from msntrup.command import Outcome, at_least
from msntrup.design import (
    MASKED_CORE,
    PLAIN_CORE,
    load_design,
    read_description,
    shipped_descriptions,
)
from msntrup.errors import InputError, Status
from msntrup.files import claim, replacing
from msntrup.netlists import place
from msntrup.netlists.liberty import has_timing, read_library
from msntrup.netlists.options import add_liberty_argument
from msntrup.netlists.report import make_report
from msntrup.netlists.synthesis import NETLIST, build_netlist
from msntrup.params import DEFAULT_SET, param_set
from msntrup.results import plot, tables
from msntrup.results.points import OTHER_SCHEMES, THESIS, measure
from msntrup.sim import CoreError
from msntrup.text import read_text

PLOT = "latency_area.svg"
_MAX_PAGE_BYTES = 1 << 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--page",
        type=Path,
        default=Path("msntrup-out/results/results.md"),
        metavar="FILE",
        help="the page to update or create (default: %(default)s)",
    )
    parser.add_argument(
        "--summary", type=Path, metavar="FILE", help="a second page, for the short table of order 1"
    )
    parser.add_argument("--params", default=DEFAULT_SET, metavar="SET", help="parameter set")
    parser.add_argument(
        "--config", action="append", metavar="NAME", help="may be repeated (default: all)"
    )
    parser.add_argument(
        "--max-order",
        type=at_least(1),
        default=3,
        metavar="D",
        help="the first configuration runs up to this order, the others at 1 (default: 3)",
    )
    parser.add_argument("--no-plain", action="store_true", help="leave out the plain core")
    parser.add_argument("--place", action="store_true", help="also place and route on an ECP5")
    add_liberty_argument(parser, "also find the clock with this cell library")


def run(args: argparse.Namespace) -> Outcome:
    params = param_set(args.params)
    first, *others = args.config or read_description(shipped_descriptions()[MASKED_CORE]).configs
    chosen = [(config, 1) for config in (first, *others)]
    chosen += [(first, order) for order in range(2, args.max_order + 1)]
    designs = [(load_design(MASKED_CORE, order, params, name), name) for name, order in chosen]
    designs += [] if args.no_plain else [(load_design(PLAIN_CORE, params=params), "plain")]
    if args.place:
        place.find_nextpnr()
    if args.liberty and not has_timing(args.liberty):
        raise InputError(f"{args.liberty[0]}: the library has no delay tables")
    # The plot that a page already shows is regenerated with it, also in a fresh checkout.
    if not (args.page.exists() and f"]({PLOT})" in read_text(args.page, _MAX_PAGE_BYTES)):
        claim(args.page.with_name(PLOT))
    args.page.parent.mkdir(parents=True, exist_ok=True)
    try:
        ours = [measure(design, label) for design, label in designs]
    except CoreError as error:
        return Outcome(Status.FOUND, str(error), {"fault": str(error)})

    # The published figures are for one parameter set.
    is_comparable = params == param_set(DEFAULT_SET)
    published = {"Thesis": THESIS, "Other masked KEMs": OTHER_SCHEMES} if is_comparable else {}
    plot.draw({"msntrup": ours, **published}, args.page.with_name(PLOT))
    parts = {
        "table": tables.comparison(ours, published.get("Thesis", ())),
        "plot": f"![Cycles against LUTs and against gate equivalents]({PLOT})",
        "phases": tables.phases([point for point in ours if point.order <= 1]),
        "modules": tables.modules(ours[0]),
    }
    if args.place:
        design = designs[0][0]
        routed = place.place_and_route(
            design, build_netlist(design, "ecp5") / NETLIST, seed=args.seed
        )
        parts["clock"] = tables.clock(first, place.read_placement(routed))
    if args.liberty:
        name = " ".join(read_library(args.liberty[0]).names)
        timed = make_report(designs[0][0], "asic", args.liberty)
        parts["library"] = tables.library(first, re.sub(r"[^\w.-]", "_", name), timed)
    update_page(args.page, parts)
    if args.summary:
        update_page(args.summary, {"summary": tables.summary(ours, published.get("Thesis", ()))})
    data = {"page": str(args.page), "points": [asdict(replace(p, reports={})) for p in ours]}
    return Outcome(Status.OK, f"{parts['table']}\n\nWritten to {args.page}", data)


def update_page(page: Path, parts: Mapping[str, str]) -> None:
    """Put each part between its two marks, or at the end if the page has none for it."""
    text = read_text(page, _MAX_PAGE_BYTES) if page.exists() else "# Results\n"
    for name, part in parts.items():
        start, end = f"<!-- results:{name} -->", f"<!-- /results:{name} -->"
        before, started, rest = text.partition(start)
        _, ended, after = rest.partition(end)
        if started and not ended:
            raise InputError(f"{page}: {start} has no {end}")
        if not started:
            before, after = f"{text}\n", "\n"
        text = f"{before}{start}\n{part}\n{end}{after}"
    with replacing(page) as stream:
        stream.write(text.encode())
