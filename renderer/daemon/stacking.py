"""Puts the shows' windows in order. X maps a new window on top, which is wrong for a show that is rejoined."""

import threading
from collections.abc import Sequence
from contextlib import closing, suppress

from glwall.protocol.x_connection import open_display

_turn = threading.Lock()


def raise_in_order(handles: Sequence[int]) -> None:
    """In a thread, as the X server may hang."""
    threading.Thread(target=_raise, args=(list(handles),), name="stacking", daemon=True).start()


def _raise(handles: list[int]) -> None:
    from Xlib import X, error

    with _turn, suppress(error.ConnectionClosedError, OSError), closing(open_display()) as server:
        server.grab_server()
        for handle in handles:
            server.create_resource_object("window", handle).configure(stack_mode=X.Above)
        server.ungrab_server()
        server.sync()
