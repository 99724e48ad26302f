// Follows vertex array objects, so that the driver need not be asked where a draw's positions are. What a call would
// set becomes unknown if GL may have refused it.
#include "renderer/replay/tile_culling/tile_culling.h"

enum { GENERICS = 16, LONGEST_STRIDE = 2048, LARGEST_RELATIVE_OFFSET = 2047 }; // the least that GL promises
enum { CONVENTIONAL = GENERICS, FOLLOWED };                                    // glVertexPointer's array comes last

typedef struct {
    ArrayFormat format; // 0 if unknown
    uint32_t offset, binding;
    bool is_enabled;
} Attribute;

typedef struct {
    BufferId buffer;
    int64_t offset;
    uint32_t stride;
    bool is_divided;
} Binding;

// Of object 0, only `elements` and `is_lost` are used.
typedef struct {
    Attribute attributes[FOLLOWED];
    Binding bindings[FOLLOWED];
    BufferId elements;
    bool exists, is_lost;
} VertexArray;

static VertexArray *object_named(GLuint name)
{
    Map *objects = &context->culling->vertex_arrays;
    VertexArray *object = (VertexArray *)map_get(objects, name);
    if (object) return object;
    object = core_allocate(sizeof *object);
    for (int i = 0; i < FOLLOWED; i++) object->attributes[i].binding = i;
    map_set(objects, name, (uintptr_t)object);
    return object;
}

// glPopClientAttrib may undo the change. GL refuses to change by name an object that has never been bound.
static VertexArray *to_change(GLuint name)
{
    VertexArray *object = object_named(name);
    object->is_lost |= !name || !object->exists || client_pushed_depth(CLIENT) || TRACKED->in_primitive;
    return object;
}

void cull_array_exists(GLuint array) { object_named(array)->exists = true; }
void cull_array_lost(GLuint array) { object_named(array)->is_lost = true; }

// FOLLOWED for an array that cannot hold positions.
static uint32_t index_of(int slot)
{
    if (slot == SLOT_POSITION) return CLIENT->api == API_COMPATIBILITY ? CONVENTIONAL : FOLLOWED;
    return slot >= SLOT_GENERIC && slot < SLOT_GENERIC + GENERICS ? slot - SLOT_GENERIC : FOLLOWED;
}

void cull_array_enabled(GLuint array, int slot, bool is_enabled)
{
    if (index_of(slot) == FOLLOWED) return;
    to_change(array)->attributes[index_of(slot)].is_enabled = is_enabled;
}

static ArrayFormat format_of(int slot, GLint size, GLenum type, int reading)
{
    ArrayFormat format = {{.type = type, .slot = slot, .components = size, .reading = reading}};
    bool is_valid = size >= 1 && size <= 4 && type <= UINT16_MAX && client_format_is_valid(format);
    return is_valid && cull_can_read(format) ? format : (ArrayFormat){0};
}

void cull_array_pointed(int slot, GLint size, GLenum type, int reading, GLsizei stride, const void *offset)
{
    uint32_t index = index_of(slot);
    if (index == FOLLOWED) return;
    VertexArray *object = to_change(CLIENT->vertex_array);
    Attribute *attribute = &object->attributes[index];
    Binding *binding = &object->bindings[index];
    bool is_certain = CLIENT->array_buffer && stride >= 0 && stride <= LONGEST_STRIDE;
    attribute->format = is_certain ? format_of(slot, size, type, reading) : (ArrayFormat){0};
    object->is_lost |= !attribute->format.word && attribute->binding != index;
    attribute->offset = 0;
    attribute->binding = index;
    binding->buffer = cull_buffer_id(attribute->format.word ? CLIENT->array_buffer : 0);
    binding->offset = (intptr_t)offset;
    binding->stride = stride || !attribute->format.word ? stride : client_element_bytes(attribute->format);
}

void cull_array_formatted(GLuint array, GLuint index, GLint size, GLenum type, int reading, GLuint offset)
{
    if (index >= GENERICS) return;
    VertexArray *object = to_change(array);
    Attribute *attribute = &object->attributes[index];
    attribute->format = format_of(SLOT_GENERIC + index, size, type, reading);
    attribute->offset = offset;
    if (offset > LARGEST_RELATIVE_OFFSET) attribute->format.word = 0;
}

void cull_array_routed(GLuint array, GLuint index, GLuint binding)
{
    VertexArray *object = to_change(array);
    if (index < GENERICS && binding < GENERICS) object->attributes[index].binding = binding;
    else object->is_lost = true;
}

void cull_binding_divided(GLuint array, GLuint binding, GLuint divisor)
{
    if (binding < GENERICS) to_change(array)->bindings[binding].is_divided = divisor;
}

void cull_array_divided(GLuint index, GLuint divisor)
{
    CULLING->has_listed_divisor |= context->compiling != NULL;
    if (!CLIENT->vertex_array || index >= GENERICS) return;
    cull_array_routed(CLIENT->vertex_array, index, index);
    cull_binding_divided(CLIENT->vertex_array, index, divisor);
}

void cull_bindings_filled(GLuint array, GLuint first, GLsizei count, const GLuint *buffers, const GLintptr *offsets,
                          const GLsizei *strides)
{
    VertexArray *object = to_change(array);
    bool is_in_range = first + (int64_t)count <= GENERICS;
    for (GLsizei i = 0; i < count && first + (int64_t)i < GENERICS; i++) {
        Binding *binding = &object->bindings[first + i];
        binding->buffer = (BufferId){0};
        if (!buffers || !is_in_range) continue;
        memcpy(&binding->offset, (const char *)offsets + i * sizeof *offsets, sizeof *offsets); // aligned to four only
        binding->stride = strides[i];
        if (binding->offset >= 0 && binding->stride <= LONGEST_STRIDE) binding->buffer = cull_buffer_id(buffers[i]);
    }
}

void cull_elements_attached(GLuint array, GLuint buffer) { object_named(array)->elements = cull_buffer_id(buffer); }

// Replay's own model has the last word on the name, which glPopClientAttrib may have changed.
BufferId cull_element_buffer(void)
{
    BufferId elements = object_named(CLIENT->vertex_array)->elements;
    return elements.name == CLIENT->element_buffer ? elements : (BufferId){0};
}

static Contents contents_of(const CullBuffer *buffer)
{
    return buffer ? (Contents){buffer->copy, buffer->bytes, buffer->version} : (Contents){0};
}

// An array in the cache is known by where it was put, counted from the start of the stream.
static Contents contents_in_stream(Array array)
{
    const uint64_t lap = CACHE_BYTES, in_cache = (uint64_t)1 << 63;
    uint64_t head = replayer->cache_head * CACHE_UNIT;
    uint64_t at = (uintptr_t)array.data - (uintptr_t)replayer->cache;
    uint64_t place = CULLING->earlier_cached + head - head % lap + at - (at < head % lap ? 0 : lap);
    return (Contents){array.data, array.bytes, at < lap ? in_cache | place : 0};
}

static bool take_buffer(CullBuffer *buffer, Positions *positions)
{
    positions->vertices = contents_of(buffer);
    positions->buffer = buffer;
    return positions->vertices.version;
}

static bool find_in_object(const VertexArray *object, int attribute, Positions *positions)
{
    uint32_t index = attribute;
    if (attribute == BUILT_IN_POSITION) index = object->attributes[0].is_enabled ? 0 : CONVENTIONAL;
    const Attribute *array = &object->attributes[index];
    const Binding *binding = &object->bindings[array->binding];
    if (!array->is_enabled || !array->format.word || binding->is_divided) return false;
    if (binding->offset < 0 || binding->offset > MAX_ARRAY_BYTES) return false;
    positions->format = array->format;
    positions->offset = binding->offset + array->offset;
    positions->stride = binding->stride;
    return take_buffer(cull_buffer_by_id(binding->buffer), positions);
}

static bool find_without_object(const ArrayDraw *draw, int attribute, Positions *positions)
{
    const Client *client = CLIENT;
    int slot = SLOT_GENERIC + attribute;
    if (attribute == BUILT_IN_POSITION) slot = client->enabled & SLOT_BIT(SLOT_GENERIC) ? SLOT_GENERIC : SLOT_POSITION;
    const ClientArray *array = &client->arrays[slot];
    if (!(client->enabled & SLOT_BIT(slot)) || array->divisor || client->shares_bindings) return false;
    if (!cull_can_read(array->format)) return false;
    positions->format = array->format;
    if (client->buffered & SLOT_BIT(slot)) {
        positions->offset = (intptr_t)array->pointer;
        positions->stride = array->stride;
        bool is_certain = !(client->doubtful & SLOT_BIT(slot)) && array->stride <= LONGEST_STRIDE;
        return is_certain && positions->offset >= 0 && positions->offset <= MAX_ARRAY_BYTES &&
               take_buffer(cull_buffer(array->buffer), positions);
    }
    positions->vertices = contents_in_stream(draw->supplied->arrays[slot]);
    positions->offset = -draw->supplied->first_vertex * array->element;
    positions->stride = array->element;
    positions->buffer = NULL;
    return true;
}

// Generic array 0 takes the place of glVertexPointer's.
bool cull_find_positions(const ArrayDraw *draw, int attribute, Positions *positions)
{
    const VertexArray *object = object_named(CLIENT->vertex_array);
    if (object->is_lost || attribute >= GENERICS) return false;
    if (context->culling->has_stale_bindings || CULLING->has_listed_divisor) return false;
    bool is_found = CLIENT->vertex_array ? find_in_object(object, attribute, positions)
                                         : find_without_object(draw, attribute, positions);
    if (!is_found) return false;
    positions->index_type = draw->draw->index_type;
    if (!positions->index_type) positions->indices = (Contents){0};
    else if (CLIENT->element_buffer) positions->indices = contents_of(cull_buffer_by_id(cull_element_buffer()));
    else positions->indices = contents_in_stream(draw->indices);
    return true;
}
