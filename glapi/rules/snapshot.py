"""What the shim notes as the program runs, because a snapshot for a late joiner cannot read it back from GL."""

from glapi.rules.rule import Rule

_FIXED_ARRAYS = {
    "VertexPointer": "GL_VERTEX_ARRAY",
    "NormalPointer": "GL_NORMAL_ARRAY",
    "ColorPointer": "GL_COLOR_ARRAY",
    "SecondaryColorPointer": "GL_SECONDARY_COLOR_ARRAY",
    "FogCoordPointer": "GL_FOG_COORD_ARRAY",
    "IndexPointer": "GL_INDEX_ARRAY",
    "EdgeFlagPointer": "GL_EDGE_FLAG_ARRAY",
    "TexCoordPointer": "GL_TEXTURE_COORD_ARRAY",
}
_FIXED_POINTERS = "|".join(_FIXED_ARRAYS)
_GENERIC_POINTERS = r"VertexAttrib[IL]?Pointer"

_MOMENTS = [
    Rule(r"Clear", capture_before="snapshot_if_asked()"),
    Rule(r"FenceSync", capture_before="snapshot_if_asked()"),
    Rule(r"Pop(Client)?Attrib", capture_after="snapshot_if_popped()"),
    Rule(r"EndConditionalRender", capture_after="marshal_condition_ended()"),
]

_STATE = [
    Rule(r"EndTransformFeedback", capture_after="snapshot_feedback_ended()"),
    Rule(r"DrawTransformFeedback\w*", capture_before="snapshot_feedback_drawn(id)"),
    Rule(r"Accum", capture_before="snapshot_accumulation_used()"),
    Rule(r"VertexAttribL1d", capture_after="snapshot_note_double_attribute(index, x, NULL)"),
    Rule(r"VertexAttribL[234]d", capture_after="snapshot_note_double_attribute(index, x, &y)"),
    Rule(r"VertexAttribL1dv", capture_after="snapshot_note_double_vector(index, v, false)"),
    Rule(r"VertexAttribL[234]dv", capture_after="snapshot_note_double_vector(index, v, true)"),
    Rule(r"Clear", capture_after="snapshot_after_masked_clear(mask)"),
    Rule(r"ClearBufferfv", capture_after="snapshot_after_buffer_clear(buffer)"),
    Rule(r"ClearNamedFramebufferfv", capture_after="snapshot_after_named_clear(framebuffer, buffer)"),
]

# A vertex array object keeps a buffer alive that the program has deleted.
_ORPHANS = [
    Rule(f"{_FIXED_POINTERS}|{_GENERIC_POINTERS}", capture_after="retained_array_buffer_attached()"),
    Rule(
        r"BindBuffer",
        only_if="retained_is_element_target(target)",
        retains="retained_buffer_attached(marshal_vertex_array(), buffer)",
    ),
    Rule(r"BindVertexBuffer", retains="retained_buffer_attached(marshal_vertex_array(), buffer)"),
    Rule(r"VertexArray(Vertex|Element)Buffer", retains="retained_buffer_attached(vaobj, buffer)"),
]

_NAMES = [
    Rule(r"BindTexture", retains="retained_name_bound(NAMES_TEXTURE, texture)"),
    Rule(r"BindBuffer(Base|Range|OffsetEXT)?", retains="retained_name_bound(NAMES_BUFFER, buffer)"),
    Rule(r"BindRenderbuffer", retains="retained_name_bound(NAMES_RENDERBUFFER, renderbuffer)"),
    Rule(r"BindFramebuffer", retains="retained_name_bound(NAMES_FRAMEBUFFER, framebuffer)"),
    Rule(r"BindProgramARB", retains="retained_name_bound(NAMES_ASSEMBLY, program)"),
    Rule(r"TextureView", retains="retained_add_view(texture, origtexture)"),
]

_LISTS = [
    Rule(r"NewList", capture_after="retained_begin_list(list, mode)"),
    Rule(r"EndList", capture_after="retained_end_list()"),
    Rule(r"DeleteLists", retains="retained_forget_lists(list, range)"),
]

_PROGRAMS = [
    Rule(r"wallCreateShader", retains="retained_create_object(name, type)"),
    Rule(r"DeleteProgram", retains="retained_delete_object(program, true)"),
    Rule(r"DeleteShader", retains="retained_delete_object(shader, false)"),
    Rule(r"wallShaderSource", retains="retained_set_code(shader, 0, source)"),
    Rule(r"ShaderBinary", retains="retained_set_binary(count, shaders, binaryFormat, binary_array)"),
    Rule(r"CompileShader", retains="retained_compile(shader)"),
    Rule(
        r"SpecializeShader",
        retains="retained_specialise(shader, pEntryPoint_array, pConstantIndex_array, pConstantValue_array)",
    ),
    Rule(r"AttachShader", retains="retained_attach_shader(program, shader, true)"),
    Rule(r"DetachShader", retains="retained_attach_shader(program, shader, false)"),
    Rule(r"BindAttribLocation", retains="retained_bind_input(program, index, name)"),
    Rule(r"BindFragDataLocation", retains="retained_bind_output(program, color, 0, name)"),
    Rule(r"BindFragDataLocationIndexed", retains="retained_bind_output(program, colorNumber, index, name)"),
    Rule(r"ProgramParameteri", retains="retained_set_parameter(program, pname, value)"),
    Rule(r"wallFeedbackVaryings", retains="retained_set_varyings(program, mode, names)"),
    Rule(r"wallLinkProgram", retains="retained_link_if_linked(program, linked, resources)"),
]


def _binds(pattern: str, call: str) -> Rule:
    return Rule(pattern, only_if="retained_group_reuses_shared_names()", retains=call)


def _binds_units(pattern: str, first: str, names: str) -> Rule:
    return _binds(pattern, f"retained_note_bindings(retained_unit({first}), {names})")


def _binds_indexed(pattern: str, first: str, buffers: str) -> Rule:
    holder = f"retained_holder_of_indexed(target, {first})"
    return _attaches(pattern, f"retained_note_bindings({holder}, NAMES_BUFFER, {buffers})")


def _attaches(pattern: str, call: str) -> Rule:
    return Rule(pattern, only_if="retained_group_reuses_names()", retains=call)


def _attaches_image(pattern: str, framebuffer: str, image: str) -> Rule:
    return _attaches(pattern, f"retained_note_attached_image({framebuffer}, attachment, {image})")


def _points(pattern: str, call: str) -> Rule:
    return Rule(pattern, only_if="retained_group_reuses_names()", capture_after=call)


# Every way to bind or attach an object must be here, or retained/attachments.c takes it for a deleted one.
_ATTACHMENTS = [
    _binds(r"BindTexture", "retained_note_bound_texture(texture)"),
    _binds(r"BindTextureUnit", "retained_note_unit_binding(unit, NAMES_TEXTURE, texture)"),
    _binds(r"BindSampler", "retained_note_unit_binding(unit, NAMES_SAMPLER, sampler)"),
    _binds_units(r"BindTextures", "TEXTURE_UNITS, first", "NAMES_TEXTURE, count, textures"),
    _binds_units(r"BindSamplers", "TEXTURE_UNITS, first", "NAMES_SAMPLER, count, samplers"),
    _binds_units(r"BindImageTexture", "IMAGE_UNITS, unit", "NAMES_TEXTURE, 1, &texture"),
    _binds_units(r"BindImageTextures", "IMAGE_UNITS, first", "NAMES_TEXTURE, count, textures"),
    _binds_indexed(r"BindBuffer(Base|Range|OffsetEXT)", "index", "1, &buffer"),
    _binds_indexed(r"BindBuffers(Base|Range)", "first", "count, buffers"),
    _attaches(r"TransformFeedbackBuffer(Base|Range)", "retained_note_feedback_buffer(xfb, index, buffer)"),
    _attaches(r"TexBuffer(Range)?", "retained_note_texture_buffer(driver_integer(GL_TEXTURE_BINDING_BUFFER), buffer)"),
    _attaches(r"TextureBuffer(Range)?", "retained_note_texture_buffer(texture, buffer)"),
    _attaches_image(r"FramebufferTexture\w*", "retained_framebuffer_at(target)", "NAMES_TEXTURE, texture"),
    _attaches_image(r"FramebufferRenderbuffer", "retained_framebuffer_at(target)", "NAMES_RENDERBUFFER, renderbuffer"),
    _attaches_image(r"NamedFramebufferTexture\w*", "framebuffer", "NAMES_TEXTURE, texture"),
    _attaches_image(r"NamedFramebufferRenderbuffer", "framebuffer", "NAMES_RENDERBUFFER, renderbuffer"),
    _attaches(r"BindBuffer", "retained_note_element_binding(target, buffer)"),
    _attaches(r"VertexArrayElementBuffer", "retained_note_vertex_buffers(vaobj, ELEMENT_POINT, 1, &buffer)"),
    _attaches(r"BindVertexBuffer", "retained_note_vertex_buffers(marshal_vertex_array(), bindingindex, 1, &buffer)"),
    _attaches(r"BindVertexBuffers", "retained_note_vertex_buffers(marshal_vertex_array(), first, count, buffers)"),
    _attaches(r"VertexArrayVertexBuffer", "retained_note_vertex_buffers(vaobj, bindingindex, 1, &buffer)"),
    _attaches(r"VertexArrayVertexBuffers", "retained_note_vertex_buffers(vaobj, first, count, buffers)"),
    _points(_GENERIC_POINTERS, "retained_note_array_buffer(index)"),
    *(_points(pointer, f"retained_note_fixed_array({array})") for pointer, array in _FIXED_ARRAYS.items()),
    _points(r"InterleavedArrays", "retained_note_interleaved_arrays()"),
]

RULES = [*_MOMENTS, *_STATE, *_ORPHANS, *_NAMES, *_LISTS, *_PROGRAMS, *_ATTACHMENTS]
