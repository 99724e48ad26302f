// glPushAttrib and glPopAttrib.
#include "glapi/tracker/internal.h"

typedef struct {
    int unit; // or NO_UNIT, for a default texture
    TrackedImage *image;
    TrackedImage copy; // for its parameters
} SavedTexture;
enum { NO_UNIT = -1 };

typedef struct {
    GLbitfield groups;
    TrackedAttributes state;
    GLenum draw_buffers[TRACKED_COLOURS], read_buffer;
    Buffer textures;
} Pushed;

// The groups that hold each value, from the state tables of the GL 4.6 compatibility profile.
#define FIELD(name, groups) {groups, offsetof(TrackedAttributes, name), sizeof((TrackedAttributes *)0)->name}
static const struct {
    GLbitfield groups;
    uint16_t offset, bytes;
} fields[] = {
    FIELD(blends, GL_COLOR_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(blended_buffers, GL_COLOR_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(tests_alpha, GL_COLOR_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(dithers, GL_COLOR_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(has_logic_op, GL_COLOR_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(writes_colour, GL_COLOR_BUFFER_BIT),
    FIELD(colour_masks, GL_COLOR_BUFFER_BIT),
    FIELD(clear_colour, GL_COLOR_BUFFER_BIT),
    FIELD(tests_depth, GL_DEPTH_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(tests_depth_bounds, GL_DEPTH_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(writes_depth, GL_DEPTH_BUFFER_BIT),
    FIELD(depth_func, GL_DEPTH_BUFFER_BIT),
    FIELD(clear_depth, GL_DEPTH_BUFFER_BIT),
    FIELD(tests_stencil, GL_STENCIL_BUFFER_BIT | GL_ENABLE_BIT),
    FIELD(sets_two_side_back, GL_STENCIL_BUFFER_BIT),
    FIELD(stencil_func, GL_STENCIL_BUFFER_BIT),
    FIELD(stencil_reference, GL_STENCIL_BUFFER_BIT),
    FIELD(stencil_value_mask, GL_STENCIL_BUFFER_BIT),
    FIELD(stencil_write_mask, GL_STENCIL_BUFFER_BIT),
    FIELD(runs_arb_vertex_program, GL_ENABLE_BIT),
    FIELD(runs_arb_fragment_program, GL_ENABLE_BIT),
    FIELD(has_program_point_size, GL_ENABLE_BIT),
    FIELD(stipples_lines, GL_LINE_BIT | GL_ENABLE_BIT),
    FIELD(enabled_units, GL_TEXTURE_BIT | GL_ENABLE_BIT),
    FIELD(unit, GL_TEXTURE_BIT),
    FIELD(clip_origin, GL_TRANSFORM_BIT),
    FIELD(matrix_mode, GL_TRANSFORM_BIT),
    FIELD(zoom, GL_PIXEL_MODE_BIT),
    FIELD(list_base, GL_LIST_BIT),
    FIELD(viewports, GL_VIEWPORT_BIT),
    FIELD(scissors, GL_SCISSOR_BIT),
    FIELD(scissor_tests, GL_SCISSOR_BIT | GL_ENABLE_BIT),
};

// Multisampled textures are in no group.
static bool is_saved(TextureTarget index) { return !tracker_targets[index].has_samples; }

static void save_texture(Pushed *top, int unit, TrackedImage *image)
{
    *(SavedTexture *)buffer_extend(&top->textures, sizeof(SavedTexture)) = (SavedTexture){unit, image, *image};
    image->references++;
}

static void save_textures(TrackedContext *tracked, Pushed *top)
{
    for (TextureTarget index = 0; index < TARGET_COUNT; index++) {
        if (!is_saved(index)) continue;
        save_texture(top, NO_UNIT, &tracked->group->defaults[index]);
        for (int unit = 0; unit < tracked->units_in_use; unit++)
            if (tracked->textures[unit][index]) save_texture(top, unit, tracked->textures[unit][index]);
    }
}

void tracker_push_attributes(TrackedContext *tracked, GLbitfield groups)
{
    if (tracked->limits.api != API_COMPATIBILITY || tracked->pushed.bytes == TRACKED_ATTRIB_DEPTH * sizeof(Pushed))
        return;
    Pushed *top = buffer_extend(&tracked->pushed, sizeof *top);
    top->groups = groups;
    top->state = tracked->state;
    memcpy(top->draw_buffers, tracked->draw->draw_buffers, sizeof top->draw_buffers);
    top->read_buffer = tracked->read->read_buffer;
    top->textures = (Buffer){0};
    if (groups & GL_TEXTURE_BIT) save_textures(tracked, top);
}

#define EACH_SAVED(saved, top) \
    for (const SavedTexture *saved = (const SavedTexture *)(top)->textures.data; \
         (const char *)saved < (top)->textures.data + (top)->textures.bytes; saved++)

// A texture that has been deleted meanwhile does not come back.
static void restore_textures(TrackedContext *tracked, const Pushed *top)
{
    for (int unit = 0; unit < tracked->units_in_use; unit++)
        for (TextureTarget index = 0; index < TARGET_COUNT; index++)
            if (tracked->textures[unit][index] && is_saved(index))
                tracker_hold_image(tracked->group, &tracked->textures[unit][index], NULL);
    EACH_SAVED(saved, top)
    {
        TrackedImage *image = saved->image;
        if (image->is_deleted && !saved->copy.is_deleted) continue;
        tracker_restore_parameters(image, &saved->copy);
        if (saved->unit != NO_UNIT)
            tracker_hold_image(tracked->group, &tracked->textures[saved->unit][tracker_target_index(image->target)],
                               image);
    }
}

static Pushed *take_top(TrackedContext *tracked)
{
    tracked->pushed.bytes -= sizeof(Pushed);
    return (Pushed *)(tracked->pushed.data + tracked->pushed.bytes);
}

static void release_textures(TrackedContext *tracked, Pushed *top)
{
    EACH_SAVED(saved, top) tracker_release_image(tracked->group, saved->image);
    buffer_free(&top->textures);
}

// The choice of buffers goes to the framebuffers that are bound now.
void tracker_pop_attributes(TrackedContext *tracked)
{
    if (!tracked->pushed.bytes) return;
    Pushed *top = take_top(tracked);
    for (size_t i = 0; i < COUNT(fields); i++)
        if (top->groups & fields[i].groups)
            memcpy((char *)&tracked->state + fields[i].offset, (char *)&top->state + fields[i].offset, fields[i].bytes);
    if (top->groups & GL_COLOR_BUFFER_BIT)
        tracker_draw_buffers(tracked, tracked->draw, TRACKED_COLOURS, top->draw_buffers);
    if (top->groups & GL_PIXEL_MODE_BIT) tracker_read_buffer(tracked->read, top->read_buffer);
    if (top->groups & GL_TEXTURE_BIT) restore_textures(tracked, top);
    release_textures(tracked, top);
}

void tracker_free_pushed(TrackedContext *tracked)
{
    while (tracked->pushed.bytes) release_textures(tracked, take_top(tracked));
    buffer_free(&tracked->pushed);
}
