"""A port with its role, and the values that it may take."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Unshared values of a port: uint64, or Python integers if the port is wider than that.
Values = NDArray[Any]

ROLES = ("clock", "reset", "control", "public", "share", "random")
_WORD_BITS = 64


@dataclass(frozen=True)
class Port:
    """A port of a design. A sharing is one port, even if the RTL has a port for each share.

    direction: "input" or "output".
    width:     bits; for a sharing, the bits of one share.
    cycle:     when a pipeline takes or gives it. None where that has no meaning: a clock, a stream,
               or random bits that several stages use.
    pins:      the RTL's ports: one, or one for each share.
    value:     the level at which a reset is active, or at which a pipeline's control is held.
    legal:     an input's legal values, but for `excluded`. Negative ones are two's complement.
    """

    name: str
    direction: str
    role: str
    width: int
    cycle: int | None
    shares: int = 1
    pins: tuple[str, ...] = ()
    value: int = 0
    legal: range | None = None
    excluded: tuple[int, ...] = ()

    @property
    def is_data(self) -> bool:
        return self.role in ("share", "public")

    def bits(self, share: int = 0) -> list[tuple[str, int]]:
        """Where a share is, lowest bit first: the RTL's port, and the offset from its low end."""
        pins = self.pins or (self.name,)
        pin, start = (pins[share], 0) if len(pins) > 1 else (pins[0], share * self.width)
        return [(pin, start + bit) for bit in range(self.width)]

    def wrap(self, numbers: Any) -> Values:
        """Any integers as this port's values, modulo 2^width."""
        array = np.asarray(numbers)
        mask = (1 << self.width) - 1
        if array.dtype == object or self.width > _WORD_BITS:
            array = np.asarray(array.astype(object) & mask, dtype=object)
            return array if self.width > _WORD_BITS else array.astype(np.uint64)
        return array.astype(np.uint64) & np.uint64(mask)

    def all_values(self) -> Values:
        """Every legal value. For narrow ports only."""
        values = self.wrap(np.array(self._range, dtype=object))
        return values[~self._is_excluded(values)]

    def draw(self, rng: np.random.Generator, count: int) -> Values:
        """Uniformly random legal values."""
        start, span = self._range.start, self._range.stop - self._range.start
        if self.width <= _WORD_BITS:
            offsets = rng.integers(span, size=count, dtype=np.uint64)
            values = self.wrap(offsets + np.uint64(start % (1 << _WORD_BITS)))
        else:
            size = (self.width + _WORD_BITS) // 8 + 1  # the spare word makes the bias negligible
            numbers = [start + int.from_bytes(rng.bytes(size)) % span for _ in range(count)]
            values = self.wrap(np.array(numbers, dtype=object))
        if self.excluded and (again := self._is_excluded(values)).any():
            values[again] = self.draw(rng, int(again.sum()))
        return values

    @property
    def _range(self) -> range:
        return range(1 << self.width) if self.legal is None else self.legal

    def _is_excluded(self, values: Values) -> NDArray[np.bool_]:
        return np.isin(values, self.wrap(np.array(self.excluded, dtype=object)))
