"""Writing an assessment's files."""

import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msntrup.errors import InputError
from msntrup.tvla.assessment import Assessment
from msntrup.tvla.files import replacing
from msntrup.tvla.report import page
from msntrup.tvla.report.summary import JSON_VERSION, to_json

_FIXED_NAMES = ("result.json", "t_values.npz", "report.html")
_OPTIONAL_PLOT = re.compile(r"(t_order\d|modules_order\d|bivariate)\.png")


def prepare_folder(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Fail before a long run if the report could not be written, or would replace an input."""
    for path in inputs:
        if path.resolve() in (folder.resolve() / name for name in _FIXED_NAMES):
            raise InputError(f"{path}: the report would replace it; choose another --out")
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise InputError(f"{folder}: cannot write the report: {existing} is no writable folder")


def write_report(
    result: Assessment,
    folder: Path | str,
    title: str = "TVLA report",
    facts: Mapping[str, object] | None = None,
    marks: Sequence[tuple[int, str]] = (),
    x_label: str = "sample",
) -> dict[str, Path]:
    """Write report.html, result.json, t_values.npz and the plots, and return their paths.

    `facts` become a table of what was tested. `marks` are phases: a first sample and a name.
    """
    from msntrup.tvla.report import plots  # matplotlib is slow to import

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    written: dict[str, Path] = {}

    def write(key: str, name: str, contents: bytes) -> None:
        with replacing(folder / name) as stream:
            stream.write(contents)
        written[key] = folder / name

    write("result", "result.json", json.dumps(to_json(result), indent=2).encode())
    written["t_values"] = folder / "t_values.npz"
    with replacing(written["t_values"]) as stream:
        np.savez(stream, **_arrays(result))
    images = []
    for stem, caption, figure in plots.figures(result, plots.Axis(x_label, sorted(marks))):
        png = io.BytesIO()
        figure.savefig(png, format="png")
        write(stem, f"{stem}.png", png.getvalue())
        images.append((caption, png.getvalue()))
    html = page.render(result, title, facts or {}, x_label, images)
    write("report", "report.html", html.encode(errors="replace"))
    # An earlier run's plot of an order not tested now would pass for part of this report.
    for path in folder.iterdir():
        if _OPTIONAL_PLOT.fullmatch(path.name) and path not in written.values():
            path.unlink()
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
