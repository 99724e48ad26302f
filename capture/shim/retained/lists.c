// Display lists, which GL cannot read back. Their records are copied out of the staging area in batches, so calls
// outside a list pay nothing. A list must be self-contained, so each draw takes along all that it reads, buffers
// included.
#include "capture/shim/retained/retained.h"

typedef struct RetainedList {
    Buffer records;
    const char *loss; // what could not be retained
    GLuint name;
    bool executes;
    size_t settled;       // the bytes beyond are arrays whose call has not been seen
    const uint32_t *next; // in the staging area
} RetainedList;

void retained_free_list(RetainedList *list)
{
    if (list) buffer_free(&list->records);
    free(list);
}

void retained_begin_list(GLuint name, GLenum mode)
{
    if (shim_thread.context->open_list || !context_compiles_list()) return;
    RetainedList *list = shim_thread.context->open_list = malloc(sizeof *list);
    if (!list) return out_of_memory();
    *list = (RetainedList){.name = name, .executes = mode != GL_COMPILE, .next = shim_thread.at};
}

void retained_list_calls(const uint32_t *next)
{
    RetainedList *list = shim_thread.context->open_list;
    for (const uint32_t *at = list->next; at < shim_thread.at; at += RECORD_WORDS(*at)) {
        uint32_t opcode = RECORD_OPCODE(*at);
        if (opcode < OP_FIRST_CALL) continue;
        bool reads_arrays = opcode == OP_wallDraw || opcode == OP_wallMultiDraw || opcode == OP_glArrayElement;
        if (retained_is_listed[opcode] && !reads_arrays) buffer_append(&list->records, at, 4 * RECORD_WORDS(*at));
        else list->records.bytes = list->settled;
        list->settled = list->records.bytes;
    }
    list->next = next;
}

static RetainedList *begin_adding(void)
{
    stream_lock();
    retained_list_calls(shim_thread.at);
    stream_begin_retaining(&shim_thread.context->open_list->records);
    return shim_thread.context->open_list;
}

static void end_adding(RetainedList *list, bool settles)
{
    stream_end_direct();
    if (settles) list->settled = list->records.bytes;
    stream_unlock();
}

void retained_list_array(Array array)
{
    RetainedList *list = begin_adding();
    stream_put_array(&array);
    end_adding(list, false);
}

void retained_end_list(void)
{
    Context *context = shim_thread.context;
    if (!context->open_list || context_compiles_list()) return;
    stream_lock();
    retained_list_calls(shim_thread.at);
    RetainedList *list = context->open_list;
    context->open_list = NULL;
    char *tight = realloc(list->records.data, list->records.capacity = list->records.bytes + 1);
    if (tight) list->records.data = tight;
    retained_free_list((RetainedList *)map_get(&context->group->retained->lists, list->name));
    map_set(&context->group->retained->lists, list->name, (uintptr_t)list);
    stream_unlock();
}

static bool copy_out(GLenum target, int64_t offset, int64_t bytes, Buffer *copy)
{
    return driver_buffer_holds(CLIENT->features, target, offset, bytes) && buffer_reuse(copy, bytes) &&
           driver_read_buffer(CLIENT->api, target, offset, bytes, copy->data);
}

// Points the enabled arrays that lie in buffers at copies of their vertices. Returns false if one cannot be read.
static bool copy_arrays(BoundArrays *bound, Span span, Buffer copies[SLOT_COUNT])
{
    bool copied = true;
    EACH_SLOT(slot, bound->client.enabled & bound->client.buffered) {
        ClientArray *array = &bound->client.arrays[slot];
        int64_t skipped = span.first * array->stride;
        int64_t bytes = (span.count - 1) * array->stride + array->element;
        bool exists = gl.IsBuffer(bound->buffers[slot]);
        if (exists) gl.BindBuffer(GL_ARRAY_BUFFER, bound->buffers[slot]);
        copied &= exists && copy_out(GL_ARRAY_BUFFER, (intptr_t)array->pointer + skipped, bytes, &copies[slot]);
        array->pointer = copies[slot].data - skipped;
    }
    if (bound->client.enabled & bound->client.buffered) gl.BindBuffer(GL_ARRAY_BUFFER, CLIENT->array_buffer);
    bound->client.buffered = 0;
    return copied;
}

static void free_copies(Buffer copies[SLOT_COUNT])
{
    for (int slot = 0; slot < SLOT_COUNT; slot++) buffer_free(&copies[slot]);
}

static void retain_range(RetainedList *list, BoundArrays bound, Draw draw, DrawRange range)
{
    Client *client = &bound.client;
    Buffer indices = {0}, copies[SLOT_COUNT] = {0};
    int64_t index_bytes = bytes_of(range.count, type_bytes(draw.index_type));
    Span span = {0};
    bool readable = range.count > 0 && (draw.index_type ? index_bytes > 0 : range.start >= 0);
    if (readable && draw.index_type && client->element_buffer) {
        readable = copy_out(GL_ELEMENT_ARRAY_BUFFER, range.start, index_bytes, &indices);
        range.start = (intptr_t)indices.data;
    }
    client->element_buffer = 0;
    readable = readable && safe_readable_bytes((void *)range.start, index_bytes) == (size_t)index_bytes;
    if (readable && client_vertex_span(client, &draw, &range, 1, NULL, shim_thread.context->may_restart, &span) &&
        span.count) {
        if (span.restarts) list->loss = "a display list drawn with primitive restart, on a node that joins late";
        else if (!copy_arrays(&bound, span, copies))
            list->loss = "a display list drawn from an unreadable buffer, on a node that joins late";
        else marshal_draw(client, draw, &range, 1);
    }
    buffer_free(&indices);
    free_copies(copies);
}

void retained_list_draw(Draw draw, const DrawRange *ranges, size_t count)
{
    BoundArrays bound = {.client = *CLIENT};
    if (draw.index_type && draw.index_type != GL_UNSIGNED_BYTE && draw.index_type != GL_UNSIGNED_SHORT &&
        draw.index_type != GL_UNSIGNED_INT)
        return;
    if (CLIENT->vertex_array || CLIENT->enabled & CLIENT->buffered) client_read_bound_arrays(CLIENT, &bound);
    EACH_SLOT(slot, bound.client.enabled) bound.client.arrays[slot].divisor = 0; // lists refuse instanced draws
    RetainedList *list = begin_adding();
    marshal_switch_slots(bound.client.enabled, true);
    for (size_t i = 0; i < count; i++) retain_range(list, bound, draw, ranges[i]);
    marshal_switch_slots(bound.client.enabled, false);
    end_adding(list, true);
}

// The arrays in the program's memory are sent element by element anyway. This does the same for those in buffers.
void retained_list_element(GLint index)
{
    RetainedList *list = begin_adding();
    if (list->executes) { // GL answers nothing between glBegin and glEnd
        list->loss = "glArrayElement from buffers with GL_COMPILE_AND_EXECUTE, on a node that joins late";
    } else {
        BoundArrays bound;
        Buffer copies[SLOT_COUNT] = {0};
        client_read_bound_arrays(CLIENT, &bound);
        uint64_t slots = bound.client.enabled & bound.client.buffered;
        uint64_t vertex = SLOT_BIT(bound.client.enabled & SLOT_BIT(SLOT_GENERIC) ? SLOT_GENERIC : SLOT_POSITION);
        if (!copy_arrays(&bound, (Span){index, 1, false}, copies)) slots = 0;
        EACH_SLOT(slot, slots & ~vertex & ~SLOT_BIT(SLOT_POSITION))
            marshal_array_element(&bound.client.arrays[slot], index);
        EACH_SLOT(slot, slots & vertex) marshal_array_element(&bound.client.arrays[slot], index);
        free_copies(copies);
    }
    end_adding(list, true);
}

void retained_forget_lists(GLuint first, GLsizei range)
{
    Map *lists = &retained_group()->lists;
    Map spared = {0};
    if (range <= 0) return;
    if ((size_t)range <= lists->count) {
        for (GLsizei i = 0; i < range; i++) retained_free_list((RetainedList *)map_remove(lists, first + i));
        return;
    }
    MAP_EACH(entry, lists) {
        if (entry->key - first < (size_t)range) retained_free_list((RetainedList *)entry->value);
        else map_set(&spared, entry->key, entry->value);
    }
    map_free(lists);
    *lists = spared;
}

bool retained_only_compiles(void)
{
    const RetainedList *list = shim_thread.context->open_list;
    return list && !list->executes;
}

bool retained_any_list_has(uint32_t opcode)
{
    MAP_EACH(entry, &retained_group()->lists) {
        const Buffer *records = &((RetainedList *)entry->value)->records;
        const uint32_t *at = (const uint32_t *)records->data;
        const uint32_t *end = at + records->bytes / 4;
        for (; at < end; at += RECORD_WORDS(*at))
            if (RECORD_OPCODE(*at) == opcode) return true;
    }
    return false;
}

void retained_send_lists(void)
{
    MAP_EACH(entry, &retained_group()->lists) {
        const RetainedList *list = (RetainedList *)entry->value;
        if (list->loss) ring_unsupported(list->loss);
        record_glNewList(list->name, GL_COMPILE);
        stream_put_retained(&list->records);
        record_glEndList();
    }
}
