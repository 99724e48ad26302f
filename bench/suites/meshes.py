"""What tile culling saves a node whose tile shows few of many meshes."""

from collections.abc import Iterator
from pathlib import Path

from bench.results import Results
from bench.suite import Case, Suite
from bench.suites.sharpness import ENDLESS, SCREEN, Tile, against_one_screen, name
from bench.tables import Cell, Table, figure, middle, number, tabulate, verdict
from tests.support.building import build

SHADER = "a shader"
MODES = SHADER, "fixed function"
TILES = 4  # across and down
MOST_OF_WHOLE = 0.2


class MeshTile(Tile):
    def command(self, folder: Path) -> list[str]:
        program = build(Path(__file__).parents[1] / "meshes.c", folder, "-O2", f"-DSHADED={self.program == SHADER:d}")
        return [str(word) for word in (program, *SCREEN, ENDLESS)]


def tables(results: Results) -> Iterator[Table]:
    columns: dict[str, Cell] = {"CPU, ms a frame": figure("node_ms"), "Peak MB": middle("node_mb")}
    yield tabulate("", results, ["Drawn by, wall"], {case.name: [case.name] for case in CASES}, columns)
    shares = ((mode, against_one_screen(results, mode, TILES)) for mode in MODES)
    rows = [
        [
            f"{mode}: CPU at {TILES}x{TILES} over 1x1",
            number(share),
            f"{MOST_OF_WHOLE:g}",
            verdict(share <= MOST_OF_WHOLE),
        ]
        for mode, share in shares
        if share is not None
    ]
    yield Table("", ["Target", "Measured", "At most", "Result"], rows)


CASES = [Case(name(mode, tiles), MeshTile(mode, tiles), runs=3) for mode in MODES for tiles in (1, TILES)]
SUITE = Suite("meshes", CASES, tables, figures=("node_ms", "node_mb", "first_s"))
