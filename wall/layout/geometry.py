"""Where screens lie on the canvas, and where the program's window lands on it.

Workers import this at every show's start, so it uses the standard library alone.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from glwall.wall.layout.outputs import (
    Output,
    Profile,
    ProjectionPlane,
    Stereo,
    Viewer,
    as_json,
    facet_from,
    output_from,
    profile_from,
    viewer_from,
)
from glwall.wall.layout.rects import MAX_CANVAS_SIDE as MAX_CANVAS_SIDE
from glwall.wall.layout.rects import MAX_SCREEN_SIDE as MAX_SCREEN_SIDE
from glwall.wall.layout.rects import Rect as Rect
from glwall.wall.layout.rects import Size as Size
from glwall.wall.layout.teams import Team, team_from

MAX_SCREENS = 4096
MAX_MONITOR = 255

# Drawing a quarter more pixels than are seen is cheaper than replaying every call a second time.
_MAX_BOX_TO_SCREENS = 1.25


class Fit(StrEnum):
    CONTAIN = "contain"
    COVER = "cover"
    STRETCH = "stretch"
    NATIVE = "native"


class Sharpness(StrEnum):
    """How much of each render target a node draws at the wall's resolution."""

    AUTO = "auto"
    OFF = "off"
    ON = "on"
    TILE = "tile"


class Arrangement(NamedTuple):
    canvas: Size
    picture: Rect  # where the program's window lands; it overhangs the canvas for Fit.COVER
    screens: tuple[Rect, ...]
    at: Rect | None = None  # the show's part of the canvas, if it has not all of it

    @property
    def shown(self) -> Rect:
        """The picture, less what overhangs that part."""
        return (self.at and overlap(self.at, self.picture)) or self.picture


def bounding_box(rects: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*((r.x, r.y, r.right, r.bottom) for r in rects), strict=True)
    return Rect(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def overlap(a: Rect, b: Rect) -> Rect | None:
    x, y = max(a.x, b.x), max(a.y, b.y)
    width, height = min(a.right, b.right) - x, min(a.bottom, b.bottom) - y
    return Rect(x, y, width, height) if width > 0 and height > 0 else None


def close_gaps(screens: Sequence[Rect]) -> list[Rect]:
    """Takes out every column and row of pixels that crosses no screen."""
    moved: list[dict[int, int]] = [{}, {}]
    for axis in (0, 1):
        covered_to = removed = min(screen[axis] for screen in screens)
        for start, length in sorted((screen[axis], screen[2 + axis]) for screen in screens):
            removed += max(0, start - covered_to)
            covered_to = max(covered_to, start + length)
            moved[axis][start] = start - removed
    return [screen._replace(x=moved[0][screen.x], y=moved[1][screen.y]) for screen in screens]


def fit_window(window: Size, canvas: Size, fit: Fit) -> Rect:
    """Centres the window on the canvas. NATIVE is CONTAIN here: the shim has already resized the window."""
    width, height = canvas
    if fit is not Fit.STRETCH:
        window_is_wider = window[0] * height > window[1] * width
        if window_is_wider != (fit is Fit.COVER):
            height = max(1, round(width * window[1] / window[0]))
        else:
            width = max(1, round(height * window[0] / window[1]))
    return Rect((canvas[0] - width) // 2, (canvas[1] - height) // 2, width, height)


def quarters(window: Size) -> tuple[Rect, ...]:
    """Cuts a window 2x2, row by row. Halves of a one-pixel side coincide, so that no screen is empty."""
    columns, rows = (((0, max(1, side // 2)), (side // 2, side - side // 2)) for side in window)
    return tuple(Rect(x, y, width, height) for y, height in rows for x, width in columns)


@dataclass(frozen=True)
class NodeLayout:
    """One node's share of the wall. `NodeLayout()` is the default wall: the program's window, cut 2x2."""

    canvas: Size | None = None
    screens: tuple[Rect, ...] = ()
    monitors: tuple[int | str | None, ...] = ()  # for each screen: an index, an output's name, or no wish
    fit: Fit = Fit.CONTAIN
    sharpness: Sharpness = Sharpness.AUTO
    outputs: tuple[Output, ...] = ()  # one for each screen, or none if all are plain
    viewer: Viewer = Viewer()  # noqa: RUF009 (a tuple)
    profile: Profile = Profile()  # noqa: RUF009
    takes_input: bool = False
    front: ProjectionPlane | None = None  # the whole front plane of an angled wall, whichever node shows it
    team: Team | None = None  # if it has helpers or is one; a helper has its owner's screens, and no windows
    device: int | str | None = None  # an EGL device's index, or a DRM path
    at: Rect | None = None  # the show's part of the canvas
    finds_view: bool = False  # for GLWALL_SHOW=view

    @property
    def helps(self) -> str | None:
        return self.team.owner if self.team and self.team.own else None

    @property
    def native_size(self) -> Size | None:
        """The size that Fit.NATIVE gives the program's window."""
        if self.at:
            return self.at[2:]
        return self.front.size if self.front else self.canvas

    @property
    def screen_count(self) -> int:
        return 4 if self.canvas is None else len(self.screens)

    def arrange(self, window: Size) -> Arrangement:
        window = (max(1, window[0]), max(1, window[1]))
        if self.canvas is None:
            return Arrangement(window, Rect(0, 0, *window), quarters(window))
        at = self.at or Rect(0, 0, *self.canvas)
        x, y, width, height = fit_window(window, at[2:], self.fit)
        return Arrangement(self.canvas, Rect(at.x + x, at.y + y, width, height), self.screens, self.at)

    def groups(self, max_side: int) -> list[list[int]]:
        """Indices of the screens to draw together, as one bounding box no longer than `max_side`."""
        if self.canvas is None:
            return [[index] for index in range(self.screen_count)]
        groups, pending = [], [list(range(len(self.screens)))]
        while pending:
            group = pending.pop()
            box = bounding_box(self.screens[index] for index in group)
            seen = sum(self.screens[index].area for index in group)
            if len(group) == 1 or (max(box.width, box.height) <= max_side and box.area <= _MAX_BOX_TO_SCREENS * seen):
                groups.append(sorted(group))
            else:
                too_long = [axis for axis in (0, 1) if box[2 + axis] > max_side]
                pending += min(self._best_cut(group, axis) for axis in too_long or (0, 1))[1]
        return sorted(groups)

    def _best_cut(self, group: list[int], axis: int) -> tuple[int, list[list[int]]]:
        """The two parts along `axis` whose boxes cover least, after the area that they cover."""
        order = sorted(group, key=lambda index: (self.screens[index][axis], self.screens[index][1 - axis]))
        before, after = (
            list(accumulate((self.screens[index] for index in run), lambda a, b: bounding_box((a, b))))
            for run in (order, order[::-1])
        )
        area, _, cut = min(
            (before[cut - 1].area + after[-cut - 1].area, abs(2 * cut - len(order)), cut)
            for cut in range(1, len(order))
        )
        return area, [order[:cut], order[cut:]]

    def to_json(self) -> str:
        return json.dumps(vars(self), default=as_json)

    @classmethod
    def from_json(cls, text: str | bytes) -> NodeLayout:
        """Raises ValueError for anything that `to_json` of a valid wall cannot have written."""
        try:
            fields = json.loads(text)
            canvas = None if fields["canvas"] is None else tuple(fields["canvas"])
            screens = tuple(Rect(*screen) for screen in fields["screens"])
            layout = cls(
                canvas,
                screens,
                tuple(fields["monitors"]),
                Fit(fields["fit"]),
                Sharpness(fields["sharpness"]),
                tuple(map(output_from, fields["outputs"])),
                viewer_from(fields["viewer"]),
                profile_from(fields["profile"]),
                fields["takes_input"],
                facet_from(fields["front"]),
                team_from(fields["team"]),
                fields["device"],
                None if fields["at"] is None else Rect(*fields["at"]),
                finds_view=fields["finds_view"] is True,
            )
        except (KeyError, TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"malformed layout: {error!r}") from None
        if not layout._is_valid():
            raise ValueError("malformed layout: a canvas, screen or monitor is out of range")
        return layout

    def _is_valid(self) -> bool:
        if type(self.takes_input) is not bool or len(self.outputs) not in (0, len(self.screens)):
            return False
        if type(self.device) not in (int, str, type(None)) or "\0" in str(self.device):
            return False
        places = [output.facet.place[2:] for output in self.outputs if output.facet]
        if places != ([screen[2:] for screen in self.screens] if self.front else []):
            return False
        if self.at is not None and not (
            self.canvas
            and not self.front
            and all(_within(part, i // 2, MAX_CANVAS_SIDE) for i, part in enumerate(self.at))
        ):
            return False
        if self.canvas is None:
            return not self.screens and not self.monitors
        return (
            len(self.canvas) == 2
            and all(_within(side, 1, MAX_CANVAS_SIDE) for side in self.canvas)
            and 1 <= len(self.screens) <= MAX_SCREENS
            and len(self.monitors) in (0, len(self.screens))
            and all(m is None or isinstance(m, str) or _within(m, 0, MAX_MONITOR) for m in self.monitors)
            and all(
                _within(screen[2 + axis], 1, MAX_SCREEN_SIDE)
                and _within(screen[axis], 0, self.canvas[axis] - screen[2 + axis])
                for screen in self.screens
                for axis in (0, 1)
            )
            and (self.at is None or any(overlap(self.at, screen) for screen in self.screens))
        )


def has_stereo(layouts: Mapping[str, NodeLayout]) -> bool:
    return any(output.stereo is not Stereo.MONO for layout in layouts.values() for output in layout.outputs)


def helpers_of(layouts: Mapping[str, NodeLayout]) -> dict[str, str]:
    """The owner of each."""
    return {name: layout.helps for name, layout in layouts.items() if layout.helps}


def _within(value: object, lowest: int, highest: int) -> bool:
    return type(value) is int and lowest <= value <= highest
