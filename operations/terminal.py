"""Keys typed at a terminal, one at a time."""

import os
import re
import select
import termios
import tty
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self

_ARROWS = {b"A": "up", b"B": "down", b"C": "right", b"D": "left"}
_KEY = re.compile(rb"\x1b[\[O](?P<modifiers>[^@-~]*)(?P<final>[@-~])|(?P<letter>[^\x1b])|\x1b(?=[^\[O])")


class Key(NamedTuple):
    name: str  # a lower-case letter, or a direction
    is_shifted: bool = False


class Terminal:
    """Reads standard input, which may also be a pipe. A background job leaves its terminal alone."""

    def __enter__(self) -> Self:
        self._unread, self._settings, self._is_open = b"", None, True
        if os.isatty(0):
            with suppress(OSError):  # not our controlling terminal, so job control does not apply
                self._is_open = os.tcgetpgrp(0) == os.getpgrp()
            if self._is_open:
                self._settings = termios.tcgetattr(0)
                tty.setcbreak(0, termios.TCSANOW)
        return self

    def __exit__(self, *_: object) -> None:
        if self._settings:
            with suppress(termios.error):  # it has been closed
                termios.tcsetattr(0, termios.TCSANOW, self._settings)

    def keys(self) -> Iterator[Key]:
        if self._is_open and select.select([0], [], [], 0)[0]:
            try:
                data = os.read(0, 4096)
            except OSError:
                data = b""
            self._unread, self._is_open = self._unread + data, bool(data)
        while match := _KEY.match(self._unread):  # half of an arrow's sequence waits for the rest
            self._unread = self._unread[match.end() :]
            if match["letter"]:
                yield Key(match["letter"].decode("latin-1").lower())
            elif arrow := _ARROWS.get((match["final"] or b"").upper()):
                yield Key(arrow, match["modifiers"].endswith(b";2") or match["final"].islower())  # xterm, rxvt
