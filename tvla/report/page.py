"""The self-contained HTML page."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from msntrup.tvla.assessment import Assessment
from msntrup.tvla.report import summary

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto;
       padding: 0 1rem; color: #1a1a1a; background: #fff; overflow-wrap: anywhere; }
img { max-width: 100%; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { text-align: left; vertical-align: top; padding: .25rem 1.5rem .25rem 0;
         border-bottom: 1px solid #ddd; }
th { white-space: nowrap; }
.verdict { font-size: 1.25rem; font-weight: 600; padding: .75rem 1rem; border-left: .4rem solid; }
.leak { color: #8f1419; background: #fdeced; }
.no-leak { color: #14592c; background: #e9f6ed; }
.inconclusive { color: #6b4a00; background: #fff5dc; }
"""
_LIMITS = (
    "A t-test compares moments of these two groups, in these traces. Finding nothing does not "
    "show that other inputs, more traces, a higher order or a better probe would find nothing."
)


def render(
    result: Assessment,
    title: str,
    facts: Mapping[str, object],
    x_label: str,
    images: Sequence[tuple[str, bytes]],
) -> str:
    """The page, with each (caption, PNG) embedded. All text is escaped."""
    verdict_class = result.verdict.replace(" ", "-")
    parts = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{escape(title)}</h1>",
        f'<p class="verdict {verdict_class}">{escape(summary.headline(result))}</p>',
        f"<p>{escape(summary.basis(result))}. {escape(summary.sensitivity(result))}</p>",
        _table(summary.outcome_lines(result, x_label)),
        _list("What would forbid a pass", result.doubts),
        _list("Notes", result.notes),
    ]
    if facts:
        parts += ["<h2>What was tested</h2>", _table((k, str(v)) for k, v in facts.items())]
    if len(result.channels) > 1:
        parts += ["<h2>Largest |t| by module</h2>", _table(_channel_rows(result, x_label))]
    for caption, png in images:
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append(f'<h2>{escape(caption)}</h2><img alt="{escape(caption)}" src="{source}">')
    parts.append(f"<p>{_LIMITS}</p></body></html>\n")
    return "\n".join(parts)


def _table(rows: Iterable[Sequence[str]]) -> str:
    lines = (
        f"<tr><th>{escape(name)}</th>{''.join(f'<td>{escape(c)}</td>' for c in cells)}</tr>"
        for name, *cells in rows
    )
    return f"<table>{''.join(lines)}</table>"


def _list(heading: str, items: Sequence[str]) -> str:
    entries = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<h2>{heading}</h2><ul>{entries}</ul>" if items else ""


def _channel_rows(result: Assessment, x_label: str) -> Iterable[list[str]]:
    for name, results in result.channels.items():
        cells = [
            f"order {each.order}: not tested"
            if each.at is None
            else f"order {each.order}: {each.max_abs_t:.2f} at {x_label} "
            f"{each.at + result.first_sample}{', leaks' * bool(each.leaking_samples)}"
            for each in results
        ]
        yield [name, *cells]
