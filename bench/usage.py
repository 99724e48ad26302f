"""What the kernel knows about other processes. Any of them may end while it is asked about."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

_GONE = (FileNotFoundError, ProcessLookupError)
_QUIET_SECONDS = 0.05
_QUIET_SHARE = 0.05  # of one core


def descendants(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(*_GONE):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(*_GONE):
                children += map(int, (thread / "children").read_text().split())
    return [member for child in children for member in (child, *descendants(child))]


def cpu_seconds(pid: int) -> float | None:
    """User and system time of all threads, to the nanosecond."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid(3) gives
    except OSError:
        return None


def status(pid: int) -> dict[str, str]:
    with suppress(*_GONE):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return {}


def _megabytes(fields: dict[str, str], name: str) -> float:
    return int(fields.get(name, "0").split()[0]) * 1024 / 1e6


def peak_megabytes(pid: int) -> float:
    return _megabytes(status(pid), "VmHWM")


def joint_peak_megabytes(pids: list[int]) -> float:
    """For processes that run the same code: its pages are in memory once, and in each one's resident size."""
    statuses = [status(pid) for pid in pids]
    code = [_megabytes(fields, "RssFile") for fields in statuses]
    return sum(_megabytes(fields, "VmHWM") for fields in statuses) - sum(code) + max(code, default=0)


def wait_until_quiet(roots: Iterable[int], patience: float = 60) -> None:
    """Returns when these processes and their descendants have nothing to do."""
    roots, deadline = list(roots), time.monotonic() + patience
    before: dict[int, float] = {}
    while roots and time.monotonic() < deadline:
        now = {pid: cpu_seconds(pid) or 0.0 for root in roots for pid in (root, *descendants(root))}
        used = sum(now.values()) - sum(before.values())
        calm = now.keys() == before.keys() and used < _QUIET_SHARE * _QUIET_SECONDS
        if calm and not any(status(pid).get("State", "").startswith(("R", "D")) for pid in now):
            return
        before = now
        time.sleep(_QUIET_SECONDS)


class Meter:
    """CPU time and peak memory by stage. A process that has ended keeps its last reading."""

    def __init__(self, stages: Callable[[], Mapping[str, Iterable[int]]]) -> None:
        self._stages = stages
        self._cpu: dict[str, dict[int, float]] = {}
        self._peaks: dict[str, float] = {}

    def read(self) -> dict[str, float]:
        """Seconds of CPU so far."""
        self.read_clocks()  # first, as the program may be about to end
        for stage, members in self._stages().items():
            pids = list(members)
            self._cpu[stage] = {pid: cpu_seconds(pid) or 0.0 for pid in pids} | self._cpu.get(stage, {})
            self._peaks[stage] = max(self._peaks.get(stage, 0.0), joint_peak_megabytes(pids))
        return {stage: sum(readings.values()) for stage, readings in self._cpu.items()}

    def read_clocks(self) -> None:
        """Of the processes that are known already. It costs next to nothing."""
        for readings in self._cpu.values():
            readings.update({pid: seconds for pid in readings if (seconds := cpu_seconds(pid)) is not None})

    @property
    def peak_megabytes(self) -> dict[str, float]:
        return dict(self._peaks)
