"""Pictures of a wall's layout, with a colour for each node."""

import math
from collections import defaultdict
from functools import cache
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw, ImageFont

from glwall.protocol.files import writing
from glwall.wall.layout.geometry import Rect, overlap
from glwall.wall.layout.outputs import Point
from glwall.wall.layout.planes import Plane
from glwall.wall.layout.vectors import cross, dot, minus, moved, unit
from glwall.wall.report import features
from glwall.wall.wall import Wall

_Spot = tuple[float, float]

_DRAWING_SIDE = 1600
_MARGIN = 16
_LABEL_SIZES = (28, 20, 14, 10)
_ROOM_SIZE = (1200, 900)
_ROOM_MARGIN = 70
_MAX_TAGS = 32
_SMOOTHING = 2  # Pillow's lines are jagged, so a room is drawn larger and then reduced
_TO_CAMERA = unit((0.36, 0.52, 1))
_CAMERA_DISTANCE = 6  # in radii of the room


def draw(wall: Wall, path: Path) -> None:
    """Saves a PNG of a flat wall's canvas, or of a room."""
    picture = (draw_room if wall.nodes[0].corners else draw_flat)(wall)
    with writing(path) as file:
        picture.save(file, "PNG")


def draw_flat(wall: Wall) -> Image.Image:
    scale = _DRAWING_SIDE / max(wall.canvas)
    width, height = (round(side * scale) + 2 * _MARGIN for side in wall.canvas)
    image = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(image)
    pen.rectangle((_MARGIN, _MARGIN, width - _MARGIN, height - _MARGIN), fill="#222")

    def box(rect: Rect) -> list[float]:
        return [_MARGIN + edge * scale for edge in (rect.x, rect.y, rect.right, rect.bottom)]

    labels, blended = defaultdict(list), []
    for index, node in enumerate(wall.nodes):
        for number, (rect, output) in enumerate(zip(node.screens, node.outputs, strict=True), 1):
            pen.rectangle(box(rect), fill=_colour(index))
            title = f"screen {number}" if output.name in (node.name, f"{node.name}.{number}") else output.name
            labels[rect].append("\n".join([node.name, title, "{} x {}".format(*output.resolution), *features(output)]))
            blended += [rect] if output.blend else []
    for index, rect in enumerate(blended):
        for shared in filter(None, (overlap(rect, other) for other in blended[:index])):
            pen.rectangle(box(shared), fill="#eee")
    for rect, texts in labels.items():
        left, top, right, bottom = box(rect)
        pen.rectangle((left, top, right, bottom), outline="black")
        _label(pen, "\n\n".join(texts), ((left + right) / 2, (top + bottom) / 2), (right - left, bottom - top))
    return image


def draw_room(wall: Wall) -> Image.Image:
    """From above and behind the viewer's right shoulder. Screens that turn their backs are nearly clear."""
    screens: defaultdict[Plane, list[tuple[int, str]]] = defaultdict(list)
    for index, node in enumerate(wall.nodes):
        for corners, output in zip(node.corners, node.outputs, strict=True):
            notes = [f"on {node.name}"] * (not output.name.startswith(node.name)) + [f"({f})" for f in features(output)]
            screens[Plane.through(corners)].append((index, "\n".join([output.name, *notes])))
    viewer = wall.viewer.position
    points = [viewer, *(point for plane in screens for point in _outline(plane))]
    feet = viewer[0], min(point[1] for point in points), viewer[2]
    camera = _Camera([*points, feet])
    image = Image.new("RGB", (_ROOM_SIZE[0] * _SMOOTHING, _ROOM_SIZE[1] * _SMOOTHING), "white")
    pen = ImageDraw.Draw(image, "RGBA")
    far_first = sorted(screens, key=lambda plane: -math.dist(plane.centre, camera.place))
    for plane in far_first:
        opacity = 225 if plane.measure(camera.place)[2] > 0 else 45
        pen.polygon([*map(camera.spot, _outline(plane))], (*_colour(screens[plane][0][0]), opacity))
    for plane in far_first:
        pen.line([*map(camera.spot, [*_outline(plane), plane.origin])], "#333", 2 * _SMOOTHING)

    x, y = eye = camera.spot(viewer)
    pen.line([eye, camera.spot(feet)], "#b0000080", 2 * _SMOOTHING)
    pen.line([eye, camera.spot(moved(viewer, (0, 0, -1), camera.radius / 4))], "#b00000", 4 * _SMOOTHING)
    radius = 9 * _SMOOTHING
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), "#b00000")
    pen.text((x - 1.5 * radius, y), "viewer", "#b00000", _font(20 * _SMOOTHING), anchor="rm")

    taken = [Rect(round(x) - 10 * radius, round(y) - 2 * radius, 12 * radius, 4 * radius)]
    for plane in far_first:
        xs, ys = zip(*map(camera.spot, _outline(plane)), strict=True)
        text, room = "\n".join(text for _, text in screens[plane]), (max(xs) - min(xs), max(ys) - min(ys))
        spots = [camera.spot(plane.at(plane.width / 2, plane.height * share)) for share in (0.5, 0.75, 0.25)]
        if len(screens) <= _MAX_TAGS:
            _tag(pen, text, spots, taken, _colour(screens[plane][0][0]))
        else:
            _label(pen, text, spots[0], room)
    low, high = camera.bounds
    caption = "{:.2f} m wide, {:.2f} m high, {:.2f} m deep. The viewer looks along the thick red line.".format(
        *minus(high, low)
    )
    pen.text((_MARGIN * _SMOOTHING, image.height - _MARGIN * _SMOOTHING), caption, "#333", _font(32), anchor="ld")
    return image.reduce(_SMOOTHING)


class _Camera:
    def __init__(self, points: list[Point]) -> None:
        xs, ys, zs = zip(*points, strict=True)
        self.bounds = low, high = (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))
        self.radius = math.dist(low, high) / 2
        self.place = moved(moved(low, minus(high, low), 0.5), _TO_CAMERA, _CAMERA_DISTANCE * self.radius)
        self._right = unit(cross((0, 1, 0), _TO_CAMERA))
        self._down = cross(self._right, _TO_CAMERA)
        spans = [(min(parts), max(parts)) for parts in zip(*map(self._seen, points), strict=True)]
        self._middle = [(start + end) / 2 for start, end in spans]
        self._scale = min(
            (side - 2 * _ROOM_MARGIN) / (b - a + 1e-9) for side, (a, b) in zip(_ROOM_SIZE, spans, strict=True)
        )

    def _seen(self, point: Point) -> _Spot:
        ray = minus(point, self.place)
        depth = -dot(ray, _TO_CAMERA)
        return dot(ray, self._right) / depth, dot(ray, self._down) / depth

    def spot(self, point: Point) -> _Spot:
        parts = zip(self._seen(point), self._middle, _ROOM_SIZE, strict=True)
        x, y = (((part - middle) * self._scale + side / 2) * _SMOOTHING for part, middle, side in parts)
        return x, y


def _outline(plane: Plane) -> list[Point]:
    return [plane.origin, plane.at(plane.width, 0), plane.at(plane.width, plane.height), plane.at(0, plane.height)]


def _colour(index: int) -> tuple[int, ...]:
    return ImageColor.getrgb(f"hsl({(210 + index * 137) % 360}, 55%, 75%)")  # the golden angle keeps neighbours apart


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font has no accents, so it is the second choice."""
    try:
        return ImageFont.truetype("DejaVuSans.ttf", size)
    except OSError:
        return ImageFont.load_default(size)


def _label(pen: ImageDraw.ImageDraw, text: str, middle: _Spot, room: _Spot) -> None:
    """As large as there is room for, or not at all."""
    for size in _LABEL_SIZES:
        if size < min(room):
            _, _, width, height = pen.multiline_textbbox((0, 0), text, _font(size))
            if width < room[0] and height < room[1]:
                pen.multiline_text(middle, text, "black", _font(size), anchor="mm", align="center")
                return


def _tag(pen: ImageDraw.ImageDraw, text: str, spots: list[_Spot], taken: list[Rect], colour: tuple[int, ...]) -> None:
    """Screens hide each other, so a name goes on a tag of its screen's colour, at the spot that covers least."""
    font, pad = _font(18 * _SMOOTHING), 5 * _SMOOTHING
    boxes = {}
    for spot in spots:
        left, top, right, bottom = map(round, pen.multiline_textbbox(spot, text, font, anchor="mm", align="center"))
        boxes[spot] = Rect(left - pad, top - pad, right - left + 2 * pad, bottom - top + 2 * pad)
    spot = min(spots, key=lambda spot: sum(part.area for other in taken if (part := overlap(boxes[spot], other))))
    taken.append(box := boxes[spot])
    pen.rounded_rectangle((box.x, box.y, box.right, box.bottom), pad, colour, "#333", _SMOOTHING)
    pen.multiline_text(spot, text, "black", font, anchor="mm", align="center")
