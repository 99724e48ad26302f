"""Where time goes: CPU by stage, the cost of a call, and latency."""

from collections.abc import Iterator

from bench.cluster import Setup
from bench.results import Results, Row
from bench.rig import Driver
from bench.suite import Case, Suite
from bench.tables import Cell, Table, figure, middle, number, spread, tabulate
from bench.workloads import Cubes, OpenArena, Probe

CALLS = "calls"
LINK_BYTES_A_MS = Setup().megabits * 1e3 / 8

TIMED = [
    Case("OpenArena", OpenArena(), metered=True),
    *(Case(f"cubes 2500 {mode}", Cubes(2500, mode, "2s"), metered=True) for mode in ("still", "spin", "immediate")),
    Case("one cube", Cubes(1, "still", "1s"), metered=True),
]
LATENCIES = [
    Case(
        f"latency, nodes {nodes}",
        Probe("latency", 100),
        Setup(nodes, driver=Driver.LLVMPIPE, windows=True, canvas=(640, 480)),
    )
    for nodes in (1, 5)
]
CASES = [
    *TIMED,
    Case(CALLS, Probe("calls", 50), runs=2),
    *LATENCIES,
]

STAGES = ("program", "xserver", "launcher", "daemon", "worker")
KINDS_OF_CALL = {
    "colour": "glColor3f",
    "matrix": "glLoadMatrixf",
    "draw": "glDrawElements, 96 vertices in client arrays",
    "query": "glGetIntegerv",
}


def slowest_stage(row: Row) -> tuple[str, float]:
    """Its name and its milliseconds a frame, if every stage had a core to itself."""
    times = {stage: row.median(f"{stage}_ms") for stage in STAGES} | {"link": row.median("bytes") / LINK_BYTES_A_MS}
    return max(times.items(), key=lambda stage: stage[1])


def cpu_tables(results: Results) -> Iterator[Table]:
    lines = {case.name: [case.name] for case in TIMED}
    times = {"Native program": middle("native_program_ms")}
    times |= {stage.replace("xserver", "X server").capitalize(): middle(f"{stage}_ms") for stage in STAGES}
    times["Link"] = middle("bytes", 1 / LINK_BYTES_A_MS)
    yield tabulate("Milliseconds of CPU a frame, and of the link:", results, ["Workload"], lines, times)
    rates: dict[str, Cell] = {
        "Native fps": middle("native_fps"),
        "Measured fps": figure("fps"),
        "Slowest stage": lambda row: slowest_stage(row)[0],
        "Projected fps": lambda row: number(1000 / slowest_stage(row)[1]),
        "Native, projected": lambda row: number(
            1000 / max(map(row.median, ("native_program_ms", "native_xserver_ms")))
        ),
    }
    yield tabulate("A cluster's frame rate is a projection, not a measurement:", results, ["Workload"], lines, rates)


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
    yield from cpu_tables(results)
    if calls := results.good(CALLS):
        yield call_table(calls)
    yield latency_table(results)


SUITE = Suite("stages", CASES, tables)
