# SPDX-License-Identifier: Apache-2.0
"""The plots of an assessment. Long traces are drawn as envelopes, so no peak is lost."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import NDArray

from msntrup.tvla.assessment import Assessment
from msntrup.tvla.stats.findings import OrderResult, PairResult
from msntrup.tvla.stats.kernel import Floats
from msntrup.tvla.stats.thresholds import CLASSIC_THRESHOLD
from msntrup.tvla.wording import printable

_WIDTH_INCHES = 11
_TITLE_COLUMNS = 110
_BUCKETS = 1100
_HEATMAP_CELLS = 400
_MAX_CHANNELS_DRAWN = 24
_BLUE, _ORANGE, _RED, _GREY = "#0072b2", "#e69f00", "#c1272d", "#666666"


@dataclass(frozen=True)
class Axis:
    """What a point of a trace is called, each phase's first point and name, and the unit."""

    label: str = "sample"
    marks: Sequence[tuple[int, str]] = ()
    unit: str = ""
    channel: str = ""  # the instrument's name for a capture's one channel


def figures(result: Assessment, axis: Axis) -> Iterator[tuple[str, str, Figure]]:
    """Each plot's file stem, caption and figure."""
    main = next(iter(result.channels))
    several = len(result.channels) > 1
    for each in result.orders:
        caption = f"t at order {each.order}"
        yield f"t_order{each.order}", caption, _t_plot(result, each, axis)
    if several:
        for each in result.orders:
            caption = f"|t| by channel at order {each.order}"
            figure = _titled(_channels_plot(result, each.order, axis), caption, "", axis)
            yield f"modules_order{each.order}", caption, figure
    if result.bivariate:
        figure = _pairs_plot(result.bivariate, result, axis)
        yield "bivariate", "Bivariate |t|", _titled(figure, "Bivariate |t|", main, axis)
    yield "means", "Group means", _titled(_means_plot(result, axis), "Group means", main, axis)
    caption = f"Largest |t| in all {len(result.channels)} channels" if several else "Largest |t|"
    figure = _titled(_growth_plot(result), caption, "" if several else main, axis)
    yield "growth", "Largest |t| against the number of traces", figure


def _titled(figure: Figure, what: str, channel: str, axis: Axis) -> Figure:
    figure.suptitle(_title(what, channel, axis), fontsize=11, parse_math=False)
    return figure


def _title(what: str, channel: str, axis: Axis) -> str:
    channel = channel and (axis.channel or channel)
    source = f", channel \u201c{printable(channel[-80:])}\u201d" if channel else ""
    unit = f"in {printable(axis.unit)}" if axis.unit else "in the units stored"
    return f"{what}{source} (samples {unit})"


def envelope(values: Floats, buckets: int = _BUCKETS) -> tuple[NDArray[np.intp], Floats]:
    """The places and values of the lowest and the highest point in each bucket."""
    if len(values) <= 2 * buckets:
        return np.arange(len(values)), values
    width = -(-len(values) // buckets)
    rows = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    lowest = np.where(np.isnan(rows), np.inf, rows).argmin(axis=1)
    highest = np.where(np.isnan(rows), -np.inf, rows).argmax(axis=1)
    places = np.sort([lowest, highest], axis=0).T + width * np.arange(len(rows))[:, None]
    places = np.minimum(places.ravel(), len(values) - 1)
    return places, values[places]


def _figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH_INCHES, height), dpi=110, layout="constrained")


def _draw(axes: Axes, values: Floats, first: int, color: str, label: str | None = None) -> None:
    places, shown = envelope(values)
    marker = "." if len(values) <= 100 else ""
    axes.plot(places + first, shown, color=color, linewidth=0.8, marker=marker, label=label)


def _ceiling(t: Floats, threshold: float) -> float:
    """The height at which an infinite t is drawn: above the rest and above both lines."""
    size = np.abs(t)
    finite = float(size[size < 1e300].max(initial=0))
    top = max(finite, threshold, CLASSIC_THRESHOLD)
    return top * 1.5 if (size >= 1e300).any() else top


def _threshold_lines(axes: Axes, threshold: float, signs: Sequence[int]) -> None:
    lines = (
        (threshold, _RED, "--", f"threshold {threshold:.2f}"),
        (CLASSIC_THRESHOLD, _GREY, ":", f"classic {CLASSIC_THRESHOLD}"),
    )
    for level, color, style, label in lines:
        for sign in signs:
            name = label if sign > 0 else None
            axes.axhline(sign * level, color=color, linestyle=style, linewidth=1, label=name)


def sample_axis(axes: Axes, axis: Axis, first: int, samples: int, named: bool = True) -> None:
    margin = max(0.5, samples * 0.005)
    axes.set_xlim(first - margin, first + samples - 1 + margin)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 2, 5, 10), min_n_ticks=1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    starts = [start for start, _ in axis.marks]
    for start in starts:
        axes.axvline(start, color=_GREY, linewidth=0.5, alpha=0.5, zorder=0)
    if named and starts:
        _name_phases(axes, axis.marks, first + samples, samples)


def _name_phases(axes: Axes, marks: Sequence[tuple[int, str]], end: int, samples: int) -> None:
    stops = [start for start, _ in marks[1:]] + [end]
    free_from = -np.inf
    for (start, name), stop in zip(marks, stops, strict=True):
        # Names of short phases move right rather than overprint.
        middle = max((start + stop) / 2, free_from)
        if middle > stop + samples * 0.08:
            continue
        free_from = middle + samples * 0.022
        axes.text(
            middle,
            1.02,
            name,
            transform=axes.get_xaxis_transform(),
            rotation=40,
            rotation_mode="anchor",
            fontsize=8,
            parse_math=False,
        )


def _legend(figure: Figure | SubFigure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=5, frameon=False, fontsize=9)


def _t_plot(result: Assessment, headline: OrderResult, axis: Axis) -> Figure:
    """The channel that the verdict's figure is from, and below it the first, if that is another."""
    main = next(iter(result.channels.values()))[headline.order - 1]
    shown = [headline] if headline.channel == main.channel else [headline, main]
    figure = _figure(0.4 + len(shown) * (3.6 if axis.marks else 3.0))
    for index, part in enumerate(figure.subfigures(len(shown), squeeze=False)[:, 0]):
        each = shown[index]
        title = _title(f"t at order {each.order}", each.channel, axis)
        worst = f": the worst of {len(result.channels)} channels"
        title += worst * (index == 0 and len(result.channels) > 1)
        part.suptitle(textwrap.fill(title, _TITLE_COLUMNS), fontsize=11, parse_math=False)
        _draw_t(axes := part.subplots(), result, each, axis)
        _legend(part, axes)
    return figure


def _draw_t(axes: Axes, result: Assessment, each: OrderResult, axis: Axis) -> None:
    t = result.t[each.channel][each.order - 1]
    top = _ceiling(t, result.threshold)
    shown = np.clip(t, -top, top)
    _draw(axes, shown, result.first_sample, _BLUE)
    _threshold_lines(axes, result.threshold, (1, -1))
    if each.at is not None:
        at = each.at + result.first_sample
        label = f"max |t| = {each.max_abs_t:.2f} at {axis.label} {at:,}"
        axes.plot(at, shown[each.at], "o", color=_RED, fillstyle="none", label=label)
    axes.set(xlabel=axis.label, ylabel=f"t at order {each.order}", ylim=(-1.12 * top, 1.12 * top))
    aligned = axis if len(t) == result.means.shape[1] else Axis(axis.label)
    sample_axis(axes, aligned, result.first_sample, len(t))


def _channels_plot(result: Assessment, order: int, axis: Axis) -> Figure:
    others = list(result.channels)[1:]
    ranked = sorted(others, key=lambda name: -(result.channels[name][order - 1].max_abs_t or 0))
    names = [name for name in others if name in ranked[:_MAX_CHANNELS_DRAWN]]
    figure = _figure(1.7 + 0.8 * len(names))
    rows = figure.subplots(len(names), squeeze=False)[:, 0]
    same_length = len({result.t[name].shape for name in names}) == 1
    for axes, name in zip(rows, names, strict=True):
        t = np.abs(result.t[name][order - 1])
        top = _ceiling(t, result.threshold)
        leaks = result.channels[name][order - 1].leaking_samples
        _draw(axes, np.minimum(t, top), result.first_sample, _RED if leaks else _BLUE)
        _threshold_lines(axes, result.threshold, (1,))
        axes.set_ylim(0, 1.15 * top)
        axes.set_ylabel(name[-40:], rotation=0, ha="right", va="center", parse_math=False)
        aligned = axis if len(t) == result.means.shape[1] else Axis(axis.label)
        sample_axis(axes, aligned, result.first_sample, len(t), named=axes is rows[0])
        axes.tick_params(labelbottom=axes is rows[-1] or not same_length, labelsize=8)
    rows[-1].set_xlabel(axis.label)
    _legend(figure, rows[0])
    return figure


def _means_plot(result: Assessment, axis: Axis) -> Figure:
    figure = _figure(5)
    means, difference = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    shown = np.where(np.abs(result.means) < 1e300, result.means, np.nan)
    for group, color in enumerate((_BLUE, _ORANGE)):
        label = f"group {group} ({result.traces[group]:,} traces)"
        _draw(means, shown[group], result.first_sample, color, label)
    means.lines[0].set_linewidth(1.8)  # shows around group 1 where the two coincide
    _draw(difference, shown[0] - shown[1], result.first_sample, _GREY)
    difference.axhline(0, color="black", linewidth=0.5)
    unit = f"\n({printable(axis.unit.partition(',')[0][:24])})" if axis.unit else ""
    means.set_ylabel(f"mean{unit}", parse_math=False)
    difference.set_ylabel(f"group 0 - group 1{unit}", parse_math=False)
    difference.set_xlabel(axis.label)
    for axes in (means, difference):
        sample_axis(axes, axis, result.first_sample, shown.shape[1], named=axes is means)
    _legend(figure, means)
    return figure


def _growth_plot(result: Assessment) -> Figure:
    figure = _figure(3.6)
    axes = figure.subplots()
    traces, peaks = result.history[:, 0], result.history[:, 1:]
    top = _ceiling(peaks, result.threshold)
    for order, row in enumerate(np.minimum(peaks, top).T, start=1):
        axes.plot(traces, row, marker=".", linewidth=1.2, label=f"order {order}")
    _threshold_lines(axes, result.threshold, (1,))
    axes.set(xlabel="traces", ylabel="max |t|", xlim=(0, None), ylim=(0, 1.1 * top))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _legend(figure, axes)
    return figure


def _pairs_plot(pairs: PairResult, result: Assessment, axis: Axis) -> Figure:
    figure = _figure(7)
    axes = figure.subplots()
    top = _ceiling(pairs.t, pairs.threshold)
    size = np.minimum(np.nan_to_num(np.abs(pairs.t)), top)
    step = -(-len(size) // _HEATMAP_CELLS)
    edges = np.arange(0, len(size), step)
    pooled = np.maximum.reduceat(np.maximum.reduceat(size, edges, axis=0), edges, axis=1)
    low = pairs.window.start + result.first_sample - 0.5
    high = low + len(edges) * step
    extent = low, high, low, high
    image = axes.imshow(
        pooled,
        "Blues",
        origin="lower",
        extent=extent,
        vmin=0,
        vmax=1.1 * top,
        interpolation="nearest",
    )
    _threshold_lines(figure.colorbar(image, label="|t|").ax, pairs.threshold, (1,))
    if pairs.finding.at is not None:
        x, y = (sample + result.first_sample for sample in pairs.pair(pairs.finding.at))
        label = f"max |t| = {pairs.finding.max_abs_t:.2f} at {axis.label}s {x:,} and {y:,}"
        axes.plot(x, y, "o", color=_RED, fillstyle="none", markersize=14, label=label)
        _legend(figure, axes)
    axes.set(xlabel=axis.label, ylabel=axis.label)
    return figure
