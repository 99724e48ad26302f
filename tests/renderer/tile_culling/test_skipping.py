"""What tile culling leaves out of hand-made streams, and that random ones keep every pixel."""

import ctypes
import struct

import pytest

from glwall.wall.layout.geometry import NodeLayout, Rect
from tests.renderer.replay.streams import (
    OP_REF,
    SLOT_POSITION,
    array_format,
    draw,
    enum,
    floats,
    gl,
    start,
    wall,
    window,
    words,
)
from tests.renderer.tile_culling import tiles
from tests.renderer.tile_culling.random_draws import SIDE, RandomDraws
from tests.support.records import KIND_PLAIN, OP_DATA, record
from tests.support.remote_node_gl import replaying

CANVAS = (4 * SIDE, 4 * SIDE)
LEFT_COLUMN = NodeLayout(CANVAS, (Rect(0, 0, SIDE, 4 * SIDE),), (None,))
ONE_SCREEN = NodeLayout(CANVAS, (Rect(0, 0, *CANVAS),), (None,))

# A row of thin triangles across the window, in the pieces of a draw and the steps of a list.
PIECE, STEP = 256, 1024
TRIANGLES = 8 * STEP
ROW = floats(*(n for i in range(TRIANGLES) for y in (-1, 0, 1) for n in ((2 * i + abs(y)) / TRIANGLES - 1, y)))
BEGIN = start(version=30) + window(SIDE, SIDE) + gl.Viewport(0, 0, SIDE, SIDE) + gl.BindBuffer("ARRAY_BUFFER", 1)
UPLOAD = gl.BufferData("ARRAY_BUFFER", len(ROW), ROW, "STATIC_DRAW")
BEGIN += UPLOAD + gl.VertexPointer(2, "FLOAT", 0, 0) + gl.EnableClientState("VERTEX_ARRAY")
WHOLE, RIGHT_HALF = draw(3 * TRIANGLES), draw(3 * TRIANGLES // 2, first=3 * TRIANGLES // 2)
LISTED = gl.NewList(1, "COMPILE") + b"".join(draw(3 * STEP, first=3 * STEP * i) for i in range(8)) + gl.EndList()

TARGET = gl.BindRenderbuffer("RENDERBUFFER", 1) + gl.RenderbufferStorage("RENDERBUFFER", "RGBA8", SIDE, SIDE)
TARGET += gl.GenFramebuffers(1, words(1)) + gl.BindFramebuffer("FRAMEBUFFER", 1)
TARGET += gl.FramebufferRenderbuffer("FRAMEBUFFER", "COLOR_ATTACHMENT0", "RENDERBUFFER", 1)
SHOW = gl.BindFramebuffer("DRAW_FRAMEBUFFER", 0)
SHOW += gl.BlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, "COLOR_BUFFER_BIT", "NEAREST")
SHOW += gl.BindFramebuffer("FRAMEBUFFER", 1)


def with_gap(pieces):
    """So many pieces from the right lie between two from the left."""
    piece = len(ROW) * PIECE // TRIANGLES
    data = ROW[:piece] + ROW[-pieces * piece :] + ROW[:piece]
    return gl.BufferData("ARRAY_BUFFER", len(data), data, "STATIC_DRAW")


def count_triangles(layout, setup, draws, ending):
    """In the sixth frame, by a query of its own in the context that replay leaves current."""
    driver, query, count = ctypes.CDLL("libOpenGL.so.0"), ctypes.c_uint(), ctypes.c_uint()
    with replaying(layout) as node_gl:
        frame = gl.Clear("COLOR_BUFFER_BIT") + draws + ending + wall.Present(1, 1)
        node_gl.replay(0, memoryview(bytearray(BEGIN + setup + 5 * frame + gl.Clear("COLOR_BUFFER_BIT"))), show=False)
        driver.glGenQueries(1, ctypes.byref(query))
        driver.glBeginQuery(enum("PRIMITIVES_GENERATED"), query)
        node_gl.replay(0, memoryview(bytearray(draws)), show=False)
        driver.glEndQuery(enum("PRIMITIVES_GENERATED"))
        driver.glGetQueryObjectuiv(query, enum("QUERY_RESULT"), ctypes.byref(count))
    return count.value


# The tile has a quarter of the row, and its margin touches what comes next.
CASES = {
    "a draw on other tiles": (LEFT_COLUMN, b"", RIGHT_HALF, b"", 0),
    "the pieces of a draw": (LEFT_COLUMN, b"", WHOLE, b"", TRIANGLES // 4 + PIECE),
    "a long gap": (LEFT_COLUMN, with_gap(4), draw(3 * 6 * PIECE), b"", 2 * PIECE),
    "but not a short one": (LEFT_COLUMN, with_gap(3), draw(3 * 5 * PIECE), b"", 5 * PIECE),
    "the steps of a list": (LEFT_COLUMN, LISTED, gl.CallList(1), b"", TRIANGLES // 4 + STEP),
    "a detail but not its base": (LEFT_COLUMN, TARGET, RIGHT_HALF, SHOW, TRIANGLES // 2),
    "nothing that changes in each frame": (LEFT_COLUMN, b"", UPLOAD + RIGHT_HALF, b"", TRIANGLES // 2),
    "nothing on one screen": (ONE_SCREEN, gl.Translatef(9, 0, 0), WHOLE, b"", TRIANGLES),
}


@pytest.mark.parametrize("case", CASES)
def test_the_driver_is_spared(remote_node_gl, case):
    *arguments, triangles = CASES[case]
    assert remote_node_gl.ask(count_triangles, *arguments) == triangles


def cached(data):
    return record(OP_DATA, struct.pack("<IBBB?", len(data), KIND_PLAIN, 0, 0, True) + data)


def test_a_joiner_makes_the_cache_hold_other_arrays_in_the_same_places(remote_node_gl):
    triangles = 8
    left, right = ROW[: 24 * triangles], ROW[-24 * triangles :]
    in_cache = draw(3 * triangles, formats=array_format(SLOT_POSITION, 2))
    again = record(OP_REF, words(0, len(right))) + in_cache + wall.Present(1, 1)
    setup = gl.BindBuffer("ARRAY_BUFFER", 0) + cached(right) + in_cache + 3 * again
    draws = wall.Restart() + cached(left) + in_cache
    assert remote_node_gl.ask(count_triangles, LEFT_COLUMN, setup, draws, b"") == triangles


class _HeapUse(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)

    @property
    def bytes(self):
        mapped, allocated = self.counts[4], self.counts[7]
        return mapped + allocated


def heap_growth(frames):
    heap_use = ctypes.CDLL(None).mallinfo2
    heap_use.restype = _HeapUse
    with replaying(LEFT_COLUMN) as node_gl:
        node_gl.replay(0, memoryview(bytearray(BEGIN)), show=False)
        before = heap_use()
        node_gl.replay(0, memoryview(bytearray(frames)), show=False)
        after = heap_use()
    return after.bytes - before.bytes


def test_bounds_do_not_pile_up_as_a_large_draw_moves_along_its_buffer(remote_node_gl):
    refusing = gl.Enable("FRAGMENT_PROGRAM_ARB")  # which has no text, so the driver draws nothing
    frames = (b"".join(draw(3_000_000, first=20 * i + j) for j in range(20)) + wall.Present(1, 1) for i in range(100))
    assert remote_node_gl.ask(heap_growth, refusing + b"".join(2 * frame for frame in frames)) < 64 << 20


@pytest.mark.parametrize("seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 40))])
def test_random_draws_keep_every_pixel(remote_node_gl, seed):
    frames = [[frame] for frame in RandomDraws(seed).frames(8)]
    layouts = tiles.grid((SIDE, SIDE) if seed % 2 else (3 * SIDE, 3 * SIDE), 4, 4)[seed % 3 :: 3]
    culled, plain = (remote_node_gl.ask(tiles.replay, frames, layouts, culls) for culls in (True, False))
    assert tiles.differing(culled, plain) == []
    assert culled.skipped_draws > culled.draws / 20
