"""A view's share of the window, as renderer/replay/decompose/api.h declares it."""

import ctypes
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glwall.protocol.codec.pixels import PixelRect
from glwall.renderer.helpers.assignment import ALL, Task
from glwall.renderer.native import c_api
from glwall.renderer.native.bindings import library
from glwall.renderer.views.view import View

NEVER = (1 << 63) - 1

FALLBACK_REASONS: dict[int, str] = {
    c_api.FALLBACK_NONE: "",
    c_api.FALLBACK_STORES: "a shader that draws in the window may also write to a buffer or an image",
    c_api.FALLBACK_FRONT: "the program uses the front buffer of a double-buffered window",
    c_api.FALLBACK_READS: "the program copies from its window on an angled or stereo screen",
    c_api.FALLBACK_STENCIL: "the program uses the stencil buffer",
    c_api.FALLBACK_FORMAT: "the window's samples, depth or colours, or the driver, do not suit this mode",
    c_api.FALLBACK_ORDER: "opaque and order-dependent draws alternate too often",
}


class ViewTask:
    def __init__(self, view: View, index: int, compose: Callable[["ViewTask", int, range, bool], bool]) -> None:
        """`compose` gets a run's mark, the helpers that drew in it, and whether the later of equal depths wins."""
        self.handle = view.handle
        self.eye = view.eye_view.eye
        self.index = index
        self.state = c_api.Share(whole_since=NEVER, is_right=True)
        self.state.compose = c_api.ComposeCallback(
            lambda mark, first, last, wins: compose(self, mark, range(first, last + 1), wins)
        )
        view.share = self  # C holds the state's address
        self.assign(ALL)

    def assign(self, task: Task) -> None:
        state = self.state
        library.glwall_share(self.handle, state)
        self.task = task
        state.box[:], state.jitter[:] = task.region, task.jitter
        state.lane, state.lanes, state.rank, state.ranks = task.lane, task.lanes, task.rank, len(task.cuts)
        self._cuts = (ctypes.c_double * len(task.cuts))(*task.cuts)  # C holds the address
        state.cuts = ctypes.addressof(self._cuts)

    def verify_picture(self) -> None:
        library.glwall_verify_picture(self.handle)

    @property
    def whole(self) -> PixelRect:
        return PixelRect(0, 0, *self.state.size)

    def rect_of(self, task: Task) -> PixelRect | None:
        """As sort_first_box in sort_first.c."""
        sides = [*self.state.size] * 2
        x0, y0, x1, y1 = (
            side if edge == c_api.SHARE_SPAN else edge * side // c_api.SHARE_SPAN & ~1
            for edge, side in zip(task.region, sides, strict=True)
        )
        return PixelRect(x0, y0, x1 - x0, y1 - y0) if x0 < x1 and y0 < y1 else None

    def rows(self, task: Task) -> NDArray[np.intp]:
        return np.flatnonzero(np.arange(self.state.size[1]) // c_api.LANE_ROWS % task.lanes == task.lane)
