"""Streams of small draws that come again in every frame, while their buffers, arrays and matrices change at random."""

import random
import struct
from collections.abc import Callable, Iterator

from tests.renderer.replay.streams import (
    SLOT_POSITION,
    Inline,
    array_format,
    enum,
    floats,
    gl,
    start,
    wall,
    window,
    words,
)
from tests.support.records import array

SIDE = 96
VERTICES, DRAWN = 36, 12
_TYPES = {"FLOAT": "f", "DOUBLE": "d", "SHORT": "h", "INT": "i"}
_INDEX_TYPES = {"UNSIGNED_BYTE": "B", "UNSIGNED_SHORT": "H", "UNSIGNED_INT": "I"}
_MODES = ("TRIANGLES", "TRIANGLES", "TRIANGLE_STRIP", "QUADS", "LINES", "LINE_LOOP", "POINTS")
_TARGETS = ("ARRAY_BUFFER", "COPY_WRITE_BUFFER", "UNIFORM_BUFFER", "TEXTURE_BUFFER")
_REACH = 100  # of the coordinates that the window shows
_PROGRAM, _SHADER, _BLOCK = 1, 2, 1000
_SOURCE = b"""#version 430 compatibility
layout(std140, binding = 0) uniform Block { mat4 in_block; };
void main() { gl_FrontColor = gl_Color; gl_Position = gl_ProjectionMatrix * in_block * vec4(gl_Vertex.xyz, 1); }
"""

Calls = Callable[[], bytes]


class _Thing:
    """Three clusters of vertices, of which it draws one or two."""

    def __init__(self, source: random.Random, number: int) -> None:
        self._random = source
        self._vertices, self._indices, self._spare = range(3 * number + 1, 3 * number + 4)
        self._number = number + 1
        self._type, self._components = source.choice([*_TYPES]), source.randint(2, 4)
        self._element = self._components * struct.calcsize(_TYPES[self._type])
        self._index_type = source.choice([None, *_INDEX_TYPES])
        self._is_generic, self._has_object = source.random() < 0.5, source.random() < 0.5
        self._way = source.choice(["single", "single", "multiple", "list", "vertices", "client"])
        self._is_shaded = source.random() < 0.3
        self._mode, self._size = source.choice(_MODES), source.choice([1, 1, 7, 25])
        self._colour = [source.random() for _ in range(3)]
        self._first = 0
        self._matrices = self._new_matrices()

    def _cluster(self) -> bytes:
        x, y = (self._random.uniform(-_REACH, _REACH) for _ in range(2))
        numbers = []
        for _ in range(DRAWN):
            w = self._random.choice([1] * 30 + [2, 0, -1])
            numbers += [*(each + self._random.uniform(-15, 15) for each in (x, y, 0)), w][: self._components]
        whole = numbers if self._type in ("FLOAT", "DOUBLE") else map(round, numbers)
        return struct.pack(f"<{len(numbers)}{_TYPES[self._type]}", *whole)

    def _all_vertices(self) -> bytes:
        self._in_memory = b"".join(self._cluster() for _ in range(VERTICES // DRAWN))
        return self._in_memory

    def _new_matrices(self) -> bytes:
        uniform = self._random.uniform
        if self._is_shaded:
            place = floats(1, uniform(-1, 1), 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, uniform(-50, 50), 0, -2 * _REACH, 1)
            return gl.BindBuffer("UNIFORM_BUFFER", _BLOCK) + gl.BufferSubData("UNIFORM_BUFFER", 0, len(place), place)
        turn = gl.Rotatef(uniform(-40, 40), uniform(-1, 1), uniform(-1, 1), uniform(-1, 1))
        return gl.LoadIdentity() + gl.Translatef(0, 0, self._random.choice([-2, -2, -2, -0.2]) * _REACH) + turn

    def _bind(self) -> bytes:
        return gl.BindVertexArray(self._number * self._has_object) + gl.BindBuffer("ARRAY_BUFFER", self._vertices)

    def _point(self) -> bytes:
        offset = self._first * self._element
        if self._is_generic:
            pointer = gl.VertexAttribPointer(0, self._components, self._type, 0, 0, offset)
            if self._has_object and self._random.random() < 0.5:
                binding, within = self._random.randrange(3), self._random.choice([0, offset])
                pointer = gl.VertexAttribFormat(0, self._components, self._type, 0, within)
                pointer += gl.BindVertexBuffer(binding, self._vertices, offset - within, self._element)
                pointer += gl.VertexAttribBinding(0, binding)
            return pointer + gl.EnableVertexAttribArray(0) + gl.DisableClientState("VERTEX_ARRAY")
        pointer = gl.VertexPointer(self._components, self._type, self._element, offset)
        return pointer + gl.EnableClientState("VERTEX_ARRAY") + gl.DisableVertexAttribArray(0)

    def _load(self) -> bytes:
        data = self._all_vertices()
        return gl.BufferData("ARRAY_BUFFER", len(data), data, "STATIC_DRAW")

    def _load_indices(self) -> bytes:
        first = self._random.choice([0, DRAWN])
        indices = self._random.sample(range(first, first + DRAWN), DRAWN)
        data = struct.pack(f"<{DRAWN}{_INDEX_TYPES[self._index_type or 'UNSIGNED_BYTE']}", *indices)
        bind = gl.BindBuffer("ELEMENT_ARRAY_BUFFER", self._indices)
        return bind + gl.BufferData("ELEMENT_ARRAY_BUFFER", len(data), data, "STATIC_DRAW")

    def _write(self) -> bytes:
        data, target = self._cluster(), self._random.choice(_TARGETS)
        return gl.BindBuffer(target, self._vertices) + gl.BufferSubData(target, self._offset(), len(data), data)

    def _offset(self) -> int:
        return self._random.randrange(VERTICES // DRAWN) * DRAWN * self._element

    def _copy(self) -> bytes:
        data = self._cluster()
        calls = gl.BindBuffer("COPY_READ_BUFFER", self._spare)
        calls += gl.BufferData("COPY_READ_BUFFER", len(data), data, "STREAM_COPY")
        return calls + gl.CopyBufferSubData("COPY_READ_BUFFER", "ARRAY_BUFFER", 0, self._offset(), len(data))

    def _move_pointer(self) -> bytes:
        self._first = DRAWN - self._first
        return self._point()

    def _replace_buffer(self) -> bytes:
        return gl.DeleteBuffers(1, words(self._vertices)) + self._bind() + self._load() + self._point()

    def _refused(self) -> bytes:
        data = self._cluster()
        return self._random.choice(
            [
                gl.BufferData("ARRAY_BUFFER", len(data), data, "FLOAT"),
                gl.BufferSubData("ARRAY_BUFFER", (VERTICES - 1) * self._element, len(data), data),
                gl.VertexAttribPointer(0, 5, "FLOAT", 0, 0, 0) + gl.VertexPointer(3, "FLOAT", -4, 0),
                gl.Begin("POINTS") + gl.BufferSubData("ARRAY_BUFFER", 0, len(data), data) + gl.End(),
            ]
        )

    def _move(self) -> bytes:
        self._matrices = self._new_matrices()
        return b""

    def _compile(self) -> bytes:
        body = {"list": self._draw_arrays, "vertices": self._send_vertices}.get(self._way)
        return gl.NewList(self._number, "COMPILE") + body() + gl.EndList() if body else b""

    def _send_vertices(self) -> bytes:
        x, y = (self._random.uniform(-_REACH, _REACH) for _ in range(2))
        vertices = (gl.Vertex2f(*(each + self._random.uniform(-15, 15) for each in (x, y))) for _ in range(DRAWN))
        return gl.Begin(self._mode) + gl.Color3f(*self._colour[::-1]) + b"".join(vertices) + gl.End()

    def _draw_arrays(self) -> bytes:
        head = Inline(struct.pack("<IIiI", enum(self._mode), enum(self._index_type) if self._index_type else 0, 1, 0))
        ranges = struct.pack("<qii", 0, DRAWN, 0)
        if self._way != "multiple":
            return wall.Draw(head, Inline(ranges), b"", b"")
        return wall.MultiDraw(head, ranges + struct.pack("<qii", 0 if self._index_type else DRAWN, DRAWN, 0), b"", b"")

    def _draw_from_memory(self) -> bytes:
        head = Inline(struct.pack("<IIiI", enum(self._mode), 0, 1, 0))
        calls = gl.BindVertexArray(0) + gl.DisableVertexAttribArray(0) + gl.EnableClientState("VERTEX_ARRAY")
        formats = array_format(SLOT_POSITION, self._components, self._type)
        calls += array(self._in_memory[: DRAWN * self._element])
        return calls + wall.Draw(head, Inline(struct.pack("<qii", 0, DRAWN, 0)), b"", formats)

    def _set_arrays(self) -> bytes:
        elements = gl.BindBuffer("ELEMENT_ARRAY_BUFFER", self._indices)
        return self._bind() + (b"" if self._has_object else self._point() + elements)

    def create(self) -> bytes:
        calls = gl.GenVertexArrays(1, words(self._number)) + self._bind() + self._load() + self._point()
        return calls + self._load_indices() + self._compile()

    def change(self) -> bytes:
        changes: list[Calls] = [self._load, self._load_indices, self._write, self._copy, self._move_pointer]
        changes += [self._replace_buffer, self._refused, self._move, self._compile]
        return self._set_arrays() + self._random.choice(changes)()

    def draw(self) -> bytes:
        calls = self._matrices + gl.Color3f(*self._colour) + gl.PointSize(self._size) + gl.LineWidth(self._size)
        calls += gl.UseProgram(_PROGRAM * self._is_shaded)
        if self._way in ("list", "vertices"):
            return calls + gl.CallList(self._number)
        return calls + (self._draw_from_memory() if self._way == "client" else self._set_arrays() + self._draw_arrays())


class RandomDraws:
    def __init__(self, seed: int, things: int = 24) -> None:
        self._random = random.Random(seed)
        self._things = [_Thing(self._random, number) for number in range(things)]

    def frames(self, count: int) -> Iterator[bytes]:
        calls = start(version=45) + window(SIDE, SIDE) + gl.Viewport(0, 0, SIDE, SIDE) + gl.MatrixMode("PROJECTION")
        calls += gl.Frustum(-0.5, 0.5, -0.5, 0.5, 1, 10 * _REACH) + gl.MatrixMode("MODELVIEW")
        calls += gl.Enable("DEPTH_CLAMP") * (self._random.random() < 0.3)
        calls += wall.CreateShader(_PROGRAM, "PROGRAM") + wall.CreateShader(_SHADER, "VERTEX_SHADER")
        calls += wall.ShaderSource(_SHADER, _SOURCE) + gl.CompileShader(_SHADER) + gl.AttachShader(_PROGRAM, _SHADER)
        calls += wall.LinkProgram(_PROGRAM, 1, b"") + gl.BindBufferBase("UNIFORM_BUFFER", 0, _BLOCK)
        calls += gl.BufferData("UNIFORM_BUFFER", 64, b"", "DYNAMIC_DRAW")
        calls += b"".join(thing.create() for thing in self._things)
        for number in range(count):
            # With no clear, a pixel that is wrong in any frame is likely to stay so.
            calls += gl.Clear("COLOR_BUFFER_BIT") * (number == 0)
            calls += b"".join(thing.change() for thing in self._things if number > 1 and self._random.random() < 0.3)
            yield calls + b"".join(thing.draw() for thing in self._things) + wall.Present(1, 1)
            calls = b""
