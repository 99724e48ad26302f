"""Keeps track of the top-level windows that the program's processes have made, and of no others."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from Xlib import X, error
from Xlib.ext import res

from glwall.capture.layers.choice import TopLevel
from glwall.capture.layers.window_hints import TITLE_PROPERTIES, kind_of, title_of, transient_for
from glwall.wall.layout.geometry import Rect

_DEEPEST_IN_FRAME = 3  # below the root: KWin has a frame and a wrapper
_CHANGES = (X.MapNotify, X.UnmapNotify, X.ConfigureNotify, X.ReparentNotify, X.DestroyNotify, X.CirculateNotify)


def process_of(display: Any, resource: int) -> int | None:
    """As the X server sees the connection that made it. Unlike _NET_WM_PID, a client cannot choose this."""
    found = display.res_query_client_ids([{"client": resource, "mask": res.LocalClientPIDMask}]).ids
    return next((int(each.value[0]) for each in found if each.value), None)


def shares_process_ids(display: Any) -> bool:
    """Not across a network or the edge of a container, where the server's numbers name other processes here."""
    return process_of(display, display.display.info.resource_id_base) == os.getpid()


class OwnWindows:
    """Give it every event. X is asked nothing while no window opens or changes."""

    def __init__(self, display: Any, is_member: Callable[[int], bool], follows_titles: bool) -> None:
        self.has_changed = True
        self._display = display
        self._is_member = is_member
        self._root = display.screen().root
        self._titles = [display.get_atom(name) for name in TITLE_PROPERTIES]
        self._events = X.StructureNotifyMask | X.PropertyChangeMask * follows_titles
        self._counter = count()
        self._epochs: dict[int, int] = {}  # has all of the program's windows
        self._unmapped: set[int] = set()
        self._seen: dict[int, TopLevel] = {}
        self._watched = 0
        self._root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self._search(self._root, _DEEPEST_IN_FRAME)

    def is_own(self, window_id: int) -> bool:
        process = process_of(self._display, window_id)
        return process is not None and self._is_member(process)

    def take(self, event: Any) -> None:
        if event.type == X.CreateNotify:
            with suppress(error.XError):
                self._adopt(event.window)
        elif event.type == X.PropertyNotify:
            self.has_changed |= event.atom in self._titles
        elif event.type == self._display.extension_event.ShapeNotify:
            self._renew(event.affected_window.id)
        elif event.type in _CHANGES:
            self._take_change(event, event.window.id)

    def look(self) -> list[TopLevel]:
        """Those that are on the screen, the lowest first."""
        self.has_changed = False
        self._seen = {}
        for window_id in self._epochs.keys() - self._unmapped:
            with suppress(error.XError):  # news of its end is on the way
                if window := self._describe(window_id):
                    self._seen[window_id] = window
        order = {child.id: index for index, child in enumerate(self._root.query_tree().children)}
        return sorted(self._seen.values(), key=lambda window: order.get(window.frame, -1))

    def locate(self, window_id: int) -> tuple[Rect, list[int]] | None:
        """Any window's place on the screen, and its line from itself up to the root's child. None once it is gone."""
        window = self._display.create_resource_object("window", window_id)
        if window_id not in (self._watched, self._root.id, *self._epochs):
            self._watched = window_id
            window.change_attributes(event_mask=X.StructureNotifyMask)
        try:
            return self._rect(window), self._line(window)
        except error.XError:
            return None

    def _search(self, parent: Any, depth: int) -> None:
        for child in parent.query_tree().children:
            with suppress(error.XError):
                if not self._adopt(child) and depth > 1:
                    self._search(child, depth - 1)

    def _adopt(self, window: Any) -> bool:
        if not self.is_own(window.id):
            return False
        window.change_attributes(event_mask=self._events)
        window.shape_select_input(1)
        self._epochs[window.id] = next(self._counter)
        self.has_changed = True
        return True

    def _renew(self, window_id: int) -> None:
        if window_id in self._epochs:
            self._epochs[window_id] = next(self._counter)
            self.has_changed = True

    def _take_change(self, event: Any, window_id: int) -> None:
        if window_id not in self._epochs:
            self._take_foreign_change(event, window_id)
            return
        self.has_changed = True
        seen = self._seen.get(window_id)
        if event.type == X.DestroyNotify:
            del self._epochs[window_id]
            self._unmapped.discard(window_id)
        elif event.type == X.UnmapNotify and not event.send_event:
            self._unmapped.add(window_id)
        elif event.type == X.MapNotify:
            self._unmapped.discard(window_id)
            self._renew(window_id)
        elif event.type == X.ConfigureNotify and seen and (event.width, event.height) != seen.rect[2:]:
            self._renew(window_id)

    def _take_foreign_change(self, event: Any, window_id: int) -> None:
        """It may be a window manager's frame around one of ours."""
        framed = [window.id for window in self._seen.values() if window.frame == window_id]
        self.has_changed |= bool(framed) or window_id == self._watched or event.type == X.MapNotify
        if event.type == X.MapNotify:
            for each in framed:
                self._renew(each)

    def _describe(self, window_id: int) -> TopLevel | None:
        window = self._display.create_resource_object("window", window_id)
        attributes = window.get_attributes()
        if attributes.map_state != X.IsViewable or attributes.win_class != X.InputOutput:
            return None
        line, rect = self._line(window), self._rect(window)
        if any(above in self._epochs for above in line[1:]) or min(rect[2:]) <= 1:
            return None
        served = transient_for(self._display, window)
        kind = kind_of(self._display, window, attributes.override_redirect, bool(served))
        title = title_of(self._display, window)
        return TopLevel(window_id, kind, rect, served, title, line[-1], self._epochs[window_id])

    def _rect(self, window: Any) -> Rect:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Rect(corner.x, corner.y, size.width, size.height)

    def _line(self, window: Any) -> list[int]:
        line = [window.id]
        while (tree := window.query_tree()).parent not in (tree.root, 0):
            window = tree.parent
            line.append(window.id)
        return line
