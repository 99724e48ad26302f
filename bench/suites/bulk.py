"""A gigabyte of noise on a link with no rate limit: the throughput, and the CPU time of each thread."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bench.cluster import Cluster, Setup
from bench.errors import BenchError
from bench.measure import Sample, lines_from
from bench.results import Results
from bench.rig import GLWALL, Rig
from bench.suite import Case, Suite
from bench.tables import Cell, Table, figure, middle, tabulate, verdict
from bench.usage import descendants, wait_until_quiet
from bench.workloads import compiled
from tests.support.processes import running

MOST_THREAD_SECONDS = 0.8

# By their names in the kernel. Any other counts as `main`.
_THREADS = {
    "launcher": ("main", "diff", "compress", "seal", "send"),
    "worker": ("main", "intake", "open", "unpack", "expand"),
}
_FIGURES = [f"{process}_{thread}_s" for process, threads in _THREADS.items() for thread in threads]

_ThreadTimes = dict[tuple[str, int], float]  # CPU seconds, by the thread's name and id


def _thread_times(pids: Iterable[int]) -> _ThreadTimes:
    times = {}
    for pid in pids:
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                nanoseconds = int((task / "schedstat").read_text().split()[0])
                times[(task / "comm").read_text().strip(), int(task.name)] = nanoseconds / 1e9
    return times


def _busiest(process: str, before: _ThreadTimes, after: _ThreadTimes) -> Sample:
    """The busiest thread of each name, and the sum of all."""
    used: defaultdict[str, list[float]] = defaultdict(list)
    for (name, thread), seconds in after.items():
        used[name if name in _THREADS[process] else "main"].append(seconds - before.get((name, thread), 0))
    busiest = {f"{process}_{name}_s": max(used[name], default=0) for name in _THREADS[process]}
    return busiest | {f"{process}_s": sum(map(sum, used.values()))}


def _expect(lines: Iterator[str], word: str) -> None:
    if (line := next(lines, "nothing")) != word:
        raise BenchError(f"the show said {line!r} in place of {word!r}")


@dataclass(frozen=True)
class Upload:
    multicast: str
    mtu: int
    mebibytes: int = 1024

    def brief(self) -> "Upload":
        return replace(self, mebibytes=16)

    def measure(self, rig: Rig) -> Sample:
        setup = Setup(megabits=0, mtu=self.mtu, split=False)
        with ExitStack() as stack:
            cluster = Cluster(rig, setup, stack)
            program = compiled("upload", rig.folder), str(self.mebibytes)
            command = cluster.lan.command(0, *GLWALL, "run", "--quiet", "--wall", cluster.wall, "--", *program)
            environment = {**rig.environment(setup.driver), "GLWALL_MULTICAST": self.multicast}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "bufsize": 0}
            launcher = stack.enter_context(running(command, env=environment, **pipes))
            assert launcher.stdin and launcher.stdout
            lines = lines_from(launcher.stdout.fileno(), None)
            _expect(lines, "ready")
            wait_until_quiet(cluster.daemons)

            processes = {"launcher": [launcher.pid], "worker": descendants(cluster.daemons[0])}
            before = {process: _thread_times(pids) for process, pids in processes.items()}
            began = time.monotonic()
            launcher.stdin.write(b"\n")
            _expect(lines, "loaded")
            sample = {"gigabits": 8 * (self.mebibytes << 20) / (time.monotonic() - began) / 1e9}
            for process, pids in processes.items():
                sample |= _busiest(process, before[process], _thread_times(pids))
            launcher.stdin.close()
            launcher.wait()
            return sample


def tables(results: Results) -> Iterator[Table]:
    cases = {case.name: [case.name] for case in CASES}
    totals: dict[str, Cell] = {
        "Gbit/s": figure("gigabits"),
        "Launcher, CPU s": middle("launcher_s"),
        "Worker, CPU s": middle("worker_s"),
        f"No thread over {MOST_THREAD_SECONDS:g} s": lambda row: verdict(
            max(map(row.median, _FIGURES)) <= MOST_THREAD_SECONDS
        ),
    }
    yield tabulate("", results, ["Case"], cases, totals)
    for process, threads in _THREADS.items():
        columns = {thread: middle(f"{process}_{thread}_s") for thread in threads}
        yield tabulate(
            f"CPU seconds of the {process}'s busiest thread of each kind:", results, ["Case"], cases, columns
        )


CASES = [
    Case("TCP, MTU 9000", Upload("auto", 9000), runs=3),
    Case("multicast, MTU 9000", Upload("on", 9000), runs=3),
    Case("multicast, MTU 1500", Upload("on", 1500), runs=3),
]
SUITE = Suite("bulk", CASES, tables, figures=("gigabits", "launcher_s", "worker_s", *_FIGURES))
