// A copy from the window may need pixels of any tile, so the shadow supplies them.
#include "capture/shim.h"

static GLuint read_framebuffer(void)
{
    if (!thread.context->has_framebuffers) return 0;
    return get_integer(CLIENT->version >= 30 ? GL_READ_FRAMEBUFFER_BINDING : GL_FRAMEBUFFER_BINDING);
}

bool reads_window(void) { return thread.context->read && !read_framebuffer(); }

GLbitfield buffers_for_target(GLenum target, GLint level)
{
    GLint format = 0;
    if (CLIENT->api != API_ES) gl.GetTexLevelParameteriv(target, level, GL_TEXTURE_INTERNAL_FORMAT, &format);
    return buffers_of(format);
}

GLbitfield buffers_for_texture(GLuint texture, GLint level)
{
    GLint format = 0;
    gl.GetTextureLevelParameteriv(texture, level, GL_TEXTURE_INTERNAL_FORMAT, &format);
    return buffers_of(format);
}

static const struct {
    GLenum name;
    GLfloat neutral;
} transfers[] = {
    {GL_RED_SCALE, 1}, {GL_GREEN_SCALE, 1}, {GL_BLUE_SCALE, 1},  {GL_ALPHA_SCALE, 1},  {GL_DEPTH_SCALE, 1},
    {GL_RED_BIAS, 0},  {GL_GREEN_BIAS, 0},  {GL_BLUE_BIAS, 0},   {GL_ALPHA_BIAS, 0},   {GL_DEPTH_BIAS, 0},
    {GL_MAP_COLOR, 0}, {GL_MAP_STENCIL, 0}, {GL_INDEX_SHIFT, 0}, {GL_INDEX_OFFSET, 0},
};

// Reads what the buffer holds, whatever pack and transfer state the program has set.
static void read_raw(const WindowPixels *area, void *pixels)
{
    static const GLenum packing[] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS,
                                     GL_PACK_SWAP_BYTES};
    size_t packs = CLIENT->api != API_ES ? COUNT(packing) : CLIENT->version >= 30 ? 4 : 1;
    size_t neutralised = thread.context->transfers_pixels ? COUNT(transfers) : 0;
    GLint packed[COUNT(packing)];
    GLfloat transferred[COUNT(transfers)];
    GLuint buffer = bound_buffer(GL_PIXEL_PACK_BUFFER);
    if (buffer) gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    for (size_t i = 0; i < packs; i++) packed[i] = get_integer(packing[i]), gl.PixelStorei(packing[i], i == 0);
    for (size_t i = 0; i < neutralised; i++) {
        gl.GetFloatv(transfers[i].name, &transferred[i]);
        gl.PixelTransferf(transfers[i].name, transfers[i].neutral);
    }
    gl.ReadPixels(area->x, area->y, area->width, area->height, area->format, area->type, pixels);
    for (size_t i = 0; i < neutralised; i++) gl.PixelTransferf(transfers[i].name, transferred[i]);
    for (size_t i = 0; i < packs; i++) gl.PixelStorei(packing[i], packed[i]);
    if (buffer) gl.BindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
}

// Reading a multisampled window gives a single sample on some drivers, where a blit gives what the screen shows.
static void read_resolved(const WindowPixels *area, void *pixels)
{
    static const GLenum in_the_way[] = {GL_SCISSOR_TEST, GL_FRAMEBUFFER_SRGB};
    GLuint drawn = get_integer(GL_DRAW_FRAMEBUFFER_BINDING), bound = get_integer(GL_RENDERBUFFER_BINDING);
    GLuint framebuffer, image;
    GLint right = area->x + area->width, top = area->y + area->height;
    bool enabled[COUNT(in_the_way)];
    gl.GenFramebuffers(1, &framebuffer);
    gl.GenRenderbuffers(1, &image);
    gl.BindRenderbuffer(GL_RENDERBUFFER, image);
    gl.RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, right, top);
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl.FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, image);
    for (size_t i = 0; i < COUNT(in_the_way); i++)
        if ((enabled[i] = gl.IsEnabled(in_the_way[i]))) gl.Disable(in_the_way[i]);
    gl.BlitFramebuffer(area->x, area->y, right, top, area->x, area->y, right, top, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    for (size_t i = 0; i < COUNT(in_the_way); i++)
        if (enabled[i]) gl.Enable(in_the_way[i]);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    read_raw(area, pixels);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn);
    gl.BindRenderbuffer(GL_RENDERBUFFER, bound);
    gl.DeleteFramebuffers(1, &framebuffer);
    gl.DeleteRenderbuffers(1, &image);
}

static Array read_area(WindowPixels *area, GLenum format, GLenum type)
{
    area->format = format, area->type = type;
    int64_t bytes = image_bytes(area->width, area->height, 1, format, type);
    void *pixels = bytes > 0 ? buffer_reuse(&thread.context->pixels, bytes) : NULL;
    bool resolves = area->source.samples && format == GL_RGBA && CLIENT->version >= 44; // where formats may differ
    if (pixels) (resolves ? read_resolved : read_raw)(area, pixels);
    return (Array){pixels, pixels ? bytes : INVALID_SIZE, KIND_PIXELS, 4, format == GL_RGBA ? 1 : 4};
}

static bool clip_to_window(WindowPixels *area, int64_t x, int64_t y, int64_t width, int64_t height)
{
    DrawableFormat source = thread.context->read->format;
    int64_t left = MAX(x, 0), bottom = MAX(y, 0), right = MIN(x + width, source.width),
            top = MIN(y + height, source.height);
    *area = (WindowPixels){left, bottom, right - left, top - bottom, .source = source};
    return left < right && bottom < top;
}

static bool has_read_buffer(void)
{
    return (CLIENT->api == API_ES && CLIENT->version < 30) || get_integer(GL_READ_BUFFER) != GL_NONE;
}

void supply_window(GLbitfield buffers, GLint x, GLint y, int64_t width, int64_t height)
{
    WindowPixels area;
    preview_needed("copies from its window");
    if (compiling_list()) return unsupported("a copy from the window in a display list");
    if (!clip_to_window(&area, x, y, width, height)) return;
    if (buffers & GL_COLOR_BUFFER_BIT && has_read_buffer())
        record_wallWindowPixels(&area, read_area(&area, GL_RGBA, GL_UNSIGNED_BYTE));
    if (!(buffers & (GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)) || !area.source.depth_bits) return;
    if (CLIENT->api == API_ES) return unsupported("a copy of the window's depth or stencil in OpenGL ES");
    if (area.source.stencil_bits)
        record_wallWindowPixels(&area, read_area(&area, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8));
    else record_wallWindowPixels(&area, read_area(&area, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT));
}

static void verify(int64_t x, int64_t y, int64_t width, int64_t height, bool front)
{
    WindowPixels area;
    if (clip_to_window(&area, x, y, width, height))
        record_wallVerify(front, &area, read_area(&area, GL_RGBA, GL_UNSIGNED_BYTE));
}

static bool can_verify(void)
{
    const Context *context = thread.context;
    return context->verifies && context->read && context->read == context->draw && context->read->format.is_window &&
           !context->read->changing_size && !compiling_list();
}

void pixels_read(GLint x, GLint y, GLsizei width, GLsizei height)
{
    if (thread.context->hides_preview && reads_window()) preview_needed("reads its window");
    if (!can_verify() || !reads_window() || !has_read_buffer()) return;
    // A program that reads one picture pixel by pixel has it compared whole, once, in place of the rest.
    enum { SEPARATE_READS = 64 };
    static __thread struct {
        uint64_t calls;
        unsigned reads;
    } last __attribute__((tls_model("initial-exec")));
    last.reads = thread.calls == last.calls ? last.reads + 1 : 0;
    if (last.reads > SEPARATE_READS) return;
    if (last.reads == SEPARATE_READS) x = y = 0, width = height = INT32_MAX;
    stream_lock();
    verify(x, y, width, height, CLIENT->api != API_ES && is_front(get_integer(GL_READ_BUFFER)));
    publish();
    last.calls = thread.calls;
    link_end_chunk(); // the program may well exit on what it has read
    stream_unlock();
}

void verify_frame(const Surface *surface, bool swap)
{
    if (!can_verify() || surface != thread.context->read) return;
    GLenum target = CLIENT->version >= 30 ? GL_READ_FRAMEBUFFER : GL_FRAMEBUFFER;
    GLuint bound = read_framebuffer();
    bool chooses = CLIENT->api != API_ES || CLIENT->version >= 30;
    if (bound) gl.BindFramebuffer(target, 0);
    GLenum chosen = chooses ? get_integer(GL_READ_BUFFER) : GL_BACK;
    if (chooses) gl.ReadBuffer(swap ? GL_BACK : GL_FRONT);
    verify(0, 0, surface->format.width, surface->format.height, !swap);
    if (chooses) gl.ReadBuffer(chosen);
    if (bound) gl.BindFramebuffer(target, bound);
}

void capture_glCopyPixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum type)
{
    if (reads_window())
        supply_window(type == GL_COLOR ? GL_COLOR_BUFFER_BIT : GL_DEPTH_BUFFER_BIT, x, y, width, height);
    record_glCopyPixels(x, y, width, height, type);
    gl.CopyPixels(x, y, width, height, type);
}

// A filtered blit also reads the pixels just outside its source.
static void supply_blit(GLbitfield mask, GLint x0, GLint y0, GLint x1, GLint y1)
{
    GLint x = MAX(MIN(x0, x1), 0) - 1, y = MAX(MIN(y0, y1), 0) - 1;
    supply_window(mask, x, y, (int64_t)MAX(x0, x1) + 1 - x, (int64_t)MAX(y0, y1) + 1 - y);
}

void capture_glBlitFramebuffer(GLint x0, GLint y0, GLint x1, GLint y1, GLint to_x0, GLint to_y0, GLint to_x1,
                               GLint to_y1, GLbitfield mask, GLenum filter)
{
    if (reads_window()) supply_blit(mask, x0, y0, x1, y1);
    record_glBlitFramebuffer(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
    gl.BlitFramebuffer(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
}

void capture_glBlitNamedFramebuffer(GLuint from, GLuint to, GLint x0, GLint y0, GLint x1, GLint y1, GLint to_x0,
                                    GLint to_y0, GLint to_x1, GLint to_y1, GLbitfield mask, GLenum filter)
{
    if (!from && thread.context->read) {
        GLuint bound = read_framebuffer();
        gl.BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        supply_blit(mask, x0, y0, x1, y1);
        gl.BindFramebuffer(GL_READ_FRAMEBUFFER, bound);
    }
    record_glBlitNamedFramebuffer(from, to, x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
    gl.BlitNamedFramebuffer(from, to, x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);
}
