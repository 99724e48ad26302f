// Buffers that only the shadow writes, with pixels or query results. Most are just mapped and read, so their
// contents go to the renderers only once the program uses them for something else.
#include "capture/shim.h"

enum { BLOCK_BYTES = 64 << 10 };

// By the low bits of the name: may have been used for drawing. A false yes costs only time.
static bool used[UINT16_MAX + 1];

GLuint bound_buffer(GLenum target)
{
#define BINDING(name) \
    case name: return get_integer(name##_BINDING)
    switch (target) {
    case GL_PIXEL_PACK_BUFFER:
        return thread.context->uses_pixel_buffers ? get_integer(GL_PIXEL_PACK_BUFFER_BINDING) : 0;
    case GL_QUERY_BUFFER:
        return thread.context->uses_query_buffers ? get_integer(GL_QUERY_BUFFER_BINDING) : 0;
        BINDING(GL_ARRAY_BUFFER);
        BINDING(GL_ELEMENT_ARRAY_BUFFER);
        BINDING(GL_PIXEL_UNPACK_BUFFER);
        BINDING(GL_COPY_READ_BUFFER);
        BINDING(GL_COPY_WRITE_BUFFER);
        BINDING(GL_UNIFORM_BUFFER);
        BINDING(GL_TEXTURE_BUFFER);
        BINDING(GL_TRANSFORM_FEEDBACK_BUFFER);
        BINDING(GL_DRAW_INDIRECT_BUFFER);
        BINDING(GL_DISPATCH_INDIRECT_BUFFER);
        BINDING(GL_ATOMIC_COUNTER_BUFFER);
        BINDING(GL_SHADER_STORAGE_BUFFER);
        BINDING(GL_PARAMETER_BUFFER);
    }
    return 0;
}

// In blocks, so that the cache finds those that have not changed.
void send_buffer_bytes(GLuint buffer, int64_t offset, const char *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += BLOCK_BYTES)
        record_wallBufferWrite(buffer, offset + done,
                               own_array(data + done, MIN(bytes - done, BLOCK_BYTES), KIND_BUFFER));
}

static void send_contents(GLuint buffer)
{
    GLint bytes = 0;
    GLuint bound = get_integer(GL_PIXEL_PACK_BUFFER_BINDING);
    if (!gl.IsBuffer(buffer)) return;
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    gl.GetBufferParameteriv(GL_PIXEL_PACK_BUFFER, GL_BUFFER_SIZE, &bytes);
    char *copy = buffer_holds(GL_PIXEL_PACK_BUFFER, 0, bytes) ? buffer_reuse(&thread.context->pixels, bytes) : NULL;
    if (copy && read_buffer(CLIENT->api, GL_PIXEL_PACK_BUFFER, 0, bytes, copy))
        send_buffer_bytes(buffer, 0, copy, bytes);
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, bound);
}

void buffers_used(GLsizei count, const GLuint *buffers)
{
    Group *group = thread.context->group;
    for (GLsizei i = 0; buffers && i < count; i++) {
        used[(uint16_t)buffers[i]] = true;
        if (!group->stale.count) continue;
        stream_lock();
        if (map_remove(&group->stale, buffers[i])) send_contents(buffers[i]);
        stream_unlock();
    }
}

void buffer_bound(GLenum target, GLuint buffer)
{
    if (target == GL_PIXEL_PACK_BUFFER || target == GL_PIXEL_UNPACK_BUFFER)
        thread.context->uses_pixel_buffers |= buffer != 0;
    else if (target == GL_QUERY_BUFFER) thread.context->uses_query_buffers |= buffer != 0;
    else buffers_used(1, &buffer);
}

void buffer_written_by_shadow(GLuint buffer)
{
    if (!buffer) return;
    stream_lock();
    if (used[(uint16_t)buffer]) send_contents(buffer);
    else map_set(&thread.context->group->stale, buffer, true);
    stream_unlock();
}

void pixels_packed(void) { buffer_written_by_shadow(bound_buffer(GL_PIXEL_PACK_BUFFER)); }
