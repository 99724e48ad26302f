// The bounds of the steps of display lists, found while they are compiled. A step also leaves state behind, such as the
// last colour. The few records that set it are kept, and run in the step's place.
#include "renderer/replay/tile_culling/tile_culling.h"

enum { MOST_LEFTOVERS = 32, LONGEST_LEFTOVER = 12 }; // records, and words in one

typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_BEGIN,
    EFFECT_END,
    EFFECT_VERTEX,
    EFFECT_ARRAYS,
    EFFECT_ARRAY_ELEMENT,
    EFFECT_CURRENT,  // sets a value that the next command of its kind replaces
    EFFECT_MATERIAL, // the same, unless GL refuses it
    EFFECT_STATE,    // sets other state, on which neither a vertex's place nor its reach depends
} Effect;

typedef struct {
    uint8_t effect;
    uint8_t kind, selectors; // so many first arguments say which current value or material it sets
    bool has_padded_shorts;  // of EFFECT_VERTEX: each is an argument, and so has a word to itself
    ArrayFormat format;      // of EFFECT_VERTEX
} Command;

typedef struct {
    uint32_t words[LONGEST_LEFTOVER];
} Leftover;

typedef struct StepBounds {
    Bounds bounds;
    uint64_t vertices;
    PrimitiveKinds kinds;
    int leftover_count;
    Leftover leftovers[];
} StepBounds;

typedef struct OpenStep {
    Bounds bounds;
    uint64_t vertices;
    PrimitiveKinds kinds;
    bool is_open, is_refused, in_primitive;
    // Mesa loses a value that is set after a primitive's last vertex, or within one that an array draw follows.
    bool awaits_vertex, sets_in_primitive;
    bool has_arrays; // Mesa leaves their last values current if a glBegin follows
    int leftover_count;
    int first_replaceable; // state that was set since may have taken up an earlier value, as glColorMaterial does
    Leftover leftovers[MOST_LEFTOVERS];
} OpenStep;

// By the start of a command's name, which its types' letters may follow.
static const struct {
    const char *stem;
    Effect effect;
    int selectors;
} allowed[] = {
    {"glBegin", EFFECT_BEGIN, 0},           {"glEnd", EFFECT_END, 0},
    {"glVertex", EFFECT_VERTEX, 0},         {"wallDraw", EFFECT_ARRAYS, 0},
    {"wallMultiDraw", EFFECT_ARRAYS, 0},    {"wallArrayElement", EFFECT_ARRAY_ELEMENT, 1},
    {"glColor", EFFECT_CURRENT, 0},         {"glSecondaryColor", EFFECT_CURRENT, 0},
    {"glNormal", EFFECT_CURRENT, 0},        {"glTexCoord", EFFECT_CURRENT, 0},
    {"glMultiTexCoord", EFFECT_CURRENT, 1}, {"glFogCoord", EFFECT_CURRENT, 0},
    {"glEdgeFlag", EFFECT_CURRENT, 0},      {"glMaterial", EFFECT_MATERIAL, 2},
    {"glEnable", EFFECT_STATE, 0},          {"glDisable", EFFECT_STATE, 0},
    {"glShadeModel", EFFECT_STATE, 0},      {"glFrontFace", EFFECT_STATE, 0},
    {"glCullFace", EFFECT_STATE, 0},        {"glColorMaterial", EFFECT_STATE, 0},
    {"glLight", EFFECT_STATE, 0},           {"glLightModel", EFFECT_STATE, 0},
    {"glTexEnv", EFFECT_STATE, 0},          {"glAlphaFunc", EFFECT_STATE, 0},
    {"glPolygonMode", EFFECT_STATE, 0},
};

// As in "3fv".
static ArrayFormat vertex_format(const char *suffix)
{
    GLenum type = suffix[1] == 'f' ? GL_FLOAT : suffix[1] == 'd' ? GL_DOUBLE : suffix[1] == 'i' ? GL_INT : GL_SHORT;
    return (ArrayFormat){{.type = type, .components = suffix[0] - '0'}};
}

static Command describe(uint32_t opcode)
{
    const char *name = core_opcode_names[opcode];
    for (size_t i = 0; name && i < COUNT(allowed); i++) {
        size_t length = strlen(allowed[i].stem);
        const char *suffix = name + length;
        if (strncmp(name, allowed[i].stem, length) || suffix[strspn(suffix, "1234bdfisuv")]) continue;
        Command command = {.effect = allowed[i].effect, .kind = i, .selectors = allowed[i].selectors};
        if (command.effect != EFFECT_VERTEX) return command;
        command.format = vertex_format(suffix);
        command.has_padded_shorts = !strcmp(suffix + 1, "s");
        return command;
    }
    return (Command){.effect = EFFECT_UNKNOWN};
}

static const Command *command_of(const uint32_t *record)
{
    static Command commands[OP_COUNT];
    static bool are_described;
    for (uint32_t opcode = 0; !are_described && opcode < OP_COUNT; opcode++) commands[opcode] = describe(opcode);
    are_described = true;
    return &commands[RECORD_OPCODE(*record)];
}

static OpenStep *open_step(void)
{
    CullContext *own = context->culling;
    if (!own->step) own->step = core_allocate(sizeof(OpenStep));
    OpenStep *step = own->step;
    if (step->is_open) return step;
    memset(step, 0, offsetof(OpenStep, leftovers));
    step->bounds = bounds_empty;
    step->is_open = true;
    return step;
}

// GL may refuse a material, for its value or for the form of the call, and then the one before still counts.
static bool overrides(const uint32_t *record, const uint32_t *earlier)
{
    const Command *command = command_of(record);
    uint32_t opcode = RECORD_OPCODE(*record);
    bool is_material = command->effect == EFFECT_MATERIAL;
    if (command->kind != command_of(earlier)->kind) return false;
    if (is_material && opcode != RECORD_OPCODE(*earlier)) return false;
    int compared_words = command->selectors + (is_material && record[2] == GL_SHININESS);
    return !memcmp(record + 1, earlier + 1, 4 * compared_words);
}

static void leave_over(OpenStep *step, const uint32_t *record, bool replaces)
{
    for (int i = step->leftover_count; replaces && i-- > step->first_replaceable;) {
        if (!overrides(record, step->leftovers[i].words)) continue;
        memmove(&step->leftovers[i], &step->leftovers[i + 1], (--step->leftover_count - i) * sizeof(Leftover));
        break;
    }
    step->is_refused |= step->leftover_count == MOST_LEFTOVERS || RECORD_WORDS(*record) > LONGEST_LEFTOVER;
    step->awaits_vertex = step->in_primitive;
    step->sets_in_primitive |= step->in_primitive;
    if (step->is_refused) return;
    memcpy(step->leftovers[step->leftover_count++].words, record, 4 * RECORD_WORDS(*record));
    if (!replaces) step->first_replaceable = step->leftover_count;
}

// A vertex outside the step's own primitives belongs to one that its caller has begun.
static void add_vertex(OpenStep *step, ArrayFormat format, const void *numbers)
{
    float position[4];
    cull_read_position(format, numbers, position);
    bounds_add(&step->bounds, position);
    step->vertices++;
    step->awaits_vertex = false;
    step->is_refused |= !step->in_primitive;
}

static void add_vertex_call(OpenStep *step, const Command *command, const uint32_t *arguments)
{
    GLshort shorts[4];
    if (!command->has_padded_shorts) return add_vertex(step, command->format, arguments);
    for (int i = 0; i < command->format.components; i++) memcpy(&shorts[i], &arguments[i], sizeof *shorts);
    add_vertex(step, command->format, shorts);
}

static void add_array_element(OpenStep *step, const uint32_t *record)
{
    int slot = (ArrayFormat){.word = record[1]}.slot;
    if (slot == SLOT_POSITION) add_vertex(step, (ArrayFormat){{.type = GL_DOUBLE, .components = 4}}, record + 2);
    else if (slot < SLOT_GENERIC) leave_over(step, record, true);
    else step->is_refused = true;
}

static void add_primitives(OpenStep *step, GLenum mode)
{
    step->kinds |= cull_primitive_kinds(mode);
    step->is_refused |= step->in_primitive || !cull_primitive_kinds(mode);
}

void cull_step_add_record(const uint32_t *record)
{
    OpenStep *step = open_step();
    const Command *command = command_of(record);
    switch (command->effect) {
    case EFFECT_BEGIN:
        add_primitives(step, record[1]);
        step->is_refused |= step->has_arrays;
        step->in_primitive = true;
        return;
    case EFFECT_END:
        step->is_refused |= !step->in_primitive || step->awaits_vertex;
        step->in_primitive = false;
        return;
    case EFFECT_VERTEX: return add_vertex_call(step, command, record + 1);
    case EFFECT_ARRAYS: return;
    case EFFECT_ARRAY_ELEMENT: return add_array_element(step, record);
    case EFFECT_CURRENT:
    case EFFECT_MATERIAL: step->is_refused |= replayer->pending_count > 0; return leave_over(step, record, true);
    case EFFECT_STATE:
        step->is_refused |= step->in_primitive || replayer->pending_count;
        return leave_over(step, record, false);
    default: step->is_refused = true;
    }
}

// GL leaves the current values as they were before an array draw.
void cull_step_add_arrays(const ArrayDraw *draw)
{
    OpenStep *step = open_step();
    Positions positions;
    add_primitives(step, draw->draw->mode);
    step->has_arrays = true;
    step->is_refused |= step->sets_in_primitive || draw->draw->instances > 1;
    step->is_refused |= !cull_find_positions(draw, BUILT_IN_POSITION, &positions);
    for (const DrawRange *range = draw->ranges; range < draw->ranges + draw->count; range++) {
        step->vertices += range->count;
        if (step->is_refused) continue;
        Bounds bounds = cull_scan(&positions, range, 0, range->count);
        bounds_join(&step->bounds, &bounds);
    }
}

// A long list is cut into steps, each with its own bounds.
void cull_steps_compile(ListEntry *entry)
{
    const OpenStep *step = context->culling->step;
    if (!step || !step->is_open || entry->listing != LIST_DRAW) return;
    entry->starts_step |= step->vertices >= WORTH_A_CALL || step->leftover_count > MOST_LEFTOVERS / 2;
}

void cull_step_close(StepBounds **bounds)
{
    OpenStep *step = context->culling ? context->culling->step : NULL;
    if (!step || !step->is_open) return;
    step->is_open = false;
    if (step->is_refused || step->in_primitive || !step->vertices) return;
    *bounds = core_allocate(sizeof(StepBounds) + step->leftover_count * sizeof(Leftover));
    **bounds = (StepBounds){step->bounds, step->vertices, step->kinds, step->leftover_count};
    memcpy((*bounds)->leftovers, step->leftovers, step->leftover_count * sizeof(Leftover));
}

static __attribute__((noinline)) bool test_step(const StepBounds *step)
{
    const Placing *placing = cull_placing();
    HalfSpaces spaces;
    bool is_tested = placing && cull_placing_attribute(placing) == BUILT_IN_POSITION;
    bool skips = is_tested && cull_find_half_spaces(placing, step->kinds, &spaces) &&
                 half_spaces_exclude(&spaces, &step->bounds);
    cull_count(step->vertices, skips * step->vertices, is_tested);
    for (int i = 0; skips && i < step->leftover_count; i++) {
        const uint32_t *record = step->leftovers[i].words;
        core_opcodes[RECORD_OPCODE(*record)].decode(record + 1);
    }
    return skips;
}

// A new program is studied at once, with all else that asks the driver about it.
bool cull_skips_step(const StepBounds *step)
{
    if (cull_is_worth_testing(step->vertices) || (context->program && !context->program->culling))
        return test_step(step);
    cull_count(step->vertices, 0, false);
    return false;
}
