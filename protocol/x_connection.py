"""Connects to this machine's X server."""

import threading
from contextlib import redirect_stdout
from typing import Any

_connecting = threading.Lock()  # standard output is replaced meanwhile, for all threads


def open_display() -> Any:
    """An Xlib.display.Display, or ConnectionError. It ignores errors with no reply, as a window may go at any time."""
    with _connecting, redirect_stdout(None):  # Xlib prints warnings, and standard output may be the program's
        from Xlib import display, error

        try:
            opened = display.Display()
        except (error.DisplayError, error.ConnectionClosedError, OSError) as problem:
            raise ConnectionError(str(problem)) from None
    opened.set_error_handler(lambda *_: None)
    return opened
