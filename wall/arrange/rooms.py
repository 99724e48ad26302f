"""The planes of an angled wall, and where its screens go in a screenshot."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from glwall.wall.arrange.flat import Glass, at_finest_pitch, side_by_side
from glwall.wall.file.screens import Screen
from glwall.wall.layout.geometry import Rect, Size, bounding_box, close_gaps
from glwall.wall.layout.outputs import Corners, Point, ProjectionPlane, Stereo
from glwall.wall.layout.planes import Plane
from glwall.wall.layout.vectors import dot, minus, unit
from glwall.wall.problems import Unusable, quote, suggest

_SAME_DIRECTION = math.cos(math.radians(1))
_SAME_PLANE = 0.005  # of a screen's diagonal


class Room(NamedTuple):
    canvas: Size
    rects: list[Rect]
    facets: list[ProjectionPlane]
    front: ProjectionPlane  # the whole front plane
    front_distance: float


def find_planes(screens: Sequence[Screen], corners: Sequence[Corners], viewer: Point) -> tuple[list[Plane], list[str]]:
    """Each screen's plane, unless there are problems."""
    planes, problems = [], []
    for screen, points in zip(screens, corners, strict=True):
        try:
            planes.append(Plane.through(points))
            planes[-1].check_seen_from(viewer)
        except Unusable as error:
            problems.append(f"{screen.where}, corners: {error}")
    return planes, problems


def named_screen(screens: Sequence[Screen], name: str) -> int:
    """A node's name stands for its first screen."""
    names = [screen.output.name for screen in screens] + [screen.node for screen in screens]
    if name not in names:
        raise Unusable(f"wall.front: no screen is called {quote(name)}; {suggest(name, dict.fromkeys(names))}")
    return names.index(name) % len(screens)


def lay_room(
    screens: Sequence[Screen], planes: Sequence[Plane], viewer: Point, named: int | None, bezels: bool
) -> Room:
    front = planes[named] if named is not None else max(planes, key=lambda plane: _frontness(plane, viewer))
    panes = {i: _pane(front, plane, screens[i].upright) for i, plane in enumerate(planes) if _coplanar(front, plane)}
    places = at_finest_pitch(list(panes.values()))
    places = places if bezels else close_gaps(places)
    size = bounding_box(places)[2:]
    left, right = min(pane.x for pane in panes.values()), max(pane.x + pane.width for pane in panes.values())
    top, bottom = -min(pane.y for pane in panes.values()), -max(pane.y + pane.height for pane in panes.values())
    whole = ProjectionPlane(
        (front.at(left, bottom), front.at(right, bottom), front.at(left, top)), size, Rect(0, 0, *size), True
    )

    facets = [
        ProjectionPlane(p.corners, s.upright, Rect(0, 0, *s.upright), False)
        for s, p in zip(screens, planes, strict=True)
    ]
    for index, place in zip(panes, places, strict=True):
        facets[index] = whole._replace(place=place)
    eyes_apart = {Stereo.LEFT, Stereo.RIGHT} <= {screen.output.stereo for screen in screens}
    if len(panes) == len(screens) and not eyes_apart:
        canvas, rects = size, places
    else:
        canvas, rects = side_by_side([facet.place[2:] for facet in facets])
    return Room(canvas, rects, facets, whole, front.measure(viewer)[2])


def _frontness(plane: Plane, viewer: Point) -> tuple[float, float]:
    """Of screens that face the same way, the one straight ahead wins."""
    return round(plane.normal[2], 4), round(-unit(minus(plane.centre, viewer))[2], 4)


def _coplanar(front: Plane, other: Plane) -> bool:
    slack = _SAME_PLANE * math.hypot(other.width, other.height)
    aligned = min(dot(front.across, other.across), dot(front.up, other.up)) > _SAME_DIRECTION
    return aligned and all(abs(front.measure(corner)[2]) <= slack for corner in other.corners)


def _pane(front: Plane, plane: Plane, resolution: Size) -> Glass:
    x, y, _ = front.measure(plane.centre)
    return Glass(x - plane.width / 2, -y - plane.height / 2, plane.width, plane.height, resolution)
