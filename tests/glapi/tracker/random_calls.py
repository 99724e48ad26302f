"""Random calls that change tracked state. Names and values come from small pools, so that many calls are refused."""

import random
from collections.abc import Callable

from tests.renderer.replay.streams import SIDE, Inline, enum, floats, gl, wall, window, words

TARGETS = [
    f"TEXTURE_{kind}"
    for kind in [
        "1D",
        "2D",
        "2D",
        "2D",
        "2D",
        "RECTANGLE",
        "3D",
        "CUBE_MAP",
        "1D_ARRAY",
        "2D_ARRAY",
        "CUBE_MAP_ARRAY",
        "2D_MULTISAMPLE",
    ]
]
IMAGE_TARGETS = [*TARGETS, "TEXTURE_CUBE_MAP_POSITIVE_X", "PROXY_TEXTURE_2D"]
CAPABILITIES = [
    "BLEND",
    "DEPTH_TEST",
    "STENCIL_TEST",
    "SCISSOR_TEST",
    "RASTERIZER_DISCARD",
    "ALPHA_TEST",
    "DITHER",
    "COLOR_LOGIC_OP",
    "PROGRAM_POINT_SIZE",
    "LINE_STIPPLE",
    "VERTEX_PROGRAM_ARB",
    "FRAGMENT_PROGRAM_ARB",
    "LIGHTING",
    "TEXTURE_1D",
    "TEXTURE_2D",
    "TEXTURE_3D",
    "TEXTURE_RECTANGLE",
    "TEXTURE_CUBE_MAP",
    "TEXTURE_2D_ARRAY",
]
GROUPS = [
    "COLOR_BUFFER",
    "DEPTH_BUFFER",
    "STENCIL_BUFFER",
    "ENABLE",
    "TEXTURE",
    "TRANSFORM",
    "VIEWPORT",
    "SCISSOR",
    "LINE",
    "LIST",
    "PIXEL_MODE",
]
PARAMETERS = {
    "TEXTURE_MIN_FILTER": ["NEAREST", "LINEAR", "LINEAR_MIPMAP_LINEAR", "REPEAT"],
    "TEXTURE_MAG_FILTER": ["NEAREST", "LINEAR", "LINEAR_MIPMAP_LINEAR"],
    "TEXTURE_WRAP_S": ["REPEAT", "CLAMP_TO_EDGE", "CLAMP_TO_BORDER", "LINEAR"],
    "TEXTURE_WRAP_T": ["MIRRORED_REPEAT", "CLAMP_TO_EDGE"],
    "TEXTURE_COMPARE_MODE": ["NONE", "COMPARE_REF_TO_TEXTURE", "LESS"],
    "TEXTURE_COMPARE_FUNC": ["LESS", "ALWAYS", "LINEAR"],
    "TEXTURE_SWIZZLE_G": ["RED", "ONE", "RGBA"],
    "TEXTURE_BASE_LEVEL": [0, 0, 1, -1],
    "TEXTURE_BORDER_COLOR": [1],
}
FRAMEBUFFER_TARGETS = ["FRAMEBUFFER", "FRAMEBUFFER", "DRAW_FRAMEBUFFER", "READ_FRAMEBUFFER", "RENDERBUFFER"]
POINTS = ["COLOR_ATTACHMENT0", "COLOR_ATTACHMENT1", "DEPTH_ATTACHMENT", "STENCIL_ATTACHMENT", "BACK"]
BUFFERS = ["NONE", "BACK", "FRONT", "COLOR_ATTACHMENT0", "COLOR_ATTACHMENT1", "DEPTH_ATTACHMENT"]
COMPARISONS = ["LESS", "GEQUAL", "ALWAYS", "LINEAR"]
FACES = ["FRONT", "BACK", "FRONT_AND_BACK", "LEFT"]
KINDS = ["Textures", "Renderbuffers", "Framebuffers", "Samplers", "ProgramPipelines", "VertexArrays"]

VERTEX_SHADER, FRAGMENT_SHADER, CAPTURING_PROGRAM, CAPTURE_BUFFER = 11, 12, 13, 14
SOURCES = {
    VERTEX_SHADER: (
        "VERTEX_SHADER",
        b"#version 140\nout float size; void main() { size = 1.0; gl_Position = vec4(1); }",
    ),
    FRAGMENT_SHADER: ("FRAGMENT_SHADER", b"#version 140\nout vec4 colour; void main() { colour = vec4(1); }"),
}

Step = Callable[[], bytes]


def setup(api: int) -> bytes:
    """Two contexts that share their objects."""
    stream = b""
    for context in (2, 1):
        stream += wall.CreateContext(context, 1, api, 45) + wall.SwitchContext(context) + window()
        stream += gl.Viewport(0, 0, SIDE, SIDE) + gl.Scissor(0, 0, SIDE, SIDE)
    # Replay makes a stand-in at a default texture's first change, and glPopAttrib could not undo that change.
    stream += b"".join(gl.TexParameteri(target, "TEXTURE_MAG_FILTER", "LINEAR") for target in TARGETS)
    for name, (kind, source) in SOURCES.items():
        stream += wall.CreateShader(name, kind) + wall.ShaderSource(name, source) + gl.CompileShader(name)
    stream += wall.CreateShader(CAPTURING_PROGRAM, "PROGRAM") + gl.AttachShader(CAPTURING_PROGRAM, VERTEX_SHADER)
    stream += wall.FeedbackVaryings(CAPTURING_PROGRAM, "INTERLEAVED_ATTRIBS", b"size\0")
    stream += wall.LinkProgram(CAPTURING_PROGRAM, 1, b"")
    return (
        stream + gl.BindBuffer("ARRAY_BUFFER", CAPTURE_BUFFER) + gl.BufferData("ARRAY_BUFFER", 64, b"", "STATIC_DRAW")
    )


class RandomCalls:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._context = 1

    def step(self) -> bytes:
        """Leaves no list, primitive or pushed attributes open."""
        plain = [self._attribute, self._matrix, self._texture, self._storage, self._framebuffer, self._buffer]
        wrapped = [self._pushed, self._listed, self._in_primitive, self._feeding_back, self._switch]
        return self._any(*plain * 3, self._texture, self._names, self._names, self._program, self._program, *wrapped)

    def _any(self, *steps: Step) -> bytes:
        return self._random.choice(steps)()

    def _several(self, *steps: Step) -> bytes:
        return b"".join(self._any(*steps) for _ in range(self._random.randint(1, 5)))

    def _pick(self, *values):
        return self._random.choice(values)

    def _name(self) -> int:
        return self._random.randint(0, 5)

    def _side(self) -> int:
        return self._pick(4, 4, 4, 6, 1, -1, 1 << 20)

    def _bit(self) -> int:
        return self._random.getrandbits(1)

    def _attribute(self) -> bytes:
        pick, bit, name = self._pick, self._bit, self._name
        box = (name(), name(), pick(7, 9, -1), name())
        return self._any(
            *[lambda: pick(gl.Enable, gl.Disable)(pick(*CAPABILITIES))] * 6,
            lambda: pick(gl.Enablei, gl.Disablei)(pick("BLEND", "SCISSOR_TEST", "DEPTH_TEST"), pick(0, 1, 99)),
            lambda: gl.ColorMask(bit(), bit(), bit(), bit()),
            lambda: gl.ColorMaski(pick(0, 1, 99), bit(), bit(), bit(), bit()),
            lambda: gl.ClearColor(name() / 8, 0, 0, 0) + gl.ClearDepth(name() / 2 - 1),
            lambda: gl.DepthFunc(pick(*COMPARISONS)) + gl.DepthMask(bit()),
            lambda: gl.StencilFunc(pick(*COMPARISONS), 1, name()) + gl.StencilMask(name()),
            lambda: gl.StencilFuncSeparate(pick(*FACES), pick(*COMPARISONS), 1, name()),
            lambda: gl.StencilMaskSeparate(pick(*FACES), name()),
            lambda: gl.ClipControl(pick("LOWER_LEFT", "UPPER_LEFT", "LEFT"), pick("ZERO_TO_ONE", "ONE")),
            lambda: gl.ListBase(name()) + gl.PixelZoom(name(), 1),
            lambda: pick(gl.Viewport, gl.Scissor)(*box),
            lambda: pick(gl.ViewportIndexedf, gl.ScissorIndexed)(pick(0, 1, 99), *box),
        )

    def _matrix(self) -> bytes:
        pick = self._pick
        values = [self._random.uniform(0.5, 1.5) for _ in range(16)]
        return self._any(
            lambda: gl.MatrixMode(pick("MODELVIEW", "PROJECTION", "TEXTURE", "LINEAR")),
            gl.PushMatrix,
            gl.PopMatrix,
            gl.LoadIdentity,
            lambda: pick(gl.LoadMatrixf, gl.LoadTransposeMatrixf, gl.MultMatrixf)(Inline(floats(*values))),
            lambda: pick(gl.Rotatef, gl.Rotated)(100 * values[3], *values[:3]),
            lambda: pick(gl.Scalef, gl.Translated)(*values[:3]),
            lambda: pick(gl.Ortho, gl.Frustum)(-1, pick(2, -1), -2, 1, pick(1, -1), 9),
        )

    def _texture(self) -> bytes:
        pick, name = self._pick, self._name
        parameter = pick(*PARAMETERS)
        value = pick(*PARAMETERS[parameter])
        texture = name()
        exists = gl.BindTexture("TEXTURE_2D", texture)  # Mesa lets an image unit take a name that is only generated
        unit = pick(0, 0, 1, 2, 9, 5000)
        return self._any(
            *[lambda: gl.BindTexture(pick(*IMAGE_TARGETS), name())] * 4,
            lambda: gl.ActiveTexture(enum("TEXTURE0") + unit),
            lambda: pick(gl.BindTextureUnit, gl.BindSampler)(unit, name()),
            lambda: pick(gl.BindTextures, gl.BindSamplers)(unit, 2, pick(words(name(), name()), b"")),
            lambda: gl.BindImageTextures(unit, 2, pick(words(name(), name()), b"")),
            lambda: (
                exists
                + gl.BindImageTexture(unit, texture, pick(0, 1, -1), self._bit(), 0, pick("READ_WRITE", "RED"), "R32F")
            ),
            *[lambda: gl.TexParameteri(pick(*IMAGE_TARGETS), parameter, value)] * 2,
            lambda: pick(gl.TextureParameteri, gl.SamplerParameteri)(name(), parameter, value),
            lambda: gl.TexParameterfv(pick(*TARGETS), "TEXTURE_BORDER_COLOR", Inline(floats(0, name() / 8, 0, 0))),
        )

    def _storage(self) -> bytes:
        pick, name, side = self._pick, self._name, self._side
        target, level, levels = pick(*IMAGE_TARGETS), pick(0, 0, 0, 1, -1), pick(1, 2, 0, 9)
        internal, pixels = pick("RGBA8", "RGBA8", "RGBA"), ("RGBA", "UNSIGNED_BYTE", b"")
        width, height = pick((4, 4), (side(), side()))
        view = name() + 1
        return self._any(
            lambda: gl.TexImage1D(target, level, "RGBA8", width, 0, *pixels) if width > 0 else b"",
            *[lambda: gl.TexImage2D(target, level, "RGBA8", width, height, pick(0, 0, 2), *pixels)] * 3,
            lambda: gl.TexImage3D(target, level, "RGBA8", width, height, pick(2, 6), 0, *pixels),
            lambda: gl.TexStorage2D(target, levels, internal, width, height),
            lambda: gl.TexStorage3D(target, levels, internal, width, height, pick(2, 6)),
            lambda: gl.TextureStorage2D(name(), levels, internal, width, height),
            lambda: gl.TexImage2DMultisample(target, pick(4, 0, 999), "RGBA8", width, height, 1) if name() else b"",
            lambda: gl.TextureStorage2DMultisample(name(), pick(4, 0), internal, width, height, 1),
            lambda: gl.GenerateMipmap(target),
            lambda: gl.GenTextures(1, words(view)) + gl.TextureView(view, target, name(), "RGBA8", 0, 1, 0, 1),
            lambda: gl.RenderbufferStorage(pick("RENDERBUFFER", "TEXTURE_2D"), "RGBA8", width, height),
            lambda: gl.NamedRenderbufferStorageMultisample(name(), pick(0, 4, 999), "RGBA8", width, height),
        )

    def _framebuffer(self) -> bytes:
        pick, name = self._pick, self._name
        target, point, level = pick(*FRAMEBUFFER_TARGETS), pick(*POINTS), pick(0, 0, 0, -1)
        return self._any(
            *[lambda: gl.BindFramebuffer(target, name())] * 2,
            lambda: gl.BindRenderbuffer(pick("RENDERBUFFER", "RENDERBUFFER", "FRAMEBUFFER"), name()),
            *[lambda: gl.FramebufferTexture2D(target, point, pick(*IMAGE_TARGETS), name(), level)] * 2,
            lambda: gl.FramebufferTexture(target, pick(point, "DEPTH_STENCIL_ATTACHMENT"), name(), level),
            lambda: gl.FramebufferTextureLayer(target, point, name(), level, pick(0, 1, -1)),
            lambda: gl.FramebufferRenderbuffer(target, point, "RENDERBUFFER", name()),
            lambda: gl.NamedFramebufferTexture(name(), point, name(), level),
            lambda: pick(gl.DrawBuffer, gl.ReadBuffer)(pick(*BUFFERS)),
            lambda: pick(gl.NamedFramebufferDrawBuffer, gl.NamedFramebufferReadBuffer)(name(), pick(*BUFFERS)),
            lambda: gl.DrawBuffers(2, words(*(enum(pick("NONE", *POINTS[:3])) for _ in range(2)))),
        )

    def _own_buffer(self) -> int:
        """Buffers are followed by name, so each context deletes only those that it binds itself."""
        return self._pick(0, *range(100 * self._context, 100 * self._context + 3))

    def _buffer(self) -> bytes:
        pick, name, buffer = self._pick, self._name, self._own_buffer()
        targets = [
            "ARRAY_BUFFER",
            "ELEMENT_ARRAY_BUFFER",
            "ELEMENT_ARRAY_BUFFER",
            "UNIFORM_BUFFER",
            "PIXEL_UNPACK_BUFFER",
            "RED",
        ]
        unbound = gl.BindBuffer("UNIFORM_BUFFER", 0)  # Mesa 22 may empty it when another buffer is deleted
        exists = gl.BindBuffer("COPY_READ_BUFFER", buffer)
        return self._any(
            *[lambda: gl.BindBuffer(pick(*targets, "DRAW_INDIRECT_BUFFER"), buffer)] * 3,
            *[lambda: gl.BindVertexArray(name())] * 3,
            lambda: gl.VertexArrayElementBuffer(name(), buffer),
            lambda: gl.BindBufferBase("UNIFORM_BUFFER", pick(0, 1, 999), buffer),
            lambda: gl.BindBufferRange(
                "UNIFORM_BUFFER", pick(0, 1), buffer, pick(0, 256, 1) * bool(buffer), pick(16, 0)
            ),
            lambda: exists + gl.BindBuffersBase("UNIFORM_BUFFER", pick(1, 999), 1, words(buffer)),
            lambda: pick(gl.GenBuffers, gl.DeleteBuffers)(1, words(buffer)) + unbound if buffer else b"",
            lambda: pick(gl.EnableClientState, gl.DisableClientState)(pick("VERTEX_ARRAY", "COLOR_ARRAY")),
            lambda: pick(gl.EnableVertexAttribArray, gl.DisableVertexAttribArray)(name()),
            lambda: gl.ColorPointer(4, "FLOAT", 0, 0),
            lambda: gl.PushClientAttrib(pick(1, 2, 3)) + self._several(self._buffer) + gl.PopClientAttrib(),
        )

    def _names(self) -> bytes:
        names = words(*self._random.sample(range(1, 6), 2))
        verb, kind = self._pick("Gen", "Gen", "Create", "Delete"), self._pick(*KINDS)
        stream = gl.UseProgram(0) if kind == "ProgramPipelines" else b""  # else Mesa 22 leaves a deleted one bound
        stream += getattr(gl, f"Delete{kind}")(2, names)
        target = [self._pick(*TARGETS)] if verb + kind == "CreateTextures" else []
        return stream + getattr(gl, verb + kind)(*target, 2, names)

    def _program(self) -> bytes:
        pick, name = self._pick, self._name
        new = name() + 1
        shaders = b"".join(gl.AttachShader(new, shader) for shader in SOURCES if self._bit())
        made = wall.CreateShader(new, "PROGRAM") + gl.ProgramParameteri(new, "PROGRAM_SEPARABLE", pick(0, 1, 1))
        return self._any(
            lambda: made + shaders + pick(b"", *[wall.LinkProgram(new, 1, b"")] * 3),
            lambda: gl.DeleteProgram(name()),
            *[lambda: gl.UseProgram(pick(name(), 0, VERTEX_SHADER))] * 2,
            lambda: gl.UseProgram(0) + gl.BindProgramPipeline(name()),  # else Mesa 22 may ignore it
            *[lambda: gl.UseProgramStages(name(), pick(1, 2, 3, 0xFFFFFFFF, 1 << 20), name())] * 2,
            lambda: gl.ActiveShaderProgram(name(), name()),
        )

    def _pushed(self, mask: int = 0) -> bytes:
        """Nothing is deleted meanwhile, since drivers differ in what then comes back."""
        mask = mask or sum(enum(f"{group}_BIT") for group in GROUPS if self._bit())
        # Mesa 22 forgets a change that an inner pop leaves in place, so the inner push saves all.
        nested = [lambda: self._pushed(enum("ALL_ATTRIB_BITS"))] if self._bit() else []
        inner = self._several(self._attribute, self._attribute, self._texture, self._matrix, self._framebuffer, *nested)
        return gl.PushAttrib(mask) + inner + gl.PopAttrib()

    def _listed(self) -> bytes:
        inner = self._several(self._attribute, self._texture, self._matrix, self._framebuffer, self._pushed)
        compiled = gl.NewList(self._name(), self._pick("COMPILE", "COMPILE_AND_EXECUTE")) + inner + gl.EndList()
        return self._pick(compiled, gl.CallList(self._name()))

    def _in_primitive(self) -> bytes:
        """GL refuses some of these glBegin calls, and then takes what follows."""
        begin = gl.Begin(self._pick("POINTS", "POINTS", "LINEAR"))
        listed = gl.NewList(9, "COMPILE") + begin + gl.EndList() + gl.CallList(9)
        inner = self._several(self._attribute, self._texture, self._matrix, self._framebuffer, self._buffer)
        return self._pick(begin, listed) + inner + gl.End()

    def _feeding_back(self) -> bytes:
        ready = gl.UseProgram(CAPTURING_PROGRAM) + gl.BindBufferBase("TRANSFORM_FEEDBACK_BUFFER", 0, CAPTURE_BUFFER)
        begin = self._pick(ready, gl.UseProgram(0)) + gl.BeginTransformFeedback("POINTS")
        pause = self._pick(b"", gl.PauseTransformFeedback())
        return begin + pause + gl.UseProgram(self._name()) + gl.EndTransformFeedback()

    def _switch(self) -> bytes:
        self._context = 3 - self._context
        return wall.SwitchContext(self._context)
