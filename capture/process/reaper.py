"""Starts the process that outlives a killed launcher, to end its program and remove its files."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

_SCRIPT = Path(__file__).absolute().with_name("reaper_process.py")
# The shell ends at once, so the reaper is no child of the launcher's, to be taken for one of the program's family.
_IN_BACKGROUND = ("/bin/sh", "-c", '"$@" <&1 >/dev/null &', "glwall-reaper")


class Reaper:
    """Clears up unless its block ends well. `mark` is a NAME=value in the environment of the program's family alone.

    It must start before the program: from then on the launcher adopts orphans.
    """

    def __init__(self, leftover: Path, mark: str = "") -> None:
        self._line, theirs = socket.socketpair()
        command = [*_IN_BACKGROUND, sys.executable, "-I", "-S", os.fspath(_SCRIPT), os.fspath(leftover), mark]
        with theirs:
            subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=theirs.fileno(), start_new_session=True, check=True
            )

    def watch(self, pid: int) -> None:
        """Names the program itself, which may overwrite its environment."""
        self._tell(str(pid))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, _: BaseException | None, __: TracebackType | None) -> None:
        if error is None:
            self._tell("dismissed")
        with self._line, suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
            self._line.recv(1)  # returns when the reaper has ended

    def _tell(self, line: str) -> None:
        with suppress(OSError):  # a reaper that was killed must not end the show
            self._line.sendall(f"{line}\n".encode())
