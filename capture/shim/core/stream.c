// Moves records from each context's staging area into the ring, and turns arrays into records.
#include "capture/shim/core/core.h"
#include "capture/shim/core/hooks.h"

#include <pthread.h>

enum { LARGEST_STAGED_ARRAY = 8 << 10, LARGEST_RECORD_WORDS = 64 };

__thread ShimThread shim_thread;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Context *last_holder;
static GLuint context_in_ring;
static bool call_is_split; // the ring may end in arrays whose call is still staged

static struct {
    Buffer *retained; // where records go in place of the ring
    uint64_t calls;
    uint32_t *at, *end, words[LARGEST_RECORD_WORDS];
} direct;

static void *output(size_t bytes)
{
    void *room = UNLIKELY(direct.retained) ? buffer_extend(direct.retained, bytes) : NULL;
    return room ? room : ring_reserve(bytes); // without memory the ring is closed
}

static void write_words(const uint32_t *from, const uint32_t *to)
{
    if (to > from) memcpy(output(4 * (to - from)), from, 4 * (to - from));
}

static void flush_direct(void)
{
    write_words(direct.words, shim_thread.at);
    shim_thread.at = direct.words;
}

void stream_begin_direct(void)
{
    shim_thread.is_direct = true;
    direct.at = shim_thread.at;
    direct.end = shim_thread.end;
    direct.calls = shim_thread.calls;
    shim_thread.at = direct.words;
    shim_thread.end = direct.words + LARGEST_RECORD_WORDS;
}

void stream_end_direct(void)
{
    flush_direct();
    shim_thread.at = direct.at;
    shim_thread.end = direct.end;
    shim_thread.calls = direct.calls; // the program made none of these
    shim_thread.is_direct = false;
    direct.retained = NULL;
}

void stream_begin_retaining(Buffer *records)
{
    stream_begin_direct();
    direct.retained = records;
}

void stream_put_retained(const Buffer *records)
{
    flush_direct();
    const uint32_t *at = (const uint32_t *)records->data;
    const uint32_t *end = at + records->bytes / 4;
    for (; at < end; at += RECORD_WORDS(*at)) write_words(at, at + RECORD_WORDS(*at));
}

void stream_switch(const Context *context)
{
    if (context_in_ring == context->id) return;
    context_in_ring = context->id;
    record_wallSwitchContext(context->id);
}

// A program may not change mapped bytes that a pending call reads, so one search for its writes can serve every
// staged call, if what it finds goes first.
static void commit(Context *context, uint32_t *end, bool scan)
{
    scan = scan && context->group->watched_mappings && !call_is_split;
    if (end <= context->sent && !scan) return;
    if (context_in_ring != context->id || scan) {
        stream_begin_direct();
        stream_switch(context);
        if (scan) shim_hooks.send_mapped_writes(context->group);
        stream_end_direct();
    }
    write_words(context->sent, end);
    context->sent = MAX(context->sent, end);
}

static void commit_own(bool scan)
{
    Context *context = shim_thread.context;
    if (UNLIKELY(context->open_list)) shim_hooks.list_calls(context->staging);
    commit(context, shim_thread.at, scan);
    shim_thread.at = context->sent = context->ordered = context->staging;
    ring_count(shim_thread.calls - shim_thread.calls_counted, 0);
    shim_thread.calls_counted = shim_thread.calls;
}

void stream_lock(void)
{
    if (shim_thread.lock_depth++) return;
    pthread_mutex_lock(&mutex);
    if (UNLIKELY(last_holder != shim_thread.context)) {
        if (last_holder) commit(last_holder, last_holder->ordered, true);
        last_holder = shim_thread.context;
    }
}

void stream_unlock(void)
{
    if (shim_thread.lock_depth > 1) {
        shim_thread.lock_depth--;
        return;
    }
    if (UNLIKELY(call_is_split)) {
        commit_own(false);
        call_is_split = false;
    }
    if (shim_thread.context) shim_thread.context->ordered = shim_thread.at;
    cache_end_call();
    shim_thread.lock_depth = 0;
    pthread_mutex_unlock(&mutex);
}

static void publish_as(bool scan)
{
    stream_lock();
    if (shim_thread.context) commit_own(scan);
    stream_unlock();
}

void stream_publish(void) { publish_as(true); }
void stream_publish_unscanned(void) { publish_as(false); }

void stream_attach(Context *context)
{
    last_holder = shim_thread.context = context;
    if (context) context->sent = context->ordered = context->staging;
    shim_thread.at = context ? context->staging : NULL;
    shim_thread.end = context ? context->staging + STAGING_WORDS : NULL;
}

void stream_forget(Context *context)
{
    if (context_in_ring == context->id) context_in_ring = 0;
}

void stream_after_fork(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    shim_thread = (ShimThread){0};
    last_holder = NULL;
    context_in_ring = 0;
    call_is_split = false;
}

uint32_t *stream_make_room(uint32_t words)
{
    static __thread uint32_t discarded[LARGEST_RECORD_WORDS] __attribute__((tls_model("initial-exec")));
    if (shim_thread.lock_depth && shim_thread.is_direct) {
        flush_direct();
    } else if (shim_thread.context) {
        bool inside_call = shim_thread.lock_depth;
        stream_publish();
        if (inside_call) call_is_split = true;
    } else {
        shim_hooks.load_driver();
        return discarded;
    }
    shim_thread.at += words;
    return shim_thread.at - words;
}

static uint32_t *stage(uint32_t words)
{
    if (UNLIKELY(shim_thread.at + words > shim_thread.end)) return stream_make_room(words);
    shim_thread.at += words;
    return shim_thread.at - words;
}

static uint32_t piece_words(size_t bytes) { return 1 + WORDS(sizeof(Piece)) + WORDS(bytes); }

static void fill_piece(uint32_t *at, uint32_t opcode, Piece piece, const char *data)
{
    uint32_t words = piece_words(piece.bytes);
    at[words - 1] = 0;
    at[0] = RECORD_HEADER(opcode, words);
    memcpy(at + 1, &piece, sizeof piece);
    if (piece.bytes) memcpy(at + 1 + WORDS(sizeof piece), data, piece.bytes);
}

static void put_in_ring(const Array *array, Piece piece)
{
    if (shim_thread.is_direct) {
        flush_direct();
    } else {
        commit_own(true);
        if (context_in_ring != shim_thread.context->id) {
            stream_begin_direct();
            stream_switch(shim_thread.context);
            stream_end_direct();
        }
        call_is_split = true;
    }
    bool enters_cache = piece.keep;
    int64_t done = 0;
    do {
        piece.bytes = MIN(array->bytes - done, MAX_PIECE_BYTES);
        bool last = done + piece.bytes == array->bytes;
        piece.keep = enters_cache && last;
        fill_piece(output(4 * piece_words(piece.bytes)), last ? OP_DATA : OP_PART, piece,
                   (const char *)array->data + done);
        done += piece.bytes;
    } while (done < array->bytes);
}

void stream_put_array(const Array *array)
{
    if (!shim_thread.is_direct && UNLIKELY(shim_thread.context->open_list)) shim_hooks.list_array(*array);
    uint32_t position;
    CacheVerdict verdict = cache_find(array, &position);
    if (verdict == CACHE_HIT || verdict == CACHE_RENEW) {
        enum { REFERENCE_WORDS = 1 + WORDS(sizeof(Reference)) };
        uint32_t *at = stage(REFERENCE_WORDS);
        at[0] = RECORD_HEADER(verdict == CACHE_HIT ? OP_REF : OP_RENEW, REFERENCE_WORDS);
        *(Reference *)(at + 1) = (Reference){position, array->bytes};
        return ring_count(0, array->bytes);
    }
    Piece piece = {array->bytes, array->kind, array->element, array->component, verdict == CACHE_STORE};
    if (array->bytes > LARGEST_STAGED_ARRAY || shim_thread.is_direct) put_in_ring(array, piece);
    else fill_piece(stage(piece_words(array->bytes)), OP_DATA, piece, array->data);
}
