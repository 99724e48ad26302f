"""The user's program, and every process that descends from it."""

import errno
import os
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from glwall.capture.errors import LaunchError
from glwall.capture.process.signals import ENDING, Signal
from glwall.protocol.prctl import adopt_orphans

SECONDS_TO_QUIT = 3.0

_SECONDS_TO_DIE = 2.0


class Program:
    """Shares the launcher's process group and open files, so a terminal treats it as if it ran alone."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        signal_mask: Iterable[int],
        own_children: Callable[[], Iterable[int]] = tuple,
    ) -> None:
        """`own_children` are processes that the launcher starts for itself while the program runs."""
        self._own_children = own_children
        self.status: int | None = None  # as a shell gives it
        self.told_to_end = False
        self._quit_by: float | None = None
        # Orphans then become our children, where `family` finds them.
        adopt_orphans()
        self._strangers = set(_children_by_parent()[os.getpid()])
        ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
        try:
            self.pid = os.posix_spawnp(
                command[0], list(command), environment, setsigmask=signal_mask, setsigdef=ignored_by_python
            )
        except OSError as error:
            raise _cannot_start(command[0], error) from None
        except ValueError:
            raise LaunchError("cannot start the program: its name is empty", 127) from None

    def reap(self) -> None:
        """Collects the children that have ended, adopted ones too."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid and self.status is None:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.status = code if code >= 0 else 128 - code

    def pass_on(self, received: Signal, gl_processes: Iterable[int]) -> None:
        """Ending signals go to the GL processes too, as Ctrl-C would: a wrapper script seldom hands them down."""
        ending = received.number in ENDING
        self.told_to_end |= ending
        # A terminal signals the whole group, except that a hang-up goes to the session's leader alone.
        if received.from_terminal and not (received.number == signal.SIGHUP and os.getsid(0) == os.getpid()):
            return
        targets = [self.pid] if self.status is None else []
        if ending or not targets:
            targets += gl_processes
        _send(dict.fromkeys(targets), received.number)

    def family(self) -> list[int]:
        """The living processes that came from the program, parents first."""
        children = _children_by_parent()
        strangers = {*self._strangers, *self._own_children()}
        members = [pid for pid in children[os.getpid()] if pid not in strangers]
        for pid in members:
            members += children[pid]
        return members

    def has_member(self, pid: int) -> bool:
        """Whether that process is of the family. Any thread may ask."""
        with suppress(OSError, ValueError):
            while pid > 1:
                parent = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
                if parent == os.getpid():
                    return pid not in self._strangers and pid not in self._own_children()
                pid = parent
        return False

    def ask_to_quit(self) -> float:
        """Asks the family once, and returns the time by which it must have ended."""
        if self._quit_by is None:
            self._quit_by = time.monotonic() + SECONDS_TO_QUIT
            family = self.family()
            _send(family, signal.SIGTERM)
            _send(family, signal.SIGCONT)
        return self._quit_by

    def wait_or_kill(self, pause: Callable[[float], None]) -> None:
        """Returns when the whole family has ended, by force if it takes too long."""
        quit_by = self.ask_to_quit()
        while (family := self.family()) and time.monotonic() < quit_by + _SECONDS_TO_DIE:
            if time.monotonic() >= quit_by:
                _send(family, signal.SIGKILL)
            pause(0.01)
        self.reap()


def _send(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        if pid > 0:  # a peer in another PID namespace reads as 0, which would mean our whole group
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)


def _children_by_parent() -> defaultdict[int, list[int]]:
    children = defaultdict(list)
    for entry in Path("/proc").iterdir():
        if entry.name.isdigit():
            with suppress(OSError, ValueError):  # it ended meanwhile
                state, parent, *rest = (entry / "stat").read_bytes().rpartition(b")")[2].split()
                threads = int(rest[15])
                if state != b"Z" or threads > 1:
                    children[int(parent)].append(int(entry.name))
    return children


def _cannot_start(name: str, error: OSError) -> LaunchError:
    if error.errno == errno.ENOENT:
        if "/" in name and Path(name).exists():
            cause = "the interpreter that it names is missing (does its #! line end in CRLF?)"
        elif Path(name).is_file():
            cause = f"command not found; did you mean ./{name}?"
        else:
            cause = "no such file" if "/" in name else "command not found"
        return LaunchError(f"cannot start {name}: {cause}", 127)
    hint = " (a script needs a #! line)" if error.errno == errno.ENOEXEC else ""
    return LaunchError(f"cannot start {name}: {error.strerror}{hint}", 126)
