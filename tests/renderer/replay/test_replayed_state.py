"""Valid streams whose picture depends on what the renderer does behind the program's back."""

import pytest

from glwall.wall.layout.geometry import NodeLayout, Rect
from tests.renderer.replay.streams import (
    COMPATIBILITY,
    SIDE,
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
from tests.support.records import array

RED, GREEN = (255, 0, 0), (0, 255, 0)


def colours(outcome) -> set:
    assert outcome.error is None
    return {colour for _, colour in outcome.picture.getcolors()}


def upload(colour: tuple[int, int, int]) -> bytes:
    return gl.TexImage2D("TEXTURE_2D", 0, "RGB", 1, 1, 0, "RGB", "UNSIGNED_BYTE", bytes(colour))


def test_each_view_has_its_own_default_texture(remote_node_gl):
    first = start() + gl.Enable("TEXTURE_2D") + upload(RED)
    second = gl.Rectf(-1, -1, 1, 1) + upload(GREEN) + wall.Present(1, 1)
    assert colours(remote_node_gl.replay(first, second)) == {RED}


def test_a_later_context_shares_the_default_texture(remote_node_gl):
    stream = start() + upload(RED) + wall.CreateContext(2, 1, COMPATIBILITY, 21) + wall.SwitchContext(2) + window()
    stream += gl.Viewport(0, 0, SIDE, SIDE) + gl.Enable("TEXTURE_2D") + gl.Rectf(-1, -1, 1, 1) + wall.Present(1, 1)
    assert colours(remote_node_gl.replay(stream)) == {RED}


def test_a_chunk_may_end_inside_a_primitive(remote_node_gl):
    first = start() + gl.Color3f(1, 0, 0) + gl.Begin("TRIANGLES") + gl.Vertex2f(-1, -1)
    second = gl.Vertex2f(3, -1) + gl.Vertex2f(-1, 3) + gl.End() + wall.Present(1, 1)
    assert colours(remote_node_gl.replay(first, second)) == {RED}


def test_immutable_texture_is_complete_whatever_its_highest_level(remote_node_gl):
    stream = start() + gl.Enable("TEXTURE_2D") + gl.BindTexture("TEXTURE_2D", 1)
    stream += gl.TexStorage2D("TEXTURE_2D", 1, "RGB8", 2, 2)
    stream += gl.TexSubImage2D("TEXTURE_2D", 0, 0, 0, 2, 2, "RGB", "UNSIGNED_BYTE", bytes(RED * 4))
    stream += gl.TexParameteri("TEXTURE_2D", "TEXTURE_MAX_LEVEL", 1000) + gl.Rectf(-1, -1, 1, 1) + wall.Present(1, 1)
    layout = NodeLayout((SIDE, SIDE), (Rect(0, 0, SIDE, SIDE),), (None,))
    assert colours(remote_node_gl.replay(stream, layout=layout)) == {RED}


@pytest.mark.parametrize("mode", ["COMPILE", "COMPILE_AND_EXECUTE"])
def test_list_may_hold_part_of_a_primitive_or_call_another_inside_one(remote_node_gl, mode):
    stream = start() + gl.NewList(1, "COMPILE") + gl.Color3f(1, 0, 0) + gl.Vertex2f(-1, -1) + gl.EndList()
    stream += gl.NewList(2, mode) + gl.Begin("TRIANGLES") + gl.CallList(1) + gl.Vertex2f(3, -1) + gl.Vertex2f(-1, 3)
    stream += gl.End() + gl.EndList() + (gl.CallList(2) if mode == "COMPILE" else b"")
    assert colours(remote_node_gl.replay(stream + wall.Present(1, 1))) == {RED}


def test_list_that_executes_sees_its_own_primitive_restart(remote_node_gl):
    stream = start() + gl.Color3f(1, 0, 0) + gl.EnableClientState("VERTEX_ARRAY") + gl.PrimitiveRestartIndex(9)
    stream += (
        gl.NewList(1, "COMPILE_AND_EXECUTE") + gl.Enable("PRIMITIVE_RESTART") + array(floats(-1, -1, 3, -1, -1, 3))
    )
    stream += draw(4, index_type="UNSIGNED_INT", indices=words(0, 1, 2, 9), formats=array_format(SLOT_POSITION, 2))
    assert colours(remote_node_gl.replay(stream + gl.EndList() + wall.Present(1, 1))) == {RED}


def test_list_that_executes_draws_before_a_later_framebuffer_is_bound(remote_node_gl):
    stream = start() + gl.NewList(1, "COMPILE_AND_EXECUTE") + gl.Color3f(1, 0, 0) + gl.Rectf(-1, -1, 1, 1)
    stream += gl.BindFramebuffer("FRAMEBUFFER", 1) + gl.EndList()
    assert colours(remote_node_gl.replay(stream + wall.Present(1, 1))) == {RED}


def test_a_program_that_is_probed_before_its_first_use_keeps_its_uniforms(remote_node_gl):
    """Only a damaged stream gets there: it gives the name of the program in use to a new one."""
    source = b"uniform float w; void main() { gl_Position = vec4(gl_Vertex.xyz, w); gl_TexCoord[0] = gl_Vertex; }"
    stream = start() + gl.BindTexture("TEXTURE_2D", 1) + gl.TexStorage2D("TEXTURE_2D", 1, "RGB8", SIDE, SIDE)
    stream += gl.BindFramebuffer("FRAMEBUFFER", 1)
    stream += gl.FramebufferTexture2D("FRAMEBUFFER", "COLOR_ATTACHMENT0", "TEXTURE_2D", 1, 0)
    stream += gl.ClearColor(1, 0, 0, 1) + gl.Clear("COLOR_BUFFER_BIT") + gl.BindFramebuffer("FRAMEBUFFER", 0)
    stream += gl.Enable("TEXTURE_2D") + gl.TexEnvi("TEXTURE_ENV", "TEXTURE_ENV_MODE", "REPLACE")
    stream += wall.CreateShader(1, "VERTEX_SHADER") + wall.ShaderSource(1, source) + gl.CompileShader(1)
    program = wall.CreateShader(2, "PROGRAM") + gl.AttachShader(2, 1)
    program += wall.LinkProgram(2, 1, words(enum("UNIFORM"), 0, 2) + b"w\0\0\0")
    square = gl.Rectf(-1, -1, 1, 1)
    stream += program + gl.UseProgram(2) + program + square
    stream += gl.UseProgram(2) + gl.Uniform1f(0, 1) + square + wall.Present(1, 1)
    layout = NodeLayout((2 * SIDE, 2 * SIDE), (Rect(0, 0, 2 * SIDE, 2 * SIDE),), (None,))
    assert colours(remote_node_gl.replay(stream, layout=layout)) == {RED}
