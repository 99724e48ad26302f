"""What the shim adds to a call, and the time from a swap to the display."""

from collections.abc import Iterator

from bench.cluster import Setup
from bench.results import Results, Row
from bench.rig import Driver
from bench.suite import Case, Suite
from bench.tables import Table, figure, spread, tabulate
from bench.workloads import Probe

CALLS = "calls"
LATENCIES = [
    Case(
        f"latency, nodes {nodes}",
        Probe("latency", 100),
        Setup(nodes, driver=Driver.LLVMPIPE, windows=True, canvas=(640, 480)),
    )
    for nodes in (1, 5)
]
CASES = [Case(CALLS, Probe("calls", 50), runs=3), *LATENCIES]

KINDS_OF_CALL = {
    "colour": "glColor3f",
    "matrix": "glLoadMatrixf",
    "draw": "glDrawElements, 96 vertices in client arrays",
    "query": "glGetIntegerv",
}


def call_table(row: Row) -> Table:
    rows = []
    for kind, call in KINDS_OF_CALL.items():
        native, captured = row.values(f"native_{kind}_ns"), row.values(f"{kind}_ns")
        added = [after - before for before, after in zip(native, captured, strict=True)]
        rows.append([call, *map(spread, (native, captured, added))])
    return Table("Nanoseconds a call, in the program's thread:", ["Call", "Native", "Captured", "Added"], rows)


def latency_table(results: Results) -> Table:
    columns = {
        "Native median": figure("native_median_ms"),
        "Wall median": figure("median_ms"),
        "Wall, 95th percentile": figure("p95_ms"),
    }
    lines = {case.name: [str(case.setup.nodes)] for case in LATENCIES}
    return tabulate("Milliseconds from swap to display, on llvmpipe:", results, ["Nodes"], lines, columns)


def tables(results: Results) -> Iterator[Table]:
    if calls := results.good(CALLS):
        yield call_table(calls)
    yield latency_table(results)


SUITE = Suite("latency", CASES, tables)
