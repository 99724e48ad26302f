"""The window, and what the cloud and the legend share of OpenGL."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import glfw
import numpy as np
from OpenGL import GL
from OpenGL.GL import shaders

from glwall.particles.source import Array, ParticleError


@contextmanager
def open_window(size: tuple[int, int], title: str, takes_input: bool) -> Iterator[Any]:
    problems: list[str] = []
    glfw.set_error_callback(lambda _code, text: problems.append(os.fsdecode(text)))
    if not glfw.init():
        raise ParticleError(f"cannot open a window: {'; '.join(problems)}")
    try:
        for hint, value in {
            glfw.CONTEXT_VERSION_MAJOR: 3,
            glfw.CONTEXT_VERSION_MINOR: 3,
            glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
            glfw.DEPTH_BITS: 24,
            glfw.ALPHA_BITS: 8,
            glfw.FOCUSED: takes_input,
            glfw.FOCUS_ON_SHOW: takes_input,
        }.items():
            glfw.window_hint(hint, value)
        if not (window := glfw.create_window(*size, title, None, None)):
            raise ParticleError(f"cannot open a window with OpenGL 3.3: {'; '.join(problems)}")
        glfw.make_context_current(window)
        glfw.swap_interval(1)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)  # colours are premultiplied
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        yield window
    finally:
        glfw.terminate()


def read_window(width: int, height: int) -> Array:
    pixels = GL.glReadPixels(0, 0, width, height, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 3)[::-1]


class Shader:
    def __init__(self, vertex: str, fragment: str) -> None:
        stages = {GL.GL_VERTEX_SHADER: vertex, GL.GL_FRAGMENT_SHADER: fragment}
        compiled = [shaders.compileShader(f"#version 330 core\n{source}", kind) for kind, source in stages.items()]
        self._program = shaders.compileProgram(*compiled, validate=False)
        self._locations: dict[str, int] = {}

    def use(self, **uniforms: Any) -> None:
        """Each uniform is a float, a vector of floats or a 4 x 4 matrix."""
        GL.glUseProgram(self._program)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._program, name)
            numbers = np.array(value, np.float32, ndmin=1)
            if numbers.ndim == 2:
                GL.glUniformMatrix4fv(self._locations[name], 1, False, numbers.T.ravel().tolist())
            else:
                getattr(GL, f"glUniform{len(numbers)}fv")(self._locations[name], 1, numbers)


def make_texture(pixels: Array) -> int:
    """From rows of bytes, grey or RGB."""
    texture = int(GL.glGenTextures(1))
    inner, layout = (GL.GL_R8, GL.GL_RED) if pixels.ndim == 2 else (GL.GL_RGB8, GL.GL_RGB)
    height, width = pixels.shape[:2]
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, inner, width, height, 0, layout, GL.GL_UNSIGNED_BYTE, pixels.tobytes())
    GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_CLAMP_TO_EDGE)
    return texture


class Vertices:
    """Rows of float32 in a buffer, as attribute 0."""

    def __init__(self, rows: Array) -> None:
        self._shape = rows.shape
        self._array, self._buffer = int(GL.glGenVertexArrays(1)), int(GL.glGenBuffers(1))
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, rows, GL.GL_STATIC_DRAW)
        GL.glVertexAttribPointer(0, rows.shape[1], GL.GL_FLOAT, False, 0, None)
        GL.glEnableVertexAttribArray(0)

    def __len__(self) -> int:
        return int(self._shape[0])

    def draw(self, primitive: int) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawArrays(primitive, 0, len(self))

    def read(self) -> Array:
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        rows = np.empty(self._shape, np.float32)
        GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, rows.nbytes, rows.ctypes.data_as(ctypes.c_void_p))
        return rows

    def delete(self) -> None:
        GL.glDeleteVertexArrays(1, [self._array])
        GL.glDeleteBuffers(1, [self._buffer])
