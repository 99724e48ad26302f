// Vertex array objects.
#include "capture/shim/snapshot/readback.h"

static GLint attribute_value(GLuint index, GLenum name)
{
    GLint value = 0;
    gl.GetVertexAttribiv(index, name, &value);
    return value;
}

// Sends the deleted buffers that the bound vertex array object still uses. The nth borrows the nth name below
// BORROWED_NAME.
static void send_orphans(const Orphans *orphans, GLuint object)
{
    for (int i = 0; i < orphans->count; i++) {
        GLuint name = BORROWED_NAME - i;
        gl.BindVertexArray(orphans->each[i].holder);
        record_glGenBuffers(1, &name);
        record_glBindBuffer(GL_ARRAY_BUFFER, name);
        record_glBufferData(GL_ARRAY_BUFFER, marshal_buffer_size(GL_ELEMENT_ARRAY_BUFFER), NULL, GL_STATIC_DRAW);
        marshal_send_bound_buffer(GL_ELEMENT_ARRAY_BUFFER, name);
        gl.BindVertexArray(object);
    }
}

// Deleting them while the object is bound would detach them.
static void delete_orphans(const Orphans *orphans, GLuint object)
{
    for (int i = 0; i < orphans->count; i++) {
        record_glBindVertexArray(0);
        record_glDeleteBuffers(1, &(GLuint){BORROWED_NAME - i});
        record_glBindVertexArray(object);
    }
}

static const Orphans *orphans_of(GLuint object)
{
    static const Orphans none;
    return (Orphans *)map_get(&retained_context()->orphans, object) ?: &none;
}

static GLuint attached(GLuint object, GLuint point, GLuint buffer)
{
    Holder holder = {HELD_BY_VERTEX_ARRAY, object, point};
    if (retained_held(holder, NAMES_BUFFER, buffer) == HOLDS_LIVE) return buffer;
    const Orphans *orphans = orphans_of(object);
    for (int i = 0; i < orphans->count; i++)
        if (orphans->each[i].name == buffer) return BORROWED_NAME - i;
    return snapshot_leave_out_deleted();
}

static void send_pointer(int slot, const ClientArray *array, GLuint buffer)
{
    ArrayFormat format = array->format;
    GLint size = format.bgra ? GL_BGRA : format.components;
    GLint stride = array->stride;
    GLuint generic = slot - SLOT_GENERIC;
    const void *at = array->pointer;
    record_glBindBuffer(GL_ARRAY_BUFFER, buffer);
    switch (slot) {
    case SLOT_POSITION: return record_glVertexPointer(size, format.type, stride, at);
    case SLOT_NORMAL: return record_glNormalPointer(format.type, stride, at);
    case SLOT_COLOUR: return record_glColorPointer(size, format.type, stride, at);
    case SLOT_SECONDARY: return record_glSecondaryColorPointer(size, format.type, stride, at);
    case SLOT_FOG: return record_glFogCoordPointer(format.type, stride, at);
    case SLOT_INDEX: return record_glIndexPointer(format.type, stride, at);
    case SLOT_EDGE: return record_glEdgeFlagPointer(stride, at);
    }
    if (slot < SLOT_GENERIC) {
        record_glClientActiveTexture(GL_TEXTURE0 + slot - SLOT_TEXCOORD);
        record_glTexCoordPointer(size, format.type, stride, at);
    } else if (format.reading == READ_INTEGER) {
        record_glVertexAttribIPointer(generic, size, format.type, stride, at);
    } else if (format.reading == READ_DOUBLE) {
        record_glVertexAttribLPointer(generic, size, format.type, stride, at);
    } else {
        record_glVertexAttribPointer(generic, size, format.type, format.reading == READ_NORMALISED, stride, at);
    }
}

// The form of GL 4.3, in which formats and buffers are apart. It can say all that pointers into buffers can.
static void send_separately(GLuint object, GLuint index, ArrayFormat format)
{
    GLint size = format.bgra ? GL_BGRA : format.components;
    GLint offset = attribute_value(index, GL_VERTEX_ATTRIB_RELATIVE_OFFSET);
    if (format.reading == READ_INTEGER) record_glVertexAttribIFormat(index, size, format.type, offset);
    else if (format.reading == READ_DOUBLE) record_glVertexAttribLFormat(index, size, format.type, offset);
    else record_glVertexAttribFormat(index, size, format.type, format.reading == READ_NORMALISED, offset);
    record_glVertexAttribBinding(index, attribute_value(index, GL_VERTEX_ATTRIB_BINDING));
    record_glBindVertexBuffer(index, attached(object, index, snapshot_indexed_value(GL_VERTEX_BINDING_BUFFER, index)),
                              snapshot_indexed_value(GL_VERTEX_BINDING_OFFSET, index),
                              snapshot_indexed_value(GL_VERTEX_BINDING_STRIDE, index));
    record_glVertexBindingDivisor(index, snapshot_indexed_value(GL_VERTEX_BINDING_DIVISOR, index));
}

// In object 0 the other form would cost a node its knowledge of the arrays, and with that its tile culling.
static bool is_plain_pointer(GLuint index, const ClientArray *array)
{
    return !CLIENT->shares_bindings && !attribute_value(index, GL_VERTEX_ATTRIB_RELATIVE_OFFSET) &&
           snapshot_indexed_value(GL_VERTEX_BINDING_STRIDE, index) == array->stride;
}

static uint64_t slots_of(const Client *client)
{
    uint64_t fixed = client->api == API_COMPATIBILITY ? SLOT_BIT(SLOT_EDGE + 1) - 1 : 0;
    return fixed | (SLOT_BIT(client->units) - 1) << SLOT_TEXCOORD | (SLOT_BIT(client->generics) - 1) << SLOT_GENERIC;
}

static void send_arrays(GLuint object)
{
    BoundArrays bound;
    send_orphans(orphans_of(object), object);
    client_read_bound_arrays(CLIENT, &bound);
    const Client *client = &bound.client;
    bool es = client->api == API_ES;
    bool has_bindings = client_shares(client, HAS_ATTRIBUTE_BINDINGS) && (object || !es);
    EACH_SLOT(slot, slots_of(client)) {
        const ClientArray *array = &client->arrays[slot];
        bool is_generic = slot >= SLOT_GENERIC;
        if (is_generic && has_bindings &&
            (object || (bound.buffers[slot] && !is_plain_pointer(slot - SLOT_GENERIC, array)))) {
            send_separately(object, slot - SLOT_GENERIC, array->format);
            continue;
        }
        GLuint buffer =
            attached(object, is_generic ? slot - SLOT_GENERIC : FIRST_FIXED_POINT + slot, bound.buffers[slot]);
        if (buffer) send_pointer(slot, array, buffer);
        if (is_generic && client_shares(client, HAS_DIVISORS))
            record_glVertexAttribDivisor(slot - SLOT_GENERIC, array->divisor);
    }
    marshal_switch_slots(slots_of(client) & client->enabled, true);
    marshal_switch_slots(slots_of(client) & ~client->enabled, false);
    record_glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, attached(object, ELEMENT_POINT, client->element_buffer));
    delete_orphans(orphans_of(object), object);
}

void snapshot_send_bound_arrays(void)
{
    if (client_shares(CLIENT, HAS_VERTEX_ARRAY_OBJECTS)) record_glBindVertexArray(CLIENT->vertex_array);
    if (CLIENT->vertex_array || CLIENT->api != API_CORE) send_arrays(CLIENT->vertex_array);
    record_glBindBuffer(GL_ARRAY_BUFFER, CLIENT->array_buffer);
}

static void send_vertex_array(GLuint name)
{
    if (name == CLIENT->vertex_array) return;
    gl.BindVertexArray(name);
    record_glBindVertexArray(name);
    send_arrays(name);
    gl.BindVertexArray(CLIENT->vertex_array);
}

void snapshot_send_vertex_arrays(void)
{
    if (CLIENT->api != API_CORE) send_vertex_array(0);
    EACH_NAME(name, NAMES_VERTEX_ARRAY)
        if (gl.IsVertexArray(name)) send_vertex_array(name);
    snapshot_send_bound_arrays();
}
