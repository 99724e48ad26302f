"""The scenes of this folder, and replaying a stream on tiles, with tile culling and without."""

from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from PIL import Image

from glwall.renderer.native import c_api
from glwall.renderer.native.bindings import library
from glwall.renderer.views import view
from glwall.wall.layout.geometry import NodeLayout, Rect
from tests.support.remote_node_gl import replaying
from tests.support.scenes import Scene

SCENES = ["buffers", "lists", "shaders"]


class Hazards(Scene):
    @property
    def source(self):
        return Path(__file__).with_name(f"{self.name}.c")


@dataclass
class Replayed:
    """The counts are those of the last frame, over all views."""

    pictures: list[tuple[Rect, bytes]]
    draws: int = 0
    skipped_draws: int = 0

    def canvas(self, size):
        picture = Image.new("RGB", size)
        for screen, pixels in self.pictures:
            picture.paste(Image.frombytes("RGB", screen[2:], pixels), screen[:2])
        return picture


def grid(canvas, columns, rows):
    """A layout for each tile."""
    width, height = canvas[0] // columns, canvas[1] // rows
    tiles = (Rect(x * width, y * height, width, height) for y in range(rows) for x in range(columns))
    return [NodeLayout(canvas, (tile,), (None,)) for tile in tiles]


def _add_counts(node_gl, replayed, sign):
    counts = c_api.CullCounts()
    for each in node_gl.views:
        library.glwall_count_culled(each.replayer(0), counts)
        replayed.draws += sign * counts.draws
        replayed.skipped_draws += sign * counts.skipped_draws


def replay(frames, layouts, culls=True):
    """For RemoteNodeGl.ask. There are at least two frames, and each is a list of chunks."""
    replayed = Replayed([])
    with mock.patch.object(view, "_draws_part", view._draws_part if culls else lambda *_: False):
        for layout in layouts:
            with replaying(layout) as node_gl:
                for frame in frames:
                    if frame is frames[-1]:
                        _add_counts(node_gl, replayed, -1)
                    for chunk in frame:
                        node_gl.replay(0, memoryview(bytearray(chunk)), show=True)
                _add_counts(node_gl, replayed, 1)
                node_gl.finish()
                replayed.pictures += node_gl.pictures()
    return replayed


def differing(culled, plain):
    """The screens on which any pixel is another."""
    return [screen for (screen, own), (_, other) in zip(culled.pictures, plain.pictures, strict=True) if own != other]
