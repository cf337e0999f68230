"""Finding the model of a cell by its name."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msntrup.netlists.cells import ecp5, xc7, yosys_gates
from msntrup.netlists.cells.library import library_model
from msntrup.netlists.cells.macros import RamMacro, own_macro
from msntrup.netlists.cells.site import CellModel
from msntrup.netlists.liberty import DEFAULT_LIBRARY, library_cells


class Catalog:
    """The user's macros and libraries come before the cells that we know."""

    def __init__(
        self, libraries: Sequence[Path] = (), macros: Mapping[str, RamMacro] | None = None
    ) -> None:
        self._library_cells = library_cells([DEFAULT_LIBRARY, *libraries])
        self._macros = macros or {}

    def is_macro(self, kind: str) -> bool:
        return kind in self._macros

    def find(self, kind: str, pins: Sequence[str]) -> CellModel | None:
        if macro := self._macros.get(kind) or own_macro(kind):
            return macro.model()
        if cell := self._library_cells.get(kind):
            return library_model(cell)
        # Both FPGA families have a LUT4 and an INV; only the pins tell them apart.
        first, second = (ecp5, xc7) if "A" in pins else (xc7, ecp5)
        model: CellModel | None = first.MODELS.get(kind) or second.MODELS.get(kind)
        return model or yosys_gates.find_model(kind)
