// What the coming draw's shaders do, and which samplers they have. The front end is asked once for each program.
#include "renderer/replay/shaders/internal.h"

#include <stdio.h>

enum { EVERY_FACT = ~0, BINARY_KEY = 1 };

static void list_samplers(Program *program)
{
    ShaderProgram *own = program->shaders;
    const KeptUniforms *kept = uniform_values_keep(program, false);
    int count = 0;
    for (size_t i = 0; i < kept_count(kept); i++) count += kept_begin(kept)[i].sampler ? kept_begin(kept)[i].size : 0;
    if (!count && !kept->keeps_all) uniform_values_free(program); // so that glUniform costs nothing more
    if (!count) return;
    own->samplers = core_allocate(count * sizeof *own->samplers);
    own->elements = core_allocate(count * sizeof *own->elements);
    for (const KeptUniform *uniform = kept_begin(kept); own->sampler_count < count; uniform++) {
        for (int i = 0; uniform->sampler && i < uniform->size; i++) {
            const char *name = uniform_values_element_name(uniform, i);
            own->elements[own->sampler_count] = (SamplerElement){.name = strcpy(core_allocate(strlen(name) + 1), name),
                                                                 .type = uniform->sampler,
                                                                 .unit = (const GLint *)uniform->value + i};
            own->samplers[own->sampler_count++].target = uniform->sampler->target;
        }
    }
}

static int ask_facts(ShaderProgram *own)
{
    ShaderText texts[MOST_SOURCES];
    ShaderUniform *uniforms = core_allocate(own->sampler_count * sizeof *uniforms);
    ShaderQuestion question = {.kind = ASK_FACTS, .uniforms = uniforms, .uniform_count = own->sampler_count};
    for (int i = 0; i < own->sampler_count; i++) {
        uniforms[i].name = own->elements[i].name;
        uniforms[i].type = own->elements[i].type->name;
    }
    sources_ask(own->sources, own->source_count, texts, &question);
    if (question.problem && !*own->problem) snprintf(own->problem, sizeof own->problem, "%s", question.problem);
    for (int i = 0; i < own->sampler_count; i++) {
        own->samplers[i].may_read_detail = !*own->problem && uniforms[i].found & USE_MAY_READ_DETAIL;
        own->samplers[i].fetches = uniforms[i].found & USE_FETCHES;
    }
    free(uniforms);
    return question.is_answered ? question.found : EVERY_FACT;
}

ShaderProgram *facts_study(Program *program)
{
    ShaderProgram *own = program->shaders;
    if (own->is_studied) return own;
    own->is_studied = true;
    list_samplers(program);
    if (program->has_binary) strcpy(own->problem, "a SPIR-V shader");
    int found = program->has_binary ? EVERY_FACT & ~FACT_FETCHES_COLOURS : ask_facts(own);
    own->facts = (ShaderFacts){
        .key = program->has_binary ? BINARY_KEY : 0,
        .unknown = *own->problem ? own->problem : NULL,
        .has_effects = found & FACT_HAS_EFFECTS,
        .fetches_colours = found & FACT_FETCHES_COLOURS,
        .counts_pixels = found & FACT_COUNTS_PIXELS,
        .sets_point_size = found & FACT_SETS_POINT_SIZE,
        .has_fragment_shader = own->stages & 1u << STAGE_FRAGMENT,
    };
    // A sum, since drivers list attached shaders in any order.
    for (int i = 0; i < own->source_count; i++)
        own->facts.key += own->sources[i]->hash * (2 * own->sources[i]->stage + 1);
    return own;
}

void facts_forget(ShaderProgram *own)
{
    for (int i = 0; i < own->sampler_count; i++) free(own->elements[i].name);
    free(own->elements);
    free(own->samplers);
    own->elements = NULL;
    own->samplers = NULL;
    own->sampler_count = 0;
    own->is_studied = false;
}

int facts_programs_of_draw(Program *found[STAGE_COMPUTE])
{
    int count = 0;
    if (context->program) found[count++] = context->program;
    for (int stage = STAGE_COMPUTE; !context->program && TRACKED->pipeline && stage-- > 0;) {
        Program *program = programs_at_stage(stage);
        if (program && (!count || program != found[count - 1])) found[count++] = program;
    }
    return count;
}

const ShaderFacts *shaders_facts(void)
{
    if (context->program) return &facts_study(context->program)->facts;
    Program *programs[STAGE_COMPUTE];
    ShaderFacts *all = &context->shaders->facts;
    *all = (ShaderFacts){0};
    for (int i = facts_programs_of_draw(programs); i-- > 0;) {
        const ShaderFacts *facts = &facts_study(programs[i])->facts;
        all->key += facts->key;
        all->unknown = all->unknown ? all->unknown : facts->unknown;
        all->has_effects |= facts->has_effects;
        all->fetches_colours |= facts->fetches_colours;
        all->counts_pixels |= facts->counts_pixels;
        all->has_fragment_shader |= facts->has_fragment_shader && programs[i] == programs_at_stage(STAGE_FRAGMENT);
        if (programs[i]->last_stage >= 0) all->sets_point_size = facts->sets_point_size;
    }
    return all;
}

static bool may_have(int fact)
{
    Program *programs[STAGE_COMPUTE];
    for (int i = facts_programs_of_draw(programs); i-- > 0;)
        if (programs[i]->shaders->possible_facts & fact || programs[i]->has_binary) return true;
    return false;
}

bool shaders_have_effects(void) { return may_have(FACT_HAS_EFFECTS) && shaders_facts()->has_effects; }
bool shaders_fetch_colours(void) { return may_have(FACT_FETCHES_COLOURS) && shaders_facts()->fetches_colours; }

bool shaders_are_placed(void)
{
    Program *programs[STAGE_COMPUTE];
    for (int i = facts_programs_of_draw(programs); i-- > 0;)
        if (programs[i]->shaders->is_misplaced || programs[i]->has_binary) return false;
    return true;
}

static const ShaderProgram *with_present_units(Program *program)
{
    ShaderProgram *own = facts_study(program);
    for (int i = 0; i < own->sampler_count; i++) own->samplers[i].unit = *own->elements[i].unit;
    return own;
}

// The fragment program's come first, so that an index among them is also one among its own.
int shaders_samplers(const ShaderSampler **samplers)
{
    if (context->program) {
        const ShaderProgram *own = with_present_units(context->program);
        *samplers = own->samplers;
        return own->sampler_count;
    }
    Program *programs[STAGE_COMPUTE];
    Buffer *all = &context->shaders->samplers;
    all->bytes = 0;
    for (int i = 0, count = facts_programs_of_draw(programs); i < count; i++) {
        const ShaderProgram *own = with_present_units(programs[i]);
        for (int j = 0; j < own->sampler_count; j++) {
            ShaderSampler sampler = own->samplers[j];
            sampler.may_read_detail &= programs[i] == programs_at_stage(STAGE_FRAGMENT);
            buffer_append(all, &sampler, sizeof sampler);
        }
    }
    *samplers = (const ShaderSampler *)all->data;
    return all->bytes / sizeof **samplers;
}

// If the text cannot be followed, any uniform may place vertices.
int shaders_trace_position(const Program *program, ShaderUniform *uniforms, int count)
{
    ShaderText texts[MOST_SOURCES];
    ShaderQuestion question = {.kind = ASK_POSITION, .uniforms = uniforms, .uniform_count = count};
    sources_ask(program->shaders->sources, program->shaders->source_count, texts, &question);
    if (question.is_answered) return question.found;
    for (int i = 0; i < count; i++) {
        uniforms[i].found = ROLE_PLACES;
        memset(uniforms[i].placing, true, sizeof uniforms[i].placing);
    }
    return POSITION_USES_STACK;
}

static ShaderQuestion answered(const Program *program, ShaderQuestion question)
{
    ShaderText texts[MOST_SOURCES];
    sources_ask(program->shaders->sources, program->shaders->source_count, texts, &question);
    question.shaders = NULL;
    return question;
}

ShaderQuestion shaders_find_spaces(const Program *program, ShaderUniform *uniforms, int count)
{
    return answered(program, (ShaderQuestion){.kind = ASK_SPACES, .uniforms = uniforms, .uniform_count = count});
}

ShaderQuestion shaders_prove_placement(const Program *program)
{
    return answered(program, (ShaderQuestion){.kind = ASK_PLACEMENT});
}

bool shaders_is_compute(const Program *program) { return program->shaders->stages & 1u << STAGE_COMPUTE; }
