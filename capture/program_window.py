"""The program's window that is on the wall, and a connection to its X server."""

from __future__ import annotations

from contextlib import redirect_stdout, suppress
from typing import Any

from glwall.wall.geometry import Size


class ProgramWindow:
    def __init__(self) -> None:
        self.id = 0  # X's; 0 before the first frame, or if the program draws in no X window
        self.size: Size = (0, 0)
        self._display: Any = None

    def display(self) -> Any:
        """An Xlib.display.Display, opened at first use; None if the X server cannot be reached."""
        if self._display is None:
            from Xlib import display, error

            # Xlib prints warnings, and standard output is the program's.
            with suppress(error.DisplayError, error.ConnectionClosedError, OSError), redirect_stdout(None):
                self._display = display.Display()
                self._display.set_error_handler(lambda *_: None)  # the window may be gone at any time
        return self._display

    def expose(self) -> None:
        """Makes a program that draws only on demand draw a frame."""
        if not self.id or (display := self.display()) is None:
            return
        from Xlib import X, error
        from Xlib.protocol.event import Expose

        window = display.create_resource_object("window", self.id)
        width, height = self.size
        try:
            window.send_event(Expose(window=window, x=0, y=0, width=width, height=height, count=0), X.ExposureMask)
            display.flush()
        except error.ConnectionClosedError:
            self._display = None

    def resize(self, size: Size) -> None:
        if not self.id or (display := self.display()) is None:
            return
        from Xlib import error

        try:
            display.create_resource_object("window", self.id).configure(width=size[0], height=size[1])
            display.flush()
        except error.ConnectionClosedError:
            self._display = None

    def close(self) -> None:
        if self._display is not None:
            from Xlib import error

            with suppress(error.ConnectionClosedError):
                self._display.close()
            self._display = None
