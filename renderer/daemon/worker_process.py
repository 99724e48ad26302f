"""Starts worker processes and talks to them. renderer/worker/__main__.py is the other end."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from glwall.protocol.log import is_logging
from glwall.protocol.memory_files import memory_file
from glwall.protocol.prctl import adopt_orphans

# Left to choose, pyGLFW starts a process to try each library, and in a Wayland session takes one without X11.
_GLFW = find_spec("glfw")
_X11_GLFW = str(Path(_GLFW.origin).with_name("x11") / "libglfw.so") if _GLFW and _GLFW.origin else ""

# Drivers free and allocate megabytes in every frame. Left to itself, malloc would fault them in afresh, page by page.
_MALLOC_TUNING = ":".join(
    f"glibc.malloc.{name}={value}"
    for name, value in {
        "mmap_threshold": 32 << 20,
        "trim_threshold": 128 << 20,
        "top_pad": 8 << 20,
        "hugetlb": 1,
    }.items()
)

_LONGEST_REASON = 1000
_UNCLAIMED_SECONDS = 1.0

_log = logging.getLogger(__name__)
# With its thread, Mesa's null driver overruns a pool, and mostly crashes, at a glBufferSubData to a buffer in use.
_DRIVER_MENDS = {"GALLIUM_THREAD": "0"} if os.environ.get("GALLIUM_NOOP") else {}


class WorkerTask(StrEnum):
    BLANK = "blank"  # keep the idle screen up
    SHOW = "show"  # serve the head node on the socket that comes with the job
    LOCAL = "local"  # wait for one head node on the socket that comes with the job, and serve it


class WorkerEvent(StrEnum):
    BORN = "born"  # a successor's process id; `Worker` keeps this to itself
    UP = "up"  # its windows cover the screens; with facts about the node, as JSON
    MONITORS = "monitors"  # those of the facts that are about monitors, anew
    SHOWN = "shown"  # its first frame is on the screens
    OVER = "over"  # the show has ended
    CUT_OFF = "cut off"  # the show has ended for this node alone, or without a goodbye
    FIGURES = "figures"  # the head node's, as JSON
    FAILED = "failed"


class WorkerOrder(StrEnum):
    FIGURES = "figures"  # fetch the head node's
    END = "end"  # tell the head node to end its show, and why
    BLACK = "black"  # in place of the picture that it keeps up


def _start(control: socket.socket, headless: bool) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "glwall.renderer.worker", str(control.fileno())]
    # In a session of its own, a worker does not get the terminal's Ctrl-C: its parent decides when it ends.
    return subprocess.Popen(
        command + ["--headless"] * headless + ["--verbose"] * is_logging(),
        env={"GLIBC_TUNABLES": _MALLOC_TUNING, "PYGLFW_LIBRARY": _X11_GLFW, **_DRIVER_MENDS, **os.environ},
        stdin=subprocess.DEVNULL,
        stdout=2,
        pass_fds=[control.fileno()],
        start_new_session=True,
    )


class _Adopted:
    """A child that another worker forked, with as much of Popen's interface as is needed."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._status: int | None = None

    def kill(self) -> None:
        if self._status is None:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        if self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self._status


class Orphans:
    """A process that adopts spares adopts whatever else its workers leave, and must wait for those too."""

    def __init__(self) -> None:
        self._zombie, self._seen_at = 0, 0.0

    def reap(self, workers: Iterable["Worker"], now: float) -> None:
        """Call it now and then. A child that someone else waits for is gone long before it would be taken."""
        with suppress(ChildProcessError):
            ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            pid = ended.si_pid if ended else 0
            if pid != self._zombie:
                self._zombie, self._seen_at = pid, now
            elif pid and now - self._seen_at >= _UNCLAIMED_SECONDS and all(pid != each.pid for each in workers):
                os.waitpid(pid, os.WNOHANG)


class Worker:
    """A process that loads everything and then waits for one job. It dies with the thread that started it."""

    def __init__(self, headless: bool, predecessor: "Worker | None" = None) -> None:
        """The process is a new one, or the copy that `predecessor` will make of itself when it gets its job."""
        self.is_headless = headless
        self._control, theirs = socket.socketpair()
        self._unread = b""
        self._process: subprocess.Popen[bytes] | _Adopted | None = None
        self._successor: socket.socket | None = None  # its end of the control socket
        if predecessor:
            adopt_orphans()
            predecessor._successor = theirs
        else:
            with theirs:
                self._process = _start(theirs, headless)

    @property
    def pid(self) -> int:
        """0 for a successor that has not been heard from."""
        return self._process.pid if self._process else 0

    def fileno(self) -> int:
        return self._control.fileno()

    def assign(self, task: WorkerTask, connection: socket.socket | None, **job: Any) -> None:
        """The job goes in a file, so that however long it is, this does not wait for the worker."""
        _log.info("worker %d gets the task %s", self.pid, task)
        sockets = {name: each for name, each in (("connection", connection), ("successor", self._successor)) if each}
        with os.fdopen(memory_file("glwall-job"), "wb") as file:
            file.write(json.dumps({"task": task, "sockets": [*sockets], **job}).encode())
            file.flush()
            fds = [file.fileno(), *(each.fileno() for each in sockets.values())]
            with suppress(OSError):  # a worker that has died is noticed by `take_events`
                socket.send_fds(self._control, [b" "], fds, socket.MSG_NOSIGNAL)
        if self._successor:
            self._successor.close()

    def ask_figures(self) -> None:
        self._order(WorkerOrder.FIGURES)

    def ask_to_end(self, why: str) -> None:
        self._order(WorkerOrder.END, why[:_LONGEST_REASON])

    def ask_for_black(self) -> None:
        self._order(WorkerOrder.BLACK)

    def _order(self, order: WorkerOrder, text: str = "") -> None:
        with suppress(OSError):
            self._control.send(json.dumps([order, text]).encode() + b"\n", socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)

    def take_events(self) -> list[tuple[WorkerEvent, str]] | None:
        """Blocks unless `fileno` is readable. None means that the process has ended."""
        try:
            data = self._control.recv(1 << 16)
        except ConnectionResetError:
            return None
        *lines, self._unread = (self._unread + data).split(b"\n")
        events = [(WorkerEvent(event), text) for event, text in map(json.loads, lines)]
        if events and events[0][0] is WorkerEvent.BORN and self._process is None:
            self._process = _Adopted(int(events.pop(0)[1]))
        return events if data else None

    def cause_of_death(self) -> str:
        if self._process is None:
            return "its renderer did not start"
        status = self._process.wait()
        if status < 0:
            return f"its renderer was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"its renderer exited with status {status}"

    def kill(self) -> None:
        """A worker has nothing to save, and one that is stuck in a driver would heed nothing milder."""
        if self._process is None and self.fileno() >= 0:
            self._control.shutdown(socket.SHUT_RD)  # a successor has named itself by now, or fails to and ends
            self.take_events()
        _log.debug("worker %d is ended", self.pid)
        if self._process:
            self._process.kill()

    def close(self) -> None:
        self.kill()
        if self._process:
            self._process.wait()
        self._control.close()
