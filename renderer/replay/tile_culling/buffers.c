// Copies of what the stream has put in the program's buffers. Reading one back would wait for the GPU, and may make a
// driver move it out of video memory.
#include "renderer/replay/tile_culling/tile_culling.h"

enum { MOST_COPIED_BYTES = 512 << 20 }; // over all views
enum { SMALL_BUFFER = 4096 };           // a copy costs less than the call
enum { QUIET_FRAMES = 8, RESTLESS_STREAK = 3 };

static int64_t copied_bytes;

static void extend(Streak *streak)
{
    uint32_t since = CULLING->frame - streak->last_in;
    if (since > QUIET_FRAMES) streak->length = 0;
    streak->length += since > 0;
    streak->last_in = CULLING->frame;
}

static bool is_restless(const Streak *streak)
{
    return streak->length >= RESTLESS_STREAK && CULLING->frame - streak->last_in <= QUIET_FRAMES;
}

static CullBuffer *find(GLuint name) { return (CullBuffer *)map_get(&CULLING->buffers, name); }

CullBuffer *cull_buffer(GLuint name)
{
    CullBuffer *buffer = find(name);
    if (buffer || !name || name == NO_SUCH_NAME) return buffer;
    buffer = core_allocate(sizeof *buffer);
    buffer->serial = ++CULLING->last_version;
    map_set(&CULLING->buffers, name, (uintptr_t)buffer);
    return buffer;
}

BufferId cull_buffer_id(GLuint name)
{
    const CullBuffer *buffer = cull_buffer(name);
    return (BufferId){name, buffer ? buffer->serial : 0};
}

CullBuffer *cull_buffer_by_id(BufferId id)
{
    CullBuffer *buffer = find(id.name);
    return buffer && buffer->serial == id.serial ? buffer : NULL;
}

static void drop_copy(CullBuffer *buffer)
{
    if (buffer->copy) copied_bytes -= buffer->bytes;
    free(buffer->copy);
    buffer->copy = NULL;
}

static void forget_contents(CullBuffer *buffer)
{
    drop_copy(buffer);
    cull_forget_draws(&buffer->draws);
    buffer->version = 0;
}

// Bounds that have been found outlast the copy.
static bool make_room(int64_t bytes)
{
    if (bytes > MOST_COPIED_BYTES) return false;
    if (copied_bytes + bytes > MOST_COPIED_BYTES && CULLING->evicted_in != CULLING->frame) {
        CULLING->evicted_in = CULLING->frame;
        MAP_EACH(entry, &CULLING->buffers) {
            CullBuffer *buffer = (CullBuffer *)entry->value;
            if (CULLING->frame - buffer->used_in > QUIET_FRAMES) drop_copy(buffer);
        }
    }
    return copied_bytes + bytes <= MOST_COPIED_BYTES;
}

static bool is_worth_copying(const CullBuffer *buffer)
{
    if (buffer->bytes <= SMALL_BUFFER || buffer->holds_matrices) return true;
    return !is_restless(&buffer->writes) && !is_restless(&CULLING->short_lived_buffers);
}

// GL refuses a write between glBegin and glEnd, but may have refused the glBegin.
static bool is_in_doubt(void) { return TRACKED->in_primitive || context->culling->has_stale_bindings; }

// Returns whether the copy is there to take it. A write that `is_whole` needs nothing of what was there.
static bool begin_write(CullBuffer *buffer, bool is_whole)
{
    extend(&buffer->writes);
    buffer->used_in = CULLING->frame;
    bool may_copy = !buffer->is_exposed && !is_in_doubt() && is_worth_copying(buffer);
    if (may_copy && is_whole && !buffer->copy && buffer->bytes && make_room(buffer->bytes)) {
        buffer->copy = calloc(1, buffer->bytes);
        copied_bytes += buffer->copy ? buffer->bytes : 0;
    }
    if (!may_copy || !buffer->copy) {
        forget_contents(buffer);
        return false;
    }
    cull_forget_draws(&buffer->draws);
    buffer->version = ++CULLING->last_version;
    return true;
}

// After a call that GL may or may not have taken, not even the size is known.
void cull_buffer_defined(GLuint name, int64_t bytes, const void *data, bool is_valid, bool is_immutable)
{
    CullBuffer *buffer = cull_buffer(name);
    if (!buffer) return;
    if (!is_valid || bytes < 0 || buffer->is_immutable || is_in_doubt()) bytes = 0;
    if (bytes != buffer->bytes) drop_copy(buffer);
    buffer->bytes = bytes;
    buffer->is_immutable |= is_immutable;
    if (begin_write(buffer, true) && data) memcpy(buffer->copy, data, bytes);
}

static bool holds(const CullBuffer *buffer, int64_t offset, int64_t bytes)
{
    return offset >= 0 && bytes >= 0 && bytes <= buffer->bytes - offset;
}

void cull_buffer_written(GLuint name, int64_t offset, int64_t bytes, const void *data)
{
    CullBuffer *buffer = find(name);
    if (!buffer || !bytes) return;
    if (!data || !holds(buffer, offset, bytes)) forget_contents(buffer);
    else if (begin_write(buffer, bytes == buffer->bytes)) memcpy(buffer->copy + offset, data, bytes);
}

void cull_buffer_copied(GLuint from, GLuint to, int64_t from_offset, int64_t to_offset, int64_t bytes)
{
    CullBuffer *source = find(from);
    bool is_known = source && source->copy && from != to && holds(source, from_offset, bytes);
    if (is_known) source->used_in = CULLING->frame; // so that making room for the other does not free it
    cull_buffer_written(to, to_offset, bytes, is_known ? source->copy + from_offset : NULL);
}

void cull_buffer_spoiled(GLuint name)
{
    CullBuffer *buffer = find(name);
    if (buffer) forget_contents(buffer);
}

// Through these targets only the stream's own commands write.
static bool is_followed(GLenum target)
{
    return target == GL_ARRAY_BUFFER || target == GL_ELEMENT_ARRAY_BUFFER || target == GL_UNIFORM_BUFFER ||
           target == GL_COPY_READ_BUFFER || target == GL_COPY_WRITE_BUFFER;
}

GLuint cull_bound_buffer(GLenum target)
{
    if (target == GL_ARRAY_BUFFER) return CLIENT->array_buffer;
    if (target != GL_ELEMENT_ARRAY_BUFFER)
        return is_followed(target) ? map_get(names_in(NAMES_BUFFER), tracker_bound_buffer(TRACKED, target)) : 0;
    if (cull_buffer_by_id(cull_element_buffer())) return CLIENT->element_buffer;
    cull_buffer_spoiled(CLIENT->element_buffer); // it may be this one, or a deleted one that had its name
    return 0;
}

void cull_buffer_bound(GLenum target, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; names && !is_followed(target) && i < count; i++) {
        CullBuffer *buffer = cull_buffer(names[i]);
        if (!buffer) continue;
        buffer->is_exposed = true;
        forget_contents(buffer);
    }
}

static bool has_bound(const Context *other, GLuint head_name, GLuint name)
{
    const Client *client = &other->client;
    const TrackedContext *tracked = other->tracked;
    bool has = client->array_buffer == name;
    EACH_SLOT(slot, client->buffered) has |= client->arrays[slot].buffer == name;
    for (int i = 0; i < BOUND_COUNT; i++) has |= tracked->buffers[i] == head_name;
    for (int i = 0; i < tracked->limits.uniform_buffers; i++) has |= tracked->uniform_buffers[i].buffer == head_name;
    return has;
}

void cull_buffer_freed(GLuint head_name, GLuint name)
{
    CullBuffer *buffer = (CullBuffer *)map_remove(&CULLING->buffers, name);
    MAP_EACH(entry, &replayer->contexts) {
        Context *other = (Context *)entry->value;
        bool shares = head_name && other != context && other->culling && other->group == context->group;
        if (shares && has_bound(other, head_name, name)) other->culling->has_stale_bindings = true;
    }
    if (!buffer) return;
    if (buffer->bytes > SMALL_BUFFER && CULLING->frame - buffer->writes.last_in <= QUIET_FRAMES)
        extend(&CULLING->short_lived_buffers);
    forget_contents(buffer);
    free(buffer);
}

void cull_buffers_free(void)
{
    MAP_EACH(entry, &CULLING->buffers) {
        forget_contents((CullBuffer *)entry->value);
        free((CullBuffer *)entry->value);
    }
    map_free(&CULLING->buffers);
}
