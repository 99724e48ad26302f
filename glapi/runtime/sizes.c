// The sizes of GL's types, pixels, parameters and list names.
#include "glapi/runtime/sizes.h"

static int packed_bytes(GLenum type)
{
    switch (type) {
    case GL_UNSIGNED_BYTE_3_3_2:
    case GL_UNSIGNED_BYTE_2_3_3_REV: return 1;
    case GL_UNSIGNED_SHORT_5_6_5:
    case GL_UNSIGNED_SHORT_5_6_5_REV:
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV:
    case GL_UNSIGNED_SHORT_5_5_5_1:
    case GL_UNSIGNED_SHORT_1_5_5_5_REV: return 2;
    case GL_UNSIGNED_INT_8_8_8_8:
    case GL_UNSIGNED_INT_8_8_8_8_REV:
    case GL_UNSIGNED_INT_10_10_10_2:
    case GL_UNSIGNED_INT_2_10_10_10_REV:
    case GL_INT_2_10_10_10_REV:
    case GL_UNSIGNED_INT_24_8:
    case GL_UNSIGNED_INT_10F_11F_11F_REV:
    case GL_UNSIGNED_INT_5_9_9_9_REV:
    case GL_UNSIGNED_INT_10_10_10_2_OES:
    case GL_INT_10_10_10_2_OES: return 4;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV: return 8;
    }
    return 0;
}

bool type_is_packed(GLenum type) { return packed_bytes(type); }

int type_bytes(GLenum type)
{
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE: return 1;
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES: return 2;
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
    case GL_FIXED: return 4;
    case GL_DOUBLE:
    case GL_INT64_ARB:
    case GL_UNSIGNED_INT64_ARB: return 8;
    }
    return packed_bytes(type);
}

static int format_components(GLenum format)
{
    switch (format) {
    case GL_COLOR_INDEX:
    case GL_STENCIL_INDEX:
    case GL_DEPTH_COMPONENT:
    case GL_RED:
    case GL_GREEN:
    case GL_BLUE:
    case GL_ALPHA:
    case GL_LUMINANCE:
    case GL_INTENSITY:
    case GL_RED_INTEGER:
    case GL_GREEN_INTEGER:
    case GL_BLUE_INTEGER:
    case GL_ALPHA_INTEGER:
    case GL_LUMINANCE_INTEGER_EXT: return 1;
    case GL_RG:
    case GL_RG_INTEGER:
    case GL_LUMINANCE_ALPHA:
    case GL_LUMINANCE_ALPHA_INTEGER_EXT:
    case GL_DEPTH_STENCIL: return 2;
    case GL_RGB:
    case GL_BGR:
    case GL_RGB_INTEGER:
    case GL_BGR_INTEGER:
    case GL_SRGB: return 3;
    case GL_RGBA:
    case GL_BGRA:
    case GL_ABGR_EXT:
    case GL_RGBA_INTEGER:
    case GL_BGRA_INTEGER:
    case GL_SRGB_ALPHA: return 4;
    }
    return 0;
}

int pixel_bytes(GLenum format, GLenum type)
{
    int components = format_components(format);
    return components && type_is_packed(type) ? type_bytes(type) : components * type_bytes(type);
}

int64_t image_bytes(int64_t width, int64_t height, int64_t depth, GLenum format, GLenum type)
{
    bool bitmap = type == GL_BITMAP && (format == GL_COLOR_INDEX || format == GL_STENCIL_INDEX);
    if (width < 0 || (!bitmap && !pixel_bytes(format, type))) return INVALID_SIZE;
    int64_t row = bitmap ? (width + 7) / 8 : width * pixel_bytes(format, type);
    return bytes_of(bytes_of(row, height), depth);
}

int parameter_count(GLenum name)
{
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_SPECULAR:
    case GL_EMISSION:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_POSITION:
    case GL_FOG_COLOR:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_TEXTURE_ENV_COLOR:
    case GL_OBJECT_PLANE:
    case GL_EYE_PLANE:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA:
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return 4;
    case GL_SPOT_DIRECTION:
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION: return 3;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    }
    return 1;
}

int64_t list_name_bytes(GLenum type)
{
    if (type >= GL_2_BYTES && type <= GL_4_BYTES) return 2 + type - GL_2_BYTES;
    return type >= GL_BYTE && type <= GL_FLOAT ? type_bytes(type) : 0;
}

static GLuint whole_name(GLfloat name) { return name > INT32_MIN && name < UINT32_MAX + 1.0 ? (int64_t)name : 0; }

GLuint list_name_at(const void *names, GLenum type, GLsizei i)
{
    switch (type) {
    case GL_BYTE: return ((const GLbyte *)names)[i];
    case GL_UNSIGNED_BYTE: return ((const GLubyte *)names)[i];
    case GL_SHORT: return ((const GLshort *)names)[i];
    case GL_UNSIGNED_SHORT: return ((const GLushort *)names)[i];
    case GL_INT:
    case GL_UNSIGNED_INT: return ((const GLuint *)names)[i];
    case GL_FLOAT: return whole_name(((const GLfloat *)names)[i]);
    }
    GLuint name = 0;
    for (int64_t byte = 0, each = list_name_bytes(type); byte < each; byte++)
        name = name << 8 | ((const GLubyte *)names)[i * each + byte];
    return name;
}

int evaluator_components(GLenum target)
{
    // Colour, index, normal, four sizes of texture coordinate, two of vertex.
    static const int components[] = {4, 1, 3, 1, 2, 3, 4, 3, 4};
    GLenum which = target - (target >= GL_MAP2_COLOR_4 ? GL_MAP2_COLOR_4 : GL_MAP1_COLOR_4);
    return which < COUNT(components) ? components[which] : 0;
}

GLbitfield buffers_of(GLenum format)
{
    switch (format) {
    case GL_DEPTH_COMPONENT:
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24:
    case GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F: return GL_DEPTH_BUFFER_BIT;
    case GL_DEPTH_STENCIL:
    case GL_DEPTH24_STENCIL8:
    case GL_DEPTH32F_STENCIL8: return GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;
    case GL_STENCIL_INDEX:
    case GL_STENCIL_INDEX8: return GL_STENCIL_BUFFER_BIT;
    }
    return GL_COLOR_BUFFER_BIT;
}
