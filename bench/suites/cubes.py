"""The ClusterGL paper's cube curve, and ten times its largest scene, to show that cost stays linear."""

from collections.abc import Iterator

from bench.results import Results, Row
from bench.suite import Case, Chart, Suite
from bench.tables import RATES, Table, middle, number, tabulate
from bench.workloads import Cubes

COUNTS = {"still": (25, 100, 225, 625, 1225, 2500, 25000), "spin": (25, 225, 2500, 25000)}
SCENES = {f"cubes {count} {mode}": Cubes(count, mode, "0.7s") for mode, counts in COUNTS.items() for count in counts}
CASES = [Case(name, scene, runs=2) for name, scene in SCENES.items()]


def tables(results: Results) -> Iterator[Table]:
    lines = {name: [scene.mode, f"{scene.count:,}"] for name, scene in SCENES.items()}
    table = tabulate("", results, ["Mode", "Cubes"], lines, {**RATES, "Bytes a frame": middle("bytes")})
    costs = [_cost(results[name], scene.count) for name, scene in SCENES.items() if name in results]
    yield Table("", [*table.headings, "µs a cube"], [[*row, cost] for row, cost in zip(table.rows, costs, strict=True)])


def _cost(row: Row, count: int) -> str:
    return "error" if row.error else number(1e6 / row.median("fps") / count)


def charts(results: Results) -> Iterator[Chart]:
    def line(mode: str, figure: str) -> dict[float, list[float]]:
        return {count: results.series(f"cubes {count} {mode}", figure) for count in COUNTS[mode]}

    places = {"native": "native_fps", "wall": "fps"}
    rates = {f"{mode}, {place}": line(mode, figure) for mode in COUNTS for place, figure in places.items()}
    yield Chart("Frame rate", "cubes", "frames a second", rates, log_x=True, log_y=True)
    shares = {mode: line(mode, "share") for mode in COUNTS}
    yield Chart("Share of the native rate", "cubes", "wall / native", shares, log_x=True)


SUITE = Suite("cubes", CASES, tables, charts)
