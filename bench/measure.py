"""One run of a workload, natively or on a wall."""

import json
import os
import select
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bench.cluster import Cluster
from bench.errors import BenchError
from bench.rig import GLWALL, Driver, Rig
from bench.usage import Meter, descendants, wait_until_quiet
from bench.workloads import Workload
from tests.support.processes import running

Sample = dict[str, float]

_SECONDS_FOR_A_RUN = 300
_SECONDS_BETWEEN_READINGS = 0.05


class _Mark(NamedTuple):
    time: float
    sent: int
    cpu: dict[str, float]


def run_natively(rig: Rig, workload: Workload, driver: Driver, metered: bool) -> Sample:
    def stages(pid: int) -> dict[str, list[int]]:
        return {"program": [pid, *descendants(pid)], "xserver": [rig.xserver]}

    return _run(rig, workload.command(rig.folder), rig.environment(driver), workload, None, stages, metered)


def ceiling_fps(rig: Rig, workload: Workload, driver: Driver) -> float:
    """The slower of two native runs at once. A wall runs every call twice, so on shared cores it can expect no more."""
    workload.command(rig.folder)  # compiles it, once
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(run_natively, rig, workload, driver, False) for _ in range(2)]
        return min(run.result()["fps"] for run in runs)


def run_on_wall(
    rig: Rig, cluster: Cluster, workload: Workload, driver: Driver, metered: bool, switches: Mapping[str, str]
) -> Sample:
    def stages(pid: int) -> dict[str, list[int]]:
        head = {"program": descendants(pid), "launcher": [pid], "xserver": [rig.xserver]}
        return {**head, "daemon": cluster.daemons[:1], "worker": descendants(cluster.daemons[0])}

    stats_file = rig.folder / "stats.json"
    launcher = [*GLWALL, "run", "--quiet", "--wall", str(cluster.wall), "--stats", str(stats_file), "--"]
    command = cluster.lan.command(0, *launcher, *workload.command(rig.folder))
    environment = {**rig.environment(driver), "WALL_DISPLAY": cluster.display}
    environment |= {f"GLWALL_{name.upper()}": value for name, value in switches.items()}
    wait_until_quiet(cluster.daemons)  # the last show is over
    before = cluster.sent_bytes()
    try:
        sample = _run(rig, command, environment, workload, cluster, stages, metered)
    finally:
        complaints = cluster.take_complaints()
    sent, stats = cluster.sent_bytes() - before, json.loads(stats_file.read_text())
    if complaints:
        raise BenchError(f"a daemon said: {complaints[0]}")
    if stats["unsupported"]:
        raise BenchError(f"unsupported on the wall: {', '.join(stats['unsupported'])}")
    if stats["frames"] < sample["frames"]:
        raise BenchError(f"the wall showed {stats['frames']} frames, but the program drew {sample['frames']:g}")
    shown = stats["frames"]
    return {**sample, "wall_frames": shown, "whole_bytes": sent / shown, "calls": stats["calls"] / shown}


def _run(
    rig: Rig,
    command: list[str],
    environment: Mapping[str, str],
    workload: Workload,
    cluster: Cluster | None,
    stages: Callable[[int], dict[str, list[int]]],
    metered: bool,
) -> Sample:
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "bufsize": 0}
    with (
        rig.new_home() as home,
        running(command, env={**environment, "HOME": home}, cwd=Path(home), **pipes) as process,
    ):
        assert process.stdout
        meter = Meter(lambda: stages(process.pid))

        def mark() -> _Mark:
            return _Mark(time.monotonic(), cluster.sent_bytes() if cluster else 0, meter.read())

        begin, sample, last_line = None, None, "it printed nothing"
        for line in lines_from(process.stdout.fileno(), meter.read if metered else meter.read_clocks):
            if is_complaint(line):
                raise BenchError(line)
            last_line = line or last_line
            if line == "begin":
                begin = mark()
            elif begin and not sample and (figures := workload.figures(line, time.monotonic() - begin.time)):
                sample = figures | _between(begin, mark(), figures["frames"])
        if status := process.wait():
            raise BenchError(f"it exited with status {status}: {last_line}")
        if not sample:
            raise BenchError(f"it ended without a result: {last_line}")
        return sample | {f"{stage}_mb": peak for stage, peak in meter.peak_megabytes.items() if metered}


def is_complaint(line: str) -> bool:
    return "glwall: " in line and "has not used OpenGL yet" not in line  # a large program takes its time to load


def _between(begin: _Mark, end: _Mark, frames: float) -> Sample:
    cpu = {f"{stage}_ms": 1000 * (end.cpu[stage] - seconds) / frames for stage, seconds in begin.cpu.items()}
    return {**cpu, "bytes": (end.sent - begin.sent) / frames}


def lines_from(fd: int, tick: Callable[[], object] | None, patience: float = _SECONDS_FOR_A_RUN) -> Iterator[str]:
    """Each line as soon as it is written. Without `tick` this process sleeps through the measured part."""
    unread, deadline = b"", time.monotonic() + patience
    while (left := deadline - time.monotonic()) > 0:
        if select.select([fd], [], [], _SECONDS_BETWEEN_READINGS if tick else left)[0]:
            data = os.read(fd, 1 << 16)
            *lines, unread = (unread + (data or b"\n")).split(b"\n")
            yield from (line.decode(errors="replace").strip() for line in lines)
            if not data:
                return
        elif tick:
            tick()
    raise BenchError(f"it had not ended after {patience:g} s")
