"""Which shaders are proved to place their vertices by matrices times an attribute."""

import pytest

from glwall.glsl.front_end import Library
from glwall.glsl.placement import numbers_primitives, prove_placement
from glwall.glsl.stages import StageKind, stages_of

LIBRARY = Library(False, lambda kind, text: True)
INPUTS = """uniform mat4 P, V; uniform mat4 M; uniform mat4 bones[4]; uniform mat3 N; uniform float scale;
uniform Camera { vec4 eye; mat4 VP; } camera; uniform Loose { mat4 L; }; struct S { mat4 m; }; uniform S s;
in vec4 v; layout(location = 1) in vec3 p; attribute vec2 q; in ivec4 whole; out vec4 seen; vec4 global;
void moves(inout vec4 x) { x.x += 1.0; } vec4 reads(vec4 x) { return x; } void resets() { global = vec4(0); }
"""


def proof(body, *others, before=INPUTS):
    shaders = [LIBRARY.shader(StageKind.VERTEX, f"{before}void main() {{ {body} }}")]
    product = prove_placement(stages_of([*shaders, *(LIBRARY.shader(kind, "void main() {}") for kind in others)]))
    return product and " ".join(product)


@pytest.mark.parametrize(
    ("body", "product"),
    [
        ("gl_Position = v;", "v"),
        ("gl_Position = ftransform();", "gl_ProjectionMatrix gl_ModelViewMatrix gl_Vertex"),
        ("gl_Position = P * (gl_ModelViewMatrix * gl_Vertex);", "P gl_ModelViewMatrix gl_Vertex"),
        ("gl_Position = P * V * M * vec4(p, 1.0);", "P V M 3 p"),
        ("gl_Position = M * vec4(q, 0, 1.f);", "M 2 q"),
        ("gl_Position = M * vec4(v.x, v.yz, 1.);", "M 3 v"),
        ("mat4 all = P * V; vec4 a = M * v, b = all * a; gl_Position = b;", "P V M v"),
        ("vec3 world = vec3(M * vec4(p, 1.0)); gl_Position = P * vec4(world, 1.0);", "P 3 M 3 p"),
        ("gl_Position = v * M * transpose(V * P);", "V P M' v"),
        ("gl_Position = camera.VP * L * v;", "Camera.VP L v"),
        ("seen = M * v; gl_Position = P * seen; seen.x = 0.0; seen = reads(gl_Position);", "P M v"),
        ("gl_Position = M * v; if (scale > 0.0) return; seen = v;", "M v"),
        ("gl_Position = M * v; return; gl_Position = v;", "M v"),
        ("if (scale > 0.0) gl_Position = v; gl_Position = M * v;", "M v"),
        ("mat4 M = P; gl_Position = M * v;", "P v"),
    ],
)
def test_proved(body, product):
    assert proof(body) == product


@pytest.mark.parametrize(
    "body",
    [
        "",
        "gl_Position = M * v * scale;",
        "gl_Position = M * v + seen;",
        "gl_Position = M * (v * v);",
        "gl_Position = M * vec4(p, 0.0);",
        "gl_Position = M * vec4(p, 10.0);",
        "gl_Position = M * vec4(p.xzy, 1.0);",
        "gl_Position = M * vec4(p.xy, v.z, 1.0);",
        "gl_Position = M * vec4(N * p, 1.0);",
        "gl_Position = M * vec4(whole);",
        "gl_Position = M * vec4(v.x);",
        "gl_Position = (M * v).xyww;",
        "gl_Position = bones[whole.x] * v;",
        "gl_Position = s.m * v;",
        "gl_Position = scale > 0.0 ? M * v : v;",
        "gl_Position = M * v; gl_Position.x += 1.0;",
        "gl_Position = M * v; gl_Position[0]++;",
        "gl_Position = M * v; gl_Position *= 2.0;",
        "gl_Position = M * v; moves(gl_Position);",
        "gl_Position = M * v; seen = (gl_Position = v);",
        "gl_Position = M * v; seen.x = modf(scale, gl_Position.x);",
        "gl_Position = M * v; for (int i = 0; i < 2; i++) gl_Position = M * gl_Position;",
        "gl_Position = M * v; gl_ViewportIndex = 1;",
        "gl_Position = v; if (scale > 0.0) return; gl_Position = M * v;",
        "if (scale > 0.0) gl_Position = M * v;",
        "vec4 at = v; { at.x = 0.0; } gl_Position = M * at;",
        "global = v; resets(); gl_Position = M * global;",
        "mat4 M; gl_Position = M * v;",
        "S camera; gl_Position = camera.VP * v;",
        "vec4 v[2] = vec4[](seen, seen); gl_Position = M * v[0];",
        "mat4 m = M;" + "m = m * m;" * 60 + "gl_Position = m * v;",
        "gl_Position = " + "M * " * 5000 + "v;",
    ],
    ids=lambda body: body[:60],
)
def test_not_proved(body):
    assert proof(body) is None


@pytest.mark.parametrize(
    "before",
    [
        "uniform mat4 M; layout(location = 0, component = 2) in vec2 p;",
        "uniform mat4 M; vec2 p;",
        "mat4 M = mat4(2.0); in vec2 p;",
        "#version 300 es\nprecision mediump float; uniform mat4 M; in vec2 p;",
    ],
)
def test_only_plain_inputs_count(before):
    body = "gl_Position = M * vec4(p, 0, 1);"
    assert proof(body, before="uniform mat4 M; in vec2 p;") == "M 2 p"
    assert proof(body, before=before) is None


def test_a_block_goes_by_the_name_that_it_has_beside_main():
    texts = (
        "uniform Own { mat4 M; } block; in vec4 v; void main() { gl_Position = block.M * v; }",
        "uniform Other { mat4 M; } block;",
    )
    assert prove_placement(stages_of([LIBRARY.shader(StageKind.VERTEX, text) for text in texts])) == ("Own.M", "v")


def test_no_later_stage_may_move_vertices():
    assert proof("gl_Position = v;", StageKind.FRAGMENT) == "v"
    for kind in (StageKind.CONTROL, StageKind.EVALUATION, StageKind.GEOMETRY):
        assert proof("gl_Position = v;", kind) is None


@pytest.mark.parametrize(("word", "numbers"), [("gl_PrimitiveID", True), ("gl_DrawID", True), ("gl_VertexID", False)])
def test_what_could_tell_the_pieces_of_a_draw(word, numbers):
    assert (
        numbers_primitives(stages_of([LIBRARY.shader(StageKind.VERTEX, f"void main() {{ n = {word}; }}")])) == numbers
    )
