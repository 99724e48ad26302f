// Buffers that only the shadow writes, with pixels or query results. Most are just mapped or unpacked, so their
// contents go to the renderers only once the program uses them for something else.
#include "capture/shim/marshal/marshal.h"

enum { BLOCK_BYTES = 64 << 10, READ_BYTES = 4 << 20 };

// By the low bits of the name: may have been used for drawing. A false yes costs only time.
static bool used[UINT16_MAX + 1];

// In blocks, so that the cache finds those that have not changed.
void marshal_send_buffer_bytes(GLuint buffer, int64_t offset, const char *data, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += BLOCK_BYTES) {
        Array block = stream_own_array(data + done, MIN(bytes - done, BLOCK_BYTES), KIND_BUFFER);
        record_wallBufferWrite(buffer, offset + done, vertex_buffers_with_stride(block, buffer));
    }
}

void marshal_send_bound_buffer(GLenum target, GLuint name)
{
    for (int64_t at = 0, bytes = marshal_buffer_size(target); at < bytes; at += READ_BYTES) {
        int64_t some = MIN(bytes - at, READ_BYTES);
        char *copy = buffer_reuse(&shadow_context()->pixels, some);
        if (copy && driver_read_buffer(CLIENT->api, target, at, some, copy))
            marshal_send_buffer_bytes(name, at, copy, some);
    }
    watch_contents_sent(name);
}

bool marshal_send_buffer_contents(GLuint buffer)
{
    if (!gl.IsBuffer(buffer)) return true;
    GLuint bound = driver_integer(GL_ARRAY_BUFFER_BINDING);
    gl.BindBuffer(GL_ARRAY_BUFFER, buffer);
    bool readable = driver_buffer_holds(CLIENT->features, GL_ARRAY_BUFFER, 0, 0);
    if (readable) marshal_send_bound_buffer(GL_ARRAY_BUFFER, buffer);
    gl.BindBuffer(GL_ARRAY_BUFFER, bound);
    return readable;
}

int64_t marshal_buffer_size(GLenum target)
{
    GLint narrow = 0;
    GLint64 wide = 0;
    if (client_has(CLIENT, HAS_64_BIT_QUERIES)) gl.GetBufferParameteri64v(target, GL_BUFFER_SIZE, &wide);
    else gl.GetBufferParameteriv(target, GL_BUFFER_SIZE, &narrow);
    return wide + (uint32_t)narrow;
}

void marshal_buffers_used(GLsizei count, const GLuint *buffers)
{
    ShareGroup *group = shim_thread.context->group;
    for (GLsizei i = 0; buffers && i < count; i++) {
        used[(uint16_t)buffers[i]] = true;
        if (!group->marshal->stale.count) continue;
        stream_lock();
        if (map_remove(&group->marshal->stale, buffers[i]) && !marshal_send_buffer_contents(buffers[i]))
            map_set(&group->marshal->unsent_buffers, buffers[i], true);
        stream_unlock();
    }
}

void marshal_buffer_bound(GLenum target, GLuint buffer)
{
    if (target == GL_PIXEL_PACK_BUFFER || target == GL_PIXEL_UNPACK_BUFFER)
        shadow_context()->uses_pixel_buffers |= buffer != 0;
    else if (target == GL_QUERY_BUFFER) shadow_context()->uses_query_buffers |= buffer != 0;
    else marshal_buffers_used(1, &buffer);
}

bool marshal_put_off_sending(GLuint buffer)
{
    if (!used[(uint16_t)buffer]) map_set(&marshal_group()->stale, buffer, true);
    return !used[(uint16_t)buffer];
}

void marshal_buffer_written_by_shadow(GLuint buffer)
{
    if (!buffer) return;
    stream_lock();
    BufferObject *object = buffer_find(buffer);
    if (object) copy_outdate(object, ALL_BYTES);
    if (!marshal_put_off_sending(buffer)) marshal_send_buffer_contents(buffer);
    stream_unlock();
}

void marshal_pixels_packed(void) { marshal_buffer_written_by_shadow(shadow_bound_buffer(GL_PIXEL_PACK_BUFFER)); }

void marshal_free_group(ShareGroup *group)
{
    buffers_free_group(&group->marshal->buffers);
    map_free(&group->marshal->stale);
    map_free(&group->marshal->unsent_buffers);
}
