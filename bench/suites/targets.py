"""The project's own goals: one headless daemon, 1 Gbit/s, default switches."""

from typing import NamedTuple

from bench.results import Results
from bench.suite import Case, Suite
from bench.tables import Table, cells, middle, spread, verdict
from bench.workloads import Cubes, OpenArena

CASES = [
    Case("OpenArena", OpenArena(), runs=5),
    Case("OpenArena, preview off", OpenArena(), switches={"preview": "off"}, runs=5),
    Case("cubes 2500 still", Cubes(2500, "still", "1500"), runs=5),
    Case("cubes 2500 spin", Cubes(2500, "spin", "1.5s"), runs=5),
    Case("cubes 2500 immediate", Cubes(2500, "immediate", "1.5s"), runs=5),
    Case("cubes 2500 orbit", Cubes(2500, "orbit", "1500")),
]


class Target(NamedTuple):
    case: str
    limit: float
    unit: str = ""  # of bytes a frame over the whole run; without one, the limit is a share of the native rate

    def line(self, results: Results) -> list[str]:
        row = results[self.case]
        if self.unit:
            goal = f"at most {self.limit:g} {self.unit} a frame"
            values = [value / (1000 if self.unit == "KB" else 1) for value in row.values("whole_bytes")]
        else:
            goal, values = f"at least {self.limit:.2f} of native", row.values("share")
        columns = [lambda _: spread(values), middle("native_fps"), middle("fps"), lambda _: verdict(self.met(results))]
        return [self.case, goal, *cells(row, columns)]

    def met(self, results: Results) -> bool:
        if self.unit:
            return results[self.case].median("whole_bytes") <= self.limit * (1000 if self.unit == "KB" else 1)
        return results[self.case].median("share") >= self.limit


TARGETS = [
    Target("OpenArena", 0.70),
    Target("OpenArena, preview off", 0.90),
    Target("OpenArena", 90, "KB"),
    Target("cubes 2500 still", 0.80),
    Target("cubes 2500 spin", 0.75),
    Target("cubes 2500 immediate", 0.60),
    Target("cubes 2500 still", 600, "bytes"),
    Target("cubes 2500 orbit", 600, "bytes"),
]


def tables(results: Results) -> list[Table]:
    rows = [target.line(results) for target in TARGETS if target.case in results]
    return [Table("", ["Workload", "Target", "Measured", "Native fps", "Wall fps", "Result"], rows)]


SUITE = Suite("targets", CASES, tables)
