# SPDX-License-Identifier: Apache-2.0
"""Writing an assessment's files."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msntrup import files
from msntrup.errors import InputError
from msntrup.report import PAGE, RESULT, Header
from msntrup.report.page import png
from msntrup.tvla.assessment import Assessment
from msntrup.tvla.report import page
from msntrup.tvla.report.summary import JSON_VERSION, to_json
from msntrup.tvla.stats.kernel import MAX_ORDER

T_VALUES = "t_values.npz"

_SECONDS_TO_PLOT = 30
_ALWAYS = (RESULT, T_VALUES, PAGE, "means.png", "growth.png", "t_order1.png")
_SOMETIMES = (
    "bivariate.png",
    *(f"{stem}_order{k}.png" for stem in ("t", "modules") for k in range(1, MAX_ORDER + 1)),
)


def prepare_folder(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before a long run if the report could not be written, or would replace a user's file."""
    paths = [folder / name for name in (*_ALWAYS, *_SOMETIMES)]
    for path in inputs:  # such as a state file that is yet to be written
        if path.resolve() in map(Path.resolve, paths):
            raise InputError(f"{path}: the report would replace it; choose another --out")
    files.adopt(folder / RESULT, _is_of_version_0_1, paths, _SECONDS_TO_PLOT)
    files.claim(*paths, inputs=inputs)


def _is_of_version_0_1(result: dict[str, Any]) -> bool:
    return "classic_threshold" in result and "header" not in result


def discard_report(folder: Path) -> None:
    """Delete an earlier run's report, whose files would pass for part of the next."""
    files.discard(*(folder / name for name in (*_ALWAYS, *_SOMETIMES)))


def write_report(
    result: Assessment,
    folder: Path | str,
    title: str = "TVLA report",
    facts: Mapping[str, object] | None = None,
    marks: Sequence[tuple[int, str]] = (),
    x_label: str = "sample",
    header: Header | None = None,
    unit: str = "",
    channel: str = "",
) -> dict[str, Path]:
    """Write report.html, result.json, t_values.npz and the plots, and return their paths.

    `facts` become a table of what was tested. `marks` are phases: a first sample and a name.
    `unit` is that of the traces' values, and `channel` the instrument's name for them.
    """
    from msntrup.tvla.report import plots  # matplotlib is slow to import

    folder, header = Path(folder), header or Header()
    prepare_folder(folder)
    discard_report(folder)
    written = {"result": folder / RESULT, "t_values": folder / T_VALUES}
    data = to_json(result) | {"header": header.to_json()}
    files.write(written["result"], json.dumps(data, indent=2))
    with files.writing(written["t_values"]) as stream:
        np.savez(stream, **_arrays(result))
    images = []
    axis = plots.Axis(x_label, sorted(marks), unit, channel)
    for stem, caption, figure in plots.figures(result, axis):
        written[stem] = folder / f"{stem}.png"
        files.write(written[stem], image := png(figure))
        images.append((caption, image))
    written["report"] = folder / PAGE
    files.write(written["report"], page.render(result, title, facts or {}, x_label, images, header))
    return written


def _arrays(result: Assessment) -> dict[str, Any]:
    main, *others = result.t
    arrays = {
        "version": JSON_VERSION,
        "t": result.t[main],
        "first_sample": result.first_sample,
        "means": result.means,
        "growth": result.history,
    }
    if others:
        arrays["channels"] = np.array(others)
        arrays |= {f"t_channel{index}": result.t[name] for index, name in enumerate(others)}
    if result.bivariate:
        arrays["bivariate"] = result.bivariate.t
    return arrays
