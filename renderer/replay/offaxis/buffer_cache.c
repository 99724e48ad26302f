// Copies of the buffers that matrices have been read from. Asking GL at each draw would wait for the GPU.
#include "renderer/replay/offaxis/offaxis.h"

enum { LARGEST_CACHED = 32 << 20 };

typedef struct {
    int64_t bytes;
    char data[];
} CachedBuffer;

static bool has_cached(void) { return replayer->offaxis && replayer->offaxis->cached_buffers.count; }

static CachedBuffer *cached_of(GLuint buffer)
{
    return has_cached() ? (CachedBuffer *)map_get(&replayer->offaxis->cached_buffers, buffer) : NULL;
}

static bool holds(const CachedBuffer *cached, int64_t offset, int64_t bytes)
{
    return cached && offset >= 0 && bytes >= 0 && bytes <= cached->bytes - offset;
}

void buffer_cache_forget(GLsizei count, const GLuint *buffers)
{
    for (GLsizei i = 0; has_cached() && i < count; i++)
        free((CachedBuffer *)map_remove(&replayer->offaxis->cached_buffers, buffers[i]));
}

void buffer_cache_forget_all(void)
{
    if (!replayer->offaxis) return;
    MAP_EACH(entry, &replayer->offaxis->cached_buffers) free((CachedBuffer *)entry->value);
    map_free(&replayer->offaxis->cached_buffers);
}

void buffer_cache_after_feedback(void)
{
    if (!has_cached()) return;
    for (GLint i = driver_integer(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS); i-- > 0;) {
        GLint buffer = 0;
        gl.GetIntegeri_v(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, i, &buffer);
        buffer_cache_forget(1, (const GLuint *)&buffer);
    }
}

static CachedBuffer *make_cached(GLuint buffer, int64_t bytes)
{
    buffer_cache_forget(1, &buffer);
    if (bytes <= 0 || bytes > LARGEST_CACHED) return NULL;
    CachedBuffer *cached = core_allocate(sizeof *cached + bytes);
    cached->bytes = bytes;
    map_set(&replayer->offaxis->cached_buffers, buffer, (uintptr_t)cached);
    return cached;
}

void buffer_cache_write(GLuint buffer, int64_t offset, int64_t bytes, const void *data)
{
    CachedBuffer *cached = cached_of(buffer);
    if (data && holds(cached, offset, bytes)) memcpy(cached->data + offset, data, bytes);
}

void buffer_cache_respecify(GLuint buffer, int64_t bytes, const void *data)
{
    if (!cached_of(buffer)) return;
    if (cached_of(buffer)->bytes != bytes) make_cached(buffer, bytes);
    buffer_cache_write(buffer, 0, bytes, data);
}

GLuint buffer_cache_our_name(GLuint name) { return map_get(names_in(NAMES_BUFFER), name); }

GLuint buffer_cache_bound(GLenum target)
{
    if (!has_cached()) return 0;
    return target == GL_ARRAY_BUFFER ? CLIENT->array_buffer
                                     : buffer_cache_our_name(tracker_bound_buffer(TRACKED, target));
}

void buffer_cache_read(GLuint buffer, int64_t offset, size_t bytes, void *out)
{
    if (!cached_of(buffer)) {
        GLint bound = driver_integer(GL_COPY_READ_BUFFER_BINDING);
        GLint size = 0;
        gl.BindBuffer(GL_COPY_READ_BUFFER, buffer);
        gl.GetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
        CachedBuffer *made = make_cached(buffer, size);
        if (made) driver_read_buffer(CLIENT->api, GL_COPY_READ_BUFFER, 0, size, made->data);
        else if (driver_buffer_holds(CLIENT->features, GL_COPY_READ_BUFFER, offset, bytes))
            driver_read_buffer(CLIENT->api, GL_COPY_READ_BUFFER, offset, bytes, out);
        gl.BindBuffer(GL_COPY_READ_BUFFER, bound);
    }
    const CachedBuffer *cached = cached_of(buffer);
    // A block's last padding may lie past the end.
    if (holds(cached, offset, 0)) memcpy(out, cached->data + offset, MIN((int64_t)bytes, cached->bytes - offset));
}
