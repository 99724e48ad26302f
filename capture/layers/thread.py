"""Runs a Follower beside the launcher's loop, which must never wait for X."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

from glwall.capture.layers.updates import Facts, Update, Wishes
from glwall.protocol.x_connection import open_display

_SHORTEST_TURN = 1 / 60
_LONGEST_TURN = 0.2  # the pointer is polled
_SECONDS_TO_RETRY = 0.004


class FollowerThread:
    """Offers one update at a time, and makes `fd` readable until it is taken. Damage adds up meanwhile."""

    def __init__(self, wishes: Wishes, facts: Callable[[], Facts]) -> None:
        self.fd = os.eventfd(0, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
        self.offered: Update | None = None
        self.obstacle = ""  # why it cannot follow X
        self.has_window = False  # in its last turn
        self._wishes = wishes
        self._facts = facts
        self._remarks: SimpleQueue[str] = SimpleQueue()
        self._taken = threading.Event()
        self._afresh = threading.Event()
        self._stopping = threading.Event()
        self._closing = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="layers", daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def acknowledge(self) -> None:
        with suppress(BlockingIOError):
            os.eventfd_read(self.fd)

    def accept(self) -> None:
        self.offered = None
        self._taken.set()

    def begin_afresh(self) -> None:
        """The update after any that is on offer needs nothing from before."""
        self._afresh.set()

    def take_remark(self) -> str | None:
        try:
            return self._remarks.get_nowait()
        except Empty:
            return None

    def close(self) -> None:
        """The thread ends by itself, as X may keep it waiting."""
        with self._closing:
            self._stopping.set()
            os.close(self.fd)

    def _run(self) -> None:
        from Xlib import error

        from glwall.capture.layers.follower import CannotFollow

        try:
            with closing(open_display()) as display:
                self._follow(display)
        except CannotFollow as reason:
            self.obstacle = str(reason)
        except (error.ConnectionClosedError, ConnectionError):
            pass  # the program ends with its server, or needs none
        except Exception as fault:
            self._remarks.put(f"the program's X windows are no longer followed, after {fault!r}")
        self.has_window = False

    def _follow(self, display: Any) -> None:
        from Xlib import error

        from glwall.capture.layers.follower import Follower

        last = None
        with closing(Follower(display, self._wishes, self._remarks.put)) as follower:
            while not self._stopping.is_set():
                began = time.monotonic()
                if self._afresh.is_set():
                    self._afresh.clear()
                    follower.begin_afresh()
                with suppress(error.XError):  # a window may go at any time
                    update = follower.turn(self._facts(), began)
                    self.has_window = update is not None
                    if update and (update.payloads or (update.base, update.over) != last):
                        last = update.base, update.over
                        self._offer(update)
                display.flush()
                if not (follower.is_busy or self._afresh.is_set() or display.pending_events()):
                    select.select([display], [], [], _LONGEST_TURN)
                if (left := began + _SHORTEST_TURN - time.monotonic()) > 0:
                    time.sleep(left)

    def _offer(self, update: Update) -> None:
        self._taken.clear()
        self.offered = update
        while True:
            with self._closing:
                if self._stopping.is_set():
                    return
                os.eventfd_write(self.fd, 1)
            if self._taken.wait(_SECONDS_TO_RETRY):
                return
