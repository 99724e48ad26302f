// Reads positions from arrays, as GL would.
#include "renderer/replay/tile_culling/tile_culling.h"

// Versions of GL differ in how they normalise signed numbers, so those are left out.
bool cull_can_read(ArrayFormat format)
{
    if (format.bgra || format.reading > READ_NORMALISED || format.components < 1 || format.components > 4) return false;
    switch (format.type) {
    case GL_FLOAT:
    case GL_DOUBLE:
    case GL_UNSIGNED_BYTE:
    case GL_UNSIGNED_SHORT: return true;
    case GL_BYTE:
    case GL_SHORT:
    case GL_INT: return format.reading == READ_FLOAT;
    }
    return false;
}

#define READ(Type) \
    ({ \
        Type number_; \
        memcpy(&number_, element + i * sizeof number_, sizeof number_); \
        number_; \
    })

static ALWAYS_INLINE float read_component(ArrayFormat format, const char *element, int i)
{
    bool is_normalised = format.reading == READ_NORMALISED;
    switch (format.type) {
    case GL_FLOAT: return READ(GLfloat);
    case GL_DOUBLE: return fabs(READ(GLdouble)) <= FLT_MAX ? READ(GLdouble) : NAN;
    case GL_BYTE: return READ(GLbyte);
    case GL_SHORT: return READ(GLshort);
    case GL_INT: return READ(GLint);
    case GL_UNSIGNED_BYTE: return READ(GLubyte) / (is_normalised ? (float)UINT8_MAX : 1);
    default: return READ(GLushort) / (is_normalised ? (float)UINT16_MAX : 1);
    }
}

static ALWAYS_INLINE void read_position(ArrayFormat format, const char *element, float position[4])
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) position[i] = i < format.components ? read_component(format, element, i) : i == 3;
}

void cull_read_position(ArrayFormat format, const char *element, float position[4])
{
    read_position(format, element, position);
}

static inline int64_t read_index(GLenum type, const char *element, int64_t i)
{
    return type == GL_UNSIGNED_INT ? READ(GLuint) : type == GL_UNSIGNED_SHORT ? READ(GLushort) : READ(GLubyte);
}

// An index that restarts a primitive counts as a vertex, which can only widen the bounds.
static ALWAYS_INLINE Bounds scan(const Positions *positions, ArrayFormat format, const DrawRange *range, int64_t first,
                                 int64_t count)
{
    GLenum type = positions->index_type;
    const char *indices = type ? positions->indices.data + range->start : NULL;
    int64_t last_start = positions->vertices.bytes - client_element_bytes(format);
    Bounds bounds = bounds_empty;
    for (int64_t i = first; i < first + count; i++) {
        int64_t vertex = type ? read_index(type, indices, i) + range->base_vertex : range->start + i;
        int64_t start = positions->offset + vertex * positions->stride;
        float position[4];
        if (vertex < 0 || vertex > INT32_MAX || start < 0 || start > last_start) return bounds_endless;
        read_position(format, positions->vertices.data + start, position);
        bounds_add(&bounds, position);
    }
    return bounds;
}

Bounds cull_scan(const Positions *positions, const DrawRange *range, int64_t first, int64_t count)
{
    static const ArrayFormat usual = {{.type = GL_FLOAT, .components = 3}};
    const Contents *indices = &positions->indices;
    ArrayFormat format = positions->format;
    if (!positions->vertices.data) return bounds_endless;
    if (positions->index_type) {
        int64_t each = type_bytes(positions->index_type);
        bool is_inside = range->start >= 0 && range->start <= indices->bytes - (first + count) * each;
        if (!indices->data || !is_inside || range->start % each) return bounds_endless;
    }
    if (format.type == usual.type && format.components == usual.components)
        return scan(positions, usual, range, first, count);
    return scan(positions, format, range, first, count);
}
