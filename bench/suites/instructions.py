"""Instructions a frame in each stage, by callgrind. Unlike times, they hardly depend on what else the machine does."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.cluster import Cluster, Setup
from bench.errors import BenchError
from bench.measure import Sample
from bench.results import Results
from bench.rig import Driver, Rig
from bench.stepping import SteppedShow
from bench.suite import Case, Suite
from bench.tables import Table, middle, tabulate
from bench.usage import descendants, wait_until_quiet
from bench.workloads import Cubes, OpenArena, Workload

_OURS = re.compile(r"libglwall_|libxxhash")
_FIRST_FRAMES = 3  # in which callgrind translates the code
_MILLIONS = 1e-6
_HEADINGS = {
    "program": "Program",
    "program_ours": "Of which the shim",
    "launcher": "Launcher",
    "launcher_ours": "Of which glwall's C",
    "worker": "Worker",
    "worker_ours": "Of which replay and the diff",
}


def by_library(dump: str) -> Counter[str]:
    """The instructions that a dump of callgrind's has in the code of each file, leaving out what that calls."""
    counts: Counter[str] = Counter()
    library, is_call = "", False
    for line in dump.splitlines():
        if line.startswith("ob="):
            library = line.removeprefix("ob=")
        elif not is_call and (cost := re.fullmatch(r"\d+ (\d+)", line)):
            counts[library] += int(cost[1])
        is_call = line.startswith("calls=")
    return counts


def _order(folder: Path, pids: list[int], *words: str) -> None:
    for pid in pids:
        command = ["vgdb", f"--vgdb-prefix={folder}/pipe", f"--pid={pid}", *words]
        if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise BenchError(f"callgrind did not take the order `{words[0]}`: {result.stderr.strip()}")


@dataclass(frozen=True)
class Counted:
    workload: Workload
    lead_in: int = 0
    frames: int = 30

    def brief(self) -> "Counted":
        return replace(self, lead_in=0, frames=2)

    def measure(self, rig: Rig) -> Sample:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(dir=rig.folder)))
            callgrind = (
                *("valgrind", "-q", "--tool=callgrind", "--trace-children=yes", "--fair-sched=yes"),
                *("--instr-atstart=no", "--compress-strings=no", "--compress-pos=no"),
                *(f"--callgrind-out-file={folder}/%p", f"--vgdb-prefix={folder}/pipe"),
            )
            cluster = Cluster(rig, Setup(wrapper=callgrind), stack)
            wait_until_quiet(cluster.daemons)
            show = SteppedShow(rig, cluster, self.workload.command(rig.folder), stack, Driver.NULL, callgrind)
            show.draw_until_begin()
            show.draw(self.lead_in)
            stages = {
                "program": descendants(show.launcher.pid),
                "launcher": [show.launcher.pid],
                "worker": descendants(cluster.daemons[0]),
            }
            everyone = [pid for pids in stages.values() for pid in pids]
            _order(folder, everyone, "instrumentation", "on")
            show.draw(_FIRST_FRAMES)
            _order(folder, everyone, "zero")
            show.draw(self.frames)
            _order(folder, everyone, "dump")
            sample = {}
            for stage, pids in stages.items():
                counts = by_library("".join((folder / f"{pid}.1").read_text(errors="replace") for pid in pids))
                sample[stage] = counts.total() / self.frames
                sample[f"{stage}_ours"] = sum(counts[name] for name in counts if _OURS.search(name)) / self.frames
            return sample


CASES = [
    Case("OpenArena", Counted(OpenArena(), lead_in=100)),
    *(Case(f"cubes 2500 {mode}", Counted(Cubes(2500, mode, "1000"))) for mode in ("spin", "immediate")),
]


def tables(results: Results) -> Iterator[Table]:
    columns = {heading: middle(name, _MILLIONS) for name, heading in _HEADINGS.items()}
    lines = {case.name: [case.name] for case in CASES}
    yield tabulate("Millions of instructions a frame, outside the kernel:", results, ["Workload"], lines, columns)


SUITE = Suite("instructions", CASES, tables, figures=[*_HEADINGS])
