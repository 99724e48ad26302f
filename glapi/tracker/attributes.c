// Capabilities and the other plain values of a context.
#include "glapi/tracker/internal.h"

enum { ALL_CHANNELS = 0xf, NO_FLAG = -1 };

void tracker_start_attributes(TrackedAttributes *state)
{
    *state = (TrackedAttributes){.writes_depth = true,
                                 .dithers = true,
                                 .writes_colour = {true, true, true, true},
                                 .depth_func = GL_LESS,
                                 .clip_origin = GL_LOWER_LEFT,
                                 .matrix_mode = GL_MODELVIEW,
                                 .clear_depth = 1,
                                 .zoom = {1, 1}};
    memset(state->colour_masks, ALL_CHANNELS, sizeof state->colour_masks);
    for (int face = 0; face < FACE_COUNT; face++) {
        state->stencil_func[face] = GL_ALWAYS;
        state->stencil_value_mask[face] = state->stencil_write_mask[face] = UINT32_MAX;
    }
}

// The place of a capability that is one flag, if `api` has it.
static inline int flag_offset(GLenum capability, Api api)
{
#define FLAG(name, exists) ((exists) ? (int)offsetof(TrackedAttributes, name) : NO_FLAG)
    switch (capability) {
    case GL_DEPTH_TEST: return FLAG(tests_depth, true);
    case GL_STENCIL_TEST: return FLAG(tests_stencil, true);
    case GL_RASTERIZER_DISCARD: return FLAG(discards, true);
    case GL_ALPHA_TEST: return FLAG(tests_alpha, api == API_COMPATIBILITY);
    case GL_DITHER: return FLAG(dithers, true);
    case GL_DEPTH_BOUNDS_TEST_EXT: return FLAG(tests_depth_bounds, api != API_ES);
    case GL_COLOR_LOGIC_OP: return FLAG(has_logic_op, api != API_ES);
    case GL_PROGRAM_POINT_SIZE: return FLAG(has_program_point_size, api != API_ES);
    case GL_LINE_STIPPLE: return FLAG(stipples_lines, api == API_COMPATIBILITY);
    case GL_VERTEX_PROGRAM_ARB: return FLAG(runs_arb_vertex_program, api == API_COMPATIBILITY);
    case GL_FRAGMENT_PROGRAM_ARB: return FLAG(runs_arb_fragment_program, api == API_COMPATIBILITY);
    }
    return NO_FLAG;
}

static inline bool is_restart(GLenum capability)
{
    return capability == GL_PRIMITIVE_RESTART || capability == GL_PRIMITIVE_RESTART_FIXED_INDEX ||
           capability == GL_PRIMITIVE_RESTART_NV;
}

bool tracker_follows_capability(GLenum capability)
{
    return flag_offset(capability, API_COMPATIBILITY) != NO_FLAG || capability == GL_BLEND ||
           capability == GL_SCISSOR_TEST || is_restart(capability) || tracker_target_index(capability) <= TARGET_CUBE;
}

static inline unsigned with_bits(unsigned word, unsigned bits, bool on) { return on ? word | bits : word & ~bits; }

static inline void enable_target(TrackedContext *tracked, TextureTarget index, bool on)
{
    TrackedAttributes *state = &tracked->state;
    if (tracked->limits.api == API_COMPATIBILITY && state->unit < TRACKED_FIXED_UNITS)
        state->enabled_units[index] = with_bits(state->enabled_units[index], 1 << state->unit, on);
}

void tracker_enable(TrackedContext *tracked, GLenum capability, bool on)
{
    TrackedAttributes *state = &tracked->state;
    switch (capability) {
    case GL_TEXTURE_1D: return enable_target(tracked, TARGET_1D, on);
    case GL_TEXTURE_2D: return enable_target(tracked, TARGET_2D, on);
    case GL_TEXTURE_RECTANGLE: return enable_target(tracked, TARGET_RECTANGLE, on);
    case GL_TEXTURE_3D: return enable_target(tracked, TARGET_3D, on);
    case GL_TEXTURE_CUBE_MAP: return enable_target(tracked, TARGET_CUBE, on);
    case GL_SCISSOR_TEST: state->scissor_tests = on ? UINT16_MAX : 0; return;
    case GL_BLEND:
        state->blends = on;
        state->blended_buffers = on ? UINT8_MAX : 0;
        return;
    }
    int offset = flag_offset(capability, tracked->limits.api);
    if (offset != NO_FLAG) *((bool *)state + offset) = on;
    else if (on && is_restart(capability)) tracked->may_restart = true;
}

void tracker_enable_indexed(TrackedContext *tracked, GLenum capability, GLuint index, bool on)
{
    TrackedAttributes *state = &tracked->state;
    if (capability == GL_SCISSOR_TEST && index < TRACKED_VIEWPORTS)
        state->scissor_tests = with_bits(state->scissor_tests, 1 << index, on);
    if (capability != GL_BLEND || index >= TRACKED_COLOURS) return;
    state->blended_buffers = with_bits(state->blended_buffers, 1 << index, on);
    state->blends = state->blended_buffers;
}

void tracker_colour_mask(TrackedContext *tracked, GLuint first, GLuint count, bool red, bool green, bool blue,
                         bool alpha)
{
    TrackedAttributes *state = &tracked->state;
    if (!tracker_range_fits(first, count, TRACKED_COLOURS)) return;
    memset(state->colour_masks + first, red | green << 1 | blue << 2 | alpha << 3, count);
    if (!first) memcpy(state->writes_colour, (bool[]){red, green, blue, alpha}, sizeof state->writes_colour);
}

void tracker_clear_colour(TrackedContext *tracked, float red, float green, float blue, float alpha)
{
    memcpy(tracked->state.clear_colour, (float[]){red, green, blue, alpha}, sizeof tracked->state.clear_colour);
}

void tracker_clear_depth(TrackedContext *tracked, double depth)
{
    tracked->state.clear_depth = depth > 0 ? MIN(depth, 1) : 0;
}

void tracker_pixel_zoom(TrackedContext *tracked, float x, float y)
{
    if (tracked->limits.api == API_COMPATIBILITY)
        memcpy(tracked->state.zoom, (float[]){x, y}, sizeof tracked->state.zoom);
}

void tracker_depth_func(TrackedContext *tracked, GLenum func)
{
    if (tracker_is_comparison(func)) tracked->state.depth_func = func;
}

unsigned tracker_named_faces(GLenum face)
{
    bool is_both = face == GL_FRONT_AND_BACK;
    return (is_both || face == GL_FRONT) << FACE_FRONT | (is_both || face == GL_BACK) << FACE_BACK;
}

unsigned tracker_active_faces(const TrackedContext *tracked)
{
    return tracked->state.sets_two_side_back ? 1 << FACE_TWO_SIDE_BACK : tracker_named_faces(GL_FRONT_AND_BACK);
}

void tracker_choose_stencil_face(TrackedContext *tracked, GLenum face)
{
    if (tracked->limits.api == API_COMPATIBILITY && (face == GL_FRONT || face == GL_BACK))
        tracked->state.sets_two_side_back = face == GL_BACK;
}

void tracker_stencil_func(TrackedContext *tracked, unsigned faces, GLenum func, GLint reference, GLuint mask)
{
    for (int face = 0; face < FACE_COUNT && tracker_is_comparison(func); face++) {
        if (!(faces >> face & 1)) continue;
        tracked->state.stencil_func[face] = func;
        tracked->state.stencil_reference[face] = reference;
        tracked->state.stencil_value_mask[face] = mask;
    }
}

void tracker_stencil_mask(TrackedContext *tracked, unsigned faces, GLuint mask)
{
    for (int face = 0; face < FACE_COUNT; face++)
        if (faces >> face & 1) tracked->state.stencil_write_mask[face] = mask;
}

void tracker_clip_control(TrackedContext *tracked, GLenum origin, GLenum depth)
{
    if ((origin == GL_LOWER_LEFT || origin == GL_UPPER_LEFT) &&
        (depth == GL_NEGATIVE_ONE_TO_ONE || depth == GL_ZERO_TO_ONE))
        tracked->state.clip_origin = origin;
}

void tracker_viewport(TrackedContext *tracked, GLint x, GLint y, GLsizei width, GLsizei height)
{
    const float box[4] = {x, y, width, height};
    if (width < 0 || height < 0) return;
    for (int i = 0; i < TRACKED_VIEWPORTS; i++) memcpy(tracked->state.viewports[i], box, sizeof box);
}

void tracker_viewports(TrackedContext *tracked, GLuint first, GLsizei count, const float *boxes)
{
    if (!count || !tracker_range_fits(first, count, TRACKED_VIEWPORTS)) return;
    for (GLsizei i = 0; i < count; i++)
        if (!(boxes[4 * i + 2] >= 0 && boxes[4 * i + 3] >= 0)) return;
    memcpy(tracked->state.viewports + first, boxes, count * sizeof *tracked->state.viewports);
}

void tracker_viewport_at(TrackedContext *tracked, GLuint index, float x, float y, float width, float height)
{
    tracker_viewports(tracked, index, 1, (float[]){x, y, width, height});
}

void tracker_scissor(TrackedContext *tracked, GLint x, GLint y, GLsizei width, GLsizei height)
{
    const GLint box[4] = {x, y, width, height};
    if (width < 0 || height < 0) return;
    for (int i = 0; i < TRACKED_VIEWPORTS; i++) memcpy(tracked->state.scissors[i], box, sizeof box);
}

void tracker_scissors(TrackedContext *tracked, GLuint first, GLsizei count, const GLint *boxes)
{
    if (!count || !tracker_range_fits(first, count, TRACKED_VIEWPORTS)) return;
    for (GLsizei i = 0; i < count; i++)
        if (boxes[4 * i + 2] < 0 || boxes[4 * i + 3] < 0) return;
    memcpy(tracked->state.scissors + first, boxes, count * sizeof *tracked->state.scissors);
}

void tracker_scissor_at(TrackedContext *tracked, GLuint index, GLint x, GLint y, GLsizei width, GLsizei height)
{
    tracker_scissors(tracked, index, 1, (GLint[]){x, y, width, height});
}
