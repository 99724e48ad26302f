// Whether the coming draw may be culled at all, and the way from its positions to the pixels of this pass.
#include "renderer/replay/tile_culling/tile_culling.h"

#include <stdio.h>

enum { MOST_FACTORS = 16, LONGEST_PROOF = 4096 };
static const double SLACK = 2; // pixels: for rounded viewports, jitter, samples and smooth edges

typedef enum { FACTOR_STACK, FACTOR_UNIFORM, FACTOR_BLOCK, FACTOR_KEEP } FactorKind;

typedef struct {
    FactorKind kind;
    bool is_transposed;
    GLenum stack;
    int kept; // components
    GLint location;
    const GLfloat *numbers; // replay's copy of the uniform
    GLint block, offset, stride;
} Factor;

// gl_Position is the product of the factors and an attribute.
struct CullProgram {
    bool is_proved, is_fixed;
    bool sets_point_size, numbers_primitives;
    int attribute, factor_count;
    Factor factors[MOST_FACTORS];
};

static const Placing fixed_function = {
    .is_proved = true,
    .is_fixed = true,
    .attribute = BUILT_IN_POSITION,
    .factor_count = 2,
    .factors = {{.stack = GL_PROJECTION}, {.stack = GL_MODELVIEW}},
};

int cull_placing_attribute(const Placing *placing) { return placing->attribute; }
bool cull_placing_numbers_primitives(const Placing *placing) { return placing->numbers_primitives; }

PrimitiveKinds cull_primitive_kinds(GLenum mode)
{
    return mode == GL_POINTS       ? MAKES_POINTS
           : mode <= GL_LINE_STRIP ? MAKES_LINES
           : mode <= GL_POLYGON    ? MAKES_POLYGONS
                                   : 0;
}

static bool find_in_block(const Program *program, const char *name, Factor *factor)
{
    GLuint index = GL_INVALID_INDEX;
    GLint type = 0, is_row_major = false;
    if (client_has(CLIENT, HAS_UNIFORM_BLOCKS)) gl.GetUniformIndices(program->name, 1, &name, &index);
    if (index == GL_INVALID_INDEX) return false;
    gl.GetActiveUniformsiv(program->name, 1, &index, GL_UNIFORM_TYPE, &type);
    gl.GetActiveUniformsiv(program->name, 1, &index, GL_UNIFORM_BLOCK_INDEX, &factor->block);
    gl.GetActiveUniformsiv(program->name, 1, &index, GL_UNIFORM_OFFSET, &factor->offset);
    gl.GetActiveUniformsiv(program->name, 1, &index, GL_UNIFORM_MATRIX_STRIDE, &factor->stride);
    gl.GetActiveUniformsiv(program->name, 1, &index, GL_UNIFORM_IS_ROW_MAJOR, &is_row_major);
    factor->kind = FACTOR_BLOCK;
    factor->is_transposed ^= is_row_major != 0;
    return type == GL_FLOAT_MAT4 && factor->block >= 0 && factor->offset >= 0 && factor->stride > 0;
}

// glsl/placement.py has the spelling.
static bool find_factor(Program *program, char *word, Factor *factor)
{
    char *mark = strchr(word, '\'');
    if (mark) *mark = 0;
    *factor = (Factor){.is_transposed = mark};
    if (*word >= '1' && *word <= '3') {
        *factor = (Factor){FACTOR_KEEP, .kept = *word - '0'};
        return true;
    }
    if (!strcmp(word, "gl_ProjectionMatrix")) factor->stack = GL_PROJECTION;
    if (!strcmp(word, "gl_ModelViewMatrix")) factor->stack = GL_MODELVIEW;
    if (factor->stack) return !factor->is_transposed;
    factor->location = gl.GetUniformLocation(program->name, word);
    if (factor->location < 0) return find_in_block(program, word, factor);
    factor->kind = FACTOR_UNIFORM;
    factor->numbers = uniform_values_matrix(program, factor->location);
    return factor->numbers;
}

static bool follow_proof(Program *program, const char *proof, Placing *placing)
{
    char words[LONGEST_PROOF];
    char *word = words;
    if (!proof || snprintf(words, sizeof words, "%s", proof) >= (int)sizeof words) return false;
    for (char *space; (space = strchr(word, ' ')); word = space + 1) {
        *space = 0;
        if (placing->factor_count == MOST_FACTORS) return false;
        if (!find_factor(program, word, &placing->factors[placing->factor_count++])) return false;
    }
    bool is_built_in = !strcmp(word, "gl_Vertex");
    placing->attribute = is_built_in ? BUILT_IN_POSITION : gl.GetAttribLocation(program->name, word);
    return is_built_in || placing->attribute >= 0;
}

// Of the program in use. One with no stage before the fragments leaves the vertices to fixed function.
static void study(Program *program, Placing *placing)
{
    const ShaderFacts *facts = shaders_facts();
    if (facts->unknown || facts->has_effects || !shaders_are_placed()) return;
    ShaderQuestion answer = shaders_prove_placement(program);
    if (!answer.is_answered) return;
    if (answer.found & PLACEMENT_IS_FIXED) *placing = fixed_function;
    else placing->is_proved = follow_proof(program, answer.outputs, placing);
    placing->sets_point_size = facts->sets_point_size;
    placing->numbers_primitives = answer.found & PLACEMENT_NUMBERS_PRIMITIVES;
}

static const Placing *placing_of_shaders(void)
{
    Program *program = context->program;
    if (!program) return TRACKED->pipeline || TRACKED->program ? NULL : &fixed_function;
    if (UNLIKELY(!program->culling)) study(program, program->culling = core_allocate(sizeof(Placing)));
    return program->culling->is_proved ? program->culling : NULL;
}

// Only a window's stand-in and a detail hold less than the whole. Probes and trials measure the draw itself.
static bool draws_in_tile(void)
{
    const DrawScope *draw = &context->draw;
    if (draw->is_held || draw->may_be_overlay || draw->wants_trial) return false;
    if (context->in_pass && !draw->is_unplanned) return context->upscale->plan.kind == PASS_DETAIL;
    return context->surface && context->draw_framebuffer == context->window_framebuffer;
}

const Placing *cull_placing(void)
{
    const TrackedContext *tracked = TRACKED;
    const Placing *placing = placing_of_shaders();
    if (!placing || tracked->feeds_back || tracked->selects || tracked->in_primitive) return NULL;
    if (placing->is_fixed && (tracked->state.runs_arb_vertex_program || CLIENT->api != API_COMPATIBILITY)) return NULL;
    return draws_in_tile() ? placing : NULL;
}

// How many of this pass's pixels a fragment may lie from its primitive. Any polygon may be drawn as lines.
static double find_reach(const Placing *placing, PrimitiveKinds kinds)
{
    const WindowSpaceState *state = &context->tile->window_state;
    const double *scale = context->target.scale;
    float width = kinds == MAKES_POINTS ? 1 : state->line_width;
    if (kinds & MAKES_POINTS || (kinds & MAKES_POLYGONS && CULLING->draws_polygons_as_points)) {
        bool is_computed = !placing->is_fixed && (TRACKED->state.has_program_point_size || CLIENT->api == API_ES);
        if (is_computed || placing->sets_point_size || CULLING->attenuates_points) return INFINITY;
        width = MAX(MAX(width, state->point_size), MAX(state->point_min, state->point_fade));
    }
    return width * MAX(scale[0], scale[1]) + SLACK;
}

// In the normalised device coordinates of the program's viewport.
static bool find_rectangle(double reach, float low[2], float high[2])
{
    const Target *target = &context->target;
    const float *viewport = TRACKED->state.viewports[0];
    bool is_cut = target->cut.x1 && !context->tile->window_state.indexed;
    Box box = is_cut ? target->cut : (Box){0, 0, target->size[0], target->size[1]};
    for (int axis = 0; axis < 2; axis++) {
        double half = 0.5 * MIN(viewport[2 + axis], winsys_limits.viewport) * target->scale[axis];
        double middle = target_map(target, axis, viewport[axis]) + half;
        double first = MAX((&box.x0)[axis], middle - half) - reach;
        double last = MIN((&box.x1)[axis], middle + half) + reach;
        if (!(half >= 1 && fabs(middle) + half + reach < FARTHEST_PIXEL) || !target->size[axis]) return false;
        bool is_flipped = axis == 1 && TRACKED->state.clip_origin == GL_UPPER_LEFT;
        low[axis] = (is_flipped ? middle - last : first - middle) / half;
        high[axis] = (is_flipped ? middle - first : last - middle) / half;
    }
    return true;
}

static bool is_stretched(void) { return context->clip[0] != 1 || context->clip[1] != 1; }

// What a rewritten shader does to gl_Position on an angled or stereo screen.
static bool undo_clip_transform(HalfSpaces *spaces)
{
    const ClipTransform *transform = &context->clip_transform;
    if (!replayer->view->needs.clip_transform || transform->in_stack) return true;
    if (transform->sky_z) return false;
    half_spaces_add(spaces, transform->columns[4]);
    half_spaces_multiply(spaces, (const float *)transform->columns, NULL);
    if (transform->flat_margin != FLT_MAX) half_spaces_need_perspective(spaces);
    return true;
}

static bool undo_stack(HalfSpaces *spaces, GLenum stack, const Placing *placing)
{
    const GLfloat *substitute = context->offaxis ? substitution_find(&(UniformPlace){.stack = stack}, NULL) : NULL;
    if (!TRACKED->follows_matrices || (substitute && is_stretched())) return false;
    if (substitute) {
        half_spaces_multiply(spaces, substitute, NULL);
    } else if (stack == GL_PROJECTION && context->has_replaced_projection) {
        const float *clip = context->clip;
        const float unstretched[16] = {[0] = 1 / clip[0],         [5] = 1 / clip[1],         [10] = 1,
                                       [12] = -clip[2] / clip[0], [13] = -clip[3] / clip[1], [15] = 1};
        float loaded[16];
        for (int i = 0; i < 16; i++) loaded[i] = context->tile->loaded_projection[i];
        if (placing->is_fixed && is_stretched()) half_spaces_multiply(spaces, unstretched, NULL);
        half_spaces_multiply(spaces, loaded, NULL);
    } else {
        half_spaces_multiply(spaces, tracker_matrix(TRACKED, stack), tracker_matrix_doubt(TRACKED, stack));
    }
    return true;
}

static bool read_block(const Factor *factor, GLfloat numbers[16])
{
    enum { COLUMN_BYTES = sizeof(GLfloat[4]) };
    GLuint binding = uniform_values_block_binding(context->program, factor->block);
    if (binding >= TRACKED_UNIFORM_BUFFERS || context->culling->has_stale_bindings) return false;
    const TrackedBufferRange *range = &TRACKED->uniform_buffers[binding];
    CullBuffer *buffer = cull_buffer(map_get(names_in(NAMES_BUFFER), range->buffer));
    if (!buffer) return false;
    buffer->holds_matrices = true;
    buffer->used_in = CULLING->frame;
    int64_t end = factor->offset + 3 * (int64_t)factor->stride + COLUMN_BYTES;
    if (!buffer->copy || end > range->size || range->offset > buffer->bytes - end) return false;
    const char *first = buffer->copy + range->offset + factor->offset;
    for (int i = 0; i < 4; i++) memcpy(numbers + 4 * i, first + (int64_t)i * factor->stride, COLUMN_BYTES);
    return true;
}

static bool undo_uniform(HalfSpaces *spaces, const Factor *factor)
{
    GLfloat read[16], transposed[16];
    bool is_in_block = factor->kind == FACTOR_BLOCK;
    UniformPlace place = {
        .locations = {factor->location}, .block = is_in_block ? factor->block : -1, .offset = factor->offset};
    const GLfloat *numbers = context->offaxis ? substitution_find(&place, context->program) : NULL;
    if (!numbers && is_in_block && !read_block(factor, read)) return false;
    if (!numbers) numbers = is_in_block ? read : factor->numbers;
    for (int i = 0; factor->is_transposed && i < 16; i++) transposed[i] = numbers[i % 4 * 4 + i / 4];
    half_spaces_multiply(spaces, factor->is_transposed ? transposed : numbers, NULL);
    return true;
}

bool cull_find_half_spaces(const Placing *placing, PrimitiveKinds kinds, HalfSpaces *spaces)
{
    float low[2], high[2];
    if (context->tile->exceeded_limits & LIMIT_VIEWPORT) return false;
    if (!find_rectangle(find_reach(placing, kinds), low, high)) return false;
    half_spaces_start(spaces, low, high);
    if (!placing->is_fixed && !undo_clip_transform(spaces)) return false;
    for (const Factor *factor = placing->factors; factor < placing->factors + placing->factor_count; factor++) {
        if (factor->kind == FACTOR_KEEP) half_spaces_keep_components(spaces, factor->kept);
        else if (!(factor->stack ? undo_stack(spaces, factor->stack, placing) : undo_uniform(spaces, factor)))
            return false;
    }
    return true;
}
