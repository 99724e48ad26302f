"""Draws the particles and the outlines of boxes.

Depth says what is in front, not always what is near: from the front come the legend, the outlines, the subset and the
other particles.
"""

import math
from itertools import product

import numpy as np
from OpenGL import GL

from glwall.particles.graphics import Shader, Vertices
from glwall.particles.share import Share
from glwall.particles.view import View, projection

HIGHLIGHT_COLOUR = (0.45, 1.0, 0.7, 1.0)

_BOUNDS_COLOUR = (0.22, 0.25, 0.32, 1.0)

_POINT_VERTEX = """
layout(location = 0) in vec4 particle;
uniform mat4 model_view, projection;
uniform vec4 subset_low, subset_high;
uniform vec2 scale;
uniform float is_log, nearest_in_front, veil;
uniform sampler2D palette;
flat out vec4 colour;
flat out float depth;

void main() {
    vec4 seen = model_view * vec4(particle.xyz, 1.0);
    gl_Position = projection * seen;

    float value = is_log > 0.0 ? log2(max(particle.w, 1e-37)) : particle.w;
    float level = (floor(clamp((value - scale.x) * scale.y, 0.0, 255.0)) + 0.5) / 256.0;
    float away = length(seen.xyz);
    depth = 0.1 + 0.4 * (nearest_in_front > 0.0 ? away / (away + 1.0) : 1.0 - level);

    if (all(greaterThanEqual(particle, subset_low)) && all(lessThanEqual(particle, subset_high))) {
        colour = vec4(textureLod(palette, vec2(level, 0.5), 0.0).rgb, 1.0);
    } else if (veil > 0.0) {  // one translucent colour, which blends alike in any order
        colour = veil * vec4(0.36, 0.39, 0.45, 1.0);
        depth = 0.9;
    } else {
        colour = vec4(mix(vec3(0.03, 0.035, 0.05), vec3(0.40, 0.43, 0.50), level), 1.0);
        depth += 0.4;
    }
}
"""
_LINE_VERTEX = """
layout(location = 0) in vec3 corner;
uniform mat4 model_view, projection;
uniform vec4 line_colour;
flat out vec4 colour;
flat out float depth;

void main() {
    gl_Position = projection * (model_view * vec4(corner, 1.0));
    colour = line_colour;
    depth = 0.05;
}
"""
_FRAGMENT = """
flat in vec4 colour;
flat in float depth;
out vec4 pixel;

void main() {
    pixel = colour;
    gl_FragDepth = depth;
}
"""


class Cloud:
    """Its methods expect a viewport of `size`."""

    def __init__(self) -> None:
        self._points, self._lines = Shader(_POINT_VERTEX, _FRAGMENT), Shader(_LINE_VERTEX, _FRAGMENT)
        corners = list(product((0, 1), repeat=3))
        edges = [(one, other) for one, other in product(corners, corners) if one < other and math.dist(one, other) == 1]
        self._edges = Vertices(np.array(edges, np.float32).reshape(-1, 3))

    def draw_particles(self, share: Share, view: View, size: tuple[int, int], is_blended: bool) -> None:
        """With the palette's texture bound."""
        units, scale = share.survey.units, share.scale(view)
        room = min(size) ** 2 / max(share.survey.count, 1)  # pixels for each particle
        low, high = view.highlight.limits(units)
        has_veil = is_blended and bool(view.highlight)
        self._points.use(
            model_view=view.camera.model_view(units),
            projection=projection(*size),
            subset_low=low,
            subset_high=high,
            scale=scale.line(units.value),
            is_log=scale.is_log,
            nearest_in_front=view.nearest_in_front,
            veil=np.clip(room, 1 / 16, 1 / 2) * has_veil,  # any fainter, and 8 bits would round it away
        )
        GL.glPointSize(view.point_size or int(np.clip(math.sqrt(room) / 3, 1, 4)))
        (GL.glEnable if has_veil else GL.glDisable)(GL.GL_BLEND)
        for buffer in share.buffers:
            buffer.draw(GL.GL_POINTS)

    def draw_outlines(self, share: Share, view: View, size: tuple[int, int]) -> None:
        units, bounds = share.survey.units, share.survey.bounds
        boxes = {_BOUNDS_COLOUR: bounds}
        if view.highlight.box:
            boxes[HIGHLIGHT_COLOUR] = np.clip(view.highlight.box, *bounds)
        for colour, box in boxes.items():
            low, high = units.held_position(box)
            model = np.diag([*(high - low), 1])
            model[:3, 3] = low
            model_view = view.camera.model_view(units) @ model
            self._lines.use(model_view=model_view, projection=projection(*size), line_colour=colour)
            self._edges.draw(GL.GL_LINES)
