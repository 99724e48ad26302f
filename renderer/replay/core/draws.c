// Draws from arrays. None runs unless everything that it reads is in a buffer or came with it.
#include "renderer/replay/core/core.h"

static Span indexed; // the vertices that the draw's indices name, where they have been read for its arrays' sake

static void point_at(ArrayFormat format, const void *data)
{
    GLint size = format.bgra ? GL_BGRA : format.components;
    GLuint generic = format.slot - SLOT_GENERIC;
    switch (format.slot) {
    case SLOT_POSITION: return gl.VertexPointer(size, format.type, 0, data);
    case SLOT_NORMAL: return gl.NormalPointer(format.type, 0, data);
    case SLOT_COLOUR: return gl.ColorPointer(size, format.type, 0, data);
    case SLOT_SECONDARY: return gl.SecondaryColorPointer(size, format.type, 0, data);
    case SLOT_FOG: return gl.FogCoordPointer(format.type, 0, data);
    case SLOT_INDEX: return gl.IndexPointer(format.type, 0, data);
    case SLOT_EDGE: return gl.EdgeFlagPointer(0, data);
    }
    if (format.slot < SLOT_GENERIC) {
        GLuint unit = format.slot - SLOT_TEXCOORD;
        if (unit != CLIENT->unit) gl.ClientActiveTexture(GL_TEXTURE0 + unit);
        gl.TexCoordPointer(size, format.type, 0, data);
        if (unit != CLIENT->unit) gl.ClientActiveTexture(GL_TEXTURE0 + CLIENT->unit);
    } else if (format.reading == READ_INTEGER) {
        gl.VertexAttribIPointer(generic, size, format.type, 0, data);
    } else if (format.reading == READ_DOUBLE) {
        gl.VertexAttribLPointer(generic, size, format.type, 0, data);
    } else {
        gl.VertexAttribPointer(generic, size, format.type, format.reading == READ_NORMALISED, 0, data);
    }
}

// GL wants the address of vertex 0, and keeps it after the draw. Mesa's null driver even writes there, so it must not
// lie among records or in memory that is soon freed.
static const char *from_vertex_zero(int slot, const char *data, Span span, int element)
{
    enum { COPY_BYTES = 256 << 20 }; // address space; only what is used takes memory
    static char *copies[SLOT_COUNT];
    int64_t skipped = span.first * element;
    int64_t bytes = span.count * element;
    if (skipped < 0 || skipped + bytes > COPY_BYTES ||
        (!skipped && (uintptr_t)data - (uintptr_t)replayer->cache < CACHE_BYTES))
        return data - skipped;
    if (!copies[slot]) copies[slot] = core_reserve(COPY_BYTES);
    if (!copies[slot]) out_of_memory();
    memcpy(copies[slot] + skipped, data, bytes);
    return copies[slot];
}

static SuppliedArrays supplied_arrays; // of the draw that is being replayed

// Returns the slots that were supplied.
static uint64_t supply_arrays(const Draw *draw, const DrawRange *ranges, size_t count, const char *indices,
                              Array formats)
{
    Client *client = CLIENT;
    Span span;
    uint64_t supplied = 0;
    if (formats.bytes % 4 || !client_vertex_span(client, draw, ranges, count, indices, TRACKED->may_restart, &span))
        core_reject("the indices lie outside their buffer");
    indexed = span;
    if (client->array_buffer) gl.BindBuffer(GL_ARRAY_BUFFER, 0);
    for (size_t i = formats.bytes / 4; i-- > 0;) {
        ArrayFormat format = {.word = ((const uint32_t *)formats.data)[i]};
        bool is_known =
            format.slot < SLOT_COUNT && client->arrays[format.slot].format.word == format.word && format.word;
        if ((!is_known && !client_format_is_valid(format)) || !client_has_slot(client, format.slot))
            core_reject("an array has the format 0x%x", format.word);
        client->arrays[format.slot].format = format;
        client->arrays[format.slot].element = client_element_bytes(format);
        Span own = client_array_span(&client->arrays[format.slot], draw, span);
        int element = client->arrays[format.slot].element;
        Array *array = &supplied_arrays.arrays[format.slot];
        array->bytes = bytes_of(own.count, element);
        array->data = core_take_exactly(array->bytes, false);
        point_at(format, from_vertex_zero(format.slot, array->data, own, element));
        supplied |= SLOT_BIT(format.slot);
    }
    if (client->array_buffer) gl.BindBuffer(GL_ARRAY_BUFFER, client->array_buffer);
    client->buffered &= ~supplied;
    supplied_arrays.first_vertex = span.first;
    return supplied;
}

static void check_and_prepare(const Draw *draw, const DrawRange *ranges, size_t count, Array indices, Array formats)
{
    GLenum type = draw->index_type;
    int64_t each = type_bytes(type);
    if (draw->instances <= 0 ||
        (type && type != GL_UNSIGNED_BYTE && type != GL_UNSIGNED_SHORT && type != GL_UNSIGNED_INT))
        core_reject("the draw is malformed");
    for (const DrawRange *range = ranges; range < ranges + count; range++) {
        if (range->count < 0 || (!type && (range->start < 0 || range->start > INT32_MAX)))
            core_reject("a range is negative");
        if (type && !CLIENT->element_buffer && (range->start < 0 || range->start > indices.bytes - range->count * each))
            core_reject("%d indices at offset %lld are neither in the %lld bytes sent nor in a bound buffer",
                        range->count, (long long)range->start, (long long)indices.bytes);
    }
    indexed.count = 0;
    uint64_t supplied = formats.bytes ? supply_arrays(draw, ranges, count, indices.data, formats) : 0;
    if (client_slots(CLIENT) & ~supplied) core_reject("an enabled array is neither in the stream nor in a buffer");
    context->draw.vertex_count = count == 1 ? ranges->count : INT32_MAX;
    if (!context->unprepared) return;
    DrawScope *scope = &context->draw;
    scope->weight = 0;
    scope->may_skip = true;
    scope->has_no_points = draw->mode != GL_POINTS && draw->mode != GL_PATCHES;
    for (size_t i = 0; i < count; i++) scope->weight += (uint32_t)ranges[i].count * draw->instances;
    draws_prepare_slowly();
}

static const void *indices_of(const DrawRange *range, Array indices)
{
    return (const char *)(CLIENT->element_buffer ? NULL : indices.data) + range->start;
}

// Through the oldest command that can say it, which every driver that got this far has.
static void issue(const Draw *draw, const DrawRange *range, Array indices)
{
    GLenum mode = draw->mode;
    GLenum type = draw->index_type;
    GLsizei count = range->count;
    GLsizei instances = draw->instances;
    const void *at = indices_of(range, indices);
    if (!type && draw->base_instance)
        gl.DrawArraysInstancedBaseInstance(mode, range->start, count, instances, draw->base_instance);
    else if (!type && instances > 1) gl.DrawArraysInstanced(mode, range->start, count, instances);
    else if (!type) gl.DrawArrays(mode, range->start, count);
    else if (draw->base_instance)
        gl.DrawElementsInstancedBaseVertexBaseInstance(mode, count, type, at, instances, range->base_vertex,
                                                       draw->base_instance);
    else if (range->base_vertex && instances > 1)
        gl.DrawElementsInstancedBaseVertex(mode, count, type, at, instances, range->base_vertex);
    else if (range->base_vertex) gl.DrawElementsBaseVertex(mode, count, type, at, range->base_vertex);
    else if (instances > 1) gl.DrawElementsInstanced(mode, count, type, at, instances);
    else if (indexed.count && !indexed.restarts && CLIENT->api != API_ES) // spares the driver its own search
        gl.DrawRangeElements(mode, indexed.first, indexed.first + indexed.count - 1, count, type, at);
    else gl.DrawElements(mode, count, type, at);
}

static void issue_narrowed(const Draw *draw, const DrawRange *range, Array indices)
{
    ArrayDraw narrowed = {draw, indices, &supplied_arrays, .ranges = range, .count = 1};
    HOOKS_CALL(narrow_draw, &narrowed);
    for (size_t i = 0; i < narrowed.count; i++) issue(draw, &narrowed.ranges[i], indices);
}

void replay_wallDraw(const Draw *draw, const DrawRange *range, Array indices, Array formats)
{
    check_and_prepare(draw, range, 1, indices, formats);
    do {
        if (context->draw.skips) continue;
        if (HOOKS_EXIST(narrow_draw)) issue_narrowed(draw, range, indices);
        else issue(draw, range, indices);
    } while (draws_finish());
}

// `room` has a pointer and two integers for each range.
static void issue_multiple(const ArrayDraw *multiple, void *room)
{
    const Draw *draw = multiple->draw;
    size_t count = multiple->count;
    const void **starts = room;
    GLint *counts = (GLint *)(starts + count);
    GLint *bases = counts + count;
    bool based = false;
    for (size_t i = 0; i < count; i++) {
        const DrawRange *range = &multiple->ranges[i];
        starts[i] = indices_of(range, multiple->indices);
        counts[i] = range->count;
        bases[i] = draw->index_type ? range->base_vertex : range->start;
        based |= range->base_vertex != 0;
    }
    if (!draw->index_type) gl.MultiDrawArrays(draw->mode, bases, counts, count);
    else if (based) gl.MultiDrawElementsBaseVertex(draw->mode, counts, draw->index_type, starts, count, bases);
    else gl.MultiDrawElements(draw->mode, counts, draw->index_type, starts, count);
}

void replay_wallMultiDraw(const Draw *draw, Array given, Array indices, Array formats)
{
    size_t count = given.bytes / sizeof(DrawRange);
    if (count > INT32_MAX || draw->instances != 1 || draw->base_instance) core_reject("the draw is malformed");
    DrawRange *ranges = buffer_reuse(&replayer->ranges, count * (sizeof *ranges + sizeof(void *) + 2 * sizeof(GLint)));
    memcpy(ranges, given.data, count * sizeof *ranges);
    check_and_prepare(draw, ranges, count, indices, formats);
    do {
        if (context->draw.skips) continue;
        ArrayDraw narrowed = {draw, indices, &supplied_arrays, .is_multiple = true, ranges, count};
        HOOKS_CALL(narrow_draw, &narrowed);
        if (narrowed.count) issue_multiple(&narrowed, ranges + count);
    } while (draws_finish());
}

bool draws_from_buffers(bool indirect)
{
    if (client_slots(CLIENT)) core_reject("an enabled array is not in a buffer");
    return !indirect || TRACKED->buffers[BOUND_INDIRECT];
}

void replay_glArrayElement(GLint index)
{
    if (client_slots(CLIENT)) core_reject("an enabled array is not in a buffer");
    gl.ArrayElement(index);
}

static GLuint wrapped(double value) { return (int64_t)fmax(INT32_MIN, fmin(UINT32_MAX, value)); }

void replay_wallArrayElement(GLuint word, const GLdouble *value)
{
    ArrayFormat format = {.word = word};
    GLuint generic = format.slot - SLOT_GENERIC;
    switch (format.slot) {
    case SLOT_POSITION: return gl.Vertex4dv(value);
    case SLOT_NORMAL: return gl.Normal3dv(value);
    case SLOT_COLOUR: return gl.Color4dv(value);
    case SLOT_SECONDARY: return gl.SecondaryColor3dv(value);
    case SLOT_FOG: return gl.FogCoorddv(value);
    case SLOT_INDEX: return gl.Indexdv(value);
    case SLOT_EDGE: return gl.EdgeFlag(*value != 0);
    }
    if (format.slot < SLOT_GENERIC) gl.MultiTexCoord4dv(GL_TEXTURE0 + format.slot - SLOT_TEXCOORD, value);
    else if (format.reading == READ_DOUBLE) gl.VertexAttribL4dv(generic, value);
    else if (format.reading != READ_INTEGER) gl.VertexAttrib4dv(generic, value);
    else gl.VertexAttribI4ui(generic, wrapped(value[0]), wrapped(value[1]), wrapped(value[2]), wrapped(value[3]));
}

void replay_glBlendFunc(GLenum source, GLenum destination)
{
    if (!HOOKS_ANY(replaces_blend_func, source, destination)) gl.BlendFunc(source, destination);
}
