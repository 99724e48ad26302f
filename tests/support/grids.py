"""Grid walls. Their geometry is worked out here again, so that the tests do not take the product's word for it."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.pictures import Box

Cell = tuple[int, int]


@dataclass(frozen=True)
class Grid:
    resolution: tuple[int, int]
    bezel: tuple[int, int]
    nodes: tuple[tuple[Cell, ...], ...] = (((0, 0), (0, 1)), ((1, 0),), ((1, 1),))

    def box(self, *cells: Cell) -> Box:
        """The part of the canvas that holds these cells."""
        (width, height), (across, down) = self.resolution, self.bezel
        lefts = [column * (width + across) for column, _ in cells]
        tops = [row * (height + down) for _, row in cells]
        return min(lefts), min(tops), max(lefts) + width, max(tops) + height

    @property
    def screens(self) -> list[Box]:
        return [self.box(cell) for cells in self.nodes for cell in cells]

    @property
    def canvas(self) -> tuple[int, int]:
        return max(box[2] for box in self.screens), max(box[3] for box in self.screens)

    def write(self, folder: Path) -> Path:
        """Writes the wall file. Node N is named nodeN, and is host N of a test LAN."""
        columns, rows = (1 + max(cell[axis] for cells in self.nodes for cell in cells) for axis in (0, 1))
        lines = ["[grid]", f"columns = {columns}", f"rows = {rows}"]
        lines += [f"resolution = {list(self.resolution)}", f"bezel = {list(self.bezel)}"]
        for host, cells in enumerate(self.nodes, 1):
            lines += ["[[node]]", f'name = "node{host}"', f'address = "10.77.0.{host + 1}"']
            lines += [f"cells = {[list(cell) for cell in cells]}"]
        path = folder / "wall.toml"
        path.write_text("\n".join(lines) + "\n")
        return path


# Odd sizes, and bezels narrow enough that what a scene draws at its centre lines shows on both sides.
ODD_GRID = Grid(resolution=(213, 157), bezel=(7, 5))
