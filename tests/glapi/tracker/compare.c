// Compares the tracker of replay's current context with what the driver says. test_against_driver.py loads it.
#include "glapi/tracker/internal.h"
#include "renderer/replay/core/core.h"

#include <setjmp.h>
#include <stdio.h>

enum { UNITS_COMPARED = 10, BUFFERS_COMPARED = 4 };

Driver gl;
Context *context;
static jmp_buf escape;
static char subject[64], difference[256];

void out_of_memory(void) { abort(); }

#define ABOUT(...) snprintf(subject, sizeof subject, __VA_ARGS__)
#define SAME(tracked, answer) same(#tracked, tracked, answer, 0)

static void same(const char *what, double tracked, double answer, double tolerance)
{
    if (fabs(tracked - answer) <= tolerance) return;
    snprintf(difference, sizeof difference, "%s: %s is %.9g, where the driver has %.9g", subject, what, tracked, answer);
    longjmp(escape, 1);
}

static GLuint ours(Space space, GLuint name)
{
    uintptr_t found = name ? map_get(names_in(space), name) : 0;
    return found && space == NAMES_PROGRAM ? ((Program *)found)->name : found;
}

static GLint indexed(GLenum name, GLuint index, int component)
{
    GLint values[4] = {0};
    gl.GetIntegeri_v(name, index, values);
    return values[component];
}

static void compare_attributes(const TrackedAttributes *state)
{
    ABOUT("the context");
    SAME(state->tests_depth, gl.IsEnabled(GL_DEPTH_TEST));
    SAME(state->tests_stencil, gl.IsEnabled(GL_STENCIL_TEST));
    SAME(state->discards, gl.IsEnabled(GL_RASTERIZER_DISCARD));
    SAME(state->tests_alpha, gl.IsEnabled(GL_ALPHA_TEST));
    SAME(state->dithers, gl.IsEnabled(GL_DITHER));
    SAME(state->has_logic_op, gl.IsEnabled(GL_COLOR_LOGIC_OP));
    SAME(state->has_program_point_size, gl.IsEnabled(GL_PROGRAM_POINT_SIZE));
    SAME(state->stipples_lines, gl.IsEnabled(GL_LINE_STIPPLE));
    SAME(state->runs_arb_vertex_program, gl.IsEnabled(GL_VERTEX_PROGRAM_ARB));
    SAME(state->runs_arb_fragment_program, gl.IsEnabled(GL_FRAGMENT_PROGRAM_ARB));
    SAME(state->writes_depth, driver_integer(GL_DEPTH_WRITEMASK));
    SAME(state->depth_func, driver_integer(GL_DEPTH_FUNC));
    SAME(state->clear_depth, driver_float(GL_DEPTH_CLEAR_VALUE));
    SAME(state->clear_colour[0], driver_float(GL_COLOR_CLEAR_VALUE));
    SAME(state->clip_origin, driver_integer(GL_CLIP_ORIGIN));
    if (CLIENT->api == API_COMPATIBILITY) SAME(state->zoom[0], driver_float(GL_ZOOM_X));
    SAME(state->list_base, driver_integer(GL_LIST_BASE));
    SAME(state->unit, driver_integer(GL_ACTIVE_TEXTURE) - GL_TEXTURE0);
    SAME(state->stencil_func[FACE_FRONT], driver_integer(GL_STENCIL_FUNC));
    SAME(state->stencil_func[FACE_BACK], driver_integer(GL_STENCIL_BACK_FUNC));
    SAME(state->stencil_value_mask[FACE_BACK] & 0xff, driver_integer(GL_STENCIL_BACK_VALUE_MASK) & 0xff);
    SAME(state->stencil_write_mask[FACE_FRONT] & 0xff, driver_integer(GL_STENCIL_WRITEMASK) & 0xff);
    SAME(state->stencil_write_mask[FACE_BACK] & 0xff, driver_integer(GL_STENCIL_BACK_WRITEMASK) & 0xff);
    SAME(state->blends, state->blended_buffers != 0);
    SAME(TRACKED->feeds_back,
         driver_integer(GL_TRANSFORM_FEEDBACK_ACTIVE) && !driver_integer(GL_TRANSFORM_FEEDBACK_PAUSED));
    for (int i = 0; i < 4; i++) {
        ABOUT("index %d", i);
        SAME(state->blended_buffers >> i & 1, gl.IsEnabledi(GL_BLEND, i));
        SAME(state->scissor_tests >> i & 1, gl.IsEnabledi(GL_SCISSOR_TEST, i));
        SAME(state->writes_colour[i], indexed(GL_COLOR_WRITEMASK, 0, i));
        SAME(state->colour_masks[1] >> i & 1, indexed(GL_COLOR_WRITEMASK, 1, i));
        SAME(state->viewports[0][i], indexed(GL_VIEWPORT, 0, i));
        SAME(state->viewports[1][i], indexed(GL_VIEWPORT, 1, i));
        SAME(state->scissors[0][i], indexed(GL_SCISSOR_BOX, 0, i));
        SAME(state->scissors[1][i], indexed(GL_SCISSOR_BOX, 1, i));
    }
}

static void compare_matrix(GLenum mode, GLenum name)
{
    float answer[16], largest = 0;
    gl.GetFloatv(name, answer);
    for (int i = 0; i < 16; i++) largest = fmaxf(largest, fabsf(answer[i]));
    ABOUT("matrix 0x%x", mode);
    for (int i = 0; i < 16; i++) same("an element", tracker_matrix(TRACKED, mode)[i], answer[i], 1e-4 * largest);
    SAME(TRACKED->state.matrix_mode, driver_integer(GL_MATRIX_MODE));
}

// A deleted image has no name left to compare, and replay may stand in for a default one.
static void compare_image_name(const TrackedImage *image, GLuint answer)
{
    bool is_default = !answer;
    for (int i = 0; i < DEFAULT_TEXTURES; i++) is_default |= answer == context->group->default_textures[i];
    if (image && image->is_deleted) SAME(true, answer != 0);
    else if (!image || !image->name) SAME(true, is_default);
    else SAME(ours(names_image_space(image->target), image->name), answer);
}

static GLint texture_value(GLenum target, GLenum name)
{
    GLint value = 0;
    gl.GetTexParameteriv(target, name, &value);
    return value;
}

static GLint level_value(GLenum target, GLint level, GLenum name)
{
    GLint value = 0;
    gl.GetTexLevelParameteriv(target, level, name, &value);
    return value;
}

static void compare_bound_texture(const TrackedImage *image)
{
    GLenum target = image->target;
    GLfloat border[4] = {0};
    gl.GetTexParameterfv(target, GL_TEXTURE_BORDER_COLOR, border);
    if (!tracker_traits_of(image)->has_samples) {
        SAME(image->sampling.min_filter, texture_value(target, GL_TEXTURE_MIN_FILTER));
        SAME(image->sampling.mag_filter, texture_value(target, GL_TEXTURE_MAG_FILTER));
        SAME(image->sampling.wrap[0], texture_value(target, GL_TEXTURE_WRAP_S));
        SAME(image->sampling.wrap[1], texture_value(target, GL_TEXTURE_WRAP_T));
        SAME(image->sampling.compare_mode, texture_value(target, GL_TEXTURE_COMPARE_MODE));
        SAME(image->sampling.compare_func, texture_value(target, GL_TEXTURE_COMPARE_FUNC));
        SAME(image->sampling.border[1], border[1]);
        SAME(image->swizzle[1], texture_value(target, GL_TEXTURE_SWIZZLE_G));
    }
    if (!image->is_immutable) SAME(image->base_level, texture_value(target, GL_TEXTURE_BASE_LEVEL));
    SAME(image->is_immutable, texture_value(target, GL_TEXTURE_IMMUTABLE_FORMAT));
    if (target == GL_TEXTURE_CUBE_MAP) target = GL_TEXTURE_CUBE_MAP_POSITIVE_X;
    SAME(image->size[0], level_value(target, 0, GL_TEXTURE_WIDTH));
    if (!image->size[0]) return;
    bool has_rows = target == GL_TEXTURE_1D_ARRAY;
    SAME(has_rows ? image->layers : image->size[1], level_value(target, 0, GL_TEXTURE_HEIGHT));
    if (tracker_traits_of(image)->dimensions == 3) SAME(image->layers, level_value(target, 0, GL_TEXTURE_DEPTH));
    SAME(image->format, level_value(target, 0, GL_TEXTURE_INTERNAL_FORMAT));
    SAME(image->samples, level_value(target, 0, GL_TEXTURE_SAMPLES));
    if (level_value(target, 1, GL_TEXTURE_WIDTH)) SAME(image->has_mipmaps, true);
}

static void compare_unit(int unit)
{
    static const GLenum bindings[] = {
        GL_TEXTURE_BINDING_1D,       GL_TEXTURE_BINDING_2D,             GL_TEXTURE_BINDING_RECTANGLE,
        GL_TEXTURE_BINDING_3D,       GL_TEXTURE_BINDING_CUBE_MAP,       GL_TEXTURE_BINDING_1D_ARRAY,
        GL_TEXTURE_BINDING_2D_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
    };
    const TrackedImage *enabled = NULL;
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    for (TextureTarget index = 0; index < COUNT(bindings); index++) {
        const TrackedImage *image = tracker_bound_image(TRACKED, unit, tracker_targets[index].target);
        ABOUT("texture %u at target 0x%x of unit %d", image->name, image->target, unit);
        compare_image_name(image, driver_integer(bindings[index]));
        if (driver_integer(bindings[index])) compare_bound_texture(image); // the driver's default ones are not ours
        if (index <= TARGET_CUBE && gl.IsEnabled(image->target)) enabled = image;
    }
    ABOUT("unit %d", unit);
    SAME(tracker_fixed_function_image(TRACKED, unit) == enabled, true);
    SAME(tracker_fixed_function_units(TRACKED) >> unit & 1, enabled != NULL);
    GLuint sampler = driver_integer(GL_SAMPLER_BINDING);
    SAME(TRACKED->samplers[unit] != NULL, sampler != 0);
    MAP_EACH(entry, &TRACKED->group->names[NAMES_SAMPLER]) { // a deleted one has no name left
        if (entry->value != (uintptr_t)TRACKED->samplers[unit]) continue;
        GLint filter = 0;
        gl.GetSamplerParameteriv(sampler, GL_TEXTURE_MIN_FILTER, &filter);
        SAME(ours(NAMES_SAMPLER, entry->key), sampler);
        SAME(tracker_sampling(TRACKED, unit, NULL)->min_filter, filter);
    }
}

static void compare_image_unit(int unit)
{
    const TrackedImageUnit *slot = &TRACKED->image_units[unit];
    ABOUT("image unit %d", unit);
    compare_image_name(slot->bound.image, indexed(GL_IMAGE_BINDING_NAME, unit, 0));
    if (!slot->bound.image) return;
    SAME(slot->access, indexed(GL_IMAGE_BINDING_ACCESS, unit, 0));
    SAME(slot->bound.level, indexed(GL_IMAGE_BINDING_LEVEL, unit, 0));
    SAME(slot->bound.is_layered, indexed(GL_IMAGE_BINDING_LAYERED, unit, 0));
}

static GLint attached_value(GLuint framebuffer, int point, GLenum name)
{
    GLenum attachment = point == TRACKED_DEPTH     ? GL_DEPTH_ATTACHMENT
                        : point == TRACKED_STENCIL ? GL_STENCIL_ATTACHMENT
                                                   : GL_COLOR_ATTACHMENT0 + point;
    GLint value = 0;
    gl.GetNamedFramebufferAttachmentParameteriv(framebuffer, attachment, name, &value);
    return value;
}

static void compare_attachments(const TrackedFramebuffer *framebuffer)
{
    GLuint name = ours(NAMES_FRAMEBUFFER, framebuffer->name);
    for (int point = 0; point < TRACKED_POINTS; point++) {
        const TrackedAttachment *slot = &framebuffer->attached[point];
#define ATTACHED(what) attached_value(name, point, GL_FRAMEBUFFER_ATTACHMENT_##what)
        ABOUT("point %d of framebuffer %u", point, framebuffer->name);
        SAME(slot->image != NULL, ATTACHED(OBJECT_TYPE) != GL_NONE);
        if (!slot->image) continue;
        compare_image_name(slot->image, ATTACHED(OBJECT_NAME));
        if (slot->image->target == GL_RENDERBUFFER) continue;
        GLenum face = ATTACHED(TEXTURE_CUBE_MAP_FACE);
        SAME(slot->level, ATTACHED(TEXTURE_LEVEL));
        SAME(slot->is_layered, ATTACHED(LAYERED));
        if (face) SAME(slot->layer, face - GL_TEXTURE_CUBE_MAP_POSITIVE_X);
        if (slot->image->target == GL_TEXTURE_3D || slot->image->target == GL_TEXTURE_2D_ARRAY) // Mesa tells no other
            SAME(slot->layer, ATTACHED(TEXTURE_LAYER));
    }
}

static GLuint our_framebuffer(const TrackedFramebuffer *framebuffer)
{
    return framebuffer->name ? ours(NAMES_FRAMEBUFFER, framebuffer->name) : context->window_framebuffer;
}

// The window's stand-in has attachments in place of its buffers.
static GLenum as_attachment(const TrackedFramebuffer *framebuffer, GLenum buffer)
{
    if (framebuffer->name || buffer == GL_NONE) return buffer;
    return GL_COLOR_ATTACHMENT0 + is_front_buffer(buffer);
}

static void compare_framebuffers(void)
{
    ABOUT("the bound framebuffers");
    SAME(our_framebuffer(TRACKED->draw), driver_integer(GL_DRAW_FRAMEBUFFER_BINDING));
    SAME(our_framebuffer(TRACKED->read), driver_integer(GL_READ_FRAMEBUFFER_BINDING));
    SAME(as_attachment(TRACKED->read, TRACKED->read->read_buffer), driver_integer(GL_READ_BUFFER));
    for (int i = 0; i < TRACKED_COLOURS; i++)
        SAME(as_attachment(TRACKED->draw, TRACKED->draw->draw_buffers[i]), driver_integer(GL_DRAW_BUFFER0 + i));
    MAP_EACH(entry, &TRACKED->names[NAMES_FRAMEBUFFER])
        if (entry->value != NAME_RESERVED) compare_attachments((TrackedFramebuffer *)entry->value);
    ABOUT("the bound renderbuffer");
    compare_image_name(TRACKED->renderbuffer, driver_integer(GL_RENDERBUFFER_BINDING));
    GLint width = 0;
    gl.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &width);
    if (TRACKED->renderbuffer) SAME(TRACKED->renderbuffer->size[0], width);
}

static void compare_program_name(const TrackedProgram *program, GLuint answer)
{
    SAME(program != NULL, answer != 0);
    if (program && !program->is_deleted) SAME(ours(NAMES_PROGRAM, program->name), answer);
}

static void compare_programs(void)
{
    const TrackedPipeline *pipeline = TRACKED->pipeline;
    GLuint bound = driver_integer(GL_PROGRAM_PIPELINE_BINDING);
    ABOUT("the programs");
    compare_program_name(TRACKED->program, driver_integer(GL_CURRENT_PROGRAM));
    SAME(ours(NAMES_PIPELINE, pipeline ? pipeline->name : 0), bound);
    if (!pipeline) return;
    GLint vertex = 0, fragment = 0, active = 0;
    gl.GetProgramPipelineiv(bound, GL_VERTEX_SHADER, &vertex);
    gl.GetProgramPipelineiv(bound, GL_FRAGMENT_SHADER, &fragment);
    gl.GetProgramPipelineiv(bound, GL_ACTIVE_PROGRAM, &active);
    compare_program_name(pipeline->stages[STAGE_VERTEX], vertex);
    compare_program_name(pipeline->stages[STAGE_FRAGMENT], fragment);
    compare_program_name(pipeline->active, active);
}

static void compare_buffers(void)
{
    ABOUT("the buffers");
    SAME(CLIENT->vertex_array, driver_integer(GL_VERTEX_ARRAY_BINDING));
    SAME(CLIENT->array_buffer, driver_integer(GL_ARRAY_BUFFER_BINDING));
    SAME(CLIENT->element_buffer, driver_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING));
    SAME(ours(NAMES_BUFFER, TRACKED->buffers[BOUND_UNIFORM]), driver_integer(GL_UNIFORM_BUFFER_BINDING));
    SAME(ours(NAMES_BUFFER, TRACKED->buffers[BOUND_INDIRECT]), driver_integer(GL_DRAW_INDIRECT_BUFFER_BINDING));
    SAME(0, driver_integer(GL_PIXEL_UNPACK_BUFFER_BINDING));
    if (CLIENT->api == API_COMPATIBILITY && !CLIENT->vertex_array) {
        GLint is_enabled = 0;
        gl.GetVertexAttribiv(1, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &is_enabled);
        SAME(CLIENT->enabled >> (SLOT_GENERIC + 1) & 1, is_enabled);
        SAME(CLIENT->enabled >> SLOT_COLOUR & 1, gl.IsEnabled(GL_COLOR_ARRAY));
        SAME(CLIENT->buffered >> SLOT_COLOUR & 1, driver_integer(GL_COLOR_ARRAY_BUFFER_BINDING) != 0);
    }
    for (int i = 0; i < BUFFERS_COMPARED; i++) {
        SAME(ours(NAMES_BUFFER, TRACKED->uniform_buffers[i].buffer), indexed(GL_UNIFORM_BUFFER_BINDING, i, 0));
        SAME(TRACKED->uniform_buffers[i].offset, indexed(GL_UNIFORM_BUFFER_START, i, 0));
    }
}

// Returns NULL if they agree.
EXPORT const char *first_difference(const Driver *driver, Context *current)
{
    gl = *driver;
    context = current;
    if (setjmp(escape)) return difference;
    compare_attributes(&TRACKED->state);
    SAME(TRACKED->follows_matrices, CLIENT->api == API_COMPATIBILITY);
    if (TRACKED->follows_matrices) {
        compare_matrix(GL_MODELVIEW, GL_MODELVIEW_MATRIX);
        compare_matrix(GL_PROJECTION, GL_PROJECTION_MATRIX);
    }
    for (int unit = 0; unit < UNITS_COMPARED; unit++) {
        compare_unit(unit);
        compare_image_unit(unit);
    }
    gl.ActiveTexture(GL_TEXTURE0 + TRACKED->state.unit);
    compare_framebuffers();
    compare_programs();
    compare_buffers();
    return NULL;
}
