// Reads a camera's uniforms from replay's own copies, so that no draw waits for the driver, and gives the driver other
// values for the length of one draw.
#include "renderer/replay/offaxis/offaxis.h"

enum { FIXED_LIGHTS = 8, FIXED_CLIP_PLANES = 6, LARGEST_BLOCK = 1 << 20 };

// One element of a uniform, in GL's order.
typedef struct {
    const CameraUniform *uniform;
    int element;
    GLfloat numbers[16];
} Substitute;

#define EACH_SUBSTITUTE(each) \
    for (Substitute *each = (Substitute *)context->offaxis->substitutes.data; \
         each < (Substitute *)(context->offaxis->substitutes.data + context->offaxis->substitutes.bytes); each++)

static int columns_of(const CameraUniform *uniform) { return uniform->kind == UNIFORM_MATRIX ? uniform->width : 1; }

static bool is_stored_transposed(const CameraUniform *uniform)
{
    if (uniform->kind != UNIFORM_MATRIX) return true; // its one column is the first row
    return uniform->source.place.is_row_major != (uniform->is_transposed != uniform->is_flipped);
}

static GLuint binding_of(const CameraUniform *uniform)
{
    GLuint binding = uniform_values_block_binding(uniform->source.program, uniform->source.place.block);
    return binding < TRACKED_UNIFORM_BUFFERS ? binding : 0;
}

static int64_t offset_of(const CameraUniform *uniform, int element, int column)
{
    const UniformPlace *place = &uniform->source.place;
    return place->offset + (int64_t)element * place->array_stride + (int64_t)column * place->stride;
}

static void read_numbers(const CameraUniform *uniform, int element, GLfloat numbers[16])
{
    const UniformPlace *place = &uniform->source.place;
    int width = uniform->width;
    if (place->stack) {
        memcpy(numbers, tracker_matrix(TRACKED, place->stack), sizeof(GLfloat[16]));
    } else if (place->block >= 0) {
        const TrackedBufferRange *range = &TRACKED->uniform_buffers[binding_of(uniform)];
        GLuint buffer = buffer_cache_our_name(range->buffer);
        for (int i = 0; buffer && i < columns_of(uniform); i++)
            buffer_cache_read(buffer, MIN(range->offset, INT32_MAX) + offset_of(uniform, element, i),
                              width * sizeof *numbers, numbers + i * width);
    } else {
        for (int i = 0; i < (place->is_vectors ? 4 : 1); i++)
            uniform_values_read_floats(uniform->source.program, place->locations[i], element, numbers + i * width);
    }
}

Matrix substitution_read(const CameraUniform *uniform, int element)
{
    GLfloat numbers[16] = {0};
    Matrix value = matrix_identity;
    int width = uniform->width;
    read_numbers(uniform, element, numbers);
    for (int i = 0; i < width * columns_of(uniform); i++) value.rows[i % width][i / width] = numbers[i];
    return is_stored_transposed(uniform) ? matrix_transposed(&value) : value;
}

void substitution_add(const CameraUniform *uniform, int element, const Matrix *value)
{
    Substitute substitute = {uniform, element, {0}};
    Matrix stored = is_stored_transposed(uniform) ? matrix_transposed(value) : *value;
    int width = uniform->width;
    for (int i = 0; i < width * columns_of(uniform); i++) substitute.numbers[i] = stored.rows[i % width][i / width];
    buffer_append(&context->offaxis->substitutes, &substitute, sizeof substitute);
}

// Fixed function's lights and planes are in eye space, and GL takes them through the model-view matrix.
void substitution_add_eye_state(uint8_t uses, const Matrix *change)
{
    OffAxisContext *own = context->offaxis;
    own->eye_state = TRACKED->follows_matrices ? uses & (SPACE_HAS_LIGHTS | SPACE_HAS_CLIP_PLANES) : 0;
    for (int i = 0; i < 16; i++) own->eye_change[i] = change->rows[i % 4][i / 4];
}

void substitution_clear(void)
{
    substitution_undo();
    context->offaxis->substitutes.bytes = 0;
    context->offaxis->eye_state = 0;
}

static void load_stack(GLenum stack, const GLfloat numbers[16])
{
    gl.MatrixMode(stack);
    gl.LoadMatrixf(numbers);
    gl.MatrixMode(TRACKED->state.matrix_mode);
}

static void change_eye_state(void)
{
    OffAxisContext *own = context->offaxis;
    gl.PushAttrib(GL_LIGHTING_BIT | GL_TRANSFORM_BIT);
    load_stack(GL_MODELVIEW, own->eye_change);
    for (GLenum light = GL_LIGHT0; own->eye_state & SPACE_HAS_LIGHTS && light < GL_LIGHT0 + FIXED_LIGHTS; light++) {
        GLfloat position[4], direction[4];
        gl.GetLightfv(light, GL_POSITION, position);
        gl.GetLightfv(light, GL_SPOT_DIRECTION, direction);
        gl.Lightfv(light, GL_POSITION, position);
        gl.Lightfv(light, GL_SPOT_DIRECTION, direction);
    }
    for (int i = 0; own->eye_state & SPACE_HAS_CLIP_PLANES && i < FIXED_CLIP_PLANES; i++) {
        GLdouble plane[4];
        gl.GetClipPlane(GL_CLIP_PLANE0 + i, plane);
        gl.ClipPlane(GL_CLIP_PLANE0 + i, plane);
    }
    load_stack(GL_MODELVIEW, tracker_matrix(TRACKED, GL_MODELVIEW));
}

static void bind_block(GLuint binding, GLuint buffer, int64_t offset, int64_t size)
{
    if (buffer && size != WHOLE_BUFFER) gl.BindBufferRange(GL_UNIFORM_BUFFER, binding, buffer, offset, size);
    else gl.BindBufferBase(GL_UNIFORM_BUFFER, binding, buffer);
}

// The program's buffer stays as it is, since its storage may be immutable and other draws read it.
static void replace_block(GLuint binding, int64_t bytes, GLuint *copy)
{
    const TrackedBufferRange *range = &TRACKED->uniform_buffers[binding];
    char *data = memset(buffer_reuse(&context->offaxis->block, bytes), 0, bytes);
    GLuint buffer = buffer_cache_our_name(range->buffer);
    if (buffer) buffer_cache_read(buffer, MIN(range->offset, INT32_MAX), bytes, data);
    EACH_SUBSTITUTE(each)
    {
        const CameraUniform *uniform = each->uniform;
        int64_t width = uniform->width * sizeof(GLfloat);
        for (int i = 0; uniform->source.place.block >= 0 && binding_of(uniform) == binding && i < columns_of(uniform);
             i++) {
            int64_t offset = offset_of(uniform, each->element, i);
            if (offset >= 0 && offset + width <= bytes)
                memcpy(data + offset, each->numbers + i * uniform->width, width);
        }
    }
    if (!*copy) gl.GenBuffers(1, copy);
    bind_block(binding, *copy, 0, WHOLE_BUFFER);
    gl.BufferData(GL_UNIFORM_BUFFER, bytes, data, GL_STREAM_DRAW);
}

static void replace_blocks(void)
{
    OffAxisContext *own = context->offaxis;
    int64_t sizes[MOST_REPLACED_BLOCKS] = {0};
    EACH_SUBSTITUTE(each)
    {
        const UniformPlace *place = &each->uniform->source.place;
        if (place->block < 0) continue;
        int at = 0;
        while (at < own->replaced_count && own->replaced_bindings[at] != binding_of(each->uniform)) at++;
        if (at == MOST_REPLACED_BLOCKS) continue;
        own->replaced_count = MAX(own->replaced_count, at + 1);
        own->replaced_bindings[at] = binding_of(each->uniform);
        sizes[at] = MAX(sizes[at], MIN(place->block_bytes, LARGEST_BLOCK));
    }
    for (int i = 0; i < own->replaced_count; i++) replace_block(own->replaced_bindings[i], sizes[i], &own->copies[i]);
}

static void restore_blocks(void)
{
    OffAxisContext *own = context->offaxis;
    for (int i = 0; i < own->replaced_count; i++) {
        const TrackedBufferRange *range = &TRACKED->uniform_buffers[own->replaced_bindings[i]];
        bind_block(own->replaced_bindings[i], buffer_cache_our_name(range->buffer), range->offset, range->size);
    }
    if (own->replaced_count) gl.BindBuffer(GL_UNIFORM_BUFFER, buffer_cache_our_name(TRACKED->buffers[BOUND_UNIFORM]));
    own->replaced_count = 0;
}

static void set(const Substitute *substitute, const GLfloat *numbers)
{
    const struct UniformSource *source = &substitute->uniform->source;
    GLenum stack = source->place.stack;
    if (stack) load_stack(stack, numbers ? numbers : tracker_matrix(TRACKED, stack));
    else if (source->place.block < 0)
        uniform_values_substitute(source->program, source->place.locations[0], substitute->element, numbers);
}

void substitution_apply(void)
{
    OffAxisContext *own = context->offaxis;
    if (own->is_substituted || (!own->substitutes.bytes && !own->eye_state)) return;
    own->is_substituted = true;
    if (own->eye_state) change_eye_state();
    EACH_SUBSTITUTE(each) set(each, each->numbers);
    replace_blocks();
}

void substitution_undo(void)
{
    OffAxisContext *own = context->offaxis;
    if (!own->is_substituted) return;
    own->is_substituted = false;
    EACH_SUBSTITUTE(each) set(each, NULL);
    restore_blocks();
    if (own->eye_state) gl.PopAttrib();
}

const GLfloat *substitution_find(const UniformPlace *place, const Program *program)
{
    const GLfloat *found = NULL;
    if (!context->offaxis->is_substituted) return NULL;
    EACH_SUBSTITUTE(each)
    {
        const UniformPlace *own = &each->uniform->source.place;
        bool is_same = place->block >= 0 ? own->offset == place->offset : own->locations[0] == place->locations[0];
        is_same &= each->uniform->source.program == program && own->block == place->block;
        if (own->stack == place->stack && (place->stack || is_same)) found = each->numbers;
    }
    return found;
}

// A program is about to go, perhaps between a glBegin and a glEnd that a damaged stream never sends.
void substitution_forget_all(void)
{
    MAP_EACH(entry, &replayer->contexts) {
        OffAxisContext *own = ((Context *)entry->value)->offaxis;
        if (own) own->substitutes.bytes = 0;
    }
}

void substitution_free(OffAxisContext *own)
{
    if (own->copies[0]) gl.DeleteBuffers(MOST_REPLACED_BLOCKS, own->copies);
    buffer_free(&own->substitutes);
    buffer_free(&own->block);
}
