// Every draw from arrays becomes a wallDraw or wallMultiDraw, which brings along what it reads from the program's
// memory: the indices, and each enabled array from its lowest vertex to its highest, without the gaps of its stride.
#include "capture/shim/marshal/marshal.h"
#include "capture/shim/core/hooks.h"

static const uint8_t fixed_kinds[SLOT_TEXCOORD] = {KIND_POSITION,  KIND_NORMAL,    KIND_COLOUR,   KIND_COLOUR,
                                                   KIND_ATTRIBUTE, KIND_ATTRIBUTE, KIND_ATTRIBUTE};

static ALWAYS_INLINE void copy_each(char *to, const char *from, size_t count, size_t element, size_t stride)
{
    for (size_t i = 0; i < count; i++) memcpy(to + i * element, from + i * stride, element);
}

static void gather(char *to, const char *from, size_t count, size_t element, size_t stride)
{
    if (element == 12 && stride >= 16 && count) { // one move each: the next element overwrites the excess
        for (; count > 1; count--, to += 12, from += stride) memcpy(to, from, 16);
    }
    switch (element) {
    case 4: return copy_each(to, from, count, 4, stride);
    case 8: return copy_each(to, from, count, 8, stride);
    case 12: return copy_each(to, from, count, 12, stride);
    case 16: return copy_each(to, from, count, 16, stride);
    default: return copy_each(to, from, count, element, stride);
    }
}

// Uses `room` only if the array is not already tight and whole.
static void tighten(Array *vertices, int slot, const ClientArray *array, Span span, char *room)
{
    const char *data = array->pointer + span.first * array->stride;
    size_t bytes = span.count * array->element;
    size_t extent = (span.count - 1) * array->stride + array->element;
    size_t readable = safe_readable_bytes(data, extent);
    if (array->stride != array->element || readable < extent) {
        size_t count = readable == extent          ? (size_t)span.count
                       : readable < array->element ? 0
                                                   : (readable - array->element) / array->stride + 1;
        gather(room, data, count, array->element, array->stride);
        if (readable < extent) memset(room + count * array->element, 0, bytes - count * array->element);
        data = room;
    }
    int kind = slot < SLOT_TEXCOORD ? fixed_kinds[slot] : slot < SLOT_GENERIC ? KIND_TEXCOORD : KIND_ATTRIBUTE;
    *vertices = (Array){data, bytes, kind, array->element, array->element / array->format.components};
}

VECTORISED static void shorten_indices(uint16_t *restrict to, const char *restrict from, size_t count)
{
    typedef uint32_t Unaligned __attribute__((aligned(1)));
    for (size_t i = 0; i < count; i++) to[i] = ((const Unaligned *)from)[i];
}

// Joins the ranges' indices into one array and points the ranges into it.
static Array client_indices(GLenum type, DrawRange *ranges, size_t count)
{
    int each = type_bytes(type);
    Buffer *joined = &marshal_context()->indices;
    Array indices = stream_own_array(NULL, 0, KIND_INDEX);
    if (count > 1) buffer_reuse(joined, 0);
    for (DrawRange *range = ranges; range < ranges + count; range++) {
        indices = safe_program_array((const void *)range->start, bytes_of(range->count, each), KIND_INDEX, false);
        if (indices.bytes < 0) return indices;
        range->start = count > 1 ? joined->bytes : 0;
        if (count > 1) buffer_append(joined, indices.data, indices.bytes);
    }
    if (count > 1) indices = stream_own_array(joined->data, joined->bytes, KIND_INDEX);
    indices.element = indices.component = each;
    return indices;
}

void marshal_draw(const Client *client, Draw draw, DrawRange *ranges, size_t count)
{
    GLenum type = draw.index_type;
    if (draw.instances <= 0 ||
        (type && type != GL_UNSIGNED_BYTE && type != GL_UNSIGNED_SHORT && type != GL_UNSIGNED_INT))
        return;
    for (size_t i = 0; i < count; i++)
        if (ranges[i].count < 0 || (!type && ranges[i].start < 0)) return;
    Array indices =
        type && !client->element_buffer ? client_indices(type, ranges, count) : stream_own_array(NULL, 0, KIND_INDEX);
    uint64_t slots = client_slots(client);
    bool may_restart = shim_thread.context->may_restart;
    Span span = {0};
    if (indices.bytes < 0 ||
        (slots && (!client_vertex_span(client, &draw, ranges, count, indices.data, may_restart, &span) || !span.count)))
        return;

    if (slots && indices.element == 4 && count == 1 && !span.restarts &&
        span.first + span.count - ranges->base_vertex <= UINT16_MAX) {
        uint16_t *shorts = buffer_reuse(&marshal_context()->indices, indices.bytes / 2);
        if (!shorts) return;
        shorten_indices(shorts, indices.data, ranges->count);
        indices = (Array){shorts, indices.bytes / 2, KIND_INDEX, 2, 2};
        draw.index_type = GL_UNSIGNED_SHORT;
    }
    uint32_t formats[SLOT_COUNT], arrays = 0;
    Array vertices[SLOT_COUNT];
    int64_t total = 0;
    EACH_SLOT(slot, slots) {
        int64_t bytes =
            bytes_of(client_array_span(&client->arrays[slot], &draw, span).count, client->arrays[slot].element);
        if (bytes < 0) return ring_unsupported("a client array of more than 4 GiB");
        total += bytes;
    }
    char *room = slots ? buffer_reuse(&marshal_context()->gathered, total) : NULL;
    if (slots && !room) return;
    stream_lock();
    EACH_SLOT(slot, slots) {
        const ClientArray *array = &client->arrays[slot];
        tighten(&vertices[arrays], slot, array, client_array_span(array, &draw, span), room);
        cache_prefetch(&vertices[arrays]);
        if (vertices[arrays].data == room) room += vertices[arrays].bytes;
        formats[arrays++] = array->format.word;
    }
    if (count == 1) cache_prefetch(&indices);
    for (uint32_t i = 0; i < arrays; i++) stream_put_array(&vertices[i]);
    Array format_array = stream_own_array(formats, arrays * sizeof *formats, KIND_PLAIN);
    if (count == 1) record_wallDraw(&draw, ranges, indices, format_array);
    else
        record_wallMultiDraw(&draw, stream_own_array(ranges, count * sizeof *ranges, KIND_PLAIN), indices,
                             format_array);
    stream_unlock();
}

static void record_draw(Draw draw, DrawRange *ranges, size_t count)
{
    if (UNLIKELY(shim_thread.context->open_list)) shim_hooks.list_draw(draw, ranges, count);
    if (marshal_watches_mappings()) buffers_draw_uses(draw, ranges, count);
    marshal_draw(CLIENT, draw, ranges, count);
}

static void draw_arrays(GLenum mode, GLint first, GLsizei count, GLsizei instances, GLuint base_instance)
{
    record_draw((Draw){mode, 0, instances, base_instance}, &(DrawRange){first, count, 0}, 1);
}

static void draw_elements(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances,
                          GLint base_vertex, GLuint base_instance)
{
    if (type)
        record_draw((Draw){mode, type, instances, base_instance}, &(DrawRange){(intptr_t)indices, count, base_vertex},
                    1);
}

static void draw_many(GLenum mode, GLenum type, const GLint *firsts, const void *const *indices, const GLsizei *counts,
                      const GLint *base_vertices, GLsizei draws)
{
    if (draws <= 0 || !counts || !(type ? (const void *)indices : firsts)) return;
    DrawRange *ranges = buffer_reuse(&marshal_context()->ranges, draws * sizeof *ranges);
    if (!ranges) return;
    for (GLsizei i = 0; i < draws; i++)
        ranges[i] =
            (DrawRange){type ? (intptr_t)indices[i] : firsts[i], counts[i], base_vertices ? base_vertices[i] : 0};
    record_draw((Draw){mode, type, 1, 0}, ranges, draws);
}

void marshal_free_context(Context *context)
{
    buffer_free(&context->marshal->gathered);
    buffer_free(&context->marshal->indices);
    buffer_free(&context->marshal->ranges);
    buffer_free(&context->marshal->buffers.bound_ranges);
    buffer_free(&context->marshal->buffers.gpu_writes);
    vertex_buffers_free(&context->marshal->buffers);
}

bool marshal_no_client_arrays(const char *what)
{
    if (client_slots(CLIENT)) ring_unsupported(what);
    return !client_slots(CLIENT);
}

// Returns false if the draw can go as it is. Otherwise it involves the program's memory, and goes as plain draws.
static bool sent_as_plain_draws(GLenum mode, GLenum type, const char *commands, GLsizei draws, GLsizei stride)
{
    bool in_buffer = shadow_bound_buffer(GL_DRAW_INDIRECT_BUFFER);
    if (in_buffer && !client_slots(CLIENT)) return false;
    size_t bytes = (type ? 5 : 4) * sizeof(GLint);
    if (CLIENT->api != API_COMPATIBILITY || stride < 0 || (type && !CLIENT->element_buffer))
        return true; // GL refuses it
    for (GLsizei i = 0; i < draws; i++, commands += stride ? (size_t)stride : bytes) {
        GLint words[5];
        if (in_buffer ? !driver_buffer_holds(CLIENT->features, GL_DRAW_INDIRECT_BUFFER, (intptr_t)commands, bytes)
                      : safe_readable_bytes(commands, bytes) < bytes)
            break;
        if (in_buffer) driver_read_buffer(CLIENT->api, GL_DRAW_INDIRECT_BUFFER, (intptr_t)commands, bytes, words);
        else memcpy(words, commands, bytes);
        if (type)
            draw_elements(mode, words[0], type, (void *)((intptr_t)words[2] * type_bytes(type)), words[1], words[3],
                          words[4]);
        else draw_arrays(mode, words[2], words[0], words[1], words[3]);
    }
    return true;
}

void capture_glDrawArrays(GLenum mode, GLint first, GLsizei count) { draw_arrays(mode, first, count, 1, 0); }

void capture_glDrawArraysInstanced(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
    draw_arrays(mode, first, count, instances, 0);
}

void capture_glDrawArraysInstancedBaseInstance(GLenum mode, GLint first, GLsizei count, GLsizei instances, GLuint base)
{
    draw_arrays(mode, first, count, instances, base);
}

void capture_glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices)
{
    draw_elements(mode, count, type, indices, 1, 0, 0);
}

// The stated range is a hint, which programs get wrong.
void capture_glDrawRangeElements(GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type, const void *indices)
{
    if (start <= end) draw_elements(mode, count, type, indices, 1, 0, 0);
}

void capture_glDrawElementsBaseVertex(GLenum mode, GLsizei count, GLenum type, const void *indices, GLint base)
{
    draw_elements(mode, count, type, indices, 1, base, 0);
}

void capture_glDrawRangeElementsBaseVertex(GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type,
                                           const void *indices, GLint base)
{
    if (start <= end) draw_elements(mode, count, type, indices, 1, base, 0);
}

void capture_glDrawElementsInstanced(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances)
{
    draw_elements(mode, count, type, indices, instances, 0, 0);
}

void capture_glDrawElementsInstancedBaseVertex(GLenum mode, GLsizei count, GLenum type, const void *indices,
                                               GLsizei instances, GLint base)
{
    draw_elements(mode, count, type, indices, instances, base, 0);
}

void capture_glDrawElementsInstancedBaseInstance(GLenum mode, GLsizei count, GLenum type, const void *indices,
                                                 GLsizei instances, GLuint base)
{
    draw_elements(mode, count, type, indices, instances, 0, base);
}

void capture_glDrawElementsInstancedBaseVertexBaseInstance(GLenum mode, GLsizei count, GLenum type, const void *indices,
                                                           GLsizei instances, GLint base_vertex, GLuint base_instance)
{
    draw_elements(mode, count, type, indices, instances, base_vertex, base_instance);
}

void capture_glMultiDrawArrays(GLenum mode, const GLint *firsts, const GLsizei *counts, GLsizei draws)
{
    draw_many(mode, 0, firsts, NULL, counts, NULL, draws);
}

void capture_glMultiDrawElements(GLenum mode, const GLsizei *counts, GLenum type, const void *const *indices,
                                 GLsizei draws)
{
    draw_many(mode, type, NULL, indices, counts, NULL, draws);
}

void capture_glMultiDrawElementsBaseVertex(GLenum mode, const GLsizei *counts, GLenum type, const void *const *indices,
                                           GLsizei draws, const GLint *bases)
{
    draw_many(mode, type, NULL, indices, counts, bases, draws);
}

void capture_glDrawArraysIndirect(GLenum mode, const void *indirect)
{
    if (!sent_as_plain_draws(mode, 0, indirect, 1, 0)) record_glDrawArraysIndirect(mode, indirect);
}

void capture_glDrawElementsIndirect(GLenum mode, GLenum type, const void *indirect)
{
    if (type && !sent_as_plain_draws(mode, type, indirect, 1, 0)) record_glDrawElementsIndirect(mode, type, indirect);
}

void capture_glMultiDrawArraysIndirect(GLenum mode, const void *indirect, GLsizei draws, GLsizei stride)
{
    if (!sent_as_plain_draws(mode, 0, indirect, draws, stride))
        record_glMultiDrawArraysIndirect(mode, indirect, draws, stride);
}

void capture_glMultiDrawElementsIndirect(GLenum mode, GLenum type, const void *indirect, GLsizei draws, GLsizei stride)
{
    if (type && !sent_as_plain_draws(mode, type, indirect, draws, stride))
        record_glMultiDrawElementsIndirect(mode, type, indirect, draws, stride);
}
