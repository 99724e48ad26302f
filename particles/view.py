"""All that decides a frame. Rank 0 changes it, and every rank draws from the same copy."""

import math
from dataclasses import dataclass, field

import numpy as np

from glwall.particles.loading import Units
from glwall.particles.source import Array

Point = tuple[float, float, float]

FIELD_OF_VIEW = math.radians(35)  # across the narrower side

_NEAR = 1e-3  # of the distance to the target
_LARGEST = float(np.finfo(np.float32).max)


@dataclass
class Camera:
    """Orbits a target, with z up. Lengths are in the file's units, and angles in degrees."""

    azimuth: float = 25
    elevation: float = 18
    zoom: float = 1
    target: Point | None = None  # until `frame` has been called
    radius: float = 1  # of the sphere that fills the picture at a zoom of 1

    def frame(self, bounds: Array) -> None:
        self.target, self.radius = self.target or point(bounds[0] / 2 + bounds[1] / 2), math.dist(*bounds) / 2

    @property
    def distance(self) -> float:
        return self.radius / math.sin(FIELD_OF_VIEW / 2) / self.zoom

    def orbit(self, right: float, up: float) -> None:
        self.azimuth, self.elevation = (self.azimuth + right) % 360, min(max(self.elevation + up, -90), 90)

    def magnify(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 1e-3), 1e6)

    def pan(self, right: float, up: float) -> None:
        """By shares of the picture's narrower side."""
        side = 2 * self.distance * math.tan(FIELD_OF_VIEW / 2)
        self.target = point(np.array(self.target) + side * np.array([right, up, 0]) @ self._axes())

    def model_view(self, units: Units) -> Array:
        """From held positions to the eye's space, in which the target is 1 away."""
        matrix, scaled = np.eye(4), self._axes() * (units.length / self.distance)
        matrix[:3, :3], matrix[:3, 3] = scaled, -scaled @ units.held_position(np.array(self.target)) - (0, 0, 1)
        return matrix

    def _axes(self) -> Array:
        """Right, up, and towards the eye."""
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        right = np.array([math.cos(azimuth), math.sin(azimuth), 0])
        back = np.array([*(math.cos(elevation) * np.array([right[1], -right[0]])), math.sin(elevation)])
        return np.array([right, np.cross(back, right), back])


def projection(width: int, height: int) -> Array:
    """Its far plane is at infinity, or nearly: there float32 would clip particles at random."""
    focal = min(width, height) / math.tan(FIELD_OF_VIEW / 2)
    return np.array([[focal / width, 0, 0, 0], [0, focal / height, 0, 0], [0, 0, -0.9999, -2 * _NEAR], [0, 0, -1, 0]])


@dataclass(frozen=True)
class Highlight:
    """The subset: the particles that are inside the box and within the range of values, ends included."""

    box: tuple[Point, Point] | None = None
    values: tuple[float, float] | None = None

    def __bool__(self) -> bool:
        return bool(self.box or self.values)

    def limits(self, units: Units) -> Array:
        """The lowest and highest row of the subset. The shader and numpy compare with these same float32 numbers."""
        limits = np.array([[-np.inf] * 4, [np.inf] * 4])
        if self.box:
            limits[:, :3] = units.held_position(np.array(self.box))
        if self.values:
            limits[:, 3] = np.array(self.values) / units.value
        return limits.clip(-_LARGEST, _LARGEST).astype(np.float32)

    def holds(self, particles: Array, units: Units) -> Array:
        low, high = self.limits(units)
        inside = np.ones(len(particles), bool)
        for column in [0, 1, 2] * bool(self.box) + [3] * bool(self.values):
            inside &= (particles[:, column] >= low[column]) & (particles[:, column] <= high[column])
        return inside


@dataclass
class View:
    size: tuple[int, int] = (1024, 768)  # of the window, in pixels
    camera: Camera = field(default_factory=Camera)
    step: int = 0
    is_playing: bool = False
    colours: str = "ember"
    is_log: bool | None = None  # until the first step's values have decided
    colour_range: tuple[float, float] | None = None
    point_size: float | None = None
    nearest_in_front: bool = False
    highlight: Highlight = field(default_factory=Highlight)
    shows_legend: bool = True
    is_over: bool = False


def point(numbers: Array) -> Point:
    x, y, z = map(float, numbers)
    return x, y, z
