"""Finding the files of our library that some sources need. A module's file has its name."""

import re
from collections.abc import Iterable
from pathlib import Path

from msntrup.paths import MASKED_RTL_DIR, RTL_DIR

_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
_DEFINITION = re.compile(r"\b(?:module|package)\s+(?:automatic\s+)?(\w+)")
_LIBRARY_NAME = re.compile(r"\bmsntrup_\w+")


def shipped_files(pattern: str) -> list[Path]:
    return [path for folder in (RTL_DIR, MASKED_RTL_DIR) for path in sorted(folder.rglob(pattern))]


def with_library(sources: Iterable[Path] = (), top: str | None = None) -> tuple[Path, ...]:
    """`sources` after the library files that they or `top` need, packages first.

    A module that `sources` define replaces the library's, which is how a RAM macro comes in.
    """
    own = {path: _code(path) for path in sources}
    unused = {path.stem: path for path in shipped_files("*.sv")}
    for code in own.values():
        for name in _DEFINITION.findall(code):
            unused.pop(name, None)
    needed: list[Path] = []

    def visit(code: str) -> None:
        for name in _LIBRARY_NAME.findall(code):
            if path := unused.pop(name, None):
                visit(_code(path))
                needed.append(path)

    for code in (*own.values(), top or ""):
        visit(code)
    return tuple(sorted([*needed, *own], key=lambda path: not path.stem.endswith("_pkg")))


def _code(path: Path) -> str:
    return _COMMENT_OR_STRING.sub(" ", path.read_text(errors="replace"))
