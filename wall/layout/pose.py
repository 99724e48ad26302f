"""Where the viewer's head is, as the head node tells the nodes, and the frustum from an eye through a plane.

Workers import this at every show's start, so it uses the standard library alone.
"""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

from glwall.wall.layout.outputs import MAX_METRES, Corners, Point
from glwall.wall.layout.vectors import cross, dot, minus, times

Row = tuple[float, float, float, float]

_PAYLOAD = struct.Struct("<7d")
_NEAREST = 0.01  # metres; an eye in or behind a plane has no frustum through it


class Pose(NamedTuple):
    """The point between the eyes, in the room's metres, and the turn of a head that at rest looks along -z."""

    position: Point
    orientation: Row = (0.0, 0.0, 0.0, 1.0)  # a quaternion of any length but zero: x, y, z, w

    def to_bytes(self) -> bytes:
        return _PAYLOAD.pack(*self.position, *self.orientation)

    @classmethod
    def from_bytes(cls, payload: bytes) -> Pose:
        """Raises ValueError for anything that is not a pose in a room."""
        if len(payload) != _PAYLOAD.size:
            raise ValueError(f"a pose has {len(payload)} bytes, not {_PAYLOAD.size}")
        x, y, z, i, j, k, w = _PAYLOAD.unpack(payload)
        if not all(abs(part) <= 2 * MAX_METRES for part in (x, y, z)) or not 0 < math.hypot(i, j, k, w) < math.inf:
            raise ValueError("a pose is out of range")
        return cls((x, y, z), (i, j, k, w))

    def eye(self, rightwards: float) -> Point:
        """The point that lies so many metres towards the right ear."""
        length = math.hypot(*self.orientation)
        i, j, k, w = (part / length for part in self.orientation)
        x, y, z = self.position
        return (
            x + rightwards * (1 - 2 * (j * j + k * k)),
            y + rightwards * 2 * (i * j + k * w),
            z + rightwards * 2 * (i * k - j * w),
        )


def frustum(corners: Corners, eye: Point, camera: Point, units_per_metre: float) -> tuple[Row, Row, Row]:
    """The rows that give clip space's x, y and w for an eye that looks through the plane.

    They act on (right, up, ahead, 1) in the program's units, from a camera that stands at `camera` and looks along -z.
    """
    origin, right, top = corners
    across, up = minus(right, origin), minus(top, origin)
    normal = cross(up, across)
    ahead = times(normal, 1 / math.hypot(*normal))
    to_origin = minus(origin, eye)
    distance = max(dot(to_origin, ahead), _NEAREST)

    def axis(edge: Point, other: Point) -> Point:
        dual = cross(other, ahead)  # measures along `edge` even if the corners are not quite square
        dual = times(dual, 2 / dot(dual, edge))
        return minus(times(dual, distance), times(ahead, 1 + dot(dual, to_origin)))

    def row(vector: Point) -> Row:
        return vector[0], vector[1], -vector[2], dot(vector, minus(camera, eye)) * units_per_metre

    return row(axis(across, up)), row(axis(up, across)), row(ahead)
