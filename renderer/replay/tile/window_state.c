// State that is measured in window pixels. The program's values are here or in the tracker, and GL gets the tile's.
#include "renderer/replay/tile/tile.h"

#include <stddef.h>

enum { MAX_STIPPLE_FACTOR = 256 };

void tile_start_window_state(void)
{
    context->tile->window_state = (WindowSpaceState){.line_width = 1,
                                                     .point_size = 1,
                                                     .point_max = winsys_limits.point_size,
                                                     .point_fade = 1,
                                                     .stipple_factor = 1,
                                                     .stipple_pattern = 0xffff};
    memset(context->tile->window_state.polygon_stipple, 0xff, sizeof context->tile->window_state.polygon_stipple);
}

// When a part of the window fills the canvas, that part's edges lie on whole pixels, and the window's own need not.
static bool keeps_fractions(const float viewport[4])
{
    const int *window = context->target.program_size;
    return replayer->view->needs.zoom && context->draw_framebuffer == context->window_framebuffer &&
           viewport[2] >= window[0] && viewport[3] >= window[1] && client_has(CLIENT, HAS_VIEWPORT_ARRAYS);
}

static void apply_viewport(int index)
{
    const float *given = TRACKED->state.viewports[index];
    bool is_exact = keeps_fractions(given);
    double box[4];
    for (int axis = 0; axis < 2; axis++) {
        double low = target_map(&context->target, axis, given[axis]);
        double high =
            target_map(&context->target, axis, (double)given[axis] + fmin(given[2 + axis], winsys_limits.viewport));
        if (!is_exact && given[axis] == floorf(given[axis]) && given[2 + axis] == floorf(given[2 + axis])) {
            low = target_round(low);
            high = target_round(high);
        }
        box[axis] = low;
        box[2 + axis] = high - low;
    }
    tile_fit_viewport(box, index == 0);
    const float *jitter = context->target.jitter;
    Box whole = {target_round(box[0]), target_round(box[1]), target_round(box[0] + box[2]),
                 target_round(box[1] + box[3])};
    if (!context->tile->window_state.indexed) gl.Viewport(whole.x0, whole.y0, whole.x1 - whole.x0, whole.y1 - whole.y0);
    if (context->tile->window_state.indexed || is_exact || jitter[0] || jitter[1])
        gl.ViewportIndexedf(index, box[0] + jitter[0], box[1] + jitter[1], box[2], box[3]);
}

static bool is_cut(void) { return context->target.cut.x1 && !context->tile->window_state.indexed; }

// Then GL's scissor test may be on where the program's is not.
static bool may_force_scissor(void) { return replayer->view->needs.scissor; }

static Box within(Box box, Box bounds)
{
    if (!tile_is_scissored()) return bounds;
    return (Box){MAX(box.x0, bounds.x0), MAX(box.y0, bounds.y0), MIN(box.x1, bounds.x1), MIN(box.y1, bounds.y1)};
}

static void apply_scissor(int index)
{
    const GLint *given = TRACKED->state.scissors[index];
    Box box = {given[0], given[1], MIN((int64_t)given[0] + given[2], INT32_MAX),
               MIN((int64_t)given[1] + given[3], INT32_MAX)};
    box = target_map_box(&context->target, box);
    if (is_cut()) box = within(box, context->target.cut);
    GLint x = MAX(box.x0, 0);
    GLint y = MAX(box.y0, 0);
    GLint width = MAX(box.x1 - x, 0);
    GLint height = MAX(box.y1 - y, 0);
    if (context->tile->window_state.indexed) gl.ScissorIndexed(index, x, y, width, height);
    else gl.Scissor(x, y, width, height);
}

bool tile_driver_is_scissored(void) { return tile_is_scissored() || (may_force_scissor() && is_cut()); }

static void apply_scissor_test(void)
{
    if (!may_force_scissor()) return;
    uint16_t tests = TRACKED->state.scissor_tests;
    (tile_driver_is_scissored() ? gl.Enable : gl.Disable)(GL_SCISSOR_TEST);
    if (!context->tile->window_state.indexed) return apply_scissor(0);
    for (int i = 1; i < MAX_VIEWPORTS; i++)
        if ((tests >> i ^ tests) & 1) (tests >> i & 1 ? gl.Enablei : gl.Disablei)(GL_SCISSOR_TEST, i);
}

// Drivers clear a whole buffer far faster than a box of it, and nothing counts on what lies outside the share.
void tile_lift_cut_for_clear(bool is_lifted)
{
    const Box *cut = &context->target.cut;
    if (is_cut() && cut->x0 < cut->x1 && !tile_is_scissored() && !context->compiling)
        (is_lifted ? gl.Disable : gl.Enable)(GL_SCISSOR_TEST);
}

static void apply_line_width(void)
{
    float width = context->tile->window_state.line_width;
    float scaled = width * target_mean_scale(&context->target);
    tile_set_limit_exceeded(LIMIT_LINE_WIDTH, scaled > winsys_limits.line_width && width < winsys_limits.line_width);
    gl.LineWidth(scaled);
}

static void apply_line_stipple(void)
{
    if (CLIENT->api != API_COMPATIBILITY) return;
    GLushort pattern = context->tile->window_state.stipple_pattern;
    GLint factor = target_round(context->tile->window_state.stipple_factor * target_mean_scale(&context->target));
    tile_set_limit_exceeded(LIMIT_LINE_STIPPLE, factor > MAX_STIPPLE_FACTOR && pattern && pattern != UINT16_MAX);
    gl.LineStipple(factor, pattern);
}

static void apply_point_size(void)
{
    if (CLIENT->api != API_ES)
        gl.PointSize(context->tile->window_state.point_size * target_mean_scale(&context->target));
}

static void apply_point_limits(void)
{
    double scale = target_mean_scale(&context->target);
    if (CLIENT->api != API_ES)
        gl.PointParameterf(GL_POINT_FADE_THRESHOLD_SIZE, context->tile->window_state.point_fade * scale);
    if (CLIENT->api != API_COMPATIBILITY) return;
    gl.PointParameterf(GL_POINT_SIZE_MIN, context->tile->window_state.point_min * scale);
    gl.PointParameterf(GL_POINT_SIZE_MAX, context->tile->window_state.point_max * scale);
}

// A slope is measured over a pixel, so the factor grows as the lines do that it keeps clear.
static void apply_polygon_offset(void)
{
    const WindowSpaceState *state = &context->tile->window_state;
    float factor = state->offset_factor * target_mean_scale(&context->target);
    if (state->offset_clamp) gl.PolygonOffsetClamp(factor, state->offset_units, state->offset_clamp);
    else gl.PolygonOffset(factor, state->offset_units);
}

// The pattern repeats every 32 pixels whatever the scale; only its phase follows the tile.
static void apply_polygon_stipple(void)
{
    if (CLIENT->api != API_COMPATIBILITY || !context->tile->has_polygon_stipple) return;
    uint32_t rows[32], moved[32], right = target_round(context->target.offset[0]) & 31;
    memcpy(rows, context->tile->window_state.polygon_stipple, sizeof rows);
    bool is_patterned = false;
    for (int y = 0; y < 32; y++) {
        is_patterned |= rows[y] != rows[0] || (rows[y] && rows[y] != UINT32_MAX);
        uint32_t row = __builtin_bswap32(rows[y]);
        moved[(y + target_round(context->target.offset[1])) & 31] =
            __builtin_bswap32(row >> right | row << (-right & 31));
    }
    tile_set_limit_exceeded(LIMIT_POLYGON_STIPPLE, is_patterned && target_is_scaled(&context->target));
    gl.PolygonStipple((const GLubyte *)moved);
}

void tile_apply_window_state(GLbitfield groups)
{
    for (int i = 0; i < (context->tile->window_state.indexed ? MAX_VIEWPORTS : 1); i++) {
        if (groups & GL_VIEWPORT_BIT) apply_viewport(i);
        if (groups & GL_SCISSOR_BIT) apply_scissor(i);
    }
    if (groups & (GL_ENABLE_BIT | GL_SCISSOR_BIT)) apply_scissor_test();
    if (groups & GL_LINE_BIT) {
        apply_line_width();
        apply_line_stipple();
    }
    if (groups & GL_POINT_BIT) {
        apply_point_size();
        apply_point_limits();
    }
    if (groups & GL_POLYGON_BIT) apply_polygon_offset();
    if (groups & GL_POLYGON_STIPPLE_BIT) apply_polygon_stipple();
}

// From now on the viewports and scissor boxes are given to GL one by one.
void tile_apply_indexed(GLbitfield group, GLuint first, GLsizei count)
{
    if (first + (uint64_t)count > MAX_VIEWPORTS)
        return core_notice_past_limit(GL_MAX_VIEWPORTS, MAX_VIEWPORTS, "viewports");
    if (!context->tile->window_state.indexed) {
        context->tile->window_state.indexed = true;
        tile_apply_window_state(GL_SCISSOR_BIT);
    }
    for (GLsizei i = 0; i < count; i++) (group == GL_VIEWPORT_BIT ? apply_viewport : apply_scissor)(first + i);
}

void replay_glLineWidth(GLfloat width)
{
    if (width > 0) {
        context->tile->window_state.line_width = width;
        apply_line_width();
    }
}

void replay_glLineStipple(GLint factor, GLushort pattern)
{
    context->tile->window_state.stipple_factor = MAX(1, MIN(factor, MAX_STIPPLE_FACTOR));
    context->tile->window_state.stipple_pattern = pattern;
    apply_line_stipple();
}

void replay_glPointSize(GLfloat size)
{
    if (size > 0) {
        context->tile->window_state.point_size = size;
        context->unprepared |= size * target_mean_scale(&context->target) > winsys_limits.point_size;
        apply_point_size();
    }
}

void replay_glPointParameterfv(GLenum name, const GLfloat *values)
{
    WindowSpaceState *window_state = &context->tile->window_state;
    float *kept = name == GL_POINT_SIZE_MIN              ? &window_state->point_min
                  : name == GL_POINT_SIZE_MAX            ? &window_state->point_max
                  : name == GL_POINT_FADE_THRESHOLD_SIZE ? &window_state->point_fade
                                                         : NULL;
    if (!kept) gl.PointParameterfv(name, values);
    else if (*values >= 0) {
        *kept = *values;
        apply_point_limits();
    }
}

void replay_glPointParameteriv(GLenum name, const GLint *values)
{
    replay_glPointParameterfv(name, (GLfloat[]){values[0], values[1], values[2]});
}
void replay_glPointParameterf(GLenum name, GLfloat value)
{
    if (parameter_count(name) == 1) replay_glPointParameterfv(name, &value);
}
void replay_glPointParameteri(GLenum name, GLint value) { replay_glPointParameterf(name, value); }

void replay_glPolygonOffsetClamp(GLfloat factor, GLfloat units, GLfloat clamp)
{
    WindowSpaceState *state = &context->tile->window_state;
    state->offset_factor = factor;
    state->offset_units = units;
    state->offset_clamp = clamp;
    apply_polygon_offset();
}

void replay_glPolygonOffset(GLfloat factor, GLfloat units) { replay_glPolygonOffsetClamp(factor, units, 0); }

void replay_glPolygonStipple(const GLubyte *mask)
{
    context->tile->has_polygon_stipple = true;
    memcpy(context->tile->window_state.polygon_stipple, mask, sizeof context->tile->window_state.polygon_stipple);
    apply_polygon_stipple();
}

void replay_glPushAttrib(GLbitfield mask)
{
    if (CLIENT->api != API_COMPATIBILITY) return;
    if (context->tile->push_depth == ATTRIB_DEPTH)
        return core_notice_past_limit(GL_MAX_ATTRIB_STACK_DEPTH, ATTRIB_DEPTH, "levels of glPushAttrib");
    __auto_type top = &context->tile->pushed[context->tile->push_depth++];
    top->mask = mask;
    top->target = context->target;
    top->window_state = context->tile->window_state;
    top->default_textures = context->default_textures;
    top->drawn = TRACKED->draw->name;
    top->read = TRACKED->read->name;
    gl.PushAttrib(mask);
}

#define FIELDS(groups, first, last) \
    {groups, offsetof(WindowSpaceState, first), \
     offsetof(WindowSpaceState, last) + sizeof((WindowSpaceState *)0)->last - offsetof(WindowSpaceState, first)}
static const struct {
    GLbitfield groups;
    size_t offset, bytes;
} fields[] = {
    FIELDS(GL_LINE_BIT, line_width, line_width),
    FIELDS(GL_LINE_BIT, stipple_factor, stipple_pattern),
    FIELDS(GL_POINT_BIT, point_size, point_fade),
    FIELDS(GL_POLYGON_BIT, offset_factor, offset_clamp),
    FIELDS(GL_POLYGON_STIPPLE_BIT, polygon_stipple, polygon_stipple),
    FIELDS(GL_CURRENT_BIT, raster, driver_raster),
    FIELDS(GL_CURRENT_BIT, raster_is_reprojected, raster_is_reprojected),
    FIELDS(GL_ACCUM_BUFFER_BIT, accumulation_clear, accumulation_clear),
};

void tile_pop_attributes(void)
{
    if (!context->tile->push_depth) return;
    __auto_type top = &context->tile->pushed[--context->tile->push_depth];
    for (size_t i = 0; i < COUNT(fields); i++)
        if (top->mask & fields[i].groups)
            memcpy((char *)&context->tile->window_state + fields[i].offset,
                   (char *)&top->window_state + fields[i].offset, fields[i].bytes);
    gl.PopAttrib();
    if (top->mask & GL_COLOR_BUFFER_BIT && top->drawn != TRACKED->draw->name) tile_settle_draw_buffers(top->drawn);
    if (top->mask & GL_PIXEL_MODE_BIT && top->read != TRACKED->read->name) tile_settle_read_buffer(top->read);
    if (top->mask & GL_TEXTURE_BIT && top->default_textures != context->default_textures) default_textures_bind();
    if (memcmp(&top->target, &context->target, sizeof top->target) || view_may_overflow() ||
        context->tile->exceeded_limits)
        tile_apply_window_state(top->mask);
}
