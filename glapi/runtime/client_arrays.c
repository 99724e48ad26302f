// Checks array formats, reads the arrays' state from the driver, and finds the vertices that a draw reads.
#include "glapi/runtime/client_arrays.h"

#include "glapi/runtime/driver.h"
#include "glapi/runtime/sizes.h"

#include <string.h>

const GLenum client_fixed_array_names[SLOT_TEXCOORD] = {
    GL_VERTEX_ARRAY,    GL_NORMAL_ARRAY, GL_COLOR_ARRAY,     GL_SECONDARY_COLOR_ARRAY,
    GL_FOG_COORD_ARRAY, GL_INDEX_ARRAY,  GL_EDGE_FLAG_ARRAY,
};

// What to ask about each fixed-function array. A size or type below 0x1500 is the answer itself.
#define QUESTIONS(array, size, type, reading) \
    {size, type, array##_STRIDE, array##_POINTER, array##_BUFFER_BINDING, reading}
static const struct {
    GLenum size, type, stride, pointer, buffer, reading;
} questions[] = {
    [SLOT_POSITION] = QUESTIONS(GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, READ_FLOAT),
    [SLOT_NORMAL] = QUESTIONS(GL_NORMAL_ARRAY, 3, GL_NORMAL_ARRAY_TYPE, READ_NORMALISED),
    [SLOT_COLOUR] = QUESTIONS(GL_COLOR_ARRAY, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, READ_NORMALISED),
    [SLOT_SECONDARY] = QUESTIONS(GL_SECONDARY_COLOR_ARRAY, GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE,
                                 READ_NORMALISED),
    [SLOT_FOG] = QUESTIONS(GL_FOG_COORD_ARRAY, 1, GL_FOG_COORD_ARRAY_TYPE, READ_FLOAT),
    [SLOT_INDEX] = QUESTIONS(GL_INDEX_ARRAY, 1, GL_INDEX_ARRAY_TYPE, READ_FLOAT),
    [SLOT_EDGE] = QUESTIONS(GL_EDGE_FLAG_ARRAY, 1, GL_UNSIGNED_BYTE, READ_FLOAT),
    [SLOT_TEXCOORD] =
        QUESTIONS(GL_TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE, READ_FLOAT),
};

int client_element_bytes(ArrayFormat format)
{
    if (format.type == GL_FLOAT) return 4 * format.components;
    return type_bytes(format.type) * (type_is_packed(format.type) ? 1 : format.components);
}

// Tables 10.3 and 10.4 of the GL 4.6 compatibility profile.
bool client_format_is_valid(ArrayFormat format)
{
    static const uint8_t fewest[SLOT_TEXCOORD] = {2, 3, 3, 3, 1, 1, 1, 5},
                         most[SLOT_TEXCOORD] = {4, 3, 4, 4, 1, 1, 1, 0};
    GLenum type = format.type;
    int slot = format.slot, count = format.components;
    bool coordinates = slot == SLOT_POSITION || (slot >= SLOT_TEXCOORD && slot < SLOT_GENERIC);
    if (slot >= SLOT_COUNT || count < (slot < SLOT_TEXCOORD ? fewest[slot] : 1) ||
        count > (slot < SLOT_TEXCOORD ? most[slot] : 4))
        return false;
    if (format.bgra &&
        (count != 4 || format.reading != READ_NORMALISED || (type != GL_UNSIGNED_BYTE && !type_is_packed(type))))
        return false;
    if (slot == SLOT_EDGE) return type == GL_UNSIGNED_BYTE;
    if (format.reading == READ_DOUBLE)
        return slot >= SLOT_GENERIC && (type == GL_DOUBLE || type == GL_UNSIGNED_INT64_ARB);
    if (format.reading == READ_INTEGER) return slot >= SLOT_GENERIC && type >= GL_BYTE && type <= GL_UNSIGNED_INT;
    switch (type) {
    case GL_FLOAT:
    case GL_DOUBLE: return true;
    case GL_HALF_FLOAT: return slot != SLOT_INDEX;
    case GL_SHORT:
    case GL_INT: return slot != SLOT_FOG;
    case GL_BYTE: return !coordinates && slot != SLOT_FOG && slot != SLOT_INDEX;
    case GL_UNSIGNED_BYTE: return !coordinates && slot != SLOT_FOG && slot != SLOT_NORMAL;
    case GL_UNSIGNED_SHORT:
    case GL_UNSIGNED_INT: return slot == SLOT_COLOUR || slot == SLOT_SECONDARY || slot >= SLOT_GENERIC;
    case GL_INT_2_10_10_10_REV:
    case GL_UNSIGNED_INT_2_10_10_10_REV: return count == 4 || slot == SLOT_NORMAL || slot == SLOT_SECONDARY;
    case GL_UNSIGNED_INT_10F_11F_11F_REV: return slot >= SLOT_GENERIC && count == 3;
    case GL_FIXED:
    case GL_HALF_FLOAT_OES: return slot >= SLOT_GENERIC;
    }
    return false;
}

static void set_array(Client *client, int slot, GLint size, GLenum type, int reading, GLsizei stride,
                      const void *pointer, GLuint buffer)
{
    bool bgra = size == GL_BGRA;
    ArrayFormat format = {
        {.type = type, .slot = slot, .components = bgra ? 4 : size, .bgra = bgra, .reading = reading}};
    ClientArray *array = &client->arrays[slot];
    bool same = format.word == array->format.word && array->element;
    if ((!bgra && (size < 1 || size > 4)) || stride < 0 || type > UINT16_MAX ||
        (!same && !client_format_is_valid(format)))
        return;
    uint32_t element = same ? array->element : (uint32_t)client_element_bytes(format);
    *array = (ClientArray){pointer, format, element, stride ? (uint32_t)stride : element, array->divisor, buffer};
    client->buffered = buffer ? client->buffered | SLOT_BIT(slot) : client->buffered & ~SLOT_BIT(slot);
    client->doubtful &= ~SLOT_BIT(slot);
}

void client_pointer(Client *client, int slot, GLint size, GLenum type, int reading, GLsizei stride, const void *pointer)
{
    if (client_has_slot(client, slot))
        set_array(client, slot, size, type, reading, stride, pointer, client->array_buffer);
}

static GLint answer(GLenum question) { return question < 0x1500 ? (GLint)question : driver_integer(question); }

static GLuint read_fixed_array(Client *client, int slot, GLenum name)
{
    __auto_type ask = &questions[MIN(slot, SLOT_TEXCOORD)];
    void *pointer = NULL;
    client_enable(client, slot, gl.IsEnabled(name));
    gl.GetPointerv(ask->pointer, &pointer);
    GLuint buffer = client_has(client, HAS_BUFFER_OBJECTS) ? driver_integer(ask->buffer) : 0;
    set_array(client, slot, answer(ask->size), answer(ask->type), ask->reading, driver_integer(ask->stride), pointer,
              buffer);
    return buffer;
}

static GLint generic_state(GLuint index, GLenum name)
{
    GLint value = 0;
    gl.GetVertexAttribiv(index, name, &value);
    return value;
}

static GLuint read_generic_array(Client *client, GLuint index)
{
    int slot = client_generic_slot(index),
        reading = generic_state(index, GL_VERTEX_ATTRIB_ARRAY_NORMALIZED) ? READ_NORMALISED : READ_FLOAT;
    void *pointer = NULL;
    if (client_has(client, HAS_INTEGER_ATTRIBUTES) && generic_state(index, GL_VERTEX_ATTRIB_ARRAY_INTEGER))
        reading = READ_INTEGER;
    if (client_has(client, HAS_DOUBLE_ATTRIBUTES) && generic_state(index, GL_VERTEX_ATTRIB_ARRAY_LONG))
        reading = READ_DOUBLE;
    if (client_has(client, HAS_DIVISORS))
        client->arrays[slot].divisor = generic_state(index, GL_VERTEX_ATTRIB_ARRAY_DIVISOR);
    client_enable(client, slot, generic_state(index, GL_VERTEX_ATTRIB_ARRAY_ENABLED));
    gl.GetVertexAttribPointerv(index, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    GLuint buffer = generic_state(index, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING);
    set_array(client, slot, generic_state(index, GL_VERTEX_ATTRIB_ARRAY_SIZE),
              generic_state(index, GL_VERTEX_ATTRIB_ARRAY_TYPE), reading,
              generic_state(index, GL_VERTEX_ATTRIB_ARRAY_STRIDE), pointer, buffer);
    return buffer;
}

static void read_arrays(Client *client, GLuint buffers[SLOT_COUNT])
{
    if (client->api == API_COMPATIBILITY) {
        for (int slot = 0; slot <= SLOT_EDGE; slot++)
            buffers[slot] = read_fixed_array(client, slot, client_fixed_array_names[slot]);
        for (int unit = 0; unit < client->units; unit++) {
            gl.ClientActiveTexture(GL_TEXTURE0 + unit);
            buffers[SLOT_TEXCOORD + unit] = read_fixed_array(client, SLOT_TEXCOORD + unit, GL_TEXTURE_COORD_ARRAY);
        }
        gl.ClientActiveTexture(GL_TEXTURE0 + client->unit);
    }
    for (int index = 0; index < client->generics; index++)
        buffers[SLOT_GENERIC + index] = read_generic_array(client, index);
}

void client_read_bound_arrays(const Client *client, BoundArrays *bound)
{
    *bound = (BoundArrays){.client = *client};
    client_read_bindings(&bound->client);
    bound->client.vertex_array = 0;
    if (client->api == API_CORE)
        bound->client.generics = MIN(driver_integer(GL_MAX_VERTEX_ATTRIBS), SLOT_COUNT - SLOT_GENERIC);
    read_arrays(&bound->client, bound->buffers);
}

void client_read_bindings(Client *client)
{
    if (client_has(client, HAS_VERTEX_ARRAY_OBJECTS)) client->vertex_array = driver_integer(GL_VERTEX_ARRAY_BINDING);
    client->element_buffer = driver_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING);
    client->element_buffer_has_name = false;
}

// With no vertex array object, this is about 200 questions.
void client_read_all(Client *client)
{
    map_free(&client->element_buffers);
    client_read_bindings(client);
    client->array_buffer = driver_integer(GL_ARRAY_BUFFER_BINDING);
    if (client->units) client_select_unit(client, driver_integer(GL_CLIENT_ACTIVE_TEXTURE));
    if (client->vertex_array) return;
    read_arrays(client, (GLuint[SLOT_COUNT]){0});
    client->doubtful = client->buffered;
}

void client_start(Client *client, Api api)
{
    FeatureSet features = features_of_current_context(api);
    *client = (Client){.api = api, .version = driver_version(), .features = features, .shared_features = features};
    GLenum units = client_has(client, HAS_TEXTURE_COORDS_LIMIT) ? GL_MAX_TEXTURE_COORDS : GL_MAX_TEXTURE_UNITS;
    if (api == API_COMPATIBILITY) client->units = MIN(driver_integer(units), SLOT_GENERIC - SLOT_TEXCOORD);
    if (api != API_CORE && client_has(client, HAS_GENERIC_ATTRIBUTES))
        client->generics = MIN(driver_integer(GL_MAX_VERTEX_ATTRIBS), SLOT_COUNT - SLOT_GENERIC);
    client_read_all(client);
}

// A restart that the other end lacks counts as none, which can only widen the span.
static int64_t restart_index(const Client *client, GLenum index_type)
{
    if (client_has(client, HAS_FIXED_INDEX_RESTART) && gl.IsEnabled(GL_PRIMITIVE_RESTART_FIXED_INDEX))
        return client_shares(client, HAS_FIXED_INDEX_RESTART) ? ((int64_t)1 << 8 * type_bytes(index_type)) - 1 : -1;
    if (client_shares(client, HAS_RESTART) && gl.IsEnabled(GL_PRIMITIVE_RESTART))
        return (GLuint)driver_integer(GL_PRIMITIVE_RESTART_INDEX);
    return -1;
}

// The lowest and the highest index. If every one restarts the primitive, the first is greater than the second.
#define DEFINE_SCAN(name, Index) \
    VECTORISED static void name(const char *indices, size_t count, int64_t restart, uint32_t bounds[2]) \
    { \
        typedef Index Unaligned __attribute__((aligned(1))); \
        const Unaligned *at = (const Unaligned *)indices; \
        Index low = -1, high = 0; \
        if (restart < 0) { /* a loop of its own, which the compiler can vectorise */ \
            for (size_t i = 0; i < count; i++) { \
                low = MIN(low, at[i]); \
                high = MAX(high, at[i]); \
            } \
        } else { \
            for (size_t i = 0; i < count; i++) { \
                if (at[i] == restart) continue; \
                low = MIN(low, at[i]); \
                high = MAX(high, at[i]); \
            } \
        } \
        bounds[0] = low; \
        bounds[1] = high; \
    }
DEFINE_SCAN(scan_bytes, uint8_t)
DEFINE_SCAN(scan_shorts, uint16_t)
DEFINE_SCAN(scan_ints, uint32_t)

bool client_vertex_span(const Client *client, const Draw *draw, const DrawRange *ranges, size_t count,
                        const char *indices, bool may_restart, Span *span)
{
    int each = draw->index_type ? type_bytes(draw->index_type) : 0;
    int64_t low = INT64_MAX, high = INT64_MIN,
            restart = each && may_restart ? restart_index(client, draw->index_type) : -1;
    Buffer copy = {0};
    bool ok = true;
    for (const DrawRange *range = ranges; ok && range < ranges + count; range++) {
        if (range->count <= 0) continue;
        if (!each) {
            low = MIN(low, range->start);
            high = MAX(high, range->start + range->count - 1);
            continue;
        }
        const char *data = indices + range->start;
        if (client->element_buffer) {
            int64_t bytes = (int64_t)range->count * each;
            ok = driver_buffer_holds(client->features, GL_ELEMENT_ARRAY_BUFFER, range->start, bytes) &&
                 (data = buffer_reuse(&copy, bytes)) &&
                 driver_read_buffer(client->api, GL_ELEMENT_ARRAY_BUFFER, range->start, bytes, copy.data);
        }
        uint32_t bounds[2] = {1, 0};
        if (ok) (each == 1 ? scan_bytes : each == 2 ? scan_shorts : scan_ints)(data, range->count, restart, bounds);
        if (bounds[0] > bounds[1]) continue;
        low = MIN(low, (int64_t)bounds[0] + range->base_vertex);
        high = MAX(high, (int64_t)bounds[1] + range->base_vertex);
    }
    if (copy.data) buffer_free(&copy);
    *span = low <= high ? (Span){low, high - low + 1, restart >= 0} : (Span){0};
    return ok;
}
