// What the shim knows of buffer objects, so that it finds what a program writes into their mappings without ever
// reading a write-only one. docs/architecture.md has the outline. A BufferObject is used with the stream's lock held.
#pragma once

#include "capture/shim/shadow/shadow.h"

#pragma GCC visibility push(hidden)

typedef struct {
    int64_t start, end;
} ByteRange;

#define ALL_BYTES ((ByteRange){0, INT64_MAX})

static inline ByteRange range_meet(ByteRange a, ByteRange b)
{
    return (ByteRange){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline int64_t range_bytes(ByteRange range) { return range.end > range.start ? range.end - range.start : 0; }

// Empty if GL would refuse it.
static inline ByteRange range_at(int64_t offset, int64_t bytes)
{
    return offset < 0 || bytes < 0 || bytes > INT64_MAX - offset ? (ByteRange){0} : (ByteRange){offset, offset + bytes};
}

static inline bool range_holds(ByteRange outer, ByteRange inner)
{
    return range_bytes(inner) && inner.start >= outer.start && inner.end <= outer.end;
}

// What a shader may do to buffers, other than read vertices and uniform blocks.
enum {
    READS_STORAGE = 1,
    WRITES_STORAGE = 2,
    WRITES_COUNTERS = 4,
    READS_TEXELS = 8,
    WRITES_TEXELS = 16,
    ANY_SHADER_ACCESS = 31,
};

typedef struct {
    GLbitfield access; // as the program asked; 0 while the buffer is not mapped
    ByteRange range;
    char *pointer;        // what the program was given
    char *driver_pointer; // differs if that was the copy
    bool is_for_pixels;   // it was mapped as GL_PIXEL_UNPACK_BUFFER
} Mapping;

typedef struct BufferObject {
    GLuint name;
    int64_t bytes;
    GLbitfield flags; // of immutable storage, as the program asked
    bool is_immutable;
    bool is_blank; // nothing has been written to it
    bool was_mapped;
    bool takes_feedback;    // it has been bound for transform feedback
    unsigned shader_writes; // the kinds that could reach it, by the ways in which it has been bound
    ByteRange texels;       // covers all that buffer textures have shown of it
    Mapping mapping;
    struct BufferCopy *copy;
    struct BufferWatch *watch;
} BufferObject;

// How a call names its buffer. There is no target under direct state access.
typedef struct {
    GLenum target;
    GLuint name;
} BufferAddress;

static inline BufferAddress buffer_bound_to(GLenum target)
{
    return (BufferAddress){target, shadow_bound_buffer(target)};
}

static inline BufferAddress buffer_named(GLuint name) { return (BufferAddress){0, name}; }

typedef struct {
    Map objects;            // by name
    Map watched;            // those of them that have a watch
    BufferObject *marked;   // the first of those with marks
    Map shaders;            // the access of each shader and program
    unsigned shader_access; // of all of them together
    bool lists_choose_programs;
    size_t copies;
    int64_t swept_at; // in seconds
} BufferGroup;

typedef struct {
    Map vertex_arrays; // VertexBuffers, by name
    struct {
        bool holds_arrays;
        GLuint name;
        struct VertexBuffers *saved;
    } pushed[CLIENT_STACK_DEPTH];
    int pushed_count;
    Buffer bound_ranges; // of uniform blocks, storage blocks and counters
    Buffer gpu_writes;   // what the call in progress may write, of watched mappings
    GLuint program;
    bool uses_pipelines, uses_array_elements, feeds_back;
} BufferContext;

// buffer_objects.c
BufferObject *buffer_find(GLuint name);
BufferObject *buffer_find_or_add(GLuint name);
void buffer_specified(GLuint name, GLsizeiptr bytes, const void *data, GLenum usage);
// What the GPU will find in a range, or NULL if the driver must be asked.
const char *buffer_known_bytes(BufferAddress address, ByteRange range, bool may_make_copy);
void buffer_written_by_gpu(GLuint name, GLintptr offset, GLsizeiptr bytes);
void buffer_cleared(GLuint name);
void buffers_deleted(GLsizei count, const GLuint *names);
void buffers_free_group(BufferGroup *group);
void buffer_adjust_integer(BufferAddress address, GLenum name, GLint *answer);
void buffer_adjust_integer64(BufferAddress address, GLenum name, GLint64 *answer);
void buffer_adjust_pointer(BufferAddress address, GLenum name, void **answer);

// buffer_maps.c
void mapping_end(BufferObject *buffer);

// buffer_copies.c: a buffer's contents in ordinary memory.
char *copy_of_range(BufferObject *buffer, GLenum target, ByteRange range, bool needs_contents); // or NULL
void copy_respecify(BufferObject *buffer, const void *data);
void copy_write(BufferObject *buffer, ByteRange range, const void *data);
void copy_outdate(BufferObject *buffer, ByteRange range);
void copy_deliver(BufferObject *buffer, ByteRange range); // to the driver's mapping and to the nodes
void copy_deliver_written(BufferObject *buffer);
void copy_release_idle(BufferGroup *group);
void copy_free(BufferGroup *group, BufferObject *buffer);
bool copy_follows_gpu(const BufferObject *buffer);

// buffer_watch.c: persistent mappings whose writes no call announces.
void watch_begin(BufferObject *buffer);
void watch_end(BufferObject *buffer);
void watch_free(BufferObject *buffer);
void watch_mark(BufferObject *buffer, ByteRange range); // a call reads it
void watch_send_marked(ShareGroup *group);
void watch_expect_gpu_write(BufferObject *buffer, ByteRange range);
void watch_settle_gpu_writes(void);
void watch_contents_sent(GLuint name);

// vertex_buffers.c
typedef struct {
    int64_t first, last; // vertices
    int64_t base_instance, instances;
} Fetch;
#define ANY_FETCH ((Fetch){0, UINT32_MAX, 0, UINT32_MAX})
Array vertex_buffers_with_stride(Array contents, GLuint buffer);
GLuint vertex_buffers_bound_to(GLenum target); // 0 unless that is GL_ARRAY_BUFFER
void vertex_buffers_mark(Fetch fetch);
int64_t vertex_buffers_watched_bytes(void); // -1 if no array is in a watched mapping; else of those read by vertex
void vertex_buffers_point(int slot, GLint size, GLenum type, GLsizei stride, const void *offset);
void vertex_buffers_interleave(void);
void vertex_buffers_bind(GLuint array, GLuint first, GLsizei count, const GLuint *buffers, const GLintptr *offsets,
                         const GLsizei *strides);
void vertex_buffers_divide(GLuint array, GLuint index, GLuint divisor);
void vertex_buffers_offset(GLuint array, GLuint relative_offset);
void vertex_buffers_forget(GLsizei count, const GLuint *arrays);
void vertex_buffers_push(GLbitfield groups);
void vertex_buffers_pop(void);
void vertex_buffers_free(BufferContext *context);

// buffer_uses.c: the hooks that end in _uses run before a call, and only while the group has watched mappings.
void buffers_bind_ranges(GLenum target, GLuint first, GLsizei count, const GLuint *names, const GLintptr *offsets,
                         const GLsizeiptr *sizes);
void buffer_show_as_texels(GLuint name, const GLintptr *offset, const GLsizeiptr *bytes);
void buffers_draw_uses(Draw draw, const DrawRange *ranges, size_t count);
void buffers_indirect_draw_uses(GLenum index_type, const void *offset, GLsizei count, GLsizei stride);
void buffers_unknown_draw_uses(void);
void buffers_immediate_draw_uses(void);
void buffers_array_element_uses(void);
void buffers_feedback_end_uses(void);
void buffers_shader_uses(void);
void buffer_read_uses(GLuint name, GLintptr offset, GLsizeiptr bytes);

// shader_access.c
void shader_access_add_source(GLuint name, Array source);
void shader_access_add_binary(GLuint name);
void shader_access_forget(GLuint name);
void shader_access_link(GLuint program);
void shader_access_use(GLuint program);
unsigned shader_access_current(void);

#pragma GCC visibility pop
