"""Programs whose data changes in every frame: as moving points, as video, and through mapped buffers."""

from collections.abc import Iterator

from bench.results import Results
from bench.suite import Case, Suite
from bench.suites.targets import Target, target_table
from bench.tables import CEILING_RATES, STAGE_TIMES, Table, middle, tabulate
from bench.workloads import Streams

SWARM, VIDEO = "swarm 200000", "video 1080"
SCENES = {
    SWARM: Streams("swarm", 200_000, seconds=5),  # the oldest points end after 240 frames
    VIDEO: Streams("video", 1080),
    **{
        f"{mode} 2000, {mebibytes} MiB": Streams(mode, 2000, mebibytes=mebibytes)
        for mode in ("mapped", "storage", "patched")
        for mebibytes in (64, 640)
    },
}
CASES = [Case(name, scene, runs=3, ceiling=True) for name, scene in SCENES.items()]
TARGETS = [
    Target(SWARM, "bytes", 1_000_000),
    Target(SWARM, "fps", 60),
    Target(VIDEO, "bytes", 1_630_000),
    Target(VIDEO, "fps", 70),
    *(Target(name, "share", 0.15) for name, scene in SCENES.items() if scene.mode == "mapped"),
]


def tables(results: Results) -> Iterator[Table]:
    yield target_table(TARGETS, results)
    lines = {name: [name] for name in SCENES}
    yield tabulate("", results, ["Workload"], lines, {**CEILING_RATES, "KB a frame": middle("bytes", 1e-3)})
    yield tabulate("Milliseconds of CPU a frame:", results, ["Workload"], lines, STAGE_TIMES)


SUITE = Suite("streams", CASES, tables)
