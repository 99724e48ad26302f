"""What the regions of a VESA MPCDI export mean: their places, warps, masks and gammas. All raises Unusable."""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from glwall.wall.file.model import MpcdiTable, WallFile
from glwall.wall.file.values import DIRECTIONS, normal_name
from glwall.wall.layout.outputs import MAX_GAMMA, MAX_METRES, MIN_GAMMA, Corners, Point, Viewer
from glwall.wall.layout.rects import MAX_CANVAS_SIDE, MAX_SCREEN_SIDE, Rect, Size
from glwall.wall.problems import Unusable, quote, suggest
from glwall.wall.projectors.maps import Floats, decode_mask, decode_warp
from glwall.wall.projectors.mpcdi_files import open_export
from glwall.wall.projectors.mpcdi_xml import colour, number, parse, word
from glwall.wall.projectors.warps import WarpMap, from_cell_centres, thinned

_METRES = {"mm": 0.001, "cm": 0.01, "dm": 0.1, "m": 1.0, "in": 0.0254, "ft": 0.3048, "yd": 0.9144}
_WIDEST = 85  # degrees from a frustum's axis
_DENSE = 32  # points a side, from which it no longer matters how a warp is interpolated


class Mask(NamedTuple):
    values: Floats
    gamma: float  # the values to this power are linear light


class Region(NamedTuple):
    resolution: Size
    buffer: tuple[str, Size, Rect] | None  # 2d: the buffer's id and size, and the region in it
    corners: Corners | None  # 3d and a3
    warp: WarpMap | None
    alpha: Mask | None
    beta: Mask | None
    decode_gamma: float
    encode_gamma: float
    unsupported_colour: list[str]
    origin: str | None  # a3: its originOf3DData, in lower case


class Package:
    def __init__(self, path: Path) -> None:
        self._export = open_export(path)
        self._root = parse(self._export.xml)
        self._profile = word(self._root, "profile")
        if self._profile == "sl":
            raise Unusable('the profile "sl" (shader lamps) is not supported: it needs a model of the lit object')
        if self._profile not in ("2d", "3d", "a3"):
            raise Unusable(f"the profile {quote(self._profile)} is not supported; 2d, 3d and a3 are")
        regions = [(buffer, r) for buffer in self._root.findall("display/buffer") for r in buffer.findall("region")]
        self._regions = {normal_name(region.get("id", "")): (buffer, region) for buffer, region in regions}
        if not regions or len(self._regions) != len(regions):
            raise Unusable("the XML must have one or more regions, each with its own id")

    @property
    def loose_files(self) -> list[Path]:
        return self._export.loose_files

    def region(self, name: str | None, tables: WallFile) -> Region:
        """A 3d region has only directions, and is put at the viewer's focus."""
        if name is None and len(self._regions) == 1:
            (name,) = self._regions
        if name is None or (name := normal_name(name)) not in self._regions:
            problem = 'the key "region" is missing' if name is None else f"no region is called {quote(name)}"
            raise Unusable(f"{problem}; {suggest(name or '', self._regions)}")
        buffer, region = self._regions[name]
        files = self._fileset(name, region)
        if files.find("distortionmap") is not None:
            raise Unusable("a distortionMap is not supported")
        width, height = (round(number(region, axis + "Resolution", 1, MAX_SCREEN_SIDE)) for axis in "xy")
        geometry = files.find("geometrywarpfile")
        points = None if geometry is None else self._points(geometry, (width, height), tables.mpcdi)
        viewer, corners, origin = tables.viewer.position, None, None
        if self._profile == "a3":
            if geometry is None or points is None:
                raise Unusable("an a3 region needs a geometryWarpFile")
            corners, points = _seen_from(viewer, _in_room(points, geometry, region, tables))
            origin = word(geometry, "originOf3DData")
        elif points is not None and tables.mpcdi.v_up:
            points[..., 1] = 1 - points[..., 1]
        if self._profile == "3d":
            corners = _frustum(region, viewer, tables.viewer.focus or Viewer().focus)
        stated = colour([] if tables.mpcdi.color == "off" else [self._root, buffer, region, files])
        encode_gamma = stated.encode_gamma or tables.wall.gamma
        return Region(
            resolution=(width, height),
            buffer=_in_buffer(buffer, region, (width, height)) if self._profile == "2d" else None,
            corners=corners,
            warp=None if points is None else WarpMap.of(points[..., :2]),
            alpha=self._mask(files.find("alphamap")),
            beta=self._mask(files.find("betamap")),
            decode_gamma=stated.decode_gamma or encode_gamma,
            encode_gamma=encode_gamma,
            unsupported_colour=stated.unsupported if tables.mpcdi.color == "all" else [],
            origin=origin,
        )

    def _fileset(self, name: str, region: Element) -> Element:
        """Some writers change the capitals of its region's id, or put it or its files inside the region."""
        sets = {normal_name(each.get("region", "")): each for each in self._root.findall("files/fileset")}
        strays = {key.strip().casefold(): each for key, each in sets.items() if key not in self._regions}
        choices = (sets.get(name), strays.get(name.strip().casefold()), region.find("fileset"), region)
        return next(choice for choice in choices if choice is not None)

    def _points(self, geometry: Element, resolution: Size, options: MpcdiTable) -> Floats:
        points = decode_warp(self._read(geometry), top_first=True)
        interpolation = word(geometry, "interpolation")
        if interpolation in ("keystone", "smooth") and min(points.shape[:2]) < _DENSE:
            raise Unusable(f"{interpolation} interpolation is not supported; export {_DENSE} points a side or more")
        return from_cell_centres(points) if options.grid == "centres" else thinned(points, resolution)

    def _mask(self, entry: Element | None) -> Mask | None:
        if entry is None:
            return None
        gamma = number(entry, "gammaEmbedded", MIN_GAMMA, MAX_GAMMA, default=1)
        return Mask(decode_mask(self._read(entry), top_first=True), gamma)

    def _read(self, entry: Element) -> bytes:
        if not (name := entry.findtext("path", "").strip()):
            raise Unusable(f"<{entry.tag}> has no path")
        return self._export.read(name)


def _in_buffer(buffer: Element, region: Element, resolution: Size) -> tuple[str, Size, Rect]:
    spans = []
    for axis, pixels in zip("xy", resolution, strict=True):
        start, length = number(region, axis, -1, 1), number(region, axis + "size", 1e-4, 2)
        side = round(number(buffer, axis + "Resolution", 1, MAX_CANVAS_SIDE, default=pixels / length))
        first = round(start * side)
        spans.append((side, first, max(1, round((start + length) * side) - first)))
    size, (x, y), (width, height) = zip(*spans, strict=True)
    return buffer.get("id", ""), (size[0], size[1]), Rect(x, y, width, height)


def _frustum(region: Element, viewer: Point, distance: float) -> Corners:
    """As a pilot turns: yaw to the right, then pitch up, then roll with the right wing down."""
    frustum = region.find("frustum")
    if frustum is None:
        raise Unusable("a 3d region needs a frustum")
    axes = np.eye(3)  # rows: right, up, back
    for name, (a, b) in (("yaw", (0, 2)), ("pitch", (1, 2)), ("roll", (1, 0))):
        angle = math.radians(number(frustum, name, -360, 360))
        cos, sin = math.cos(angle), math.sin(angle)
        axes[[a, b]] = np.array([[cos, sin], [-sin, cos]]) @ axes[[a, b]]
    left, right, down, up = (
        math.tan(math.radians(number(frustum, side + "Angle", -_WIDEST, _WIDEST)))
        for side in ("left", "right", "down", "up")
    )
    if left >= right or down >= up:
        raise Unusable("a frustum's leftAngle and downAngle must be less than its rightAngle and upAngle")
    return _window(viewer, axes * distance, (left, down), (right, up))


def _window(viewer: Point, axes: Floats, low: tuple[float, float], high: tuple[float, float]) -> Corners:
    points = np.array([(*low, -1), (high[0], low[1], -1), (low[0], high[1], -1)]) @ axes + viewer
    if np.abs(points).max() > MAX_METRES:
        raise Unusable(f"the region is more than {MAX_METRES} metres away")
    origin, right, top = ((x, y, z) for x, y, z in points.tolist())
    return origin, right, top


def _in_room(points: Floats, geometry: Element, region: Element, tables: WallFile) -> Floats:
    """Metres, with x right, y up and z back."""
    unit = word(geometry, "geometricUnit") or "unknown"
    scale = tables.mpcdi.scale or _METRES.get(unit)
    if scale is None:
        raise Unusable(f"the geometricUnit is {quote(unit)}; set mpcdi.scale to the metres in one unit")
    origin = tables.viewer.position if word(geometry, "originOf3DData") == "idealeyepoint" else (0, 0, 0)
    return np.where(np.isfinite(points), points, np.nan) @ _axes(region, tables.mpcdi) * scale + origin


def _axes(region: Element, options: MpcdiTable) -> Floats:
    """The directions of the package's x, y and z. VESA allows no coordinateFrame here, but one leaves no doubt."""
    frame = region.find("coordinateframe")
    if frame is None or "axes" in options.model_fields_set:
        return np.array([DIRECTIONS[name] for name in options.axes], float)
    axes = [[number(frame, name + part, -1.001, 1.001) for part in "xyz"] for name in ("pitch", "yaw", "roll")]
    directions: Floats = np.array(axes).T * (1, -1, -1)  # the pitch axis points right, yaw down and roll forward
    return directions


def _seen_from(viewer: Point, surface: Floats) -> tuple[Corners, Floats]:
    """An upright window through which the viewer sees the whole surface, and each point's place in it."""
    rays = surface - viewer
    used = np.isfinite(rays).all(axis=2)
    with np.errstate(invalid="ignore", divide="ignore"):
        directions = rays[used] / np.linalg.norm(rays[used], axis=1, keepdims=True)
        back = -directions.sum(axis=0) / np.linalg.norm(directions.sum(axis=0))
    if len(directions) < 3 or not (directions @ -back > math.cos(math.radians(_WIDEST))).all():
        raise Unusable(f"the region's surface must have points, all within {_WIDEST} degrees of its middle")
    right = np.cross((0, 1, 0), back) if abs(back[1]) < 0.99 else np.cross(back, np.cross((1, 0, 0), back))
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(back, right), back])
    local = rays @ axes.T
    seen = local[..., :2] / -local[..., 2:]
    low, high = seen[used].min(axis=0), seen[used].max(axis=0)
    if (high - low).min() < 1e-6:
        raise Unusable("the viewer sees only the edge of the region's surface")
    places = (seen - low) / (high - low) * (1, -1) + (0, 1)
    return _window(viewer, axes * -local[used][:, 2].mean(), tuple(low), tuple(high)), places
