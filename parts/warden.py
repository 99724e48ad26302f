"""Outlives a launcher that is killed, to end the program that it started. Runs without the rest of glwall."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def warden(mark: str, folder: Path) -> Iterator[int]:
    """`mark` is a NAME=value that only the program's family has in its environment. Gives the warden's process id."""
    command = [sys.executable, "-I", "-S", __file__, mark, os.fspath(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        yield process.pid
        process.kill()  # after an exception it is left to clear up


def _clear_up(mark: bytes, folder: str) -> None:
    sys.stdin.buffer.read()
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark in environment.read_bytes().split(b"\0"):
                os.kill(int(environment.parent.name), signal.SIGKILL)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clear_up(os.fsencode(sys.argv[1]), sys.argv[2])
