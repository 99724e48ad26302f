"""The reaper itself, which runs without the rest of glwall. Its arguments are a path to remove and a mark.

Each line of its input is a process to watch, or `dismissed`. If the input just ends, the launcher is gone.
"""

import os
import shutil
import signal
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

# Short, because a restart loop is about to start the next copy.
_SECONDS_TO_QUIT = 1.0
_SECONDS_TO_DIE = 5.0
_SECONDS_BETWEEN_LOOKS = 0.02

Process = tuple[int, int]  # its id, and its time of birth, since ids are used again


def _read_process(pid: int) -> tuple[Process, int]:
    """The process and its parent's id. Raises OSError if it has ended."""
    state, parent, *rest = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    threads, birth = int(rest[15]), int(rest[17])
    if state == b"Z" and threads <= 1:
        raise ProcessLookupError
    return (pid, birth), int(parent)


def _family(known: set[Process], mark: bytes) -> set[Process]:
    """The living processes that are known or marked, and their descendants."""
    members, children = [], defaultdict(list)
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):
            process, parent = _read_process(int(entry.name))
            children[parent].append(process)
            if process in known or (mark and mark in (entry / "environ").read_bytes().split(b"\0")):
                members.append(process)
    for pid, _ in members:
        members += children.pop(pid, [])
    return set(members)


def _send(family: set[Process], number: int) -> None:
    for pid, _ in family:
        with suppress(OSError):
            os.kill(pid, number)


def _end_family(known: set[Process], mark: bytes) -> None:
    family = _family(known, mark)
    _send(family, signal.SIGTERM)
    _send(family, signal.SIGCONT)
    quit_by = time.monotonic() + _SECONDS_TO_QUIT
    while family and time.monotonic() < quit_by + _SECONDS_TO_DIE:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        family = _family(family, mark)
        if time.monotonic() >= quit_by:
            _send(family, signal.SIGKILL)


def main(leftover: Path, mark: bytes) -> None:
    watched = set()
    for line in sys.stdin:
        if line.strip() == "dismissed":
            return
        with suppress(OSError):
            watched.add(_read_process(int(line))[0])
    _end_family(watched, mark)
    shutil.rmtree(leftover, ignore_errors=True)
    with suppress(OSError):
        leftover.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]), os.fsencode(sys.argv[2]))
