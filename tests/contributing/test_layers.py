# SPDX-License-Identifier: Apache-2.0
"""No two parts of the package import each other, directly or through others."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import msntrup


def imported_parts(source):
    for node in ast.walk(ast.parse(source.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            paths = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (path[1] for path in paths if path[0] == "msntrup" and path[1:])


def layers(package):
    """The package's folders and modules, each after all that it imports."""
    needs = defaultdict(set)
    for part in package.iterdir():
        for source in [part] if part.suffix == ".py" else part.rglob("*.py"):
            needs[part.stem] |= set(imported_parts(source)) - {part.stem}
    return list(TopologicalSorter(needs).static_order())


def test_imports_run_one_way():
    order = layers(Path(msntrup.__file__).parent)
    assert order.index("design") < order.index("netlists") < order.index("tvla")
    assert order.index("tvla") < order.index("verify")


def test_a_circle_is_found(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/inner.py").write_text("def late():\n    from msntrup.b import thing\n")
    (tmp_path / "b.py").write_text("from msntrup import c\n")
    (tmp_path / "c.py").write_text("import msntrup.a.inner\n")
    with pytest.raises(CycleError):
        layers(tmp_path)
