"""What one tile costs its node when a program draws offscreen, against the size of the wall around it."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bench.cluster import Cluster, Setup
from bench.measure import Sample
from bench.results import Results
from bench.rig import Driver, Rig
from bench.stepping import SteppedShow
from bench.suite import Case, Suite
from bench.tables import Cell, Table, figure, middle, number, tabulate, verdict
from bench.usage import Meter, descendants, wait_until_quiet
from tests.support.building import build, scene_sources

SCREEN = (480, 360)
POST_CHAIN, VOLUME, CONTOUR = "post_chain.c", "VTK's volume", "VTK's contour"
VAST = 64  # tiles across and down: 30,720 pixels wide

_TESTS = Path(__file__).parents[2] / "tests"
_FIRST_FRAMES = 4  # in which shaders are compiled and passes checked
ENDLESS = 1_000_000  # frames


def _command(program: str, folder: Path) -> list[str]:
    size_and_frames = [str(value) for value in (*SCREEN, ENDLESS)]
    if program != POST_CHAIN:
        scene = "volume" if program == VOLUME else "contour"
        return ["/usr/bin/python3", str(_TESTS / "programs/inputs/vtk_scene.py"), scene, *size_and_frames]
    (source,) = scene_sources(f"scaled/{POST_CHAIN}")
    return [str(build(source, folder, "-O2")), *size_and_frames]


def _wall(tiles: int) -> str:
    cell = (tiles - 1) // 2
    grid = f"[grid]\ncolumns = {tiles}\nrows = {tiles}\nresolution = {list(SCREEN)}\n"
    return f'{grid}[[node]]\nname = "tile"\naddress = "10.77.0.2"\ncells = [[{cell}, {cell}]]\n'


@dataclass(frozen=True)
class Tile:
    program: str
    tiles: int
    frames: int = 20

    def brief(self) -> "Tile":
        return replace(self, frames=1)

    def command(self, folder: Path) -> list[str]:
        return _command(self.program, folder)

    def measure(self, rig: Rig) -> Sample:
        (wall := rig.folder / "tile.toml").write_text(_wall(self.tiles))
        program = self.command(rig.folder)
        with ExitStack() as stack:
            cluster = Cluster(rig, Setup(driver=Driver.LLVMPIPE, wall=wall), stack)
            wait_until_quiet(cluster.daemons)
            meter = Meter(lambda: {"node": [*cluster.daemons, *descendants(cluster.daemons[0])]})
            began = time.monotonic()
            show = SteppedShow(rig, cluster, program, stack)
            show.draw(_FIRST_FRAMES - 1)
            first_seconds, before = time.monotonic() - began, meter.read()["node"]
            show.draw(self.frames)
            milliseconds = 1000 * (meter.read()["node"] - before) / self.frames
            return {"node_ms": milliseconds, "node_mb": meter.peak_megabytes["node"], "first_s": first_seconds}


def name(program: str, tiles: int) -> str:
    return f"{program}, {tiles}x{tiles}"


def _limits(results: Results) -> Iterator[tuple[str, float, float]]:
    """Each with its figure and the most that it may be."""
    for program, fewer, most in ((POST_CHAIN, 1, 4), (VOLUME, 4, 1.5)):
        if (small := results.good(name(program, fewer))) and (large := results.good(name(program, 8))):
            yield f"{program}: CPU at 8x8 over {fewer}x{fewer}", large.median("node_ms") / small.median("node_ms"), most
            if program == POST_CHAIN:
                yield f"{program}: further MB at 8x8", large.median("node_mb") - small.median("node_mb"), 60
    if vast := results.good(name(POST_CHAIN, VAST)):
        yield f"{POST_CHAIN}: seconds to the first frames at {VAST}x{VAST}", vast.median("first_s"), 20


def against_one_screen(results: Results, program: str, tiles: int) -> float | None:
    one, tile = results.good(name(program, 1)), results.good(name(program, tiles))
    return tile.median("node_ms") / one.median("node_ms") if one and tile else None


def tables(results: Results) -> Iterator[Table]:
    columns: dict[str, Cell] = {
        "CPU, ms a frame": figure("node_ms"),
        "Peak MB": middle("node_mb"),
        f"Seconds to frame {_FIRST_FRAMES}": middle("first_s"),
    }
    labels = {}
    for program, tiles in WALLS:
        ratio = against_one_screen(results, program, tiles)
        labels[name(program, tiles)] = [name(program, tiles), "" if ratio is None else number(ratio)]
    yield tabulate("", results, ["Program, wall", "CPU over 1x1"], labels, columns)
    rows = [[what, number(value), f"{most:g}", verdict(value <= most)] for what, value, most in _limits(results)]
    yield Table("", ["Target", "Measured", "At most", "Result"], rows)


WALLS = [*((program, tiles) for program in (POST_CHAIN, VOLUME, CONTOUR) for tiles in (1, 4, 8)), (POST_CHAIN, VAST)]
CASES = [
    Case(name(program, tiles), Tile(program, tiles, 6 if program == VOLUME else 20), runs=3) for program, tiles in WALLS
]
SUITE = Suite("sharpness", CASES, tables, figures=("node_ms", "node_mb", "first_s"))
