"""The program's window that is on the wall, and a connection to its X server."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from glwall.capture.layers.choice import Placed
from glwall.protocol.x_connection import open_display
from glwall.wall.layout.framing import NO_MARGINS
from glwall.wall.layout.geometry import Rect, Size

_BAND_BYTES = 256 << 10


class WindowUnreadable(Exception):
    """The text says why."""


class ProgramWindow:
    def __init__(self) -> None:
        self.id = 0  # X's; 0 before the first frame, or if the program draws in no X window
        self.size: Size = (0, 0)
        self.margins = NO_MARGINS
        self.under: Placed | None = None  # the top-level window, if its pixels are shown
        self.over: tuple[Placed, ...] = ()  # menus and dialogues, the lowest first
        self._display: Any = None

    @property
    def frame(self) -> Rect:
        """What is fitted to the wall, from the window's top left."""
        return self.margins.frame(self.size)

    def is_layer(self, top_level: int) -> bool:
        return any(placed.window.id == top_level for placed in self.over)

    def display(self) -> Any:
        """An Xlib.display.Display, opened at first use; None if the X server cannot be reached."""
        if self._display is None:
            with suppress(OSError):
                self._display = open_display()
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

    def copy(self) -> tuple[Size, bytes]:
        """Its pixels as RGBA, bottom row first. X copies only the window's own, and tells of any that it lacks."""
        if not self.id or (display := self.display()) is None:
            raise WindowUnreadable("it draws in no X window")
        from PIL import Image
        from Xlib import X, error

        window = display.create_resource_object("window", self.id)
        try:
            geometry, is_mapped = window.get_geometry(), window.get_attributes().map_state == X.IsViewable
            size = width, height = geometry.width, geometry.height
            if geometry.depth not in (24, 32) or size != self.size or not is_mapped:
                raise WindowUnreadable("its window is hidden, has been resized, or has other than 8 bits a colour")
            pixmap = window.create_pixmap(width, height, geometry.depth)
            context = pixmap.create_gc(graphics_exposures=True, subwindow_mode=X.ClipByChildren)
            pixmap.copy_area(context, window, 0, 0, width, height, 0, 0)
            rows = max(1, _BAND_BYTES // (4 * width))
            bands = [
                pixmap.get_image(0, y, width, min(rows, height - y), X.ZPixmap, 0xFFFFFFFF).data
                for y in range(0, height, rows)
            ]
            context.free()
            pixmap.free()
            events = [display.next_event() for _ in range(display.pending_events())]
        except (error.XError, error.ConnectionClosedError):
            raise WindowUnreadable("its window is gone") from None
        if any(event.type == X.GraphicsExpose for event in events):
            raise WindowUnreadable("its window is covered, or partly off the head node's screen")
        return size, Image.frombytes("RGB", size, b"".join(bands), "raw", "BGRX", 0, -1).convert("RGBA").tobytes()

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
