// Chooses a format and type in which an image's pixels travel without loss, from the channels that it has.
#include "capture/shim/snapshot/readback.h"

static GLenum colour_format(Channels has)
{
    bool whole = has.type == GL_INT || has.type == GL_UNSIGNED_INT;
    if (has.luminance && has.alpha) return whole ? GL_LUMINANCE_ALPHA_INTEGER_EXT : GL_LUMINANCE_ALPHA;
    if (has.luminance) return whole ? GL_LUMINANCE_INTEGER_EXT : GL_LUMINANCE;
    if (!has.red) return whole ? GL_ALPHA_INTEGER : GL_ALPHA;
    if (has.alpha) return whole ? GL_RGBA_INTEGER : GL_RGBA;
    if (has.blue) return whole ? GL_RGB_INTEGER : GL_RGB;
    if (has.green) return whole ? GL_RG_INTEGER : GL_RG;
    return whole ? GL_RED_INTEGER : GL_RED;
}

static GLenum colour_type(Channels has)
{
    static const struct {
        GLint red, green, alpha;
        GLenum type;
    } packed[] = {
        {5, 6, 0, GL_UNSIGNED_SHORT_5_6_5},
        {4, 4, 4, GL_UNSIGNED_SHORT_4_4_4_4},
        {5, 5, 1, GL_UNSIGNED_SHORT_5_5_5_1},
        {10, 10, 2, GL_UNSIGNED_INT_2_10_10_10_REV},
    };
    EACH_OF(each, packed)
        if (has.red == each->red && has.green == each->green && has.alpha == each->alpha) return each->type;
    GLint bits = MAX(MAX(has.red, has.alpha), has.luminance);
    if (has.type == GL_FLOAT) return has.red == 16 ? GL_HALF_FLOAT : GL_FLOAT;
    if (has.type == GL_INT || has.type == GL_SIGNED_NORMALIZED)
        return bits <= 8 ? GL_BYTE : bits <= 16 ? GL_SHORT : GL_INT;
    return bits <= 8 ? GL_UNSIGNED_BYTE : bits <= 16 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
}

Transfer snapshot_transfer_for(GLenum internal_format, Channels has, bool immutable)
{
    GLenum format = colour_format(has);
    GLenum type = colour_type(has);
    if (has.depth && has.stencil) {
        format = GL_DEPTH_STENCIL;
        type = has.type == GL_FLOAT ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV : GL_UNSIGNED_INT_24_8;
    } else if (has.depth) {
        format = GL_DEPTH_COMPONENT;
        type = has.type == GL_FLOAT ? GL_FLOAT : has.depth <= 16 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
    } else if (has.stencil) {
        format = GL_STENCIL_INDEX;
        type = GL_UNSIGNED_BYTE;
    }
    Transfer transfer = {internal_format, format, format, type};
    if (CLIENT->api != API_ES) return transfer;
    if (internal_format == GL_BGRA || internal_format == GL_BGRA8_EXT) transfer.read_format = transfer.format = GL_BGRA;
    if (internal_format == GL_SRGB || internal_format == GL_SRGB_ALPHA) transfer.format = internal_format;
    if (!immutable && !has.red && !has.depth && !has.stencil) transfer.internal_format = format; // have no sizes there
    return transfer;
}
