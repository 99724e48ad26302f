// Buffers, and what points into them: vertex arrays, transform feedback objects and binding points.
#include "capture/snapshot.h"

static GLint buffer_value(GLenum name)
{
    GLint value = 0;
    gl.GetBufferParameteriv(GL_ARRAY_BUFFER, name, &value);
    return value;
}

void send_buffers(void)
{
    EACH_NAME(name, NAMES_BUFFER)
    {
        if (!gl.IsBuffer(name)) continue;
        gl.BindBuffer(GL_ARRAY_BUFFER, name);
        record_glBindBuffer(GL_ARRAY_BUFFER, name);
        int64_t bytes = buffer_size(GL_ARRAY_BUFFER);
        if (buffer_value(GL_BUFFER_IMMUTABLE_STORAGE))
            record_glBufferStorage(GL_ARRAY_BUFFER, bytes, NULL, buffer_value(GL_BUFFER_STORAGE_FLAGS));
        else record_glBufferData(GL_ARRAY_BUFFER, bytes, NULL, buffer_value(GL_BUFFER_USAGE));
        if (!send_buffer_contents(name)) map_set(&thread.context->group->unsent_buffers, name, true);
    }
    gl.BindBuffer(GL_ARRAY_BUFFER, CLIENT->array_buffer);
    record_glBindBuffer(GL_ARRAY_BUFFER, 0);
}

static int64_t indexed_value(GLenum name, GLuint index)
{
    GLint64 wide = 0;
    GLint narrow = 0;
    if (CLIENT->version >= (CLIENT->api == API_ES ? 30 : 32)) gl.GetInteger64i_v(name, index, &wide);
    else gl.GetIntegeri_v(name, index, &narrow);
    return wide + narrow;
}

static GLint attribute_value(GLuint index, GLenum name, GLint otherwise)
{
    gl.GetVertexAttribiv(index, name, &otherwise);
    return otherwise;
}

static void send_pointer(int slot, const ClientArray *array, GLuint buffer)
{
    ArrayFormat format = array->format;
    GLint size = format.bgra ? GL_BGRA : format.components, stride = array->stride;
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
    if (slot < SLOT_GENERIC)
        record_glClientActiveTexture(GL_TEXTURE0 + slot - SLOT_TEXCOORD),
            record_glTexCoordPointer(size, format.type, stride, at);
    else if (format.reading == READ_INTEGER) record_glVertexAttribIPointer(generic, size, format.type, stride, at);
    else if (format.reading == READ_DOUBLE) record_glVertexAttribLPointer(generic, size, format.type, stride, at);
    else record_glVertexAttribPointer(generic, size, format.type, format.reading == READ_NORMALISED, stride, at);
}

// The form of GL 4.3, in which formats and buffers are apart. It can say all that pointers into buffers can.
static void send_separately(GLuint index, ArrayFormat format)
{
    GLint size = format.bgra ? GL_BGRA : format.components,
          offset = attribute_value(index, GL_VERTEX_ATTRIB_RELATIVE_OFFSET, 0);
    if (format.reading == READ_INTEGER) record_glVertexAttribIFormat(index, size, format.type, offset);
    else if (format.reading == READ_DOUBLE) record_glVertexAttribLFormat(index, size, format.type, offset);
    else record_glVertexAttribFormat(index, size, format.type, format.reading == READ_NORMALISED, offset);
    record_glVertexAttribBinding(index, attribute_value(index, GL_VERTEX_ATTRIB_BINDING, index));
    record_glBindVertexBuffer(index, living(NAMES_BUFFER, indexed_value(GL_VERTEX_BINDING_BUFFER, index)),
                              indexed_value(GL_VERTEX_BINDING_OFFSET, index),
                              indexed_value(GL_VERTEX_BINDING_STRIDE, index));
    record_glVertexBindingDivisor(index, indexed_value(GL_VERTEX_BINDING_DIVISOR, index));
}

static uint64_t slots_of(const Client *client)
{
    uint64_t fixed = client->api == API_COMPATIBILITY ? SLOT_BIT(SLOT_EDGE + 1) - 1 : 0;
    return fixed | (SLOT_BIT(client->units) - 1) << SLOT_TEXCOORD | (SLOT_BIT(client->generics) - 1) << SLOT_GENERIC;
}

static void send_arrays(GLuint object)
{
    BoundArrays bound;
    read_bound_arrays(CLIENT, &bound);
    const Client *client = &bound.client;
    bool es = client->api == API_ES;
    bool has_bindings = MIN(client->version, wall_version(client->api)) >= (es ? 31 : 43) && (object || !es);
    EACH_SLOT(slot, slots_of(client)) {
        const ClientArray *array = &client->arrays[slot];
        bool is_generic = slot >= SLOT_GENERIC;
        if (is_generic && has_bindings && (object || bound.buffers[slot])) {
            send_separately(slot - SLOT_GENERIC, array->format);
            continue;
        }
        if (living(NAMES_BUFFER, bound.buffers[slot])) send_pointer(slot, array, bound.buffers[slot]);
        if (is_generic && client->has_divisors) record_glVertexAttribDivisor(slot - SLOT_GENERIC, array->divisor);
    }
    switch_slots(slots_of(client) & client->enabled, true);
    switch_slots(slots_of(client) & ~client->enabled, false);
    record_glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, living(NAMES_BUFFER, client->element_buffer));
}

void send_bound_arrays(void)
{
    if (CLIENT->has_vertex_arrays) record_glBindVertexArray(CLIENT->vertex_array);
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

void send_vertex_arrays(void)
{
    if (CLIENT->api != API_CORE) send_vertex_array(0);
    EACH_NAME(name, NAMES_VERTEX_ARRAY)
    if (gl.IsVertexArray(name)) send_vertex_array(name);
    send_bound_arrays();
}

typedef struct {
    GLenum target, binding, start, size, count;
} IndexedTarget;
#define INDEXED(name, count) {GL_##name, GL_##name##_BINDING, GL_##name##_START, GL_##name##_SIZE, count}

static void send_indexed(IndexedTarget kind, GLint count)
{
    for (GLint i = 0; i < count; i++) {
        GLuint buffer = living(NAMES_BUFFER, indexed_value(kind.binding, i));
        int64_t bytes = indexed_value(kind.size, i);
        if (buffer && bytes) record_glBindBufferRange(kind.target, i, buffer, indexed_value(kind.start, i), bytes);
        else if (buffer) record_glBindBufferBase(kind.target, i, buffer);
    }
}

static void send_feedback(GLuint name)
{
    const IndexedTarget kind = INDEXED(TRANSFORM_FEEDBACK_BUFFER, GL_MAX_TRANSFORM_FEEDBACK_BUFFERS);
    if (name != (GLuint)get_integer(GL_TRANSFORM_FEEDBACK_BINDING) &&
        !ACCEPTS(gl.BindTransformFeedback(GL_TRANSFORM_FEEDBACK, name)))
        return;
    if (get_integer(GL_TRANSFORM_FEEDBACK_ACTIVE)) LATE("transform feedback that stays active from frame to frame");
    record_glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, name);
    send_indexed(kind, MAX(get_integer(kind.count), get_integer(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS)));
}

static void send_feedbacks(void)
{
    GLuint bound = get_integer(GL_TRANSFORM_FEEDBACK_BINDING),
           buffer = get_integer(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING);
    send_feedback(0);
    EACH_NAME(name, NAMES_FEEDBACK)
    if (gl.IsTransformFeedback(name)) send_feedback(name);
    send_feedback(bound);
    gl.BindBuffer(GL_TRANSFORM_FEEDBACK_BUFFER, buffer);
}

void send_buffer_bindings(void)
{
    static const IndexedTarget indexed[] = {
        INDEXED(UNIFORM_BUFFER, GL_MAX_UNIFORM_BUFFER_BINDINGS),
        INDEXED(SHADER_STORAGE_BUFFER, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS),
        INDEXED(ATOMIC_COUNTER_BUFFER, GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS),
    };
    static const GLenum targets[] = {
        GL_PIXEL_PACK_BUFFER,
        GL_PIXEL_UNPACK_BUFFER,
        GL_COPY_READ_BUFFER,
        GL_COPY_WRITE_BUFFER,
        GL_UNIFORM_BUFFER,
        GL_TEXTURE_BUFFER,
        GL_TRANSFORM_FEEDBACK_BUFFER,
        GL_DRAW_INDIRECT_BUFFER,
        GL_DISPATCH_INDIRECT_BUFFER,
        GL_ATOMIC_COUNTER_BUFFER,
        GL_SHADER_STORAGE_BUFFER,
        GL_PARAMETER_BUFFER,
        GL_QUERY_BUFFER,
    };
    send_feedbacks();
    EACH_OF(kind, indexed) send_indexed(*kind, get_integer(kind->count));
    EACH_OF(target, targets) record_glBindBuffer(*target, bound_buffer(*target));
}
