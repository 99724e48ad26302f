"""The fuzzers: how each is built, seeded and run."""

import importlib
import os
import re
import resource
import subprocess
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tests.fuzz import past_findings, seeds

ROOT = Path(__file__).parents[2]
REGRESSIONS = Path(__file__).with_name("regressions")

IN_C = ("records", "assembly", "diffs", "pixels", "pieces", "tracker")
IN_PYTHON = ("payloads", "datagrams", "handshakes", "to_node", "to_head", "layouts", "layers", "recordings", "shaders")
TARGETS = IN_C + IN_PYTHON

_LIMITS = [f"-max_len={seeds.LONGEST_INPUT}", "-timeout=60", "-rss_limit_mb=2048", "-malloc_limit_mb=512"]
# A worker ends after a refusal, so replay does not free what it was holding then.
_SANITIZERS = {"ASAN_OPTIONS": "detect_leaks=0", "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}


class FuzzResult(NamedTuple):
    cpu_seconds: float
    executions: int
    edges: int  # branches reached, as libFuzzer counts them
    finding: str | None  # the end of the log


class FuzzBuild:
    """A folder with the builds, and each target's corpus, log and findings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def build(self, targets: Iterable[str]) -> None:
        if programs := [self.folder / "build" / target for target in targets if target in IN_C]:
            settings = [f"PYTHON={sys.executable}", f"WORK={self.folder / 'build'}"]
            make = ["make", f"-sj{os.cpu_count()}", "-f", "tests/fuzz/fuzz.mk", *settings, *programs]
            subprocess.run(make, cwd=ROOT, check=True)

    def corpus(self, target: str) -> Path:
        return self.folder / "corpus" / target

    def seed(self, target: str, streams: Sequence[seeds.Stream]) -> None:
        if target in IN_C:
            streams = [*streams, *([stream] for stream in past_findings.streams())]
            streams += seeds.tracker_streams() if target in ("records", "tracker") else []
            streams += seeds.moving_streams() if target == "diffs" else []
            inputs = (each for stream in streams for each in getattr(seeds, target)(stream))
            if target == "records":
                inputs = chain(inputs, *map(seeds.whole_records, seeds.culling_streams()))
        else:
            inputs = importlib.import_module(f"tests.fuzz.python.{target}").seeds()
        self.corpus(target).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate(inputs):
            (self.corpus(target) / f"seed-{index}").write_bytes(content[: seeds.LONGEST_INPUT])

    def command(self, target: str) -> list[str]:
        if target in IN_C:
            return [str(self.folder / "build" / target)]
        return [sys.executable, "-m", "tests.fuzz.python", target]

    def run(self, target: str, *flags: str) -> FuzzResult:
        """Runs the inputs that once found a fault and the corpus, then mutates them. `flags` are libFuzzer's."""
        log, findings = self.folder / f"{target}.log", self.folder / "findings"
        findings.mkdir(exist_ok=True)
        command = [
            *self.command(target),
            *_LIMITS,
            "-print_final_stats=1",
            # Replay has so many rare branches that weighing them takes twenty times as long as running an input.
            "-entropic=0" if target == "records" else "-entropic_scale_per_exec_time=1",
            f"-artifact_prefix={findings}/{target}-",
        ]
        command += [*flags, str(self.corpus(target)), *map(str, REGRESSIONS.glob(target))]
        before = _cpu_seconds()
        with log.open("w") as file:
            status = subprocess.call(command, cwd=ROOT, env=os.environ | _SANITIZERS, stdout=file, stderr=file)
        text = log.read_text(errors="replace")
        finding = re.split(r"^#\d+\t.*\n", text, flags=re.MULTILINE)[-1] if status else None
        return FuzzResult(_cpu_seconds() - before, _last(text, "executed_units:"), _last(text, "cov:"), finding)


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _last(text: str, label: str) -> int:
    return int(["0", *re.findall(rf"{label} +(\d+)", text)][-1])
