"""The program's local context on the head node: its answers, its preview, and the window's pixels that it supplies."""

from glapi.rules.rule import Rule

# Commands that GL refuses between glBegin and glEnd, but that our own bookkeeping would act on. So it would on any
# that is tracked.
OUTSIDE_PRIMITIVES = (
    r"Viewport|Scissor|Line(Width|Stipple)|Point(Size|Parameter\w+)|PolygonStipple|(Push|Pop)Attrib|UseProgram"
    r"|ListBase|Bitmap|NewList|Bind(Frame)?[Bb]uffer|BindVertexArray|(Push|Pop)ClientAttrib|PixelStore[if]"
    r"|ActiveTexture|BindBuffer(Base|Range)|VertexArrayElementBuffer|(Gen|Create)(Buffers|Framebuffers|VertexArrays)"
    r"|DeleteFramebuffers"
)

# Commands that the local context leaves out when there is no preview. A capture_ function for one only records it.
SKIPPED_WITHOUT_PREVIEW = (
    r"(Multi)?Draw(Arrays|(Range)?Elements|TransformFeedback|Pixels)\w*|Begin|End|ArrayElement|Vertex[234]\w+"
    r"|Rect[dfis]v?|Eval(Coord|Mesh|Point)\w+|Clear"
)


def _copies(name: str, buffers: str) -> list[Rule]:
    return [
        Rule(
            pattern,
            only_if="shadow_reads_window()",
            capture_before=f"shadow_supply_window({buffers}, x, y, width, {height})",
        )
        for pattern, height in ((f"{name}1D", "1"), (f"{name}[23]D", "height"))
    ]


# These come first, as the preview's hooks read what they keep. glapi/rules/vertex_arrays.py has more.
_KNOWN_STATE = [
    Rule(r"(Gen|Create)Buffers", capture_after="shadow_buffers_made(n, buffers)"),
    Rule(r"BindBufferBase", capture_after="shadow_buffer_range_bound(target, index, buffer, 0, 1)"),
    Rule(r"BindBufferRange", capture_after="shadow_buffer_range_bound(target, index, buffer, offset, size)"),
    Rule(r"DeleteBuffers", capture_after="shadow_buffers_deleted(n, buffers)"),
    Rule(r"(Gen|Create)Framebuffers", capture_after="shadow_framebuffers_made(n, framebuffers)"),
    Rule(r"BindFramebuffer", capture_after="shadow_framebuffer_bound(target, framebuffer)"),
    Rule(r"DeleteFramebuffers", capture_after="shadow_framebuffers_deleted(n, framebuffers)"),
    Rule(r"PixelStore[if]", capture_after="shadow_pixel_store_set(pname, param)"),
    Rule(r"ActiveTexture", capture_after="context_unit_chosen(texture)"),
    Rule(r"PopAttrib|CallLists?", capture_after="context_unit_may_have_changed()"),
]

RULES = [
    *_KNOWN_STATE,
    Rule(r"GetBooleanv", capture_after="queries_adjust_booleans(pname, data)"),
    Rule(r"GetIntegerv", capture_after="queries_adjust_integers(pname, data)"),
    Rule(r"GetInteger64v", capture_after="queries_adjust_integers64(pname, data)"),
    Rule(r"GetFloatv", capture_after="queries_adjust_floats(pname, data)"),
    Rule(r"GetDoublev", capture_after="queries_adjust_doubles(pname, data)"),
    Rule(r"(Bind|Delete)Framebuffers?|RenderMode", capture_after="preview_update()"),
    Rule(r"NewList", capture_after="preview_list_begun(list)"),
    Rule(r"EndList", capture_after="preview_list_ended()"),
    Rule(r"BeginQuery(Indexed)?", capture_after="preview_watch(target, 1)"),
    Rule(r"EndQuery(Indexed)?", capture_after="preview_watch(target, -1)"),
    Rule(r"BeginTransformFeedback", capture_after="preview_watch(GL_TRANSFORM_FEEDBACK, 1)"),
    Rule(r"EndTransformFeedback", capture_after="preview_watch(GL_TRANSFORM_FEEDBACK, -1)"),
    Rule(r"BindBuffers?(Base|Range)", capture_after="preview_bound(target)"),
    Rule(r"BindImageTextures?", capture_after="preview_bound(GL_IMAGE_BINDING_NAME)"),
    Rule(r"Enable", capture_before="context_before_enable(cap)"),
    Rule(r"Viewport", capture_before="drawable_viewport_requested(width, height)"),
    Rule(r"(NamedFramebuffer)?DrawBuffer", capture_before="frame_draw_buffers_chosen(1, &buf)"),
    Rule(r"(NamedFramebuffer)?DrawBuffers", capture_before="frame_draw_buffers_chosen(n, bufs)"),
    Rule(r"PixelTransfer[if]", capture_before="shadow_pixel_transfer_set()"),
    *_copies("CopyTexImage", "buffers_of(internalformat)"),
    *_copies("CopyTexSubImage", "shadow_buffers_for_target(target, level)"),
    *_copies("CopyTextureSubImage", "shadow_buffers_for_texture(texture, level)"),
    Rule(r"Readn?Pixels", capture_after="verify_pixels_read(x, y, width, height)"),
]
