"""Where time and memory go: CPU by stage, the cost of a call, latency, and memory over ten shows."""

from collections.abc import Iterator, Mapping
from statistics import median

from bench.cluster import Setup
from bench.results import Results, Row
from bench.suite import Case, Chart, Suite
from bench.tables import Cell, Table, figure, middle, number, spread, tabulate, verdict
from bench.workloads import Cubes, OpenArena, Probe

GAME, REPEATED, DRIVER, CALLS = "OpenArena", "OpenArena, 300 frames", "one cube", "calls"
LINK_BYTES_A_MS = Setup().megabits * 1e3 / 8
MOST_MEGABYTES = 400
MOST_GROWTH = 1.05  # from the first third of the runs to the last

TIMED = [
    Case(GAME, OpenArena(), metered=True, native_runs=3),
    *(Case(f"cubes 2500 {mode}", Cubes(2500, mode, "2s"), metered=True) for mode in ("still", "spin", "immediate")),
    Case(DRIVER, Cubes(1, "still", "1s"), metered=True),
]
LATENCIES = [
    Case(f"latency, nodes {nodes}", Probe("latency", 100), Setup(nodes, draws=True, windows=True, canvas=(640, 480)))
    for nodes in (1, 5)
]
CASES = [
    *TIMED,
    Case(REPEATED, OpenArena(300), runs=10, metered=True, native_runs=1),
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


def peaks(game: Row) -> Mapping[str, list[float]]:
    """Megabytes in each run."""
    return {
        "Launcher": game.values("launcher_mb"),
        "Daemon and its workers": [sample["daemon_mb"] + sample["worker_mb"] for sample in game.samples],
        "Daemon alone": game.values("daemon_mb"),
        "Program": game.values("program_mb"),
    }


def memory_table(game: Row, driver: Row) -> Table:
    not_ours = {"Daemon and its workers": driver, "Program": game}
    rows = []
    for process, megabytes in peaks(game).items():
        ours = max(megabytes) - (not_ours[process].median("native_program_mb") if process in not_ours else 0)
        rows.append([process, number(max(megabytes)), number(ours), verdict(ours < MOST_MEGABYTES)])
    headings = ["Process", "Peak", "Beyond the driver's or program's own", f"Under {MOST_MEGABYTES}"]
    return Table("Megabytes over OpenArena's whole demo:", headings, rows)


def repetitions(results: Results) -> Iterator[tuple[str, Row]]:
    return ((name, row) for name in (GAME, REPEATED) if (row := results.good(name)) and len(row.samples) >= 3)


def growth_table(name: str, game: Row) -> Table:
    rows, third = [], len(game.samples) // 3
    for process, megabytes in peaks(game).items():
        first, last = median(megabytes[:third]), median(megabytes[-third:])
        rows.append([process, number(first), number(last), verdict(last <= MOST_GROWTH * first)])
    title = f"Peak megabytes in {len(game.samples)} runs against one daemon ({name}):"
    return Table(title, ["Process", "First third", "Last third", "Flat"], rows)


def tables(results: Results) -> Iterator[Table]:
    yield from cpu_tables(results)
    if calls := results.good(CALLS):
        yield call_table(calls)
    yield latency_table(results)
    if (game := results.good(GAME)) and (driver := results.good(DRIVER)):
        yield memory_table(game, driver)
    yield from (growth_table(name, row) for name, row in repetitions(results))


def charts(results: Results) -> Iterator[Chart]:
    for name, row in repetitions(results):
        lines = {process: {float(run): [mb] for run, mb in enumerate(runs, 1)} for process, runs in peaks(row).items()}
        yield Chart(f"Peak memory: {name}", "run", "MB", lines)


SUITE = Suite("stages", CASES, tables, charts)
