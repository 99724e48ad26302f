// Binds a variant in place of the program's own shaders, and tells it where the details and the probed image lie.
#include "renderer/replay/shaders/internal.h"

enum { MOST_SAMPLERS = 256 };
static const float NO_BOUND = 1e8f; // a DetailRead's 1e9, with room for rounding

static bool uses_pipeline(void) { return !context->program && TRACKED->pipeline; }

// The program's pipeline stays as it is: taking a deleted program out of it would destroy that.
static void bind_in_pipeline(const Program *replaced, GLuint variant)
{
    static const GLbitfield bits[STAGE_COMPUTE] = {GL_VERTEX_SHADER_BIT, GL_TESS_CONTROL_SHADER_BIT,
                                                   GL_TESS_EVALUATION_SHADER_BIT, GL_GEOMETRY_SHADER_BIT,
                                                   GL_FRAGMENT_SHADER_BIT};
    GLuint *pipeline = &context->shaders->pipeline;
    if (!*pipeline) gl.GenProgramPipelines(1, pipeline);
    gl.UseProgramStages(*pipeline, GL_ALL_SHADER_BITS, 0);
    for (int stage = 0; stage < STAGE_FRAGMENT; stage++) {
        const Program *program = programs_at_stage(stage);
        if (program) gl.UseProgramStages(*pipeline, bits[stage], program == replaced ? variant : program->name);
    }
    gl.UseProgramStages(*pipeline, bits[STAGE_FRAGMENT], variant);
    gl.ActiveShaderProgram(*pipeline, variant);
    gl.BindProgramPipeline(*pipeline);
}

// GL lets a program stay in use that it would not let us use again.
static bool can_come_back(const Program *program)
{
    return program->is_linked && (uses_pipeline() || !program->deleted);
}

static Variant *bind_variant(Program *program, const uint8_t *wishes, int fixed_unit)
{
    ShaderContext *own = context->shaders;
    Program *programs[STAGE_COMPUTE];
    for (int i = facts_programs_of_draw(programs); i-- > 0;)
        if (!can_come_back(programs[i])) return NULL;
    Variant *variant = variant_find(program, &(VariantKey){wishes, fixed_unit, uses_pipeline()});
    if (!variant) return NULL;
    subroutines_save();
    if (uses_pipeline()) bind_in_pipeline(program, variant->executable.name);
    else gl.UseProgram(variant->executable.name);
    own->bound = variant;
    own->replaced = program;
    context->unprepared = true;
    if (program) uniform_values_update_mirror(program->kept_uniforms, variant->executable.name, &variant->mirror);
    subroutines_restore();
    return variant;
}

void shaders_use_original(void)
{
    if (!context->shaders->bound) return;
    context->shaders->bound = NULL;
    if (uses_pipeline()) gl.BindProgramPipeline(names_translate(NAMES_PIPELINE, TRACKED->pipeline->name));
    else gl.UseProgram(context->program ? context->program->name : 0);
    subroutines_restore();
    context->unprepared = true;
}

static void set_numbers(ReadUniforms *uniforms, const ReadNumbers *numbers)
{
    if (!memcmp(&uniforms->held, numbers, sizeof *numbers)) return;
    uniforms->held = *numbers;
    gl.Uniform4fv(uniforms->numbers, sizeof *numbers / sizeof(float[4]), (const float *)numbers);
}

static ReadNumbers base_numbers(GLenum target, const float size[2])
{
    ReadNumbers numbers = {0};
    for (int axis = 0; axis < 2; axis++) {
        numbers.size[axis] = size[axis];
        numbers.texel[axis] = target == GL_TEXTURE_RECTANGLE ? 1 : 1 / size[axis];
    }
    return numbers;
}

static ReadNumbers detail_numbers(GLenum target, const DetailRead *read)
{
    ReadNumbers numbers = base_numbers(target, read->size);
    bool counts_texels = target == GL_TEXTURE_RECTANGLE;
    for (int axis = 0; axis < 2; axis++) {
        double texels = counts_texels ? 1 : read->size[axis];
        double detail_texels = counts_texels ? 1 : read->detail_size[axis];
        double image_start = read->offset[axis];
        double image_end = image_start + (double)read->size[axis] * read->scale[axis];
        double lowest = fmax(0, round(fmin(image_start, image_end))) + 0.5;
        double highest = fmin(read->detail_size[axis], round(fmax(image_start, image_end))) - 0.5;
        numbers.scale[axis] = read->scale[axis] * texels / detail_texels;
        numbers.shift[axis] = read->offset[axis] / detail_texels;
        numbers.first[axis] = read->bounds[axis] / texels;
        numbers.last[axis] = read->bounds[2 + axis] / texels;
        numbers.lowest[axis] = lowest / detail_texels;
        numbers.highest[axis] = fmax(lowest, highest) / detail_texels;
        numbers.detail_texels[axis] = detail_texels;
        numbers.rate[axis] = read->rate[axis];
        numbers.phase[axis] = read->phase[axis];
        numbers.spread[axis] = read->spread[axis];
    }
    return numbers;
}

static uint8_t wish_for(const DetailRead *read, const ShaderSampler *sampler)
{
    bool is_whole =
        fmaxf(read->bounds[0], read->bounds[1]) < -NO_BOUND && fminf(read->bounds[2], read->bounds[3]) > NO_BOUND;
    return WISH_DETAIL | (read->fetches && sampler->fetches ? WISH_FETCHES : 0) |
           (read->is_mipmapped ? WISH_MIPMAPS : 0) | (is_whole ? WISH_WHOLE : 0);
}

// The fragment stage's sampler of that index, if its reads can be redirected.
static const ShaderSampler *redirectable(Program *program, int index)
{
    const ShaderProgram *own = program ? facts_study(program) : NULL;
    if (!own || index < 0 || index >= own->sampler_count || own->sampler_count > MOST_SAMPLERS) return NULL;
    return own->samplers[index].may_read_detail ? &own->samplers[index] : NULL;
}

bool shaders_use_detail(const DetailRead *reads, int count)
{
    Program *program = programs_at_stage(STAGE_FRAGMENT);
    uint8_t wishes[MOST_SAMPLERS] = {0};
    bool has_wish = false;
    shaders_use_original();
    for (const DetailRead *read = reads; read < reads + count; read++) {
        const ShaderSampler *sampler = redirectable(program, read->index);
        if (sampler) wishes[read->index] = wish_for(read, sampler);
        has_wish |= sampler != NULL;
    }
    if (!has_wish) return !shaders_facts()->unknown;
    Variant *variant = bind_variant(program, wishes, -1);
    for (const DetailRead *read = reads; variant && read < reads + count; read++) {
        const ShaderSampler *sampler = redirectable(program, read->index);
        if (!sampler) continue;
        ReadUniforms *uniforms = &variant->reads[read->index];
        ReadNumbers numbers = detail_numbers(sampler->target, read);
        set_numbers(uniforms, &numbers);
        if (uniforms->held_unit != read->unit) gl.Uniform1i(uniforms->detail, read->unit);
        uniforms->held_unit = read->unit;
    }
    return variant;
}

// A probe runs the shaders once more, which those with effects cannot bear.
bool shaders_use_probe(int index, const float base_size[2])
{
    Program *program = programs_at_stage(STAGE_FRAGMENT);
    const ShaderSampler *sampler = redirectable(program, index);
    uint8_t wishes[MOST_SAMPLERS] = {0};
    shaders_use_original();
    if (!sampler || shaders_have_effects()) return false;
    wishes[index] = WISH_PROBE;
    Variant *variant = bind_variant(program, wishes, -1);
    ReadNumbers numbers = base_numbers(sampler->target, base_size);
    if (variant) set_numbers(&variant->reads[index], &numbers);
    return variant;
}

bool shaders_use_fixed_probe(int unit, GLenum target, const float base_size[2])
{
    static const uint8_t no_wishes[MOST_SAMPLERS];
    Program *program = programs_at_stage(STAGE_FRAGMENT); // one that is in use counts for every stage
    const ShaderFacts *facts = shaders_facts();
    shaders_use_original();
    if (CLIENT->api != API_COMPATIBILITY || unit < 0 || facts->has_fragment_shader || facts->has_effects ||
        (program && facts_study(program)->sampler_count > MOST_SAMPLERS))
        return false;
    Variant *variant = bind_variant(program, no_wishes, unit);
    ReadNumbers numbers = base_numbers(target, base_size);
    if (variant) set_numbers(&variant->reads[0], &numbers);
    return variant;
}

void shaders_keep_points_over(float size)
{
    context->shaders->point_floor = size;
    context->unprepared = true;
}
