"""A driver that really draws. The screen is the size of the window, so the node draws what the program does."""

from collections.abc import Iterator

from bench.cluster import Setup
from bench.results import Results
from bench.rig import Driver
from bench.suite import Case, Suite
from bench.tables import RATES, Table, tabulate
from bench.workloads import Cubes, OpenArena, Workload

GAME = OpenArena(60)
WORKLOADS: dict[str, tuple[Workload, tuple[int, int]]] = {
    f"OpenArena, {GAME.frames} frames": (GAME, (640, 480)),
    "cubes 2500 spin": (Cubes(2500, "spin", "1.5s"), (320, 240)),
}
CASES = [
    Case(f"{name}, preview {preview}", workload, Setup(driver=Driver.LLVMPIPE, canvas=window), {"preview": preview})
    for name, (workload, window) in WORKLOADS.items()
    for preview in ("on", "off")
]


def tables(results: Results) -> Iterator[Table]:
    yield tabulate("", results, ["Workload"], {case.name: [case.name] for case in CASES}, RATES)


SUITE = Suite("llvmpipe", CASES, tables)
