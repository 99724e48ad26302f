// A copy of a program's uniform values and block bindings, from which its variants get theirs. The driver is asked
// once, and after that the copy follows the program's calls, less those that GL refuses.
#include "renderer/replay/shaders/internal.h"

#include <stdio.h>

enum { ELEMENT_SHIFT = 32, LONGEST_SUBSCRIPT = 16 };

static uint64_t place_key(GLenum interface, GLuint value) { return (uint64_t)interface << 32 | value; }

static void set_place(KeptUniforms *kept, const KeptUniform *uniform, GLuint value, uintptr_t element)
{
    uintptr_t number = uniform - kept_begin(kept);
    map_set(&kept->places, place_key(uniform->interface, value), element << ELEMENT_SHIFT | (number + 1));
}

static KeptUniform *add(KeptUniforms *kept, KeptUniform uniform, const char *name)
{
    uniform.name = strcpy(core_allocate(strlen(name) + 1), name);
    uniform.value = core_allocate(uniform.size * uniform_types_bytes(uniform.shape));
    uniform.changed = kept->version;
    buffer_append(&kept->uniforms, &uniform, sizeof uniform);
    return &kept_begin(kept)[kept_count(kept) - 1];
}

const char *uniform_values_element_name(const KeptUniform *uniform, int element)
{
    static char name[LONGEST_UNIFORM_NAME + LONGEST_SUBSCRIPT];
    snprintf(name, sizeof name, uniform->is_array ? "%s[%d]" : "%s", uniform->name, element);
    return name;
}

// SPIR-V has locations and no names.
static GLint location_of(const Program *program, GLuint index, const KeptUniform *uniform, int element)
{
    GLint location = -1;
    if (!program->has_binary)
        return gl.GetUniformLocation(program->name, uniform_values_element_name(uniform, element));
    gl.GetProgramResourceiv(program->name, GL_UNIFORM, index, 1, &(GLenum){GL_LOCATION}, 1, NULL, &location);
    return location < 0 ? location : location + element;
}

static void add_uniform(const Program *program, KeptUniforms *kept, GLuint index, bool wants_sampler)
{
    char name[LONGEST_UNIFORM_NAME] = "";
    GLenum type = 0;
    KeptUniform found = {.name = name, .interface = GL_UNIFORM};
    gl.GetActiveUniform(program->name, index, sizeof name, NULL, &found.size, &type, name);
    found.sampler = uniform_types_sampler(type);
    found.is_opaque = !uniform_types_shape(type, &found.shape);
    if (wants_sampler != (found.sampler != NULL) || found.size < 1 || !strncmp(name, "glwall_", strlen("glwall_")))
        return;
    size_t length = strlen(name);
    bool has_subscript = length > strlen("[0]") && name[length - 1] == ']';
    if (has_subscript) name[length - strlen("[0]")] = 0;
    found.is_array = has_subscript || found.size > 1;
    if (location_of(program, index, &found, 0) < 0) return; // built in, or in a block
    if (found.is_opaque)
        found.limit = driver_integer(found.sampler ? GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS : GL_MAX_IMAGE_UNITS);
    KeptUniform *uniform = add(kept, found, name);
    for (int i = 0; i < uniform->size; i++) {
        GLint location = location_of(program, index, uniform, i);
        if (location < 0) continue;
        uniform_types_get(program->name, location, found.shape, uniform->value + i * uniform_types_bytes(found.shape));
        set_place(kept, uniform, location, i);
    }
}

static void add_uniforms(const Program *program, KeptUniforms *kept, bool wants_samplers)
{
    GLint count = 0;
    gl.GetProgramiv(program->name, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++) add_uniform(program, kept, i, wants_samplers);
}

static void add_blocks(GLuint program, KeptUniforms *kept, GLenum interface)
{
    bool is_storage = interface == GL_SHADER_STORAGE_BLOCK;
    GLint count = 0;
    if (is_storage) gl.GetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    else gl.GetProgramiv(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLint i = 0; i < count; i++) {
        char name[LONGEST_UNIFORM_NAME] = "";
        if (is_storage) gl.GetProgramResourceName(program, interface, i, sizeof name, NULL, name);
        else gl.GetActiveUniformBlockName(program, i, sizeof name, NULL, name);
        KeptUniform *block =
            add(kept, (KeptUniform){.interface = interface, .shape = {NUMBER_INT, 1, 1}, .size = 1}, name);
        GLint *binding = (GLint *)block->value;
        block->limit =
            driver_integer(is_storage ? GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS : GL_MAX_UNIFORM_BUFFER_BINDINGS);
        if (is_storage)
            gl.GetProgramResourceiv(program, interface, i, 1, &(GLenum){GL_BUFFER_BINDING}, 1, NULL, binding);
        else gl.GetActiveUniformBlockiv(program, i, GL_UNIFORM_BLOCK_BINDING, binding);
        set_place(kept, block, i, 0);
    }
}

// Most programs never get a variant, and need only their samplers kept.
KeptUniforms *uniform_values_keep(Program *program, bool all)
{
    KeptUniforms *kept = program->kept_uniforms;
    if (!kept) {
        kept = program->kept_uniforms = core_allocate(sizeof *kept);
        kept->version = 1;
        add_uniforms(program, kept, true);
    }
    if (!all || kept->keeps_all) return kept;
    kept->keeps_all = true;
    add_uniforms(program, kept, false);
    add_blocks(program->name, kept, GL_UNIFORM_BLOCK);
    if (CLIENT->api != API_ES) add_blocks(program->name, kept, GL_SHADER_STORAGE_BLOCK); // ES fixes them in the text
    return kept;
}

void uniform_values_free(Program *program)
{
    KeptUniforms *kept = program->kept_uniforms;
    if (!kept) return;
    for (size_t i = 0; i < kept_count(kept); i++) {
        free(kept_begin(kept)[i].name);
        free(kept_begin(kept)[i].value);
    }
    buffer_free(&kept->uniforms);
    map_free(&kept->places);
    free(kept);
    program->kept_uniforms = NULL;
}

static bool gl_accepts(const KeptUniform *uniform, GLsizei count, UniformShape shape, const void *numbers)
{
    UniformShape own = uniform->shape;
    bool converts = own.number == NUMBER_BOOL && shape.number != NUMBER_DOUBLE;
    if (shape.columns != own.columns || shape.rows != own.rows || (shape.number != own.number && !converts))
        return false;
    for (GLsizei i = 0; uniform->is_opaque && i < count; i++)
        if (((const GLuint *)numbers)[i] >= (GLuint)uniform->limit) return false;
    return true;
}

static bool is_true(UniformShape scalar, const char *number)
{
    static const char zeros[sizeof(GLint64)];
    return scalar.number == NUMBER_FLOAT ? *(const GLfloat *)number != 0
                                         : memcmp(number, zeros, uniform_types_bytes(scalar));
}

static void convert(char *to, const char *from, GLsizei count, UniformShape shape, bool to_bool)
{
    UniformShape scalar = {shape.number, 1, 1};
    size_t bytes = uniform_types_bytes(scalar);
    int each = shape.columns * shape.rows;
    for (int64_t i = 0; i < (int64_t)count * each; i++) {
        int column = i % each / shape.rows;
        int row = i % shape.rows;
        if (to_bool) ((GLint *)to)[i] = is_true(scalar, from + i * bytes);
        else memcpy(to + i * bytes, from + (i - i % each + row * shape.columns + column) * bytes, bytes); // transposed
    }
}

void uniform_values_note(Program *program, GLint location, GLsizei count, bool transposes, UniformShape shape,
                         const void *numbers)
{
    KeptUniforms *kept = program->kept_uniforms;
    uintptr_t place = map_get(&kept->places, place_key(GL_UNIFORM, location));
    if (!place || count < 1 || tracking_is_in_primitive()) return;
    KeptUniform *uniform = &kept_begin(kept)[(uint32_t)place - 1];
    GLsizei element = place >> ELEMENT_SHIFT;
    if (count > 1 && !uniform->is_array) return;
    count = MIN(count, uniform->size - element);
    if (!gl_accepts(uniform, count, shape, numbers)) return;
    size_t each = uniform_types_bytes(uniform->shape);
    char *value = uniform->value + element * each;
    bool is_bool = uniform->shape.number == NUMBER_BOOL;
    if (is_bool || transposes) convert(value, numbers, count, shape, is_bool);
    else if (memcmp(value, numbers, count * each)) memcpy(value, numbers, count * each);
    else return;
    uniform->changed = ++kept->version;
}

void uniform_values_bind_block(Program *program, GLenum interface, GLuint index, GLuint binding)
{
    KeptUniforms *kept = program->kept_uniforms;
    uintptr_t place = kept ? map_get(&kept->places, place_key(interface, index)) : 0;
    KeptUniform *block = place ? &kept_begin(kept)[place - 1] : NULL;
    if (!block || binding >= (GLuint)block->limit || *(GLuint *)block->value == binding) return;
    *(GLuint *)block->value = binding;
    block->changed = ++kept->version;
}

static const KeptUniform *kept_at(Program *program, GLenum interface, GLuint value, const char **numbers)
{
    const KeptUniforms *kept = uniform_values_keep(program, true);
    uintptr_t place = map_get(&kept->places, place_key(interface, value));
    if (!place) return NULL;
    const KeptUniform *uniform = &kept_begin(kept)[(uint32_t)place - 1];
    *numbers = uniform->value + (place >> ELEMENT_SHIFT) * uniform_types_bytes(uniform->shape);
    return uniform;
}

// `element` counts from the location's own, and comes back counted from the array's first.
static const KeptUniform *element_at(Program *program, GLint location, int *element, const char **numbers)
{
    const KeptUniform *uniform = kept_at(program, GL_UNIFORM, location, numbers);
    if (!uniform) return NULL;
    size_t each = uniform_types_bytes(uniform->shape);
    *element += (*numbers - uniform->value) / each;
    if (*element >= uniform->size) return NULL;
    *numbers = uniform->value + *element * each;
    return uniform;
}

void uniform_values_read_floats(Program *program, GLint location, int element, GLfloat *out)
{
    const char *numbers;
    const KeptUniform *uniform = element_at(program, location, &element, &numbers);
    for (int i = 0; uniform && i < uniform->shape.columns * uniform->shape.rows; i++) {
        if (uniform->shape.number == NUMBER_FLOAT) out[i] = ((const GLfloat *)numbers)[i];
        if (uniform->shape.number == NUMBER_DOUBLE) out[i] = ((const GLdouble *)numbers)[i];
        if (uniform->shape.number == NUMBER_INT) out[i] = ((const GLint *)numbers)[i];
    }
}

const GLfloat *uniform_values_matrix(Program *program, GLint location)
{
    const char *numbers;
    const KeptUniform *uniform = kept_at(program, GL_UNIFORM, location, &numbers);
    if (!uniform || uniform->is_array) return NULL;
    UniformShape shape = uniform->shape;
    return shape.number == NUMBER_FLOAT && shape.columns == 4 && shape.rows == 4 ? (const GLfloat *)numbers : NULL;
}

// glUniform sets a pipeline's active program.
static void set_in_pipeline(GLuint name, GLint location, UniformShape shape, const void *numbers)
{
    const ShaderContext *own = context->shaders;
    const TrackedProgram *active = TRACKED->pipeline->active;
    GLuint pipeline = own->bound ? own->pipeline : names_translate(NAMES_PIPELINE, TRACKED->pipeline->name);
    gl.ActiveShaderProgram(pipeline, name);
    uniform_types_set(location, 1, shape, numbers);
    gl.ActiveShaderProgram(pipeline, own->bound ? own->bound->executable.name
                                                : names_translate(NAMES_PROGRAM, active ? active->name : 0));
}

void uniform_values_substitute(Program *program, GLint location, int element, const GLfloat *numbers)
{
    const char *value;
    GLdouble doubles[16];
    bool has_own_location = !element;
    const KeptUniform *uniform = element_at(program, location, &element, &value);
    const Variant *variant = context->shaders->replaced == program ? context->shaders->bound : NULL;
    GLuint name = variant ? variant->executable.name : program->name;
    if (!uniform) return;
    if (variant && !element) location = variant->mirror.locations[uniform - kept_begin(program->kept_uniforms)];
    else if (variant || !has_own_location)
        location = gl.GetUniformLocation(name, uniform_values_element_name(uniform, element));
    for (int i = 0; numbers && i < uniform->shape.columns * uniform->shape.rows; i++) doubles[i] = numbers[i];
    if (numbers) value = uniform->shape.number == NUMBER_DOUBLE ? (const char *)doubles : (const char *)numbers;
    if (context->program) uniform_types_set(location, 1, uniform->shape, value);
    else if (TRACKED->pipeline) set_in_pipeline(name, location, uniform->shape, value);
}

GLuint uniform_values_block_binding(Program *program, GLuint index)
{
    const char *numbers;
    return kept_at(program, GL_UNIFORM_BLOCK, index, &numbers) ? *(const GLuint *)numbers : 0;
}

void uniform_values_start_mirror(const KeptUniforms *kept, GLuint variant, UniformMirror *mirror)
{
    mirror->locations = core_allocate(kept_count(kept) * sizeof *mirror->locations);
    for (size_t i = 0; i < kept_count(kept); i++) {
        const KeptUniform *uniform = &kept_begin(kept)[i];
        bool is_fixed = CLIENT->api == API_ES && uniform->is_opaque && !uniform->sampler; // an image's unit
        mirror->locations[i] = is_fixed ? -1 : programs_driver_value(variant, uniform->interface, uniform->name);
    }
}

void uniform_values_update_mirror(const KeptUniforms *kept, GLuint variant, UniformMirror *mirror)
{
    for (size_t i = 0; mirror->version != kept->version && i < kept_count(kept); i++) {
        const KeptUniform *uniform = &kept_begin(kept)[i];
        const GLuint *binding = (const GLuint *)uniform->value;
        GLint location = mirror->locations[i];
        if (uniform->changed <= mirror->version || location < 0) continue;
        if (uniform->interface == GL_UNIFORM)
            uniform_types_set(location, uniform->size, uniform->shape, uniform->value);
        else if (uniform->interface == GL_UNIFORM_BLOCK) gl.UniformBlockBinding(variant, location, *binding);
        else gl.ShaderStorageBlockBinding(variant, location, *binding);
    }
    mirror->version = kept->version;
}
