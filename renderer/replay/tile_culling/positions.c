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

void cull_read_position(ArrayFormat format, const char *element, float position[4])
{
    for (int i = 0; i < 4; i++) position[i] = i < format.components ? read_component(format, element, i) : i == 3;
}

static int64_t read_index(GLenum type, const char *element, int64_t i)
{
    return type == GL_UNSIGNED_INT ? READ(GLuint) : type == GL_UNSIGNED_SHORT ? READ(GLushort) : READ(GLubyte);
}

// An index that restarts a primitive counts as a vertex, which can only widen the bounds.
Bounds cull_scan(const Positions *positions, const DrawRange *range, int64_t first, int64_t count)
{
    const Contents *vertices = &positions->vertices;
    const Contents *indices = &positions->indices;
    GLenum type = positions->index_type;
    int64_t last_start = vertices->bytes - client_element_bytes(positions->format);
    if (!vertices->data || (type && !indices->data)) return bounds_endless;
    int64_t each = type ? type_bytes(type) : 1;
    if (type && (range->start < 0 || range->start % each || range->start > indices->bytes - (first + count) * each))
        return bounds_endless;
    Bounds bounds = bounds_empty;
    for (int64_t i = first; i < first + count; i++) {
        int64_t vertex =
            type ? read_index(type, indices->data + range->start, i) + range->base_vertex : range->start + i;
        int64_t start = positions->offset + vertex * positions->stride;
        float position[4];
        if (vertex < 0 || vertex > INT32_MAX || start < 0 || start > last_start) return bounds_endless;
        cull_read_position(positions->format, vertices->data + start, position);
        bounds_add(&bounds, position);
    }
    return bounds;
}
