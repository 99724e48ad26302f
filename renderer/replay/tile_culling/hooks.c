// Where tile culling enters replay, and its state in each object.
#include "renderer/replay/tile_culling/tile_culling.h"

enum { RESTING_FRAMES = 30 }; // for which small draws go untested, after a frame in which that did not pay
enum { BEARABLE_LOSS = 64 * TEST_COST };

void glwall_count_culled(const Replayer *counted, CullCounts *counts)
{
    *counts = counted->culling ? counted->culling->counts : (CullCounts){0};
}

static void present(Surface *surface)
{
    CullReplayer *own = CULLING;
    if (!surface->format.is_window) return;
    own->frame++;
    if (own->gain < -BEARABLE_LOSS) own->rests_until = own->frame + RESTING_FRAMES;
    own->gain = own->scanned = 0;
}

static void replayer_created(void)
{
    CULLING = core_allocate(sizeof(CullReplayer));
    CULLING->frame = 2; // so that a zero never means the last
}

static void replayer_freed(void)
{
    cull_buffers_free();
    cull_forget_draws(&CULLING->client_draws);
    buffer_free(&CULLING->ranges);
    free(CULLING);
}

static void context_created(void) { context->culling = core_allocate(sizeof(CullContext)); }

static void context_freed(void)
{
    CullContext *own = context->culling;
    if (!own) return; // memory ran out while the context was being made
    context->culling = NULL;
    MAP_EACH(entry, &own->vertex_arrays) free((void *)entry->value);
    map_free(&own->vertex_arrays);
    free(own->step);
    free(own);
}

static void program_freed(Program *program)
{
    free(program->culling);
    program->culling = NULL;
}

static void program_linked(Program *program, const GLuint *shaders, GLsizei count)
{
    (void)shaders;
    (void)count;
    program_freed(program);
}

static void name_freed(Space space, GLuint name, GLuint ours)
{
    if (space == NAMES_BUFFER) cull_buffer_freed(name, ours);
    if (space == NAMES_VERTEX_ARRAY && context->culling)
        free((void *)map_remove(&context->culling->vertex_arrays, ours));
}

void tile_culling_attach(View *view)
{
    static const Hooks hooks = {
        .replayer_created = replayer_created,
        .replayer_freed = replayer_freed,
        .context_created = context_created,
        .context_freed = context_freed,
        .program_freed = program_freed,
        .program_linked = program_linked,
        .name_freed = name_freed,
        .buffer_written = cull_buffer_written,
        .narrow_draw = cull_array_draw,
        .compile = cull_steps_compile,
        .step_extended = cull_step_add_record,
        .step_closed = cull_step_close,
        .skips_step = cull_skips_step,
        .present = present,
    };
    view->needs.matrices = true;
    view_attach(view, FEATURE_TILE_CULLING, &hooks);
}
