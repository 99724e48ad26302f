// The parameters of textures, and sampler objects.
#include "glapi/tracker/internal.h"

const TrackedSampling tracker_initial_sampling = {
    .min_filter = GL_NEAREST_MIPMAP_LINEAR,
    .mag_filter = GL_LINEAR,
    .wrap = {GL_REPEAT, GL_REPEAT},
    .compare_func = GL_LEQUAL,
};

ParameterValue tracker_scalar(float value) { return (ParameterValue){{value}, false}; }

ParameterValue tracker_floats(const GLfloat values[4])
{
    return (ParameterValue){{values[0], values[1], values[2], values[3]}, true};
}

ParameterValue tracker_integers(GLenum name, const GLint values[4])
{
    double scale = name == GL_TEXTURE_BORDER_COLOR ? 1.0 / INT32_MAX : 1;
    return (ParameterValue){{values[0] * scale, values[1] * scale, values[2] * scale, values[3] * scale}, true};
}

ParameterValue tracker_pure_integers(GLenum name, const void *values)
{
    return name == GL_TEXTURE_BORDER_COLOR ? tracker_floats(values) : tracker_integers(name, values);
}

// Negative for anything that is no level and no enum.
static GLint whole(float value)
{
    enum { LARGEST = 1 << 30 };
    return value >= 0 ? (GLint)(MIN(value, LARGEST) + 0.5) : -1;
}

static bool is_filter(GLenum filter, bool may_use_mipmaps)
{
    return filter == GL_NEAREST || filter == GL_LINEAR ||
           (may_use_mipmaps && filter >= GL_NEAREST_MIPMAP_NEAREST && filter <= GL_LINEAR_MIPMAP_LINEAR);
}

static bool is_wrap(GLenum wrap, bool may_repeat)
{
    switch (wrap) {
    case GL_CLAMP:
    case GL_CLAMP_TO_EDGE:
    case GL_CLAMP_TO_BORDER: return true;
    case GL_REPEAT:
    case GL_MIRRORED_REPEAT:
    case GL_MIRROR_CLAMP_EXT:
    case GL_MIRROR_CLAMP_TO_EDGE:
    case GL_MIRROR_CLAMP_TO_BORDER_EXT: return may_repeat;
    }
    return false;
}

static bool is_swizzle(GLint channel)
{
    return channel == GL_ZERO || channel == GL_ONE || (channel >= GL_RED && channel <= GL_ALPHA);
}

static void set_sampling(TrackedSampling *sampling, GLenum name, const ParameterValue *given, bool is_rectangle)
{
    GLenum value = whole(given->values[0]);
    if (name == GL_TEXTURE_MIN_FILTER && is_filter(value, !is_rectangle)) sampling->min_filter = value;
    if (name == GL_TEXTURE_MAG_FILTER && is_filter(value, false)) sampling->mag_filter = value;
    if (name == GL_TEXTURE_WRAP_S && is_wrap(value, !is_rectangle)) sampling->wrap[0] = value;
    if (name == GL_TEXTURE_WRAP_T && is_wrap(value, !is_rectangle)) sampling->wrap[1] = value;
    if (name == GL_TEXTURE_COMPARE_FUNC && tracker_is_comparison(value)) sampling->compare_func = value;
    if (name == GL_TEXTURE_COMPARE_MODE && (value == GL_NONE || value == GL_COMPARE_REF_TO_TEXTURE))
        sampling->compare_mode = value;
    if (name == GL_TEXTURE_BORDER_COLOR && given->is_vector)
        memcpy(sampling->border, given->values, sizeof sampling->border);
}

void tracker_texture_parameter(TextureChoice texture, GLenum name, ParameterValue given)
{
    TrackedImage *image = texture.image;
    if (!image || texture.face != WHOLE_TEXTURE || image->target == GL_TEXTURE_BUFFER) return;
    const TargetTraits *traits = tracker_traits_of(image);
    GLint value = whole(given.values[0]);
    image->parameters_version++;
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL:
        if (value == 0 || (value > 0 && traits->has_levels)) image->base_level = value;
        return;
    case GL_TEXTURE_MAX_LEVEL:
        if (value >= 0) image->max_level = value;
        return;
    case GL_TEXTURE_SWIZZLE_R ... GL_TEXTURE_SWIZZLE_A:
        if (is_swizzle(value)) image->swizzle[name - GL_TEXTURE_SWIZZLE_R] = value;
        return;
    case GL_TEXTURE_SWIZZLE_RGBA:
        for (int i = 0; given.is_vector && i < 4 && is_swizzle(whole(given.values[i])); i++)
            image->swizzle[i] = whole(given.values[i]);
        return;
    case GL_DEPTH_TEXTURE_MODE:
        if (value == GL_LUMINANCE || value == GL_INTENSITY || value == GL_ALPHA || value == GL_RED)
            image->depth_mode = value;
        return;
    case GL_DEPTH_STENCIL_TEXTURE_MODE:
        if (value == GL_DEPTH_COMPONENT || value == GL_STENCIL_INDEX) image->depth_stencil_mode = value;
        return;
    case GL_TEXTURE_SRGB_DECODE_EXT:
        if (!traits->has_samples && (value == GL_DECODE_EXT || value == GL_SKIP_DECODE_EXT)) image->srgb_decode = value;
        return;
    case GL_GENERATE_MIPMAP: image->generates_mipmaps = value; return;
    }
    if (!traits->has_samples) set_sampling(&image->sampling, name, &given, image->target == GL_TEXTURE_RECTANGLE);
}

void tracker_restore_parameters(TrackedImage *image, const TrackedImage *saved)
{
    size_t first = offsetof(TrackedImage, sampling);
    if (image->parameters_version == saved->parameters_version) return;
    memcpy((char *)image + first, (const char *)saved + first, offsetof(TrackedImage, parameters_version) - first);
    image->parameters_version++;
}

void tracker_sampler_parameter(TrackedContext *tracked, GLuint sampler, GLenum name, ParameterValue value)
{
    TrackedSampler *found = tracker_find(tracked, NAMES_SAMPLER, sampler);
    if (found) set_sampling(&found->sampling, name, &value, false);
}

void tracker_release_sampler(TrackedSampler *sampler)
{
    if (sampler && !--sampler->references) free(sampler);
}

static void bind_sampler(TrackedContext *tracked, int unit, TrackedSampler *sampler)
{
    if (sampler) sampler->references++;
    tracker_release_sampler(tracked->samplers[unit]);
    tracked->samplers[unit] = sampler;
}

void tracker_bind_samplers(TrackedContext *tracked, GLuint first, GLsizei count, const GLuint *names)
{
    if (!tracker_range_fits(first, count, tracked->limits.units)) return;
    for (GLsizei i = 0; i < count; i++) {
        GLuint name = names ? names[i] : 0;
        TrackedSampler *sampler = tracker_find(tracked, NAMES_SAMPLER, name);
        if (sampler || !name) bind_sampler(tracked, first + i, sampler);
    }
}

void tracker_unbind_sampler(TrackedContext *tracked, const TrackedSampler *sampler)
{
    for (int unit = 0; unit < tracked->limits.units; unit++)
        if (!sampler || tracked->samplers[unit] == sampler) bind_sampler(tracked, unit, NULL);
}

// That of the unit's sampler object, if it has one.
const TrackedSampling *tracker_sampling(const TrackedContext *tracked, int unit, const TrackedImage *image)
{
    const TrackedSampler *sampler = (unsigned)unit < TRACKED_UNITS ? tracked->samplers[unit] : NULL;
    return sampler ? &sampler->sampling : &image->sampling;
}
