"""The manual's page of results: each figure once, as a median to two digits, with no verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from statistics import median

from bench import soak
from bench.results import Results
from bench.suites import latency, memory, parts, sharpness, split, stalls, streaming, streams, symphony, table1, targets
from bench.tables import Cell, Table, tabulate, two_digits

Saved = Mapping[str, Results]  # by the suite's name

_PER_KILO = 1e-3
_STAGES = ("native_program", "program", "launcher", "worker")


def _median(name: str, scale: float = 1) -> Cell:
    return lambda row: two_digits(row.median(name) * scale)


def _speed(saved: Saved) -> Iterator[Table]:
    def table(results: Results, cases: Iterable[str], counted: str) -> Table:
        columns = {
            "Wall fps": _median("fps"),
            "Share of native": _median("share"),
            "Share of the ceiling": _median("ceiling_share"),
            "KB a frame": _median(counted, _PER_KILO),
        }
        return tabulate("", results, ["Workload"], {case: [case] for case in cases}, columns)

    programs = table(saved["targets"], (case.name for case in targets.CASES), "whole_bytes")
    moving = table(saved["streams"], (streams.SWARM, streams.VIDEO), "bytes")
    yield Table("", programs.headings, [*programs.rows, *moving.rows])


def _stages(saved: Saved) -> Iterator[Table]:
    columns = {stage.replace("_", " ").capitalize(): _median(f"{stage}_ms") for stage in _STAGES}
    lines = {case: [case] for case in ("OpenArena", "cubes 2500 spin", "ParaView")}
    yield tabulate("", saved["targets"], ["CPU, ms a frame"], lines, columns)


def _streaming(saved: Saved) -> Iterator[Table]:
    def cell(case: str, prefix: str) -> str:
        if not (row := saved["streaming"].good(case)):
            return ""
        return f"{_median(f'{prefix}bytes', _PER_KILO)(row)}; {_median(f'{prefix}fps')(row)}"

    rows = [
        [name, cell(name, ""), *(cell(streaming.pixels_name(name), f"{codec}_") for codec in streaming.CODECS)]
        for name in streaming.PROGRAMS
    ]
    yield Table("", ["KB a frame; fps", "glwall", *streaming.CODECS], [row for row in rows if any(row[1:])])


def _five_nodes(saved: Saved) -> Iterator[Table]:
    def table(results: Results, lines: Mapping[str, str], counted: str) -> Table:
        columns = {"Wall fps": _median("fps"), "KB a frame": _median(counted, _PER_KILO)}
        return tabulate("", results, ["OpenArena"], {case: [label] for case, label in lines.items()}, columns)

    techniques = {
        ("off", "off", "off"): "200 frames, no diff, codec or multicast",
        ("repeat", "lzo", "on"): "200 frames, ClusterGL's scheme",
        ("full", "auto", "on"): "200 frames, the defaults",
    }
    lines = {table1.technique_name(1000, technique): label for technique, label in techniques.items()}
    stretch = table(saved["table1"], lines, "bytes")
    whole = table(saved["symphony"], {symphony.CASE.name: "The whole demo, on 20 screens"}, "whole_bytes")
    yield Table("", stretch.headings, [*stretch.rows, *whole.rows])


def _latency(saved: Saved) -> Iterator[Table]:
    columns = {"Native, ms": _median("native_median_ms"), "Wall, ms": _median("median_ms")}
    lines = {case.name: [str(case.setup.nodes)] for case in latency.LATENCIES}
    yield tabulate("", saved["latency"], ["Nodes"], lines, columns)


def _memory(saved: Saved) -> Iterator[Table]:
    if (game := saved["memory"].good(memory.GAME)) and (driver := saved["memory"].good(memory.DRIVER)):
        rows = [[process, two_digits(ours)] for process, _, ours in memory.own_peaks(game, driver)]
        yield Table("", ["Process", "MB"], rows)


def _tiles(saved: Saved) -> Iterator[Table]:
    results, rows = saved["sharpness"], []
    for program, tiles in sharpness.WALLS:
        if row := results.good(sharpness.name(program, tiles)):
            ratio = sharpness.against_one_screen(results, program, tiles)
            figures = [two_digits(row.median("node_ms")), two_digits(ratio) if ratio else ""]
            rows.append([sharpness.name(program, tiles), *figures, two_digits(row.median("node_mb"))])
    if rows:
        yield Table("", ["Program, wall", "CPU, ms a frame", "Over one screen", "Peak MB"], rows)


def _recovery(saved: Saved) -> Iterator[Table]:
    if row := saved[soak.NAME].good(soak.NAME):
        rows = [
            [fault.capitalize(), *(two_digits(median(each[figure] for each in alike)) for figure in soak.TIMES)]
            for fault, alike in soak.by_fault(row).items()
        ]
        yield Table(soak.title(row), ["Fault", "Dropped after, s", "Back after a further, s"], rows)


def _stalls(saved: Saved) -> Iterator[Table]:
    lines = {case.name: [case.name] for case in stalls.CASES}
    columns = {"Lasts, s": _median("seconds"), "Longest frame, s": _median("longest_s")}
    yield tabulate("", saved["stalls"], ["Case"], lines, columns)


def _helpers(saved: Saved) -> Iterator[Table]:
    lines = {case.name: [case.name] for case in (*split.TARGETS, *split.PROGRAMS)}
    yield tabulate("", saved["split"], ["Load, mode"], lines, {"Speed-up": _median("gain")})


def _ranks(saved: Saved) -> Iterator[Table]:
    lines = {parts.name(ranks, "direct"): [str(ranks)] for ranks in (1, 2)}
    columns = {"Fps": _median("fps"), "KB a frame": _median("bytes", _PER_KILO)}
    yield tabulate("", saved["parts"], ["Ranks"], lines, columns)


# By the name in the page's marker.
BLOCKS: Mapping[str, Callable[[Saved], Iterator[Table]]] = {
    "speed": _speed,
    "stages": _stages,
    "streaming": _streaming,
    "five nodes": _five_nodes,
    "latency": _latency,
    "memory": _memory,
    "tiles": _tiles,
    "recovery": _recovery,
    "stalls": _stalls,
    "helpers": _helpers,
    "ranks": _ranks,
}
SOURCES = (
    "targets",
    "streams",
    "streaming",
    "symphony",
    "table1",
    "latency",
    "memory",
    "sharpness",
    soak.NAME,
    "stalls",
    "split",
    "parts",
)
