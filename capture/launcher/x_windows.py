"""What the X server knows about a window that the program draws in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from glwall.capture.layers.choice import Kind
from glwall.capture.layers.window_hints import kind_of, read_property, title_of, transient_for
from glwall.wall.layout.geometry import Size

_LONGEST_SIDE = 32767
# From EWMH.
_SIZED_STATES = ("MAXIMIZED_VERT", "MAXIMIZED_HORZ", "FULLSCREEN")
_REMOVE_STATE = 0
_FROM_THE_USER = 2


@dataclass(frozen=True)
class Role:
    """Of the top-level window that a drawable lies in."""

    top_level: int = 0
    is_secondary: bool = False  # a dialogue, a splash screen, a menu or the like
    title: str = ""


class XWindows:
    """Each question costs round trips. A window may be gone at any time, and there may be no server."""

    def __init__(self, open_display: Callable[[], Any]) -> None:
        self._open_display = open_display

    def is_viewable(self, window_id: int) -> bool:
        return bool(self._ask(window_id, _is_viewable))

    def role(self, window_id: int) -> Role:
        return self._ask(window_id, _role) or Role()

    def expose(self, window_id: int) -> None:
        self._ask(window_id, _expose)

    def size(self, window_id: int) -> Size | None:
        size: Size | None = self._ask(window_id, _size)
        return size

    def grow(self, window_id: int, size: Size) -> None:
        """Asks that the window may have that size, which a window manager or a toolkit can refuse."""
        self._ask(window_id, partial(_grow, size))

    def _ask(self, window_id: int, question: Callable[[Any, Any], Any]) -> Any:
        if not window_id or (display := self._open_display()) is None:
            return None
        from Xlib import error

        try:
            return question(display, display.create_resource_object("window", window_id))
        except (error.XError, error.ConnectionClosedError):
            return None


def _is_viewable(_display: Any, window: Any) -> bool:
    from Xlib import X

    return bool(window.get_attributes().map_state == X.IsViewable)


def _expose(display: Any, window: Any) -> None:
    from Xlib import X
    from Xlib.protocol.event import Expose

    size = window.get_geometry()
    window.send_event(Expose(window=window, x=0, y=0, width=size.width, height=size.height, count=0), X.ExposureMask)
    display.flush()


def _grow(size: Size, display: Any, window: Any) -> None:
    """A toolkit lays out its children itself, so it is the top-level window that grows."""
    from Xlib import X, Xatom
    from Xlib.protocol.event import ClientMessage

    top_level = _top_level(display, window)
    inner, outer = window.get_geometry(), top_level.get_geometry()
    # A window manager ignores the size that a maximised or full-screen window asks for, and holds any to its hints.
    for state in _SIZED_STATES:
        words = [_REMOVE_STATE, display.get_atom(f"_NET_WM_STATE_{state}"), 0, _FROM_THE_USER, 0]
        request = ClientMessage(window=top_level, client_type=display.get_atom("_NET_WM_STATE"), data=(32, words))
        outer.root.send_event(request, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
    top_level.delete_property(Xatom.WM_NORMAL_HINTS)
    width, height = outer.width + size[0] - inner.width, outer.height + size[1] - inner.height
    top_level.configure(width=min(max(width, 1), _LONGEST_SIDE), height=min(max(height, 1), _LONGEST_SIDE))
    display.flush()


def _size(_display: Any, window: Any) -> Size:
    geometry = window.get_geometry()
    return geometry.width, geometry.height


def _top_level(display: Any, window: Any) -> Any:
    """A window manager puts its frame around a top-level window, and marks that window with WM_STATE."""
    while not read_property(display, window, "WM_STATE", 32):
        tree = window.query_tree()
        if tree.parent in (tree.root, 0):
            break
        window = tree.parent
    return window


def _role(display: Any, window: Any) -> Role:
    window = _top_level(display, window)
    kind = kind_of(display, window, window.get_attributes().override_redirect, bool(transient_for(display, window)))
    return Role(window.id, kind is not Kind.MAIN, title_of(display, window))
