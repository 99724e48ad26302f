"""The project's own goals, and where the time goes: one headless daemon, 1 Gbit/s, default switches."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bench.results import Results
from bench.suite import Case, Suite
from bench.tables import CEILING_RATES, STAGE_TIMES, Table, cells, middle, spread, tabulate, verdict
from bench.workloads import Cubes, Flight, OpenArena, ParaView

CASES = [
    Case("OpenArena", OpenArena(), runs=5, ceiling=True),
    Case("OpenArena, preview off", OpenArena(), switches={"preview": "off"}, runs=5, ceiling=True),
    Case("OpenArena, outdoors", Flight(), runs=5, ceiling=True),
    *(
        Case(f"cubes 2500 {mode}", Cubes(2500, mode, "2s"), runs=5, ceiling=True)
        for mode in ("still", "orbit", "spin", "immediate")
    ),
    Case("ParaView", ParaView(), runs=5, ceiling=True),
]

# Each figure's wording, and its scale.
_GOALS = {
    "ceiling_share": ("at least {:.2f} of the ceiling", 1),
    "share": ("at least {:.2f} of native", 1),
    "fps": ("at least {:g} frames a second", 1),
    "bytes": ("at most {:,g} KB a frame", 1e-3),
    "whole_bytes": ("at most {:,g} KB a frame, with loading", 1e-3),
}


class Target(NamedTuple):
    case: str
    figure: str
    limit: float

    def line(self, results: Results) -> list[str]:
        goal, scale = _GOALS[self.figure]
        values = [value * scale for value in results[self.case].values(self.figure)]
        columns = [lambda _: spread(values), lambda _: verdict(self.met(results))]
        return [self.case, goal.format(self.limit * scale), *cells(results[self.case], columns)]

    def met(self, results: Results) -> bool:
        measured = results[self.case].median(self.figure)
        return measured <= self.limit if self.figure.endswith("bytes") else measured >= self.limit


def target_table(targets: Iterable[Target], results: Results) -> Table:
    rows = [target.line(results) for target in targets if target.case in results]
    return Table("", ["Workload", "Target", "Measured", "Result"], rows)


TARGETS = [
    Target("OpenArena", "ceiling_share", 0.85),
    Target("OpenArena", "whole_bytes", 70_000),
    Target("OpenArena, preview off", "share", 0.90),
    Target("cubes 2500 spin", "ceiling_share", 0.90),
    Target("cubes 2500 still", "share", 0.80),
    Target("cubes 2500 immediate", "share", 0.60),
    Target("cubes 2500 still", "whole_bytes", 600),
    Target("cubes 2500 orbit", "whole_bytes", 600),
]


def tables(results: Results) -> Iterator[Table]:
    yield target_table(TARGETS, results)
    lines = {case.name: [case.name] for case in CASES}
    yield tabulate("", results, ["Workload"], lines, {**CEILING_RATES, "KB a frame": middle("whole_bytes", 1e-3)})
    yield tabulate("Milliseconds of CPU a frame:", results, ["Workload"], lines, STAGE_TIMES)


SUITE = Suite("targets", CASES, tables)
