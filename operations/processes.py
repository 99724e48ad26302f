"""Names a process in a way that neither a reused process id nor another machine with the same home can match."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

_SECONDS_TO_END = 5.0


class Process(NamedTuple):
    boot: str
    pid: int
    started: int  # clock ticks after boot

    @classmethod
    def find(cls, pid: int) -> Self | None:
        try:
            state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:
            return None
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return None if state == b"Z" else cls(boot, pid, int(fields[18]))

    def is_alive(self) -> bool:
        return self.find(self.pid) == self

    def end(self) -> bool:
        """Asks, then insists. False if it is still there, as when it is stuck in a driver."""
        for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
            for number in signals:
                if self.is_alive():
                    with suppress(ProcessLookupError):
                        os.kill(self.pid, number)
            deadline = time.monotonic() + _SECONDS_TO_END
            while self.is_alive() and time.monotonic() < deadline:
                time.sleep(0.02)
        return not self.is_alive()
