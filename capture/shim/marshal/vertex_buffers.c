// Where each vertex array object's arrays lie in buffers, so as to tell which bytes a draw can read. It errs towards
// more: an array counts whether or not it is enabled, and every element is taken to be as long as the longest.
#include "capture/shim/marshal/marshal.h"

#include <stdatomic.h>

enum { LONGEST_ELEMENT = 4 * sizeof(GLdouble), INTERLEAVED_SLOT = SLOT_COUNT, ANY_STRIDE = -1 };

typedef struct {
    int slot;
    GLuint buffer, divisor;
    GLsizei stride;
    int64_t offset;
} VertexBinding;

typedef struct VertexBuffers {
    GLuint relative_offset; // the greatest so far
    int count;
    VertexBinding bindings[];
} VertexBuffers;

// By the low bits of a buffer's name: the stride that it was last drawn with. It is only a hint for the frame diff, so
// share groups may overwrite each other's.
static _Atomic uint8_t strides_drawn[UINT16_MAX + 1];

Array vertex_buffers_with_stride(Array contents, GLuint buffer)
{
    contents.element = atomic_load_explicit(&strides_drawn[(uint16_t)buffer], memory_order_relaxed);
    return contents;
}

GLuint vertex_buffers_bound_to(GLenum target)
{
    return target == GL_ARRAY_BUFFER && shim_thread.context ? CLIENT->array_buffer : 0;
}

static size_t size_for(int count) { return sizeof(VertexBuffers) + count * sizeof(VertexBinding); }
static VertexBuffers *of_array(GLuint array)
{
    return (VertexBuffers *)map_get(&buffer_context()->vertex_arrays, array);
}

static VertexBuffers *with_room(GLuint array, int more)
{
    VertexBuffers *old = of_array(array);
    bool is_new = !old;
    VertexBuffers *grown = realloc(old, size_for((old ? old->count : 0) + more));
    if (!grown) {
        out_of_memory();
        return NULL;
    }
    if (is_new) *grown = (VertexBuffers){0};
    map_set(&buffer_context()->vertex_arrays, array, (uintptr_t)grown);
    return grown;
}

static VertexBinding *find_binding(GLuint array, int slot, bool adds)
{
    VertexBuffers *buffers = of_array(array);
    for (int i = 0; buffers && i < buffers->count; i++)
        if (buffers->bindings[i].slot == slot) return &buffers->bindings[i];
    if (!adds || slot == NO_SLOT || !(buffers = with_room(array, 1))) return NULL;
    buffers->bindings[buffers->count] = (VertexBinding){.slot = slot};
    return &buffers->bindings[buffers->count++];
}

static void bind(GLuint array, int slot, GLuint buffer, int64_t offset, GLsizei stride)
{
    const uint8_t hint = stride > 0 && stride <= UINT8_MAX ? stride : 0;
    if ((uint16_t)buffer) atomic_store_explicit(&strides_drawn[(uint16_t)buffer], hint, memory_order_relaxed);
    VertexBinding *binding = find_binding(array, slot, buffer);
    if (binding) *binding = (VertexBinding){slot, buffer, binding->divisor, stride, offset};
}

void vertex_buffers_point(int slot, GLint size, GLenum type, GLsizei stride, const void *offset)
{
    GLuint buffer = CLIENT->array_buffer;
    int components = size == GL_BGRA ? 4 : size;
    if (stride < 0 || components < 1 || components > 4) return;
    if (buffer && !stride) {
        stride = client_element_bytes((ArrayFormat){{.type = type, .components = components}});
        if (stride <= 0) return;
    }
    bind(CLIENT->vertex_array, slot, buffer, (intptr_t)offset, stride);
}

void vertex_buffers_interleave(void)
{
    bind(CLIENT->vertex_array, INTERLEAVED_SLOT, CLIENT->array_buffer, 0, ANY_STRIDE);
}

void vertex_buffers_bind(GLuint array, GLuint first, GLsizei count, const GLuint *buffers, const GLintptr *offsets,
                         const GLsizei *strides)
{
    for (GLsizei i = 0; i < count && client_generic_slot(first + i) != NO_SLOT; i++) {
        int slot = client_generic_slot(first + i);
        if (!buffers) bind(array, slot, 0, 0, 0);
        else if (offsets[i] >= 0 && strides[i] >= 0) bind(array, slot, buffers[i], offsets[i], strides[i]);
    }
}

void vertex_buffers_divide(GLuint array, GLuint index, GLuint divisor)
{
    VertexBinding *binding = find_binding(array, client_generic_slot(index), divisor);
    if (binding) binding->divisor = divisor;
}

void vertex_buffers_offset(GLuint array, GLuint relative_offset)
{
    VertexBuffers *buffers = of_array(array);
    if (!buffers && relative_offset) buffers = with_room(array, 0);
    if (buffers) buffers->relative_offset = MAX(buffers->relative_offset, relative_offset);
}

static void forget(GLuint array) { free((void *)map_remove(&buffer_context()->vertex_arrays, array)); }

void vertex_buffers_forget(GLsizei count, const GLuint *arrays)
{
    for (GLsizei i = 0; arrays && i < count; i++)
        if (arrays[i]) forget(arrays[i]);
}

void vertex_buffers_push(GLbitfield groups)
{
    BufferContext *context = buffer_context();
    if (context->pushed_count == CLIENT_STACK_DEPTH) return;
    __auto_type top = &context->pushed[context->pushed_count++];
    top->holds_arrays = groups & GL_CLIENT_VERTEX_ARRAY_BIT;
    top->name = CLIENT->vertex_array;
    const VertexBuffers *now = top->holds_arrays ? of_array(top->name) : NULL;
    top->saved = now ? malloc(size_for(now->count)) : NULL;
    if (top->saved) memcpy(top->saved, now, size_for(now->count));
    else if (now) out_of_memory();
}

void vertex_buffers_pop(void)
{
    BufferContext *context = buffer_context();
    if (!context->pushed_count) return;
    __auto_type top = &context->pushed[--context->pushed_count];
    if (top->holds_arrays) forget(top->name);
    if (top->saved) map_set(&context->vertex_arrays, top->name, (uintptr_t)top->saved);
}

void vertex_buffers_free(BufferContext *context)
{
    MAP_EACH(entry, &context->vertex_arrays) free((void *)entry->value);
    map_free(&context->vertex_arrays);
    while (context->pushed_count) free(context->pushed[--context->pushed_count].saved);
}

static BufferObject *watched_buffer(const VertexBinding *binding)
{
    return (BufferObject *)map_get(&buffer_group()->watched, binding->buffer);
}

int64_t vertex_buffers_watched_bytes(void)
{
    const VertexBuffers *buffers = of_array(CLIENT->vertex_array);
    int64_t bytes = -1;
    for (int i = 0; buffers && i < buffers->count; i++) {
        const BufferObject *buffer = watched_buffer(&buffers->bindings[i]);
        if (buffer) bytes = MAX(bytes, buffers->bindings[i].divisor ? 0 : range_bytes(buffer->mapping.range));
    }
    return bytes;
}

void vertex_buffers_mark(Fetch fetch)
{
    const VertexBuffers *buffers = of_array(CLIENT->vertex_array);
    for (int i = 0; buffers && i < buffers->count; i++) {
        const VertexBinding *binding = &buffers->bindings[i];
        BufferObject *buffer = watched_buffer(binding);
        if (!buffer || binding->offset < 0 || binding->offset > buffer->bytes) continue;
        int64_t first = binding->divisor ? fetch.base_instance : fetch.first;
        int64_t last = binding->divisor ? first + (fetch.instances - 1) / binding->divisor : fetch.last;
        // No element lies further on than this, and so the products cannot overflow.
        int64_t furthest = buffer->bytes / MAX(binding->stride, 1);
        ByteRange range = {binding->offset + MIN(MAX(first, 0), furthest) * binding->stride,
                           binding->offset + MIN(MAX(last, 0), furthest) * binding->stride};
        range.end += buffers->relative_offset + (int64_t)LONGEST_ELEMENT;
        watch_mark(buffer, binding->stride == ANY_STRIDE ? ALL_BYTES : range);
    }
}
