"""Cuts a show's windows down to its part of the wall. X then lays the shows over each other, and routes input."""

from collections.abc import Sequence
from typing import Any

from Xlib import X
from Xlib.ext import shape

from glwall.protocol.x_connection import open_display
from glwall.renderer.errors import RendererError
from glwall.wall.layout.geometry import Rect

_RECTANGLES_IN_REQUEST = 16000


class WindowShapes:
    """They begin empty, and outside any window manager, which would stack and raise them as it liked."""

    def __init__(self, handles: Sequence[int]) -> None:
        try:
            self._display = open_display()
        except ConnectionError as problem:
            raise RendererError(f"cannot open the X display: {problem}") from None
        if not self._display.has_extension("SHAPE"):
            raise RendererError("its X server lacks the SHAPE extension, which --at and --replace need")
        self._windows: list[Any] = [self._display.create_resource_object("window", handle) for handle in handles]
        self._shapes: list[list[Rect] | None] = [[]] * len(handles)
        for window in self._windows:
            window.change_attributes(override_redirect=True)
            window.shape_rectangles(shape.SO.Set, shape.SK.Bounding, X.Unsorted, 0, 0, [])
        self._display.sync()

    def set(self, shapes: Sequence[list[Rect] | None]) -> None:
        """None is a whole window, which a driver can flip without a copy."""
        for window, old, new in zip(self._windows, self._shapes, shapes, strict=True):
            if new is None and old is not None:
                window.shape_mask(shape.SO.Set, shape.SK.Bounding, 0, 0, X.NONE)
            for start in range(0, len(new) or 1, _RECTANGLES_IN_REQUEST) if new is not None and new != old else ():
                some = [tuple(rect) for rect in (new or ())[start : start + _RECTANGLES_IN_REQUEST]]
                how = shape.SO.Union if start else shape.SO.Set
                window.shape_rectangles(how, shape.SK.Bounding, X.Unsorted, 0, 0, some)
        self._shapes = list(shapes)
        self._display.sync()

    def close(self) -> None:
        self._display.close()
