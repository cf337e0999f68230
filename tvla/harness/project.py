"""A folder that holds all that Vivado needs to build a design's harness."""

import os
import shutil
from pathlib import Path

from msntrup.design import Design
from msntrup.tvla.harness.glue import write_top

_BOARD = Path(__file__).with_name("artix7")


def write_project(design: Design, folder: Path) -> None:
    """Sources are written anew. The constraints and the script stay, as users edit them."""
    folder.mkdir(parents=True, exist_ok=True)
    *sources, top = write_top(design, folder)
    originals = [path.resolve() for path in (*sources, *design.headers)]
    own = [path for path in originals if not path.name.startswith("msntrup_")]
    places = {path: Path("rtl", path.name) for path in originals}
    if own:  # the user's files keep their layout, so that they find what they include
        root = os.path.commonpath([path.parent for path in own])
        places |= {path: "design" / path.relative_to(root) for path in own}
    for path, place in places.items():
        if (folder / place).resolve() != path:
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / place)

    names = [*(places[path.resolve()].as_posix() for path in sources), top.name]
    (folder / "sources.txt").write_text("".join(f"{name}\n" for name in names), encoding="utf-8")
    for example in _BOARD.iterdir():
        if not (folder / example.name).exists():
            shutil.copyfile(example, folder / example.name)
