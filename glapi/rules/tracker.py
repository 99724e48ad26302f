"""What glapi/tracker/ is told of each command that changes the state that it follows."""

from collections.abc import Iterator

from glapi.rules.rule import Rule

_BY_TARGET = "tracker_by_target(TRACKED, target)"
_BY_NAME = "tracker_by_name(TRACKED, texture)"


def _feeds(pattern: str, function: str, *arguments: str, only_if: str = "") -> Rule:
    return Rule(pattern, feeds=f"tracker_{function}({', '.join(('TRACKED', *arguments))})", only_if=only_if)


def _names() -> Iterator[Rule]:
    for kind, space, arguments in (
        ("Textures", "NAMES_TEXTURE", "n, textures"),
        ("Renderbuffers", "NAMES_RENDERBUFFER", "n, renderbuffers"),
        ("Framebuffers", "NAMES_FRAMEBUFFER", "n, framebuffers"),
        ("TransformFeedbacks", "NAMES_FEEDBACK", "n, ids"),
        ("ProgramPipelines", "NAMES_PIPELINE", "n, pipelines"),
    ):
        yield _feeds(f"Gen{kind}", "generate", space, arguments)
        yield _feeds(f"Create{kind}", "create", space, "target" if kind == "Textures" else "0", arguments)
        yield _feeds(f"Delete{kind}", "delete", space, arguments)
    yield _feeds("GenSamplers", "create", "NAMES_SAMPLER, 0, count, samplers")
    yield _feeds("CreateSamplers", "create", "NAMES_SAMPLER, 0, n, samplers")
    yield _feeds("DeleteSamplers", "delete", "NAMES_SAMPLER, count, samplers")
    yield _feeds("(Gen|Create)Buffers", "generate", "NAMES_BUFFER, n, buffers")
    yield _feeds("DeleteBuffers", "delete", "NAMES_BUFFER, n, buffers")


_ATTRIBUTES = [
    _feeds("Begin", "set_in_primitive", "true"),
    _feeds("End", "set_in_primitive", "false"),
    _feeds("wallRenderMode", "render_mode", "draws"),
    _feeds("Enable", "enable", "cap, true"),
    _feeds("Disable", "enable", "cap, false"),
    _feeds("Enablei", "enable_indexed", "target, index, true"),
    _feeds("Disablei", "enable_indexed", "target, index, false"),
    _feeds("ColorMask", "colour_mask", "0, TRACKED_COLOURS, red, green, blue, alpha"),
    _feeds("ColorMaski", "colour_mask", "index, 1, r, g, b, a"),
    _feeds("ClearColor", "clear_colour", "red, green, blue, alpha"),
    _feeds("ClearDepth", "clear_depth", "depth"),
    _feeds("ClearDepthf", "clear_depth", "d"),
    _feeds("PixelZoom", "pixel_zoom", "xfactor, yfactor"),
    _feeds("DepthFunc", "depth_func", "func"),
    _feeds("DepthMask", "depth_mask", "flag"),
    _feeds("StencilFunc", "stencil_func", "tracker_active_faces(TRACKED), func, ref, mask"),
    _feeds("StencilFuncSeparate", "stencil_func", "tracker_named_faces(face), func, ref, mask"),
    _feeds("StencilMask", "stencil_mask", "tracker_active_faces(TRACKED), mask"),
    _feeds("StencilMaskSeparate", "stencil_mask", "tracker_named_faces(face), mask"),
    _feeds("ActiveStencilFaceEXT", "choose_stencil_face", "face"),
    _feeds("ClipControl", "clip_control", "origin, depth"),
    _feeds("ListBase", "list_base", "base"),
    _feeds("Viewport", "viewport", "x, y, width, height"),
    _feeds("ViewportIndexedf", "viewport_at", "index, x, y, w, h"),
    _feeds("ViewportIndexedfv", "viewports", "index, 1, v"),
    _feeds("ViewportArrayv", "viewports", "first, count, v"),
    _feeds("Scissor", "scissor", "x, y, width, height"),
    _feeds("ScissorIndexed", "scissor_at", "index, left, bottom, width, height"),
    _feeds("ScissorIndexedv", "scissors", "index, 1, v"),
    _feeds("ScissorArrayv", "scissors", "first, count, v"),
    _feeds("PushAttrib", "push_attributes", "mask"),
    _feeds("PopAttrib", "pop_attributes"),
]

_BINDINGS = [
    _feeds("ActiveTexture", "active_texture", "texture"),
    _feeds("BindTexture", "bind_texture", "target, texture"),
    _feeds("BindTextureUnit", "bind_textures", "unit, 1, &texture"),
    _feeds("BindTextures", "bind_textures", "first, count, textures"),
    _feeds("BindSampler", "bind_samplers", "unit, 1, &sampler"),
    _feeds("BindSamplers", "bind_samplers", "first, count, samplers"),
    _feeds("BindImageTexture", "bind_image_texture", "unit, texture, level, layered, layer, access"),
    _feeds("BindImageTextures", "bind_image_textures", "first, count, textures"),
    _feeds("BindFramebuffer", "bind_framebuffer", "target, framebuffer"),
    _feeds("BindRenderbuffer", "bind_renderbuffer", "target, renderbuffer"),
    _feeds("BindBuffer", "bind_buffer", "target, buffer"),
    _feeds("BindBufferBase", "bind_buffer_range", "target, index, buffer, 0, WHOLE_BUFFER"),
    _feeds("BindBufferRange", "bind_buffer_range", "target, index, buffer, offset, size"),
    _feeds("BindBuffersBase", "bind_buffer_ranges", "target, first, count, buffers, NULL, NULL"),
    _feeds("BindBuffersRange", "bind_buffer_ranges", "target, first, count, buffers, offsets, sizes"),
    _feeds("BindTransformFeedback", "bind_feedback", "target, id"),
    _feeds("BeginTransformFeedback", "activate_feedback", "true"),
    _feeds("EndTransformFeedback", "activate_feedback", "false"),
    _feeds("PauseTransformFeedback", "pause_feedback", "true"),
    _feeds("ResumeTransformFeedback", "pause_feedback", "false"),
]


def _parameters() -> Iterator[Rule]:
    for suffix, value, named_array in (
        ("[fi]", "tracker_scalar(param)", ""),
        ("fv", "tracker_floats({})", "param"),
        ("iv", "tracker_integers(pname, {})", "param"),
        ("Iu?iv", "tracker_pure_integers(pname, {})", "params"),
    ):
        for command, texture, array in (("Tex", _BY_TARGET, "params"), ("Texture", _BY_NAME, named_array)):
            call = f"tracker_texture_parameter({texture}, pname, {value.format(array)})"
            yield Rule(f"{command}Parameter{suffix}", feeds=call)
        yield _feeds(f"SamplerParameter{suffix}", "sampler_parameter", "sampler, pname", value.format("param"))


def _block(dimensions: int, sizes: int, has_offsets: bool = False) -> str:
    """The TexelBlock of a command that gives so many of width, height and depth."""
    start = (*("xoffset", "yoffset", "zoffset")[: dimensions * has_offsets], "0", "0", "0")[:3]
    size = (*("width", "height", "depth")[:sizes], "1", "1")[:3]
    return f"tracker_block({dimensions}, {', '.join((*start, *size))})"


def _images() -> Iterator[Rule]:
    for n in (1, 2, 3):
        level = f"target, level, internalformat, {_block(n, n)}, border"
        yield _feeds(f"TexImage{n}D", "texture_image", level, "type, pixels")
        yield _feeds(f"CompressedTexImage{n}D", "texture_image", level, "0, data")
        if n < 3:
            yield _feeds(f"CopyTexImage{n}D", "copy_texture_image", level, "x, y")
        if n > 1:
            samples = f"samples, internalformat, {_block(n, n)}"
            yield _feeds(f"TexImage{n}DMultisample", "texture_samples", _BY_TARGET, samples, "false")
            yield _feeds(f"TexStorage{n}DMultisample", "texture_samples", _BY_TARGET, samples, "true")
            yield _feeds(f"TextureStorage{n}DMultisample", "texture_samples", _BY_NAME, samples, "true")
        for stem, texture in (("Tex", _BY_TARGET), ("Texture", _BY_NAME)):
            uploaded = f"WRITE_UPLOAD, {texture}, level, {_block(n, n, has_offsets=True)}, 0, 0"
            copied = f"WRITE_FROM_FRAMEBUFFER, {texture}, level, {_block(n, min(n, 2), has_offsets=True)}, x, y"
            yield _feeds(f"{stem}Storage{n}D", "texture_storage", texture, "levels, internalformat", _block(n, n))
            yield _feeds(f"(Compressed)?{stem}SubImage{n}D", "write_texels", uploaded)
            yield _feeds(f"Copy{stem}SubImage{n}D", "write_texels", copied)
    cleared = "tracker_block(0, xoffset, yoffset, zoffset, width, height, depth)"
    source = "srcName, srcTarget, srcLevel, tracker_block(0, srcX, srcY, srcZ, srcWidth, srcHeight, srcDepth)"
    view = "texture, target, origtexture, internalformat, minlevel, numlevels, minlayer, numlayers"
    yield _feeds("ClearTexImage", "clear_texture", "texture, level")
    yield _feeds("ClearTexSubImage", "write_texels", "WRITE_CLEAR", _BY_NAME, "level", cleared, "0, 0")
    yield _feeds("CopyImageSubData", "copy_image", source, "dstName, dstTarget, dstLevel, dstX, dstY, dstZ")
    yield _feeds("DispatchCompute(Indirect)?", "note_stores")
    yield _feeds("TextureView", "texture_view", view)
    yield Rule("GenerateMipmap", feeds=f"tracker_generate_mipmaps({_BY_TARGET})")
    yield Rule("GenerateTextureMipmap", feeds=f"tracker_generate_mipmaps({_BY_NAME})")
    for prefix, image in (
        ("", "tracker_bound_renderbuffer(TRACKED, target)"),
        ("Named", "tracker_named_renderbuffer(TRACKED, renderbuffer)"),
    ):
        for suffix, samples in (("", "0"), ("Multisample", "samples")):
            storage = f"{image}, {samples}, internalformat, width, height"
            yield _feeds(f"{prefix}RenderbufferStorage{suffix}", "renderbuffer_storage", storage)


def _framebuffers() -> Iterator[Rule]:
    bound = "tracker_bound_framebuffer(TRACKED, {})"
    named = "tracker_named_framebuffer(TRACKED, framebuffer)"
    for stem, to in (("Framebuffer", bound.format("target")), ("NamedFramebuffer", named)):
        yield _feeds(f"{stem}Texture", "attach_texture", to, "attachment, texture, level")
        yield _feeds(f"{stem}TextureLayer", "attach_layer", to, "attachment, texture, level, layer")
        yield _feeds(f"{stem}Renderbuffer", "attach_renderbuffer", to, "attachment, renderbuffertarget, renderbuffer")
    for n, layer in ((1, "0"), (2, "0"), (3, "zoffset")):
        image = f"attachment, {n}, textarget, texture, level, {layer}"
        yield _feeds(f"FramebufferTexture{n}D", "attach_image", bound.format("target"), image)
    for prefix, drawn, read in (
        ("", bound.format("GL_DRAW_FRAMEBUFFER"), bound.format("GL_READ_FRAMEBUFFER")),
        ("NamedFramebuffer", named, named),
    ):
        yield _feeds(f"{prefix}DrawBuffer", "draw_buffers", drawn, "1, &buf")
        yield _feeds(f"{prefix}DrawBuffers", "draw_buffers", drawn, "n, bufs")
        yield Rule(f"{prefix}ReadBuffer", feeds=f"tracker_read_buffer({read}, src)")


_PROGRAMS = [
    _feeds("wallCreateShader", "create_program", "name, type"),
    _feeds("DeleteProgram", "delete_program", "program, true"),
    _feeds("DeleteShader", "delete_program", "shader, false"),
    _feeds("AttachShader", "attach_shader", "program, shader, true"),
    _feeds("DetachShader", "attach_shader", "program, shader, false"),
    _feeds("ProgramParameteri", "program_parameter", "program, pname, value"),
    _feeds("wallLinkProgram", "link_program", "program, linked"),
    _feeds("UseProgram", "use_program", "program"),
    _feeds("BindProgramPipeline", "bind_pipeline", "pipeline"),
    _feeds("UseProgramStages", "use_stages", "pipeline, stages, program"),
    _feeds("ActiveShaderProgram", "activate_program", "pipeline, program"),
]


def _matrices() -> Iterator[Rule]:
    def feeds(pattern: str, function: str, *arguments: str) -> Rule:
        return _feeds(pattern, function, *arguments, only_if="tracker_follows_matrices(TRACKED)")

    for verb, function in (("Load", "load_matrix"), ("Mult", "multiply_matrix")):
        for suffix, element in (("f", "float"), ("d", "double")):
            yield feeds(f"{verb}Matrix{suffix}", function, f"tracker_{element}_matrix(m, false)")
            yield feeds(f"{verb}TransposeMatrix{suffix}", function, f"tracker_{element}_matrix(m, true)")
    yield feeds("LoadIdentity", "load_matrix", "tracker_scaling(1, 1, 1)")
    yield feeds("Rotate[df]", "transform", "MATRIX_ROTATE, x, y, z, angle")
    yield feeds("Scale[df]", "transform", "MATRIX_SCALE, x, y, z, 0")
    yield feeds("Translate[df]", "transform", "MATRIX_TRANSLATE, x, y, z, 0")
    yield feeds("Ortho", "multiply_matrix", "tracker_ortho(left, right, bottom, top, zNear, zFar)")
    yield feeds("Frustum", "multiply_matrix", "tracker_frustum(left, right, bottom, top, zNear, zFar)")
    yield feeds("PushMatrix", "push_matrix")
    yield feeds("PopMatrix", "pop_matrix")
    yield feeds("MatrixMode", "matrix_mode", "mode")
    yield Rule(
        "MatrixMode", only_if="tracker_follows_matrices(TRACKED)", replay_tracked="tracking_confirm_matrix_mode(mode)"
    )


RULES = [*_names(), *_ATTRIBUTES, *_BINDINGS, *_parameters(), *_images(), *_framebuffers(), *_PROGRAMS, *_matrices()]
