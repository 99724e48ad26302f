// Walks the records of a chunk: counts them and finds their arrays.
#include "analysis/analyser.h"

#include <setjmp.h>

enum { MOST_SOURCES = 64, BYTES_COPIED_IN_A_STEP = 64 };

Analyser *analyser;
Source *analysed_source;
Context *analysed_context;

static jmp_buf escape;
static const char *failure;

void analyser_give_up(const char *reason)
{
    failure = reason;
    longjmp(escape, 1);
}

// Every context is taken for the compatibility profile, which refuses the least.
static Context *context_named(uint32_t id, uint32_t group)
{
    static const TrackedLimits limits = {.api = API_COMPATIBILITY,
                                         .units = UNITS,
                                         .image_units = TRACKED_IMAGE_UNITS,
                                         .side = LARGEST_SIDE,
                                         .samples = MOST_SAMPLES};
    Context *context = analyser_object(CONTEXTS, id, sizeof *context);
    if (context->tracked) return context;
    TrackedGroup **shared = analyser_object(GROUPS, group, sizeof *shared);
    if (!*shared) *shared = tracker_create_group(&surfaces_hooks);
    context->group = group;
    context->tracked = tracker_create_context(*shared, &limits);
    return context;
}

static void take_call(uint32_t opcode, const uint32_t *arguments, const Array arrays[CALL_ARRAYS])
{
    if (opcode == OP_wallCreateContext) context_named(arguments[0], arguments[1]);
    else if (opcode == OP_wallSwitchContext)
        analysed_context = analysed_source->current = context_named(arguments[0], 0);
    else if (analysed_context) lists_compile_or_run(opcode, arguments, arrays);
}

static Array keep(Array array)
{
    if (array.bytes > CACHE_LARGEST) analyser_give_up("an array is too large for the cache");
    char *place =
        analysed_source->cache + cache_place(&analysed_source->cache_head, array.bytes) * CACHE_UNIT % CACHE_BYTES;
    array.data = memmove(place, array.data, array.bytes);
    return array;
}

static Array take_piece(const uint32_t *record, uint32_t words)
{
    Piece piece;
    if (words >= 3) memcpy(&piece, record + 1, sizeof piece);
    if (words < 3 || WORDS((uint64_t)piece.bytes) != words - 3)
        analyser_give_up("a piece of an array has the wrong length");
    Array array = {record + 3, piece.bytes, .kind = piece.kind < KIND_COUNT ? piece.kind : KIND_PLAIN};
    analyser->array_counts[array.kind].sent_bytes += array.bytes;
    if (RECORD_OPCODE(*record) == OP_PART || analysed_source->part_bytes) {
        if (!analysed_source->part_bytes) analysed_source->parts.bytes = 0;
        if ((analysed_source->part_bytes += array.bytes) <= CACHE_LARGEST)
            buffer_append(&analysed_source->parts, array.data, array.bytes);
        if (RECORD_OPCODE(*record) == OP_PART) return (Array){0};
        array.data = analysed_source->parts.data;
        array.bytes = analysed_source->part_bytes <= CACHE_LARGEST ? analysed_source->part_bytes : 0;
        analysed_source->part_bytes = 0;
    }
    if (!piece.keep || !array.bytes) return array;
    array = keep(array);
    analysed_source->cache[CACHE_BYTES + ((char *)array.data - analysed_source->cache) / CACHE_UNIT] = array.kind;
    return array;
}

static Array take_reference(const uint32_t *record, uint32_t words)
{
    if (words != 3 || (uint64_t)record[1] * CACHE_UNIT + MAX(record[2], 1) > CACHE_BYTES)
        analyser_give_up("a reference points outside the cache");
    char *kinds = analysed_source->cache + CACHE_BYTES;
    Array array = {analysed_source->cache + (size_t)record[1] * CACHE_UNIT, record[2], .kind = kinds[record[1]]};
    analyser->array_counts[array.kind].cached_bytes += array.bytes;
    if (RECORD_OPCODE(*record) == OP_REF || !array.bytes) return array;
    analyser_spend(array.bytes / BYTES_COPIED_IN_A_STEP);
    array = keep(array);
    kinds[((char *)array.data - analysed_source->cache) / CACHE_UNIT] = array.kind;
    return array;
}

// The three latest arrays are kept, because a multi-draw's ranges come before its indices and formats.
static void walk(const uint32_t *at, const uint32_t *end)
{
    Array latest[CALL_ARRAYS] = {[2] = {analysed_source->last_array.data, analysed_source->last_array.bytes, 0, 0, 0}};
    bool has_arrays = latest[2].bytes;
    for (uint32_t words; at < end; at += words) {
        uint32_t opcode = RECORD_OPCODE(*at);
        words = RECORD_WORDS(*at);
        if (words - 1 >= (size_t)(end - at)) analyser_give_up("a record runs past the end of its chunk");
        if (analysed_source->in_snapshot && opcode != OP_wallEndSnapshot) { // it repeats what is known
            analyser->command_counts[OP_wallBeginSnapshot].bytes += 4 * words;
            continue;
        }
        analysed_source->pending_bytes += 4 * words;
        if (opcode >= OP_PART && opcode <= OP_RENEW) {
            const char *parts = analysed_source->parts.data;
            Array array = opcode <= OP_DATA ? take_piece(at, words) : take_reference(at, words);
            for (int i = 0; i < CALL_ARRAYS && parts != analysed_source->parts.data; i++)
                if (latest[i].data == parts) latest[i] = (Array){0};
            if (opcode != OP_PART) {
                latest[0] = latest[1];
                latest[1] = latest[2];
                latest[2] = array;
                has_arrays = true;
            }
            continue;
        }
        if (opcode >= OP_COUNT || words != analyser_commands[opcode].words)
            analyser_give_up("a record is of no known command");
        analyser->command_counts[opcode].calls++;
        analyser->command_counts[opcode].bytes += analysed_source->pending_bytes;
        analysed_source->pending_bytes = 0;
        analysed_source->in_snapshot = opcode == OP_wallBeginSnapshot;
        if (opcode == OP_wallRestart) analysed_source->cache_head = 0;
        take_call(opcode, at + 1, latest);
        if (has_arrays) {
            memset(latest, 0, sizeof latest);
            has_arrays = false;
        }
    }
    if (latest[2].data == analysed_source->last_array.data && latest[2].bytes) return;
    analysed_source->last_array.bytes = 0;
    analyser_spend(latest[2].bytes / BYTES_COPIED_IN_A_STEP);
    if (latest[2].bytes) buffer_append(&analysed_source->last_array, latest[2].data, latest[2].bytes);
}

Analyser *glwall_analyser(FindSamplersCallback *find_samplers)
{
    Analyser *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    self->find_samplers = find_samplers;
    self->frame = 1;
    return self;
}

const char *glwall_analyse(Analyser *self, uint32_t number, const uint32_t *records, size_t bytes, bool ends_frame)
{
    if (setjmp(escape)) return failure;
    analyser = self;
    self->events.bytes = self->steps = self->list_depth = 0;
    if (!(analysed_source = (Source *)map_get(&self->sources, number))) {
        if (self->sources.count == MOST_SOURCES) analyser_give_up("more than 64 processes draw at once");
        if (!(analysed_source = calloc(1, sizeof *analysed_source))) out_of_memory();
        map_set(&self->sources, number, (uintptr_t)analysed_source);
        // The arrays, and then a byte for each unit with the kind of the array that starts there.
        if (!(analysed_source->cache = calloc(1, CACHE_BYTES + CACHE_BYTES / CACHE_UNIT))) out_of_memory();
    }
    analysed_context = analysed_source->current;
    walk(records, records + bytes / 4);
    if (ends_frame) {
        pass_end();
        self->frame++;
    }
    return NULL;
}

const Event *glwall_events(const Analyser *self, size_t *count)
{
    *count = self->events.bytes / sizeof(Event);
    return (Event *)self->events.data;
}

const CommandCount *glwall_command_counts(const Analyser *self) { return self->command_counts; }
const ArrayCount *glwall_array_counts(const Analyser *self) { return self->array_counts; }

static void free_source(Analyser *self, Source *doomed)
{
    analyser = NULL;
    MAP_EACH(entry, &doomed->maps[CONTEXTS]) {
        Context *context = (Context *)entry->value;
        buffer_free(&context->steps);
        tracker_free_context(context->tracked);
    }
    MAP_EACH(entry, &doomed->maps[GROUPS]) tracker_free_group(*(TrackedGroup **)entry->value);
    for (int map = SHADERS; map <= LISTS; map++)
        MAP_EACH(entry, &doomed->maps[map]) buffer_free((Buffer *)entry->value);
    for (int map = 0; map < MAP_COUNT; map++) map_free(&doomed->maps[map]);
    for (size_t i = 0; i < doomed->owned.bytes / sizeof(void *); i++) free(((void **)doomed->owned.data)[i]);
    buffer_free(&doomed->owned);
    buffer_free(&doomed->parts);
    buffer_free(&doomed->last_array);
    self->owned_bytes -= doomed->owned_bytes;
    free(doomed->cache);
    free(doomed);
}

void glwall_end_source(Analyser *self, uint32_t number)
{
    Source *doomed = (Source *)map_remove(&self->sources, number);
    memset(self->written, 0, sizeof self->written); // they may be its own
    memset(self->drawables, 0, sizeof self->drawables);
    if (doomed) free_source(self, doomed);
}

void glwall_free_analyser(Analyser *self)
{
    MAP_EACH(entry, &self->sources) free_source(self, (Source *)entry->value);
    map_free(&self->sources);
    buffer_free(&self->events);
    free(self);
}
