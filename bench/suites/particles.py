"""The particle viewer on the paper's 256^3 particles: frame rate, memory and redistribution against ranks."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bench.errors import BenchError
from bench.measure import lines_from
from bench.results import Results
from bench.rig import GLWALL, Driver, Rig
from bench.suite import Case, Suite
from bench.tables import Table, middle
from bench.usage import descendants, peak_megabytes, status
from tests.support.processes import running
from tests.support.ranks import mpirun

RANKS = 1, 2, 4
FIGURES = "fps", "loading_seconds", "viewer_mb", "rank_mb", "moved", "redistribution_seconds"

_HIGHLIGHT = "--highlight-box", "30", "30", "30", "70", "70", "70"


@dataclass(frozen=True)
class Viewer:
    """On `glwall run`'s own 2x2 wall. A blended run has a highlight, and ends after its first frame."""

    ranks: int
    compositing: str
    side: int = 256

    def measure(self, rig: Rig) -> dict[str, float]:
        data, wall_file, viewer_file = (rig.folder / name for name in (f"{self.side}.npy", "wall.json", "viewer.json"))
        if not data.exists():
            self._run(rig, [*GLWALL, "particles", "--generate", f"{self.side}^3", str(data)])
        script = ("--frames", "1", *_HIGHLIGHT) if self.compositing == "blend" else ("--frames", "2", "--spin", "5")
        launcher = *GLWALL, "run", "--parts", self.compositing, "--headless", "--stats", wall_file, "--"
        viewer = *GLWALL, "particles", data, "--stats", viewer_file, *script
        rank_mb = self._run(rig, mpirun(self.ranks, *launcher, *viewer))

        wall, figures = (json.loads(file.read_text()) for file in (wall_file, viewer_file))
        return {
            "fps": (wall["frames"] - 1) / wall["seconds"] if wall["seconds"] else 0,
            "loading_seconds": figures["loading_seconds"],
            "viewer_mb": max(rank["peak_mb"] for rank in figures["ranks"]),
            "rank_mb": rank_mb,
            "moved": sum(each["moved"] for each in figures["redistributions"]),
            "redistribution_seconds": sum(each["seconds"] for each in figures["redistributions"]),
        }

    def brief(self) -> "Viewer":
        return replace(self, side=32)

    def _run(self, rig: Rig, command: list[str]) -> float:
        """The peaks of one rank's processes, added up: the smallest rank, since rank 0 has the wall's nodes too."""
        environment = rig.environment(Driver.LLVMPIPE) | {"LP_NUM_THREADS": "0"}
        peaks: dict[int, dict[int, float]] = {}
        with running(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            assert process.stdout

            def read_peaks() -> None:
                for rank in descendants(process.pid):
                    if status(rank).get("PPid") == str(process.pid):
                        found = {pid: peak for pid in (rank, *descendants(rank)) if (peak := peak_megabytes(pid))}
                        peaks.setdefault(rank, {}).update(found)

            said = [line for line in lines_from(process.stdout.fileno(), read_peaks) if line]
            if process.wait():
                raise BenchError(f"it exited with status {process.returncode}: {' '.join(said[-3:])}")
        return min((sum(members.values()) for members in peaks.values()), default=0)


CASES = [
    *(Case(f"depth, {ranks} ranks", Viewer(ranks, "depth")) for ranks in RANKS),
    *(Case(f"blend, {ranks} ranks", Viewer(ranks, "blend")) for ranks in RANKS[1:]),
]


def tables(results: Results) -> Iterator[Table]:
    def table(title: str, compositing: str, columns: dict[str, str]) -> Table:
        rows = [
            [str(ranks), *(middle(figure)(row) for figure in columns.values())]
            for ranks in RANKS
            if (row := results.good(f"{compositing}, {ranks} ranks"))
        ]
        return Table(title, ["Ranks", *columns], rows)

    memory = {"Viewer, MB": "viewer_mb", "Viewer, launcher and renderer, MB": "rank_mb"}
    yield table(
        "256^3 particles by depth, on single-threaded llvmpipe. "
        "The paper's 9 frames a second came from 7 GPU nodes with compositing cards, which is other hardware. "
        "A lone rank's memory includes the wall's nodes:",
        "depth",
        {"Frames a second": "fps", "Loading, s": "loading_seconds", **memory},
    )
    yield table(
        "Redistribution for a highlighted box, by blending:",
        "blend",
        {"Particles moved": "moved", "Seconds": "redistribution_seconds", **memory},
    )


SUITE = Suite("particles", CASES, tables, figures=FIGURES)
