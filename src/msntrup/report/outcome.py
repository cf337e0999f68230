# SPDX-License-Identifier: Apache-2.0
"""The report of a command whose text says it all."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

from msntrup import files
from msntrup.command import Outcome
from msntrup.report.header import Header
from msntrup.report.page import PAGE, Page

RESULT = "result.json"


def add_report_argument(parser: argparse.ArgumentParser, more: str = "") -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"write {PAGE} and {RESULT}{more}")


def claim_report(folder: Path | None) -> None:
    """Fail before a long run if its report could not be written."""
    if folder:
        files.claim(folder / PAGE, folder / RESULT)


def reported(outcome: Outcome, title: str, header: Header, folder: Path | None) -> Outcome:
    """The outcome with its header. A folder gets its page and its JSON.

    The text's first line is the page's verdict, and the JSON's plain values make a table.
    """
    data = outcome.data | {"header": header.to_json()}
    if folder is None:
        return replace(outcome, data=data)
    verdict, _, details = outcome.text.partition("\n")
    page = Page(title, verdict, outcome.status, header)
    page.verbatim(dedent(details).strip("\n"), "Result")
    plain = ((key, value) for key, value in data.items() if isinstance(value, str | int | float))
    page.table(((key.replace("_", " "), value) for key, value in plain), "What was checked")
    return written(replace(outcome, data=data), page, folder)


def written(outcome: Outcome, page: Page, folder: Path) -> Outcome:
    """The outcome with the path of its page, once that and the JSON are in the folder."""
    data = outcome.data | {"report": str(page.write(folder / PAGE))}
    files.write(folder / RESULT, json.dumps(data, indent=2))
    return Outcome(outcome.status, f"{outcome.text}\nReport: {data['report']}", data)
