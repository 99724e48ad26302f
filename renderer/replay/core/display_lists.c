// Display lists. A viewport, a uniform or a texture's name means what it does when the list runs, not when it is
// compiled. So a list here is a series of steps: runs of plain commands, compiled into lists of the driver's own, and
// between them the records that must be decoded anew each time.
#include "renderer/replay/core/core.h"

typedef struct {
    GLuint native; // or 0: a record of `words` follows, then `arrays` times a size and its bytes
    uint32_t words, weight;
    uint16_t arrays;
    bool draws, ends_draw, sets_state, changes_matrix;
    bool has_begin_or_end, ends_in_primitive;
    struct StepBounds *bounds; // or NULL
    size_t bytes;              // up to the next step
} Step;

struct List {
    Buffer steps;
    GLuint name;
    const Step *only_step;       // if the list is one of the driver's, and ends every primitive that it begins
    bool executes, in_primitive; // while it is being compiled
    bool ends_primitive;         // that it has not begun
    bool is_held_primitive;      // it is none of the program's, but glBegin to glEnd, kept to be run in each pass
    Step open;
    size_t executed;
};

static size_t padded(size_t bytes) { return (bytes + 7) / 8 * 8; }

static ALWAYS_INLINE void call_native(const Step *step)
{
    if (!step->bounds || !HOOKS_ANY(skips_step, step->bounds)) gl.CallList(step->native);
}

static void run_native(const Step *step)
{
    DrawScope *draw = &context->draw;
    if (step->draws && context->unprepared) {
        draw->weight = step->weight;
        draw->is_unrepeatable = !step->ends_draw || step->changes_matrix;
        draw->changes = step->sets_state ? GL_ALL_ATTRIB_BITS : VERTEX_ATTRIB_BITS;
        draws_prepare_slowly();
    }
    do {
        call_native(step);
        if (step->has_begin_or_end) TRACKED->in_primitive = step->ends_in_primitive;
    } while (step->ends_draw && draws_finish());
}

static void run_steps(const List *list, size_t from)
{
    if (replayer->list_nesting == DEEPEST_NESTING)
        return core_notice_past_limit(GL_MAX_LIST_NESTING, DEEPEST_NESTING, "nested display lists");
    replayer->list_nesting++;
    for (const char *at = list->steps.data + from, *end = list->steps.data + list->steps.bytes; at < end;
         at += ((const Step *)at)->bytes) {
        const Step *step = (const Step *)at;
        if (step->native) {
            run_native(step);
            continue;
        }
        const uint32_t *record = (const uint32_t *)(step + 1);
        const char *array = (const char *)record + padded(4 * step->words);
        replayer->pending_count = 0;
        for (int i = 0; i < step->arrays; i++, array += 8 + padded(*(const int64_t *)array))
            core_push_array(array + 8, *(const int64_t *)array);
        core_opcodes[RECORD_OPCODE(*record)].decode(record + 1);
        replayer->pending_count = 0;
    }
    replayer->list_nesting--;
}

static void close_native(List *list)
{
    if (!list->open.native) return;
    gl.EndList();
    HOOKS_CALL(step_closed, &list->open.bounds);
    buffer_append(&list->steps, &list->open, sizeof list->open);
    list->open.native = 0;
}

static void append_padded(Buffer *buffer, const void *data, size_t bytes)
{
    memcpy(buffer_extend(buffer, padded(bytes)), data, bytes);
}

static void defer(List *list, const uint32_t *record)
{
    close_native(list);
    size_t start = list->steps.bytes;
    buffer_append(&list->steps, &(Step){.words = RECORD_WORDS(*record), .arrays = replayer->pending_count},
                  sizeof(Step));
    append_padded(&list->steps, record, 4 * RECORD_WORDS(*record));
    for (const Array *array = replayer->pending; array < replayer->pending + replayer->pending_count; array++) {
        buffer_append(&list->steps, &array->bytes, sizeof array->bytes);
        append_padded(&list->steps, array->data, array->bytes);
    }
    ((Step *)(list->steps.data + start))->bytes = list->steps.bytes - start;
}

// With GL_COMPILE_AND_EXECUTE, the steps run in batches: before anything that is not listed, and at the end.
static void catch_up(List *list)
{
    Array pending[MAX_PENDING];
    int count = replayer->pending_count;
    close_native(list);
    if (!list->executes || list->in_primitive) return;
    memcpy(pending, replayer->pending, count * sizeof *pending);
    context->compiling = NULL;
    run_steps(list, list->executed);
    context->compiling = list;
    list->executed = list->steps.bytes;
    memcpy(replayer->pending, pending, count * sizeof *pending);
    replayer->pending_count = count;
}

void lists_hold_primitive(GLenum mode)
{
    context->compiling = core_allocate(sizeof(List));
    context->compiling->is_held_primitive = true;
    defer(context->compiling, (uint32_t[]){RECORD_HEADER(OP_glBegin, WORDS_glBegin), mode});
}

// Its glEnd begins each pass after the first.
static void run_held_primitive(List *held)
{
    context->compiling = NULL;
    draws_begin_pass();
    for (int pass = 0; pass < MOST_PASSES && context->in_pass; pass++) run_steps(held, 0);
    buffer_free(&held->steps);
    free(held);
}

static void hold_record(List *held, const uint32_t *record)
{
    uint32_t opcode = RECORD_OPCODE(*record);
    Listing listing = core_opcodes[opcode].listing;
    if (listing != LIST_IMMEDIATE && listing != LIST_UNLISTED) {
        const List *called = opcode == OP_glCallList ? (List *)map_get(&context->group->lists, record[1]) : NULL;
        defer(held, record);
        if (opcode == OP_glEnd || (called && called->ends_primitive)) run_held_primitive(held);
        return;
    }
    // GL allows no such command here, and it cannot be repeated. The primitive ends early.
    Array pending[MAX_PENDING];
    int count = replayer->pending_count;
    memcpy(pending, replayer->pending, count * sizeof *pending);
    replayer->pending_count = 0;
    defer(held, (uint32_t[]){RECORD_HEADER(OP_glEnd, WORDS_glEnd)});
    run_held_primitive(held);
    memcpy(replayer->pending, pending, count * sizeof *pending);
    replayer->pending_count = count;
    if (context->compiling) lists_compile_record(record);
    else core_opcodes[opcode].decode(record + 1);
}

void lists_compile_record(const uint32_t *record)
{
    List *list = context->compiling;
    if (list->is_held_primitive) return hold_record(list, record);
    uint32_t opcode = RECORD_OPCODE(*record);
    Listing listing = core_opcodes[opcode].listing;
    if (listing == LIST_MATRIX) listing = TRACKED->follows_matrices ? LIST_DEFERRED : LIST_NATIVE;
    bool changes_matrix = core_opcodes[opcode].listing == LIST_MATRIX && listing == LIST_NATIVE;
    if (listing == LIST_CAPABILITY)
        listing = tracker_follows_capability(record[1]) || client_slot_of(CLIENT, record[1]) != NO_SLOT ? LIST_DEFERRED
                                                                                                        : LIST_NATIVE;
    if (HOOKS_EXIST(compile) && !list->in_primitive) {
        ListEntry entry = {.step_weight = list->open.weight, .listing = listing};
        entry.spoils_step = changes_matrix ? list->open.draws : listing == LIST_DRAW && list->open.changes_matrix;
        HOOKS_CALL(compile, &entry);
        listing = entry.listing;
        if (entry.starts_step) close_native(list);
    }
    if (listing == LIST_DEFERRED) return defer(list, record);
    bool reads_state = listing == LIST_UNLISTED || opcode == OP_wallDraw || opcode == OP_wallMultiDraw;
    if (listing == LIST_IMMEDIATE || (reads_state && list->executes && !list->in_primitive)) catch_up(list);
    if (listing == LIST_NATIVE || listing == LIST_DRAW) {
        if (!list->open.native) {
            list->open = (Step){.native = gl.GenLists(1), .bytes = sizeof(Step)};
            gl.NewList(list->open.native, GL_COMPILE);
        }
        HOOKS_CALL(step_extended, record);
        list->open.draws |= listing == LIST_DRAW;
        list->open.changes_matrix |= changes_matrix;
        list->open.sets_state |= listing == LIST_NATIVE && !list->in_primitive;
        list->ends_primitive |= opcode == OP_glEnd && !list->in_primitive;
        if (opcode == OP_glBegin || opcode == OP_glEnd) {
            list->in_primitive = list->open.ends_in_primitive = opcode == OP_glBegin;
            list->open.has_begin_or_end = true;
        }
        if (listing == LIST_DRAW || opcode == OP_glEnd) list->open.ends_draw = !list->in_primitive;
    }
    context->draw.weight = 1;
    core_opcodes[opcode].decode(record + 1);
    if (list->open.native) list->open.weight += context->draw.weight;
    context->draw.weight = 0;
}

static void free_list(List *list)
{
    if (!list) return;
    for (const char *at = list->steps.data; at < list->steps.data + list->steps.bytes;
         at += ((const Step *)at)->bytes) {
        const Step *step = (const Step *)at;
        if (step->native) gl.DeleteLists(step->native, 1);
        free(step->bounds);
    }
    buffer_free(&list->steps);
    free(list);
}

void replay_glNewList(GLuint name, GLenum mode)
{
    if (context->compiling || !name || (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE) ||
        CLIENT->api != API_COMPATIBILITY || tracking_is_in_primitive())
        return;
    context->compiling = core_allocate(sizeof(List));
    *context->compiling = (List){.name = name, .executes = mode == GL_COMPILE_AND_EXECUTE};
}

void replay_glEndList(void)
{
    List *list = context->compiling;
    if (!list || (list->executes && list->in_primitive)) return;
    context->compiling = NULL;
    const Step *first = (const Step *)list->steps.data;
    if (list->steps.bytes == sizeof *first && !list->in_primitive && !list->ends_primitive) list->only_step = first;
    free_list((List *)map_remove(&context->group->lists, list->name));
    map_set(&context->group->lists, list->name, (uintptr_t)list);
}

void lists_abandon(Context *owner)
{
    if (owner->lacks & PART_CONTEXT) owner->compiling = NULL; // was no list
    if (owner->compiling) close_native(owner->compiling);
    free_list(owner->compiling);
    owner->compiling = NULL;
}

void replay_glDeleteLists(GLuint first, GLsizei range)
{
    Map *lists = &context->group->lists;
    if (range <= 0) return;
    if ((size_t)range <= lists->count) {
        for (GLsizei i = 0; i < range; i++) free_list((List *)map_remove(lists, first + i));
        return;
    }
    GLuint *doomed = names_scratch(lists->count);
    GLuint *end = doomed;
    MAP_EACH(entry, lists)
        if (entry->key - first < (size_t)range) *end++ = entry->key;
    while (doomed < end) free_list((List *)map_remove(lists, *doomed++));
}

void lists_free(Group *group)
{
    MAP_EACH(entry, &group->lists) free_list((List *)entry->value);
    map_free(&group->lists);
}

void replay_glCallList(GLuint name)
{
    const List *list = (List *)map_get(&context->group->lists, name);
    if (!list) return;
    if (list->only_step && !context->unprepared && !context->draw.is_open && !replayer->list_nesting)
        call_native(list->only_step);
    else run_steps(list, 0);
}

void replay_glCallLists(GLsizei count, GLenum type, const void *names)
{
    GLuint base = TRACKED->state.list_base;
    for (GLsizei i = 0; list_name_bytes(type) && i < count; i++) replay_glCallList(base + list_name_at(names, type, i));
}
