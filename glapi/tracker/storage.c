// The commands that give a texture or a renderbuffer its size and format.
#include "glapi/tracker/internal.h"

typedef struct {
    int size[2], layers;
} Extent;

// Returns false if the block cannot be a level of this texture.
static bool measure(const TrackedContext *tracked, const TrackedImage *image, TexelBlock block, GLint border,
                    Extent *extent)
{
    *extent = (Extent){{block.size[0], block.size[1]}, block.size[2]};
    if (image->is_immutable || block.dimensions != tracker_traits_of(image)->dimensions) return false;
    if (image->target == GL_TEXTURE_1D_ARRAY) *extent = (Extent){{block.size[0], 1}, block.size[1]};
    if (image->target == GL_TEXTURE_CUBE_MAP) extent->layers = CUBE_FACES;
    bool is_cube = image->target == GL_TEXTURE_CUBE_MAP || image->target == GL_TEXTURE_CUBE_MAP_ARRAY;
    if (is_cube && (extent->size[0] != extent->size[1] || extent->layers % CUBE_FACES)) return false;
    return MIN(extent->size[0], extent->size[1]) >= 0 &&
           MAX(extent->size[0], extent->size[1]) - 2 * border <= tracked->limits.side && extent->layers >= 0 &&
           extent->layers <= MOST_LAYERS;
}

static bool is_empty(Extent extent) { return !extent.size[0] || !extent.size[1] || !extent.layers; }

static void set_storage(TrackedImage *image, GLenum format, Extent extent, int samples)
{
    image->format = format;
    image->pixel_type = 0;
    memcpy(image->size, extent.size, sizeof image->size);
    image->layers = extent.layers;
    image->samples = samples;
    image->has_border = false;
}

static bool define_level(TrackedContext *tracked, TextureChoice texture, GLint level, GLenum format, TexelBlock block,
                         GLint border, GLenum pixel_type)
{
    TrackedImage *image = texture.image;
    Extent extent;
    if (!image || !format || tracker_traits_of(image)->has_samples || !tracker_has_level(image, level)) return false;
    bool may_have_border = tracked->limits.api == API_COMPATIBILITY && image->target != GL_TEXTURE_RECTANGLE;
    if ((image->target == GL_TEXTURE_CUBE_MAP && texture.face == WHOLE_TEXTURE) || border < 0 ||
        border > may_have_border || !measure(tracked, image, block, border, &extent))
        return false;
    image->has_mipmaps |= (level || image->generates_mipmaps) && !is_empty(extent);
    if (level) return true;
    set_storage(image, format, extent, 0);
    image->pixel_type = pixel_type;
    image->has_border = border;
    tracked->group->hooks->image_defined(image);
    return true;
}

void tracker_texture_image(TrackedContext *tracked, GLenum target, GLint level, GLenum format, TexelBlock block,
                           GLint border, GLenum pixel_type, const void *pixels)
{
    TextureChoice texture = tracker_by_target(tracked, target);
    if (define_level(tracked, texture, level, format, block, border, pixel_type) && pixels)
        tracker_write_texels(tracked, WRITE_UPLOAD, texture, level, block, 0, 0);
}

void tracker_copy_texture_image(TrackedContext *tracked, GLenum target, GLint level, GLenum format, TexelBlock block,
                                GLint border, GLint x, GLint y)
{
    TextureChoice texture = tracker_by_target(tracked, target);
    if (define_level(tracked, texture, level, format, block, border, 0))
        tracker_write_texels(tracked, WRITE_FROM_FRAMEBUFFER, texture, level, block, x, y);
}

static bool is_unsized(GLenum format)
{
    switch (format) {
    case 0 ... 4:
    case GL_STENCIL_INDEX ... GL_LUMINANCE_ALPHA:
    case GL_RG:
    case GL_INTENSITY:
    case GL_DEPTH_STENCIL:
    case GL_SRGB:
    case GL_SRGB_ALPHA: return true;
    }
    return false;
}

static int most_levels(const TrackedImage *image, Extent extent)
{
    int side = MAX(MAX(extent.size[0], extent.size[1]), image->target == GL_TEXTURE_3D ? extent.layers : 1);
    return tracker_traits_of(image)->has_levels ? 32 - __builtin_clz(side) : 1;
}

void tracker_texture_storage(TrackedContext *tracked, TextureChoice texture, GLsizei levels, GLenum format,
                             TexelBlock block)
{
    TrackedImage *image = texture.image;
    Extent extent;
    if (!image || !image->name || texture.face != WHOLE_TEXTURE || tracker_traits_of(image)->has_samples) return;
    if (is_unsized(format) || !measure(tracked, image, block, 0, &extent) || is_empty(extent)) return;
    if (levels < 1 || levels > most_levels(image, extent)) return;
    set_storage(image, format, extent, 0);
    image->has_mipmaps = levels > 1;
    image->is_immutable = true;
    tracked->group->hooks->image_defined(image);
}

void tracker_texture_samples(TrackedContext *tracked, TextureChoice texture, GLsizei samples, GLenum format,
                             TexelBlock block, bool is_immutable)
{
    TrackedImage *image = texture.image;
    Extent extent;
    if (!image || !tracker_traits_of(image)->has_samples || !measure(tracked, image, block, 0, &extent)) return;
    if (!format || samples < 1 || samples > tracked->limits.samples) return;
    if (is_immutable && (!image->name || is_unsized(format) || is_empty(extent))) return;
    set_storage(image, format, extent, samples);
    image->is_immutable = is_immutable;
    tracked->group->hooks->image_defined(image);
}

// Targets of one family can view each other's storage.
static TextureTarget view_family(TextureTarget index)
{
    switch (index) {
    case TARGET_1D_ARRAY: return TARGET_1D;
    case TARGET_CUBE:
    case TARGET_2D_ARRAY:
    case TARGET_CUBE_ARRAY: return TARGET_2D;
    case TARGET_MULTISAMPLE_ARRAY: return TARGET_MULTISAMPLE;
    default: return index;
    }
}

void tracker_texture_view(TrackedContext *tracked, GLuint name, GLenum target, GLuint origin_name, GLenum format,
                          GLuint first_level, GLuint levels, GLuint first_layer, GLuint layers)
{
    TrackedImage *origin = tracker_named_texture(tracked, origin_name);
    TextureTarget index = tracker_target_index(target);
    if (!origin || !origin->is_immutable || map_get(&tracked->group->names[NAMES_TEXTURE], name) != NAME_RESERVED ||
        view_family(index) != view_family(tracker_target_index(origin->target)))
        return;
    if (first_level >= (origin->has_mipmaps ? MOST_LEVELS : 1) || first_layer >= (GLuint)origin->layers) return;
    Extent extent = {{MAX(origin->size[0] >> first_level, 1), MAX(origin->size[1] >> first_level, 1)},
                     MIN(layers, origin->layers - first_layer)};
    if (index == TARGET_3D) extent.layers = MAX(origin->layers >> first_level, 1);
    bool is_cube = index == TARGET_CUBE || index == TARGET_CUBE_ARRAY;
    if (is_cube && (origin->target == GL_TEXTURE_2D || extent.size[0] != extent.size[1] || extent.layers % CUBE_FACES))
        return;
    if (!tracker_targets[index].has_layers && layers != 1) return;
    TrackedImage *view = tracker_make(tracked, NAMES_TEXTURE, target, name);
    set_storage(view, format, extent, origin->samples);
    view->has_mipmaps = origin->has_mipmaps && levels > 1;
    view->is_immutable = view->is_view = origin->has_views = true;
    tracked->group->hooks->image_defined(view);
}

void tracker_generate_mipmaps(TextureChoice texture)
{
    TrackedImage *image = texture.image;
    if (image) image->mipmaps_version++;
    if (!image || texture.face != WHOLE_TEXTURE || image->is_immutable || !image->max_level) return;
    Extent extent = {{image->size[0], image->size[1]}, image->layers};
    image->has_mipmaps |= !is_empty(extent) && most_levels(image, extent) > 1;
}

void tracker_renderbuffer_storage(TrackedContext *tracked, TrackedImage *image, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height)
{
    if (!image || !format || samples < 0 || samples > tracked->limits.samples) return;
    if (MIN(width, height) < 0 || MAX(width, height) > tracked->limits.side) return;
    set_storage(image, format, (Extent){{width, height}, 1}, samples);
    tracked->group->hooks->image_defined(image);
}
