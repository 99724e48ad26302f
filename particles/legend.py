"""The bar at the foot of the picture: what is shown, the colours' meaning, and the keys.

It is opaque and at the nearest depth, so it comes out right whichever way the parts are composited.
"""

import math
from dataclasses import dataclass

import numpy as np
from OpenGL import GL
from PIL import Image, ImageDraw, ImageFont

from glwall.particles.cloud import HIGHLIGHT_COLOUR
from glwall.particles.colours import Scale
from glwall.particles.controls import HELP
from glwall.particles.graphics import Shader, Vertices, make_texture
from glwall.particles.share import Share
from glwall.particles.view import View

Colour = tuple[float, ...]

_PANEL, _BRIGHT, _FAINT = (0.06, 0.07, 0.09, 1.0), (0.92, 0.93, 0.95, 1.0), (0.62, 0.65, 0.71, 1.0)
_PLAIN, _TEXT, _IMAGE = range(3)
_LINES = 4.0  # the bar's height
_TEXELS = 64  # a line's height in its texture: several times the window's, for a wall that enlarges it
_WIDEST_TEXTURE = 8192

_VERTEX = """
layout(location = 0) in vec2 corner;
uniform vec4 box;
out vec2 place;

void main() {
    place = vec2(corner.x, 1.0 - corner.y);
    gl_Position = vec4(2.0 * (box.xy + corner * box.zw) - 1.0, -1.0, 1.0);
}
"""
_FRAGMENT = """
in vec2 place;
uniform sampler2D image;
uniform vec4 colour;
uniform float kind;
out vec4 pixel;

void main() {
    // Where a texel covers several pixels, steepening the outline's ramp keeps it one pixel wide.
    float enlarged = max(1.0, 1.0 / (fwidth(place.y) * float(textureSize(image, 0).y)));
    float ink = clamp((texture(image, place, -0.6).r - 0.5) * enlarged + 0.5, 0.0, 1.0);
    pixel = kind == 0.0 ? colour : kind == 1.0 ? colour * ink : vec4(textureLod(image, place, 0.0).rgb, 1.0);
}
"""


def bar_height(view: View) -> int:
    return round(_LINES * _line_height(view)) if view.shows_legend else 0


def _line_height(view: View) -> float:
    return min(view.size[0] / 56, view.size[1] / 30)


@dataclass(frozen=True)
class _Label:
    texture: int
    width: float  # in its own heights


class Legend:
    """Places are in line heights, from the window's lower left corner."""

    def __init__(self) -> None:
        self._shader = Shader(_VERTEX, _FRAGMENT)
        self._square = Vertices(np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.float32))
        self._font = ImageFont.load_default(0.75 * _TEXELS)
        self._labels: dict[str, _Label] = {}
        self._unused: set[str] = set()
        self._window = np.ones(2)

    def draw(self, share: Share, view: View) -> None:
        """With the palette's texture bound."""
        self._window, self._unused = np.array(view.size) / _line_height(view), set(self._labels)
        width, scale = self._window[0], share.scale(view)
        left, length = width - 23, 21

        GL.glEnable(GL.GL_BLEND)
        self._fill(_PLAIN, (0, 0, width, bar_height(view) / _line_height(view)), _PANEL)
        self._fill(_IMAGE, (left, 2.2, length, 0.6))
        if view.highlight.values:
            low, high = (left + length * scale.place_of(value) for value in view.highlight.values)
            self._fill(_PLAIN, (low, 2.8, high - low, 0.14), HIGHLIGHT_COLOUR)
        for value, text in _ticks(scale):
            place = left + length * scale.place_of(value)
            self._fill(_PLAIN, (place - 0.035, 2.0, 0.07, 0.2), _BRIGHT)
            self._write(text, place, 1.15, _BRIGHT, room=3.8, height=0.85, align=0.5)
        title = f"{share.survey.value_name}, {'log' if scale.is_log else 'linear'} scale"
        self._write(title, left + length / 2, 2.95, _BRIGHT, room=length, height=0.95, align=0.5)

        step = f", step {view.step + 1} of {share.step_count}" if share.step_count > 1 else ""
        subset = f", {share.subset_count:,} highlighted" if view.highlight else ""
        front = "nearest" if view.nearest_in_front else "highest"
        self._write(share.survey.name + step, 0.7, 2.55, _BRIGHT, room=left - 3, height=1.15)
        self._write(f"{share.survey.count:,} particles{subset}; {front} in front", 0.7, 1.45, _FAINT, room=left - 3)
        self._write(HELP, 0.7, 0.15, _FAINT, room=width - 1.4, height=0.85)
        for text in self._unused:
            GL.glDeleteTextures(1, [self._labels.pop(text).texture])

    def _write(
        self, text: str, x: float, y: float, colour: Colour, room: float, height: float = 1, align: float = 0
    ) -> None:
        """The text shrinks to fit the room."""
        if text not in self._labels:
            image = Image.new("L", (math.ceil(self._font.getlength(text)) + 2, _TEXELS))
            ImageDraw.Draw(image).text((1, _TEXELS / 2), text, 255, self._font, anchor="lm")
            fitted = image.resize((min(image.width, _WIDEST_TEXTURE), _TEXELS))
            self._labels[text] = _Label(make_texture(np.array(fitted)), image.width / _TEXELS)
        self._unused.discard(text)
        label = self._labels[text]
        shrunk = min(height, room / label.width)
        GL.glBindTexture(GL.GL_TEXTURE_2D, label.texture)
        box = x - align * label.width * shrunk, y + (height - shrunk) / 2, label.width * shrunk, shrunk
        self._fill(_TEXT, box, colour)

    def _fill(self, kind: int, box: tuple[float, float, float, float], colour: Colour = _BRIGHT) -> None:
        self._shader.use(kind=kind, box=box / np.tile(self._window, 2), colour=colour)
        self._square.draw(GL.GL_TRIANGLE_STRIP)


def _ticks(scale: Scale) -> list[tuple[float, str]]:
    """With enough digits to tell them apart, and no nearer to each other than their texts are wide."""
    values: list[float] = []
    for value in scale.ticks(7):
        if not values or scale.place_of(value) - scale.place_of(values[-1]) > 0.1:
            values.append(value)
    digits = next((count for count in range(6, 17) if len({f"{v:.{count}g}" for v in values}) == len(values)), 17)
    return [(value, f"{value:.{digits}g}") for value in values]
