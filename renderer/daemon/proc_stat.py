"""What the kernel says of a worker's process, for its heartbeat and for the daemon."""

import os
import resource
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

_LEAST_CPU_SECONDS = 0.002  # for each beat; less is a driver that polls
_MOST_DISK_SECONDS = 5.0  # a busy disk holds up a driver's shader cache; a hung GPU may look the same


def _state(folder: Path) -> bytes:
    with suppress(OSError, IndexError):
        return (folder / "stat").read_bytes().rpartition(b")")[2].split()[0]
    return b""


def is_stopped(pid: int) -> bool:
    return _state(Path(f"/proc/{pid}")) == b"T"


def is_being_killed(pid: int) -> bool:
    """Its sockets stay open until it has had the CPU to end."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False
    pending = status.partition("ShdPnd:")[2].split()[:1]
    return any(int(mask, 16) >> (signal.SIGKILL - 1) & 1 for mask in pending)


class Vitals:
    """Use it from one thread, whose own work does not count."""

    def __init__(self) -> None:
        self._cpu_seconds = 0.0
        self._page_ins = 0
        self._worked_at = time.monotonic()

    def is_at_work(self) -> bool:
        """Whether the process has computed or paged since the last call, or waits for a CPU or the disk now."""
        cpu_seconds = time.process_time() - time.thread_time()
        page_ins = resource.getrusage(resource.RUSAGE_SELF).ru_majflt
        has_worked = cpu_seconds - self._cpu_seconds > _LEAST_CPU_SECONDS or page_ins > self._page_ins
        self._cpu_seconds, self._page_ins = cpu_seconds, page_ins
        own = str(threading.get_native_id())
        threads = Path(f"/proc/{os.getpid()}/task")
        states = set() if has_worked else {_state(thread) for thread in threads.iterdir() if thread.name != own}
        if has_worked or b"R" in states:
            self._worked_at = time.monotonic()
            return True
        return b"D" in states and time.monotonic() - self._worked_at < _MOST_DISK_SECONDS
