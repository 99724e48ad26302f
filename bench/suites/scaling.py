"""Rate and bytes against nodes, loss and round-trip time, on the four kinds of load of the ClusterJuggler paper."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bench.cluster import Setup
from bench.results import Results
from bench.suite import Case, Chart, Suite
from bench.tables import RATES, Table, cells, figure, middle, number, tabulate, verdict
from bench.workloads import Cubes, OpenArena

HEAVY_COMPUTE = 1_500_000  # steps a frame
LOADS = {
    "light": Cubes(100, "spin", "0.6s"),
    "heavy graphics": Cubes(2500, "spin", "0.6s"),
    "heavy compute": Cubes(100, "spin", "0.6s", HEAVY_COMPUTE),
    "both heavy": Cubes(2500, "spin", "0.6s", HEAVY_COMPUTE),
}

GAME = OpenArena(400)
GAME_NODES = (1, 20)
MOST_GROWTH = 1.1  # of the bytes, from the fewest nodes to the most


class Sweep(NamedTuple):
    heading: str
    title: str
    setups: Mapping[float, Setup]


SWEEPS = [
    Sweep("Nodes", "Nodes", {nodes: Setup(nodes) for nodes in (1, 2, 5, 10, 20)}),
    Sweep("Loss, %", "Loss, with five nodes", {loss: Setup(5, loss=loss) for loss in (0, 1, 5)}),
    Sweep("Added ms", "Round trip, with five nodes", {ms: Setup(5, round_trip=ms) for ms in (0, 1, 5, 20)}),
]


def name(load: str, setup: Setup) -> str:
    faults = [f"loss {setup.loss:g}%"] * bool(setup.loss) + [f"rtt {setup.round_trip:g} ms"] * bool(setup.round_trip)
    return ", ".join([load, f"nodes {setup.nodes}", *faults])


def cases() -> Iterator[Case]:
    for setup in dict.fromkeys(setup for sweep in SWEEPS for setup in sweep.setups.values()):
        yield from (Case(name(load, setup), workload, setup) for load, workload in LOADS.items())
    yield from (Case(name("OpenArena", Setup(nodes)), GAME, Setup(nodes)) for nodes in GAME_NODES)


def tables(results: Results) -> Iterator[Table]:
    for sweep in SWEEPS:
        rows = [
            [f"{x:g}", *(_summary(results, name(load, setup)) for load in LOADS)]
            for x, setup in sweep.setups.items()
            if any(name(load, setup) in results for load in LOADS)
        ]
        title = f"{sweep.title}. Each cell is fps; share of native; KB a frame:"
        yield Table(title, [sweep.heading, *map(str.capitalize, LOADS)], rows)

    lines = {name("OpenArena", Setup(nodes)): [str(nodes)] for nodes in GAME_NODES}
    columns = {**RATES, "KB a frame": middle("bytes", 1e-3), "With loading": middle("whole_bytes", 1e-3)}
    yield tabulate(f"OpenArena, over {GAME.frames} frames:", results, ["Nodes"], lines, columns)
    fewest, most = map(results.good, lines)
    if fewest and most:
        parts = {"The stretch": "bytes", "With loading": "whole_bytes"}
        growth = {part: most.median(counted) / fewest.median(counted) for part, counted in parts.items()}
        rows = [[part, number(ratio), verdict(ratio <= MOST_GROWTH)] for part, ratio in growth.items()]
        title = f"{GAME_NODES[1]} nodes should cost the head node at most {MOST_GROWTH} times the bytes of one:"
        yield Table(title, ["Bytes", "Ratio", "Result"], rows)


def _summary(results: Results, case: str) -> str:
    columns = [figure("fps"), middle("share"), middle("bytes", 1e-3)]
    return "; ".join(cells(results[case], columns)) if case in results else ""


def charts(results: Results) -> Iterator[Chart]:
    for measured, unit in (("fps", "frames a second"), ("bytes", "head node's bytes a frame")):
        for sweep in SWEEPS:
            lines = {
                load: {x: results.series(name(load, setup), measured) for x, setup in sweep.setups.items()}
                for load in LOADS
            }
            yield Chart(sweep.title, sweep.heading.lower(), unit, lines, log_y=True)


SUITE = Suite("scaling", list(cases()), tables, charts)
