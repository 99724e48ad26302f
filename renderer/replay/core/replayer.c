// Walks the records of a chunk. Nothing in the stream is trusted.
#include "renderer/replay/core/core.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

enum { SLACK = 4096 };    // drivers read arrays in whole vectors
enum { COPY_SLACK = 64 }; // the same, for a copy of one array
enum { PREFETCH_WORDS = 256 };
enum { MOST_KEPT_PARTS = 64 << 20 };
enum { SMALL_CACHE_BYTES = 4 << 20 }; // this much of the cache has small pages, so that a small program stays small

Replayer *replayer;
Context *context;
Context no_context = {.compiling = (List *)&no_context};

static jmp_buf escape;
static const uint32_t *current_record, *chunk_end;
static char reason[512];

void core_reject(const char *format, ...)
{
    uint32_t opcode = current_record ? RECORD_OPCODE(*current_record) : 0;
    int length = opcode >= OP_FIRST_CALL && opcode < OP_COUNT
                     ? snprintf(reason, sizeof reason, "%s: ", core_opcode_names[opcode])
                     : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason + length, sizeof reason - length, format, arguments);
    va_end(arguments);
    longjmp(escape, 1);
}

void core_notice(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    replayer->view->host.notice(text);
}

// For a call that is ignored. Where the driver's limit is no higher than ours, GL itself refuses it at both ends.
void core_notice_past_limit(GLenum name, int ours, const char *what)
{
    if (driver_integer(name) > ours) core_notice("more than %d %s", ours, what);
}

bool core_ends_chunk(void) { return current_record + RECORD_WORDS(*current_record) == chunk_end; }

bool core_find_window_ahead(const Surface *surface, DrawableFormat *window)
{
    *window = (DrawableFormat){0};
    for (const uint32_t *at = current_record;
         at && at < chunk_end && RECORD_WORDS(*at) - 1 < (uint32_t)(chunk_end - at); at += RECORD_WORDS(*at)) {
        if (RECORD_OPCODE(*at) != OP_wallBindDrawable || RECORD_WORDS(*at) != WORDS_wallBindDrawable) continue;
        DrawableFormat format;
        memcpy(&format, at + 2, sizeof format); // after the drawable's number
        bool is_wanted = surface ? surface == (Surface *)map_get(&replayer->surfaces, at[1])
                                 : (int64_t)format.width * format.height > (int64_t)window->width * window->height;
        if (format.is_window && is_wanted) *window = format;
    }
    return window->is_window;
}

void out_of_memory(void) { core_reject("the node is out of memory"); }

void *core_allocate(size_t bytes)
{
    void *memory = calloc(1, MAX(bytes, 1));
    if (!memory) out_of_memory();
    return memory;
}

void *core_reserve(size_t bytes)
{
    void *memory =
        mmap(NULL, bytes + SLACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void core_push_array(const void *data, int64_t bytes)
{
    if (replayer->pending_count == MAX_PENDING) core_reject("too many arrays for one call");
    replayer->pending[replayer->pending_count++] = (Array){.data = data, .bytes = bytes};
}

const char *core_take_text(void)
{
    Array text = core_take_array();
    if (!text.bytes || ((const char *)text.data)[text.bytes - 1]) core_reject("a string has no end");
    return text.data;
}

// Memory that lasts until the next call has run.
static const void *owned(Buffer memory)
{
    buffer_append(&replayer->owned, &memory, sizeof memory);
    return memory.data;
}

// The next long array is put together in the last one's memory, which the processor may still have in its cache.
static void release_owned(void)
{
    for (Buffer *each = (Buffer *)replayer->owned.data; replayer->owned.bytes; replayer->owned.bytes -= sizeof *each) {
        if (!replayer->parts.data && each->capacity && each->capacity <= MOST_KEPT_PARTS)
            replayer->parts = (Buffer){.data = each->data, .capacity = each->capacity};
        else free(each->data);
        each++;
    }
}

static const void *keep(const void *data, uint64_t bytes)
{
    if (bytes > CACHE_LARGEST) core_reject("an array is too large for the cache");
    return memmove(replayer->cache + cache_place(&replayer->cache_head, bytes) * CACHE_UNIT % CACHE_BYTES, data, bytes);
}

static void take_piece(const uint32_t *record)
{
    Piece piece;
    uint32_t words = RECORD_WORDS(*record);
    uint32_t head = 1 + WORDS(sizeof piece);
    if (words < head) core_reject("a piece of an array is cut short");
    memcpy(&piece, record + 1, sizeof piece);
    if (WORDS((uint64_t)piece.bytes) != words - head) core_reject("a piece of an array has the wrong length");
    const void *data = record + head;
    int64_t bytes = piece.bytes;
    Buffer *parts = &replayer->parts;
    if (RECORD_OPCODE(*record) == OP_PART || parts->bytes) {
        if (parts->bytes + bytes > MAX_ARRAY_BYTES) core_reject("an array is larger than 4 GiB");
        buffer_append(parts, data, bytes);
        if (RECORD_OPCODE(*record) == OP_PART) return;
        bytes = parts->bytes;
        buffer_extend(parts, COPY_SLACK);
        data = owned(*parts);
        *parts = (Buffer){0};
    }
    core_push_array(piece.keep ? keep(data, bytes) : data, bytes);
}

static void take_reference(const uint32_t *record)
{
    Reference reference;
    if (RECORD_WORDS(*record) != 1 + WORDS(sizeof reference)) core_reject("a reference has the wrong length");
    memcpy(&reference, record + 1, sizeof reference);
    uint64_t start = (uint64_t)reference.position * CACHE_UNIT;
    if (start + reference.bytes > MIN(CACHE_BYTES, replayer->cache_head * CACHE_UNIT))
        core_reject("a reference points outside the cache");
    const char *data = replayer->cache + start;
    core_push_array(RECORD_OPCODE(*record) == OP_RENEW ? keep(data, reference.bytes) : data, reference.bytes);
}

static void take_other(const uint32_t *record)
{
    uint32_t opcode = RECORD_OPCODE(*record);
    if (replayer->skipping) return; // a snapshot's arrays stay out of the cache
    if (opcode == OP_REF || opcode == OP_RENEW) take_reference(record);
    else if (opcode == OP_PART || opcode == OP_DATA) take_piece(record);
    else core_reject("unknown opcode %u", opcode);
}

static void run_unusual(const uint32_t *record)
{
    uint32_t opcode = RECORD_OPCODE(*record);
    if (replayer->skipping && opcode != OP_wallEndSnapshot) return;
    if (opcode <= OP_wallPresent) core_opcodes[opcode].decode(record + 1);
    else if (context == &no_context) core_reject("no context is current");
    else if (!(context->lacks & PART_CONTEXT)) lists_compile_record(record);
    else if (snapshot_runs_without_state(opcode)) core_opcodes[opcode].decode(record + 1);
}

static __attribute__((noinline)) void run_checked(const uint32_t *record, const uint32_t *end)
{
    uint32_t opcode = RECORD_OPCODE(*record);
    uint32_t words = RECORD_WORDS(*record);
    if (words - 1 >= (uint32_t)(end - record)) core_reject("a record runs past the end of its chunk");
    if (opcode - OP_FIRST_CALL >= OP_COUNT - OP_FIRST_CALL) return take_other(record);
    if (words != core_opcodes[opcode].words)
        core_reject("the record has %u words, not %u", words, core_opcodes[opcode].words);
    if (context->compiling) run_unusual(record);
    else core_opcodes[opcode].decode(record + 1);
    replayer->pending_count = 0;
    if (replayer->owned.bytes) release_owned();
}

// Most records are whole calls with no array before them, outside any list. They take the short way.
static __attribute__((noinline)) void run(const uint32_t *at, const uint32_t *end)
{
    const Replayer *self = replayer;
    for (const uint32_t *next; at < end; at = next) {
        uint32_t opcode = RECORD_OPCODE(*at);
        uint32_t words = RECORD_WORDS(*at);
        const Opcode *known = &core_opcodes[opcode < OP_COUNT ? opcode : 0];
        current_record = at;
        next = at + words;
        __builtin_prefetch(at + PREFETCH_WORDS);
        if (UNLIKELY((known->words != words) | !words | (next > end) | self->pending_count |
                     (uintptr_t)context->compiling))
            run_checked(at, end);
        else known->decode(at + 1);
    }
}

// Arrays whose call comes in a later chunk must outlive this one.
static void detach_pending(const char *start, size_t bytes)
{
    for (Array *array = replayer->pending; array < replayer->pending + replayer->pending_count; array++)
        if ((uintptr_t)array->data - (uintptr_t)start <= bytes)
            array->data =
                owned((Buffer){.data = memcpy(core_allocate(array->bytes + COPY_SLACK), array->data, array->bytes)});
}

static void enter(Replayer *self)
{
    replayer = self;
    context = self->current;
    current_record = NULL;
}

const char *glwall_replay(Replayer *self, const void *records, size_t bytes, bool show)
{
    if (setjmp(escape)) return reason;
    enter(self);
    self->shows = show;
    if (bytes % 4 || bytes > MAX_CHUNK_BYTES) core_reject("a chunk of %zu bytes", bytes);
    if (context != &no_context) winsys_use_context(context->egl);
    HOOKS_CALL(begin_chunk);
    run(records, chunk_end = (const uint32_t *)records + bytes / 4);
    detach_pending(records, bytes);
    return NULL;
}

bool glwall_soften(View *view, uint64_t key)
{
    current_record = NULL;
    if (setjmp(escape)) return false;
    map_set(&view->softened, key, true);
    return true;
}

// Returns false without memory, on which the host ends the show.
static bool start(Replayer *self)
{
    if (setjmp(escape)) return false;
    enter(self);
    HOOKS_CALL(replayer_created);
    return true;
}

Replayer *glwall_replayer(View *view)
{
    Replayer *self = calloc(1, sizeof *self);
    char *cache = core_reserve(CACHE_BYTES);
    if (!self || !cache) {
        free(self);
        return NULL;
    }
    madvise(cache + SMALL_CACHE_BYTES, CACHE_BYTES - SMALL_CACHE_BYTES, MADV_HUGEPAGE);
    *self = (Replayer){.view = view, .current = &no_context, .cache = cache};
    return start(self) ? self : NULL;
}

void glwall_free_replayer(Replayer *self)
{
    if (setjmp(escape)) return;
    enter(self);
    contexts_free_all();
    HOOKS_CALL(replayer_freed);
    release_owned();
    buffer_free(&self->parts);
    buffer_free(&self->owned);
    buffer_free(&self->scratch);
    buffer_free(&self->ranges);
    munmap(self->cache, CACHE_BYTES + SLACK);
    free(self);
}
