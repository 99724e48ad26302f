"""Arguments whose size or meaning the registry leaves open."""

from glapi.rules.rule import Rule
from glapi.shapes import Elements, Image, Inline, Name, Offset, Scalar, Text

_BY_PNAME = Inline(4, "parameter_count(pname)")
_ONE_PIXEL = Elements("image_bytes(1, 1, 1, format, type)", nullable=True)
_VERTEX_BUFFER = "vertex_buffers_bound_to(target)"
_ONE_EACH = Elements("count", nullable=True)


def _parameters(pattern: str, name: str) -> Rule:
    return Rule(pattern, {name: _BY_PNAME}, record_if=f"safe_parameters_are_readable(pname, {name})")


RULES = [
    _parameters(r"(Tex|Point)Parameter\w+v|TextureParameterI\w+v", "params"),
    _parameters(r"(Fog|Light|LightModel|Material|TexEnv|TexGen)[dfi]v", "params"),
    _parameters(r"SamplerParameter\w+v|TextureParameter[fi]v", "param"),
    _parameters(r"PatchParameterfv", "values"),
    Rule(r"Clear(Buffer|NamedFramebuffer)(f|i|ui)v", {"value": Inline(4, "buffer == GL_COLOR ? 4 : 1")}),
    Rule(r"Clear(Named)?Buffer(Sub)?Data|ClearTex(Sub)?Image", {"data": _ONE_PIXEL}),
    Rule(r"Buffer(Data|Storage)", {"data": Elements("size", "KIND_BUFFER", nullable=True, buffer=_VERTEX_BUFFER)}),
    Rule(r"NamedBuffer(Data|Storage)", {"data": Elements("size", "KIND_BUFFER", nullable=True, buffer="buffer")}),
    Rule(r"BufferSubData", {"data": Elements("size", "KIND_BUFFER", buffer=_VERTEX_BUFFER)}),
    Rule(r"NamedBufferSubData", {"data": Elements("size", "KIND_BUFFER", buffer="buffer")}),
    Rule(
        r"BindBuffersRange",
        {"offsets": _ONE_EACH, "sizes": _ONE_EACH},
        capture_before="marshal_drop_unread_ranges(buffers, &offsets, &sizes)",
        replay_if="core_buffers_are_described(buffers, offsets, sizes)",
    ),
    Rule(
        r"(Bind|VertexArray)VertexBuffers",
        {"offsets": _ONE_EACH, "strides": _ONE_EACH},
        capture_before="marshal_drop_unread_strides(buffers, &offsets, &strides)",
        replay_if="core_buffers_are_described(buffers, offsets, strides)",
    ),
    Rule(r"(Viewport|Scissor)Arrayv", {"v": Elements("4 * (int64_t)count")}),
    Rule(r"DepthRangeArray(v|fvOES)", {"v": Elements("2 * (int64_t)count")}),
    Rule(r"Bitmap", {"bitmap": Image(("width", "height"), "GL_COLOR_INDEX", "GL_BITMAP", nullable=True)}),
    Rule(r"PolygonStipple", {"mask": Image(("32", "32"), "GL_COLOR_INDEX", "GL_BITMAP")}),
    Rule(r"Bind(Attrib|FragData)Location\w*", {"name": Text()}),
    Rule(r"SpecializeShader", {"pEntryPoint": Text()}),
    Rule(r"ProgramStringARB", {"string": Elements("len", "KIND_TEXT")}),
    Rule(r"BindProgramARB", {"program": Name("NAMES_ASSEMBLY")}),
    *(Rule(f"VertexAttribs{size}hvNV", {"v": Elements(f"{size} * (int64_t)n")}) for size in (2, 3, 4)),
    Rule(r"(Multi)?Draw(Arrays|Elements)Indirect(Count)?", {"indirect": Offset()}),
    Rule(
        r"CopyImageSubData",
        {"srcName": Name("names_image_space(srcTarget)"), "dstName": Name("names_image_space(dstTarget)")},
    ),
    # Their replay_ functions need the head node's name, and translate it themselves.
    Rule(r"DeleteProgram|UseProgram|(Uniform|ShaderStorage)BlockBinding", {"program": Scalar()}),
    Rule(r"DeleteShader", {"shader": Scalar()}),
]
