"""Table 1 of the ClusterGL paper: what each technique is worth on OpenArena with five nodes. And each codec."""

from collections.abc import Iterator
from itertools import product

from bench.cluster import Setup
from bench.results import Results
from bench.suite import Case, Suite
from bench.tables import RATES, Table, figure, middle, number, tabulate, verdict
from bench.workloads import OpenArena

NODES = 5
# By Mbit/s. The slowest techniques take half a second a frame on the slow link; no codec does.
TECHNIQUE_FRAMES = {1000: 200, 100: 40}
CODEC_FRAMES = 400
AUTO_SHARE = 0.9  # of the best fixed codec's rate

# Delta, compression, multicast. The first is ClusterGL's scheme.
TECHNIQUES = [("repeat", "lzo", "on"), *product(("off", "full"), ("off", "auto"), ("off", "on"))]
FIXED_CODECS = ("off", "lz4", "lzo", "zlib", "zstd")
CODECS = (*FIXED_CODECS, "auto")


def technique_name(megabits: int, technique: tuple[str, ...]) -> str:
    return "{} Mbit/s, delta {}, compress {}, multicast {}".format(megabits, *technique)


def codec_name(megabits: int, codec: str) -> str:
    return f"{megabits} Mbit/s, codec {codec}"


def cases() -> Iterator[Case]:
    for megabits, frames in TECHNIQUE_FRAMES.items():
        setup = Setup(NODES, megabits)
        for technique in TECHNIQUES:
            switches = dict(zip(("delta", "compress", "multicast"), technique, strict=True))
            yield Case(technique_name(megabits, technique), OpenArena(frames, small_textures=True), setup, switches)
        for codec in CODECS:
            workload = OpenArena(CODEC_FRAMES, small_textures=True)
            yield Case(codec_name(megabits, codec), workload, setup, {"compress": codec}, runs=3)


def tables(results: Results) -> Iterator[Table]:
    columns = {**RATES, "KB a frame": middle("bytes", 1e-3)}
    for megabits, frames in TECHNIQUE_FRAMES.items():
        lines = {technique_name(megabits, technique): [*technique] for technique in TECHNIQUES}
        lines[technique_name(megabits, TECHNIQUES[0])][0] += " (ClusterGL's scheme)"
        title = f"Techniques at {megabits:,} Mbit/s, over {frames} frames:"
        yield tabulate(title, results, ["Delta", "Compress", "Multicast"], lines, columns)
    lines = {codec_name(speed, codec): [f"{speed:,}", codec] for speed, codec in product(TECHNIQUE_FRAMES, CODECS)}
    title = f"Codecs, with the full delta and multicast, over {CODEC_FRAMES} frames:"
    yield tabulate(title, results, ["Mbit/s", "Codec"], lines, columns)
    headings = ["Mbit/s", "Best fixed codec", "Its fps", "auto's fps", "Share", "Result"]
    yield Table(f"`auto` should reach {AUTO_SHARE:.2f} of the best:", headings, list(auto_against_best(results)))


def auto_against_best(results: Results) -> Iterator[list[str]]:
    for megabits in TECHNIQUE_FRAMES:
        rows = {codec: row for codec in CODECS if (row := results.good(codec_name(megabits, codec)))}
        if len(rows) == len(CODECS):
            best = max(FIXED_CODECS, key=lambda codec: rows[codec].median("fps"))
            share = rows["auto"].median("fps") / rows[best].median("fps")
            rates = (figure("fps")(rows[codec]) for codec in (best, "auto"))
            yield [f"{megabits:,}", best, *rates, number(share), verdict(share >= AUTO_SHARE)]


SUITE = Suite("table1", list(cases()), tables)
