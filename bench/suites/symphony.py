"""The whole demo on the ClusterGL paper's wall: five daemons and 20 screens, with the default switches."""

from collections.abc import Iterator
from pathlib import Path

from bench.cluster import Setup
from bench.results import Results
from bench.suite import Case, Suite
from bench.tables import RATES, Cell, Table, figure, tabulate, verdict
from bench.workloads import OpenArena

MOST_KILOBYTES = 130
WALL = Path(__file__).absolute().parents[2] / "wall_configs/symphony.toml"
CASE = Case("OpenArena", OpenArena(), Setup(nodes=5, wall=WALL))


def tables(results: Results) -> Iterator[Table]:
    columns: dict[str, Cell] = {
        **RATES,
        "KB a frame": figure("whole_bytes", 1e-3),
        f"At most {MOST_KILOBYTES}": lambda row: verdict(row.median("whole_bytes") <= 1000 * MOST_KILOBYTES),
    }
    yield tabulate("", results, ["Workload"], {CASE.name: [CASE.name]}, columns)


SUITE = Suite("symphony", [CASE], tables)
