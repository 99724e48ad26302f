"""Rectangles in space."""

from __future__ import annotations

import math
from typing import NamedTuple

from glwall.wall.layout.outputs import Corners, Point
from glwall.wall.layout.vectors import cross, dot, minus, moved, unit
from glwall.wall.problems import Unusable

_SHORTEST = 0.001  # metres
_MAX_SKEW = 2  # degrees; a centimetre's error on a side of 30 cm


class Plane(NamedTuple):
    origin: Point  # the lower left corner
    across: Point
    up: Point
    width: float
    height: float

    @classmethod
    def through(cls, corners: Corners) -> Plane:
        """Keeps the lower edge, and squares the left edge to it. Raises Unusable."""
        origin, right, top = corners
        if min(math.dist(origin, right), math.dist(origin, top), math.dist(right, top)) < _SHORTEST:
            raise Unusable("two of the corners are at the same place")
        across, side = unit(minus(right, origin)), minus(top, origin)
        angle = math.degrees(math.acos(max(-1, min(1, dot(across, unit(side))))))
        if not _MAX_SKEW < angle < 180 - _MAX_SKEW:
            raise Unusable("the three corners are in one line")
        if abs(angle - 90) > _MAX_SKEW:
            raise Unusable(
                f"the edges meet at {angle:.1f} degrees, and a screen's must be within {_MAX_SKEW} of 90; "
                "the order is lower left, lower right, upper left"
            )
        side = moved(side, across, -dot(side, across))
        return cls(origin, across, unit(side), math.dist(origin, right), math.hypot(*side))

    @property
    def normal(self) -> Point:
        """Out of the side that shows the picture."""
        return cross(self.across, self.up)

    @property
    def centre(self) -> Point:
        return self.at(self.width / 2, self.height / 2)

    @property
    def corners(self) -> Corners:
        return self.origin, self.at(self.width, 0), self.at(0, self.height)

    def at(self, x: float, y: float) -> Point:
        return moved(moved(self.origin, self.across, x), self.up, y)

    def measure(self, point: Point) -> Point:
        """How far the point is to the right of, above and before the lower left corner."""
        offset = minus(point, self.origin)
        return dot(offset, self.across), dot(offset, self.up), dot(offset, self.normal)

    def check_seen_from(self, viewer: Point) -> None:
        distance = self.measure(viewer)[2]
        if abs(distance) < _SHORTEST:
            raise Unusable("the viewer is in the screen's plane, and would see only its edge; set viewer.position")
        if distance < 0:
            raise Unusable(
                "the viewer sees this screen from behind; give lower left, lower right and upper left as the viewer "
                "sees them, or set viewer.position"
            )
