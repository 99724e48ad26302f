"""What a helper gains. Each renderer is llvmpipe on one thread, so it stands for one GPU."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from bench.errors import BenchError
from bench.results import Results
from bench.rig import GLWALL, Driver, Rig
from bench.suite import Case, Suite
from bench.tables import Table, figure, middle, tabulate, verdict
from bench.workloads import compiled

LEAST_GAIN, RUNS = 1.5, 5
MOST_IMBALANCE, FRAMES_TO_BALANCE = 0.15, 20
FIGURES = (
    *("alone_fps", "fps", "gain", "ceiling", "predicted"),
    *("shared", "transfer_ms", "held_ms", "pixel_bytes", "balanced_at"),
)

_SECONDS_FOR_A_RUN = 120
_FRAMES_TO_STAY = 5
_OWNER = (
    '[[node]]\nname = "owner"\naddress = "127.0.0.1"\n[[node.screen]]\nposition = [0, 0]\nresolution = [960, 720]\n'
)
_HELPER = '[[node]]\nname = "helper"\naddress = "127.0.0.2"\nhelps = "owner"\n'


@dataclass(frozen=True)
class Load:
    """One of loads.c, or a program's command line."""

    words: str
    frames: int = 120  # enough that compiling shaders in the first counts for little
    is_real: bool = False

    def command(self, folder: Path) -> list[str]:
        return self.words.split() if self.is_real else [str(compiled("loads", folder)), self.words]


def _glwall(rig: Rig, *words: str | Path, **switches: str) -> str:
    environment = rig.environment(Driver.LLVMPIPE) | {"LP_NUM_THREADS": "0", "GLWALL_PREVIEW": "off"}
    environment |= {f"GLWALL_{name.upper()}": value for name, value in switches.items()}
    result = subprocess.run(
        [*GLWALL, *words], env=environment, capture_output=True, text=True, timeout=_SECONDS_FOR_A_RUN
    )
    if result.returncode:
        raise BenchError(f"it exited with status {result.returncode}: {result.stderr.strip()[-300:]}")
    return result.stdout


@dataclass(frozen=True)
class Trial:
    """A load on one renderer, and then on two."""

    load: Load
    switches: Mapping[str, str]
    finds_ceiling: bool = False

    def measure(self, rig: Rig) -> dict[str, float]:
        sample = _compare(rig, self.load, self.switches)
        if self.finds_ceiling:
            sample["ceiling"] = _unrelated_fps(rig, self.load) / sample["alone_fps"]
        return sample

    def brief(self) -> "Trial":
        return replace(self, load=replace(self.load, frames=8))


def _balanced_at(imbalances: list[float]) -> int | None:
    """One frame can be even by chance, as the first is while both renderers compile shaders."""
    for start, gap in enumerate(imbalances):
        if max(gap, median(imbalances[start : start + _FRAMES_TO_STAY])) <= MOST_IMBALANCE:
            return start + 1
    return None


def _show(rig: Rig, name: str, wall_text: str, frames: int, words: list[str], **switches: str) -> Any:
    """Returns its statistics."""
    wall, stats = rig.folder / f"{name}.toml", rig.folder / f"{name}.json"
    wall.write_text(wall_text)
    run = "run", "--local", "--headless", "--wall", wall, "--frames", str(frames), "--stats", stats
    _glwall(rig, *run, *words, **switches)
    return json.loads(stats.read_text())


def _unrelated_fps(rig: Rig, load: Load) -> float:
    """The sum for two shows at once that share nothing, which no way of splitting can beat on this machine."""
    words = ["--", *load.command(rig.folder)]
    with ThreadPoolExecutor(2) as pool:
        shows = pool.map(lambda name: _show(rig, name, _OWNER, load.frames // 2, words), ("first", "second"))
        return float(sum(show["fps"] for show in shows))


def _compare(rig: Rig, load: Load, switches: Mapping[str, str]) -> dict[str, float]:
    recording = rig.folder / "split.glwall"
    words = [*["--record", str(recording)] * load.is_real, "--", *load.command(rig.folder)]
    alone, helped = (_show(rig, "split", text, load.frames, words, **switches) for text in (_OWNER, _OWNER + _HELPER))
    team = helped["helpers"]["owner"]
    helper, imbalances = team["renderers"]["helper"], team["imbalance"]
    sample = {"alone_fps": alone["fps"], "fps": helped["fps"], "gain": helped["fps"] / alone["fps"]}
    sample |= {
        "shared": team["shared_frames"] / team["frames"],
        **{key: helper[key] for key in ("transfer_ms", "held_ms")},
    }
    sample["pixel_bytes"] = helper["pixel_bytes"] / max(1, helper["frames"])
    sample["balanced_at"] = _balanced_at(imbalances) or load.frames
    if load.is_real:
        predictions = json.loads(_glwall(rig, "analyse", recording, "--json"))["predictions"]
        sample["predicted"] = predictions["glwall"][switches["split"]]["2"]
    return sample


def _case(name: str, load: Load, split: str, runs: int = 1, finds_ceiling: bool = False, **switches: str) -> Case:
    return Case(name, Trial(load, {"split": split, **switches}, finds_ceiling), runs=runs)


FILL, GEOMETRY, SPARSE = Load("fill"), Load("geometry"), Load("sparse", 200)
TARGETS = [
    _case("fill, 2d", FILL, "2d", RUNS, finds_ceiling=True),
    _case("fill, dplex", FILL, "dplex", RUNS, finds_ceiling=True),
    _case("geometry, db", GEOMETRY, "db", RUNS, finds_ceiling=True),
]
OTHERS = [_case("fill, pixel", FILL, "pixel"), _case("geometry, dplex", GEOMETRY, "dplex")]
LOPSIDED = _case("lopsided, 2d", Load("lopsided"), "2d", RUNS)
PATHS = [
    _case("both", SPARSE, "dplex"),
    _case("synchronous read-back", SPARSE, "dplex", readback="sync"),
    _case("no regions of interest", SPARSE, "dplex", roi="off"),
]
PROGRAMS = [
    _case(f"{name}, {split}", Load(words, frames, is_real=True), split)
    for name, words, frames, split in (
        ("glxgears", "glxgears -geometry 640x480", 300, "dplex"),
        ("glmark2 jellyfish", "glmark2 -s 640x480 -b jellyfish:duration=600", 60, "2d"),
        ("glmark2 bump", "glmark2 -s 640x480 -b bump:bump-render=high-poly:duration=600", 100, "dplex"),
    )
]


def tables(results: Results) -> Iterator[Table]:
    def lines(*cases: Case) -> dict[str, list[str]]:
        return {case.name: [case.name] for case in cases}

    rates = {"One renderer, fps": middle("alone_fps"), "Two, fps": middle("fps"), "Speed-up": figure("gain")}
    goal = {
        "The machine's ceiling": figure("ceiling"),
        f"At least {LEAST_GAIN}": lambda row: verdict(row.median("gain") >= LEAST_GAIN),
    }
    yield tabulate("A helper on the same machine, at 960 x 720:", results, ["Load"], lines(*TARGETS), rates | goal)
    yield tabulate("Other modes:", results, ["Load"], lines(*OTHERS), rates)
    balance = {
        f"Frames until within {MOST_IMBALANCE:.0%}": figure("balanced_at"),
        f"At most {FRAMES_TO_BALANCE}": lambda row: verdict(row.median("balanced_at") <= FRAMES_TO_BALANCE),
    }
    yield tabulate("All the load in the left 30%:", results, ["Load"], lines(LOPSIDED), rates | balance)
    costs = {
        "Fps": figure("fps"),
        "Helper's transfer, ms": middle("transfer_ms"),
        "Of which drawing waits": middle("held_ms"),
        "KB a frame": middle("pixel_bytes", 1e-3),
    }
    yield tabulate("The pixel path, under a light and sparse scene:", results, ["With"], lines(*PATHS), costs)
    predicted = {"Predicted": middle("predicted"), "Share of frames split": middle("shared")}
    yield tabulate("Real programs, beside `glwall analyse`:", results, ["Program"], lines(*PROGRAMS), rates | predicted)


SUITE = Suite("split", [*TARGETS, *OTHERS, LOPSIDED, *PATHS, *PROGRAMS], tables, figures=FIGURES)
