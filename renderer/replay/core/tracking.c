// Joins replay to the tracker, and asks the driver in the few cases that the tracker cannot decide.
#include "glapi/tracker/feed.h"
#include "renderer/replay/core/core.h"

static void image_defined(TrackedImage *image) { HOOKS_CALL(image_defined, image); }
static void image_written(const ImageWrite *write) { HOOKS_CALL(image_written, write); }
static void image_freed(TrackedImage *image) { HOOKS_CALL(image_freed, image); }

void tracking_start_context(void)
{
    static const TrackerHooks hooks = {core_allocate, image_defined, image_written, image_freed};
    bool is_compatible = CLIENT->api == API_COMPATIBILITY;
    TrackedLimits limits = {
        .api = CLIENT->api,
        .units = MAX(driver_integer(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS), CLIENT->units),
        .image_units = driver_integer(GL_MAX_IMAGE_UNITS),
        .uniform_buffers = driver_integer(GL_MAX_UNIFORM_BUFFER_BINDINGS),
        .uniform_alignment = driver_integer(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT),
        .side = MAX(driver_integer(GL_MAX_TEXTURE_SIZE), driver_integer(GL_MAX_RENDERBUFFER_SIZE)),
        .samples = winsys_limits.samples,
    };
    if (is_compatible && (view_may_replace_projection() || replayer->view->needs.matrices)) {
        limits.matrix_depths[0] = driver_integer(GL_MAX_MODELVIEW_STACK_DEPTH);
        limits.matrix_depths[1] = driver_integer(GL_MAX_PROJECTION_STACK_DEPTH);
    }
    if (!context->group->tracked) context->group->tracked = tracker_create_group(&hooks);
    context->tracked = tracker_create_context(context->group->tracked, &limits);
}

bool tracking_is_framebuffer(GLuint ours)
{
    GLuint name = map_get(&context->framebuffer_origins, ours);
    return name ? tracker_named_framebuffer(TRACKED, name) != NULL : ours == context->window_framebuffer;
}

// Also for a binding that replay makes for the length of one command, which the hooks must see.
void tracking_bind_framebuffer(GLenum target, GLuint ours)
{
    GLuint name = map_get(&context->framebuffer_origins, ours);
    if (name || ours == context->window_framebuffer) tracker_bind_framebuffer(TRACKED, target, name);
}

// GL may have refused the glBegin. Within one it answers no question, and outside one a framebuffer of ours is bound.
bool tracking_confirm_primitive(void)
{
    if (!context->draw.is_held) TRACKED->in_primitive = !driver_integer(GL_DRAW_FRAMEBUFFER_BINDING);
    return TRACKED->in_primitive;
}

// Before a command that GL refuses during transform feedback, which it may have refused to begin.
void tracking_confirm_feedback(void)
{
    bool can_ask = client_has(CLIENT, HAS_FEEDBACK_OBJECTS);
    if (can_ask && !driver_integer(GL_TRANSFORM_FEEDBACK_ACTIVE)) tracker_activate_feedback(TRACKED, false);
}

// Not every driver has the colour matrix, and one that lacks it stays in the mode that it was in.
void tracking_confirm_matrix_mode(GLenum mode)
{
    if (mode == GL_COLOR) tracker_matrix_mode(TRACKED, driver_integer(GL_MATRIX_MODE));
}
