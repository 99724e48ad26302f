"""What the readers make of a file: time steps, which can be read a piece at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rows = Callable[[slice], Array]

ESTIMATE = "estimate"  # in place of a value's name: colour by a density that is estimated from the positions


class ParticleError(Exception):
    """Its text is written for the user."""


@dataclass(frozen=True)
class Block:
    """Particles that lie together in a file."""

    count: int
    positions: Rows
    values: Rows  # a number or a vector for each particle


@dataclass(frozen=True)
class Step:
    name: str
    files: Sequence[Path]
    blocks: Sequence[Block]
    value_name: str | None  # without one, the blocks' values are the masses for an estimate of the density
    box_size: Sequence[float] | None = None  # of a simulation's box, which has a corner at the origin
    note: str | None = None

    @property
    def count(self) -> int:
        return sum(block.count for block in self.blocks)

    def read(self, span: range) -> Iterator[tuple[Array, Array]]:
        """The positions and values of these particles, from each block that has some. A vector counts as its length."""
        first = 0
        for block in self.blocks:
            rows = slice(max(span.start - first, 0), min(span.stop - first, block.count))
            first += block.count
            if rows.start < rows.stop:
                positions, values = _widened(block.positions(rows)), _widened(block.values(rows))
                yield positions, values if values.ndim == 1 else _lengths(values)


def constant(value: float) -> Rows:
    return lambda rows: np.full(rows.stop - rows.start, value)


def is_real(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "fiu"


def _widened(numbers: Array) -> Array:
    return numbers.astype(np.promote_types(numbers.dtype, np.float64))


def _lengths(vectors: Array) -> Array:
    return vectors[:, 0] if vectors.shape[1] == 1 else np.hypot.reduce(vectors, axis=1)
