# SPDX-License-Identifier: Apache-2.0
"""The text, the JSON and the page of `msntrup probe`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from msntrup.errors import Status
from msntrup.netlists.probing_model import Model
from msntrup.report import Header, Page
from msntrup.tvla.probing.campaign import Result
from msntrup.tvla.probing.prober import ALONE
from msntrup.tvla.probing.statistics import significance
from msntrup.tvla.report.plots import Axis, envelope, sample_axis
from msntrup.tvla.stats.thresholds import DETECTION_PROBABILITY
from msntrup.tvla.wording import counted, listed

VERSION = 1
VERDICTS = {Status.OK: "no leak", Status.FOUND: "leak", Status.INCONCLUSIVE: "inconclusive"}
MODELS = {
    Model.STANDARD: "probes on settled values, so no glitches and no transitions",
    Model.GLITCH: "probes with glitches, so no transitions",
    Model.TRANSITION: "probes with glitches and transitions",
}

_LEAKS_SHOWN = _WIDE_SHOWN = 5

Row = dict[str, Any]


def to_json(result: Result) -> Row:
    tally, scope = result.tally, result.scope
    return {
        "verdict": VERDICTS[result.status],
        "simulations": result.simulations,
        "max_order": 1 + scope.pairs,
        "span": scope.span if scope.pairs else None,
        "probes": len(scope.probes),
        "cycles": len(scope.cycles),
        "tests": int(tally.tests.sum()),
        "threshold": tally.threshold,
        "max_significance": float(tally.peaks.max()),
        "above_threshold": tally.above,
        "unconfirmed": len(tally.suspects) - len(result.leaks),
        "effect": {"median": tally.effect(0.5), "largest": tally.effect(1)},
        "too_wide_tests": int(tally.too_wide.sum()),
        "rounds": result.rounds,
        "passes": result.passes,
        "doubts": [] if result.status is Status.FOUND else result.doubts,
        "phases": list(_phases(result)),
        "leaks": _leaks(result),
        "too_wide": list(_too_wide(result)),
    }


def headline(data: Row) -> str:
    who = "single probes"
    if data["span"] is not None:
        who = f"probes and pairs up to {counted(data['span'], 'cycle')} apart"
    basis = f"{counted(data['tests'], 'test')} of {who}, on {data['simulations']:,} simulations"
    peak = f"-log10 p reaches {data['max_significance']:,.1f}"
    text = f"{data['verdict'].upper()} in {basis}: {peak}, and the threshold is "
    text += f"{data['threshold']:.1f}."
    if data["too_wide_tests"] and not data["leaks"]:
        text += f" {data['too_wide_tests']:,} were too wide for the G-test."
    return text


def remarks(data: Row) -> list[str]:
    """What a reader must know beside the headline."""
    if data["leaks"]:
        return [
            f"{data['above_threshold']:,} tests are above the threshold. The worst and the "
            f"earliest were repeated on new simulations, which confirmed {len(data['leaks'])}."
        ]
    lines = [f"No pass: {doubt}." for doubt in data["doubts"]]
    if data["unconfirmed"]:
        lines.append(f"New simulations did not confirm {counted(data['unconfirmed'], 'finding')}.")
    if (effect := data["effect"])["median"]:
        lines.append(
            f"With {DETECTION_PROBABILITY:.0%} probability, half of the G-tests would have shown "
            f"an effect of {effect['median']:g} (Cohen's w), and the weakest "
            f"{effect['largest']:g}."
        )
    if data["too_wide"]:
        lines.append(
            f"{counted(len(data['too_wide']), 'probe')} saw too many bits for the G-test at times. "
            "There, only the parity test and the narrower probes on their inputs could find a leak."
        )
    return lines


def text(data: Row) -> list[str]:
    lines = [headline(data), *remarks(data)]
    for leak in data["leaks"][:_LEAKS_SHOWN]:
        lines.append(
            f"leak at order {len(leak['probes'])} in {leak['phase']}: -log10 p = "
            f"{leak['significance']:,.1f}, and {leak['confirmation']:,.1f} on new simulations"
        )
        for each in leak["probes"]:
            sees = listed("signal", each["sees"], len(each["sees"]))
            lines.append(f"    {each['net']} in cycle {each['cycle']} sees {sees}")
    wide = [] if data["leaks"] else data["too_wide"]
    lines += [f"    {each['nets'][0]}: {each['width']} bits" for each in wide[:_WIDE_SHOWN]]
    return lines + ["    and more, in the report"] * (len(wide) > _WIDE_SHOWN)


def page(result: Result, data: Row, title: str, header: Header, facts: dict[str, str]) -> Page:
    report = Page(title, headline(data), result.status, header)
    report.items(remarks(data))
    leaks = [
        (
            "\n".join(f"{each['net']} in cycle {each['cycle']}" for each in leak["probes"]),
            leak["phase"],
            f"{leak['significance']:,.1f}",
            f"{leak['confirmation']:,.1f}",
            "\n".join(", ".join(each["sees"]) for each in leak["probes"]),
        )
        for leak in data["leaks"]
    ]
    report.figure(_plot(result), "Significance by cycle")
    report.table(leaks, "Leaks", ("Probes", "Phase", "-log10 p", "On new simulations", "They see"))
    phases = [
        [*(row[key] for key in ("name", "cycles", "tests", "too_wide")), f"{peak:,.1f}"]
        for row in data["phases"]
        for peak in [row["max_significance"]]
    ]
    report.table(phases, "Phases", ("Phase", "Cycles", "Tests", "Too wide", "Largest -log10 p"))
    report.table(facts.items(), "What was tested")
    wide = [
        (", ".join(row["nets"]), row["width"], row["alone"], row["in_pairs"], row["first_cycle"])
        for row in data["too_wide"]
    ]
    columns = "Nets", "Bits", "Tests alone", "Tests in pairs", "First cycle"
    report.table(wide, "Probes that were too wide for the G-test", columns)
    return report


def _leaks(result: Result) -> list[Row]:
    """The earliest, and then the others from the worst down."""
    probes, found, again = result.scope.probes, result.leaks, result.confirmations
    levels, confirmations = significance(found), significance(again)
    rows = []
    for index in np.argsort(-levels, kind="stable").tolist():
        cycle, first, second, gap, width = found[index].tolist()[:5]
        members = [(second, cycle - gap)] * (second != ALONE) + [(first, cycle)]
        row = {
            "probes": [
                {"net": probes.names(probe)[0], "cycle": at, "sees": probes.seen(probe)}
                for probe, at in members
            ],
            "cycle": cycle,
            "phase": next(name for name, span in result.selection.spans if cycle in span),
            "width": width,
            "significance": float(levels[index]),
            "confirmation": float(confirmations[index]),
        }
        rows.append(row)
    first_cycle = min((row["cycle"] for row in rows), default=None)
    earliest = next((row for row in rows if row["cycle"] == first_cycle), None)
    return sorted(rows, key=lambda row: row is not earliest)


def _phases(result: Result) -> Iterator[Row]:
    tally, spans = result.tally, result.selection.spans
    for name in dict.fromkeys(name for name, span in spans if span):
        cycles = [cycle for other, span in spans if other == name for cycle in span]
        yield {
            "name": name,
            "cycles": len(cycles),
            "tests": int(tally.tests[cycles].sum()),
            "too_wide": int(tally.too_wide[cycles].sum()),
            "max_significance": float(tally.peaks[cycles].max()),
        }


def _too_wide(result: Result) -> Iterator[Row]:
    """The widest first. A probe that saw the same for several cycles had one test in them."""
    tally = result.tally
    for probe in np.argsort(-tally.widths, kind="stable")[: np.count_nonzero(tally.widths)]:
        yield {
            "nets": result.scope.probes.names(probe),
            "width": int(tally.widths[probe]),
            "alone": int(tally.wide_alone[probe]),
            "in_pairs": int(tally.wide_paired[probe]),
            "first_cycle": int(tally.first_wide[probe]),
        }


def _plot(result: Result) -> Figure:
    peaks, threshold = result.tally.peaks[result.scope.cycles], result.tally.threshold
    figure = Figure(figsize=(11, 4.5), dpi=110, layout="constrained")
    figure.suptitle("The most significant of all probes in each cycle", fontsize=11)
    axes = figure.subplots()
    axes.plot(*envelope(peaks), linewidth=0.8, marker="." * (len(peaks) <= 100))
    axes.axhline(threshold, color="#c1272d", linestyle="--", label=f"threshold {threshold:.1f}")
    is_whole = len(peaks) == len(result.tally.peaks)
    axes.set(xlabel="cycle" if is_whole else "kept cycle", ylabel="-log10 p")
    if peaks.max() > 10 * threshold:
        axes.set_yscale("symlog", linthresh=threshold)
    axes.set_ylim(bottom=0)
    sample_axis(axes, Axis(marks=result.selection.phases), 0, len(peaks))
    figure.legend(loc="outside lower center", frameon=False)
    return figure
