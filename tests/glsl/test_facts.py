"""What the front end tells of a program: its facts, its samplers, and what places its vertices."""

import pytest

from glwall.glsl.dataflow import Flow, Role
from glwall.glsl.declarations import declared_samplers
from glwall.glsl.facts import Facts
from glwall.glsl.front_end import Library, Use, study
from glwall.glsl.reads import Sampler
from glwall.glsl.stages import StageKind, stages_of

LIBRARY = Library(False, lambda kind, text: "absent" not in text)


def program(kind, *texts):
    return [LIBRARY.shader(kind, text) for text in texts]


def fragment(text, samplers=()):
    return study(program(StageKind.FRAGMENT, text), samplers)


BUFFER = "buffer B { float a[]; };"


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("void main() { float sample = 1.0, buffer = texture(s, p).x; }", 0),
        ("float unused() { imageStore(i, p, v); return dFdx(gl_FragCoord.x); } void main() {}", 0),
        ("void f() { imageAtomicAdd(i, p, 1); } void main() { f(); }", Facts.HAS_EFFECTS),
        (
            "subroutine void T(); subroutine(T) void f() { atomicCounterIncrement(c); } void main() {}",
            Facts.HAS_EFFECTS,
        ),
        (BUFFER + "void main() { float x = sqrt(a[0]); }", 0),
        (BUFFER + "void main() { a[0] += 1.0; }", Facts.HAS_EFFECTS),
        (BUFFER + "void f(out float x) { x = 1.0; } void main() { f(a[0]); }", Facts.HAS_EFFECTS),
        ("layout(std430) buffer B { int n; } b[2]; void main() { x = b[1].n++; }", Facts.HAS_EFFECTS),
        ("layout(location = 0) inout vec4 c; void main() {}", Facts.FETCHES_COLOURS),
        ("void f(inout vec4 c) {} void main() { f(c); }", 0),
        ("void main() { c = gl_LastFragData[0]; }", Facts.FETCHES_COLOURS),
        ("void main() { c = gl_FragCoord; }", Facts.COUNTS_PIXELS),
        ("void main() { c = texelFetch2D(s, p, 0); }", Facts.COUNTS_PIXELS),
        ("void main() { c = shadow2DProjOffset(s, p, o); }", Facts.COUNTS_PIXELS),
        ("#define W fwidthFine\nvoid main() { c = W(p); }", Facts.COUNTS_PIXELS),
    ],
)
def test_facts(text, facts):
    assert fragment(text)[:2] == (facts, None)


def test_only_the_last_stage_sets_the_point_size():
    vertex = program(StageKind.VERTEX, "void main() { gl_PointSize = 2.0; }")
    declaring = "out gl_PerVertex { float gl_PointSize; }; void main() { x = gl_in[0].gl_PointSize * 2.0; }"
    assert study(vertex, []).facts == Facts.SETS_POINT_SIZE
    assert study(vertex + program(StageKind.GEOMETRY, declaring), []).facts == 0


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("void main() { x = ballotARB(true); }", "the built-in ballotARB"),
        ("void main() { x = gl_FragSizeNV; }", "the built-in gl_FragSizeNV"),
        ("#extension GL_NV_new : enable\nvoid main() {}", "the extension GL_NV_new"),
        ("#extension GL_NV_absent : enable\nvoid main() {}", None),
        ("struct A { int i; }; void main() { struct B { int i; }; x = A(1).i + B(1).i + a.length(); }", None),
        ("float fwidth(float x) { return x; } void main() { fwidth(1.0); }", "a shader's own function named fwidth"),
        ("void main() {", "a brace that is never closed"),
        (BUFFER + "void main() { a" + "[(a" * 500 + ")]" * 500 + "; }", "code that is nested more than 100 deep"),
        (BUFFER + "void main() { x = a[0]" + " + 1.0" * 5000 + ";" + "if (b) x++; else " * 500 + "; }", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_not_known_is_named(text, unknown):
    assert fragment(text).unknown == unknown


def test_an_unreadable_shader_is_taken_to_do_what_it_may():
    assert Facts.HAS_EFFECTS in fragment("void main() { imageStore(i, p, __LINE__); }").facts


LOOK = "vec4 f(sampler2D s) { return texture(s, p); }"


@pytest.mark.parametrize(
    ("code", "use"),
    [
        ("texture(a[0], p)", Use.MAY_READ_DETAIL),
        ("f(a[0]) + texelFetch(a[i], p, 0)", Use.MAY_READ_DETAIL | Use.FETCHES),
        ("textureSize(a[0], 0) + texture(a[1], p)", 0),
        ("texture(a[0], p) + f(a[i])", 0),
        ("texture(a[i++], p)", 0),
        ("texture(a[0], p) + chosen(a[0])", 0),
    ],
)
def test_a_sampler_may_read_a_detail_only_if_every_read_can(code, use):
    text = f"subroutine uniform T chosen; {LOOK} void main() {{ c = {code}; }}"
    assert fragment(text, [Sampler(0, "a[0]", "sampler2D")])[1:] == (None, [use])


def test_copies_of_functions_are_bounded():
    names = "abcdefghij"
    parameters = ", ".join(f"sampler2D {name}" for name in names)
    rotated, swapped = ", ".join(names[1:] + names[0]), ", ".join("ba" + names[2:])
    levels = "".join(f"void f{i}({parameters}) {{ f{i + 1}({rotated}); f{i + 1}({swapped}); }}" for i in range(60))
    samplers = [Sampler(i, name, "sampler2D") for i, name in enumerate(names)]
    assert "too many functions" in fragment(f"{levels} void main() {{ f0({rotated}); }}", samplers).unknown


def test_samplers_are_listed_without_a_driver():
    text = "#define T usampler2D\nprecision highp T; layout(binding = 3) uniform T a[2]; struct S { sampler3D m; };"
    assert declared_samplers(text) == [("a", "usampler2D", 3), ("m", "sampler3D", 0)]


def flow(*texts):
    return Flow(stages_of(program(StageKind.VERTEX, *texts)))


@pytest.mark.parametrize(
    ("text", "camera", "light"),
    [
        ("void main() { shadow = L * v; vec4 p = C * v; gl_Position = p; }", "C", "L"),
        ("vec4 by(mat4 m) { return m * v; } void main() { shadow = by(L); gl_Position = by(C); }", "C", "L"),
        ("void f() { vec4 p = L * v; shadow = p; } void main() { f(); vec4 p = C * v; gl_Position = p; }", "C", "L"),
        ("void put(vec4 p) { gl_Position = p; } void main() { put(C * v); shadow = L * v; }", "C", "L"),
        ("void get(out vec4 p) { p = C * v; } void main() { get(gl_Position); shadow = L * v; }", "C", "L"),
        ("struct O { vec4 at, lit; }; void main() { O o; o.at = C * v; o.lit = L * v; gl_Position = o.at; }", "C", "L"),
        ("void main() { gl_Position = m[1] * v; shadow = m[0] * v; }", "m[1]", "m[0]"),
        ("uniform B { mat4 C, L; } b; void main() { gl_Position.xy = (b.C * v).xy; shadow = b.L * v; }", "B.C", "B.L"),
        ("struct E { mat4 m; }; void main() { E e = eyes[0]; gl_Position = e.m * v; }", "eyes[0].m", "eyes[1].m"),
    ],
)
def test_what_places_a_vertex(text, camera, light):
    assert Role.PLACES in flow(text).role(camera)
    assert Role.PLACES not in flow(text).role(light)


@pytest.mark.parametrize(
    ("product", "side"),
    [("P * C * v", Role.LEFT_FACTOR), ("v * C", Role.RIGHT_FACTOR), ("transpose(C) * v", Role.RIGHT_FACTOR)],
)
def test_which_side_a_matrix_multiplies_from(product, side):
    library = f"vec4 f() {{ return {product}; }}"
    assert flow(library, "vec4 f(); void main() { gl_Position = f(); }").role("C") == Role.PLACES | side


@pytest.mark.parametrize(
    ("code", "pins"),
    [
        ("gl_Position = p.xyww", True),
        ("gl_Position = vec4(p.xy, p.w, p.w)", True),
        ("gl_Position.z = gl_Position.w * 0.999", True),
        ("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w", False),
        ("other = p.xyww; gl_Position = p", False),
    ],
)
def test_a_sky_is_told_by_its_depth(code, pins):
    assert flow(f"void main() {{ {code}; }}").pins_depth == pins
