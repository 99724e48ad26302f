// The frame diff's entry points: takes a chunk apart into lanes, and puts it together again. delta.py calls them.
#include <sys/mman.h>

#include "protocol/codec/motion/motion.h"

// Lanes hold each word of a chunk at most once, and steps come to less than the words that they describe.
enum { LANE_BYTES_EACH = MAX_CHUNK_BYTES + 64 };

_Static_assert(5 * (4 + LANE_COUNT) < 0x80, "the trailer's length is one byte");
_Static_assert(MAX_SECTIONS == 4 * LANE_COUNT, "a lane has up to four planes");

// Bytes in an item of each lane, which is also its number of planes.
static const uint8_t lane_widths[LANE_COUNT] = {
    [LANE_CALL_STEPS] = 1,   [LANE_ARRAY_STEPS] = 1,   [LANE_CALLS] = 1,        [LANE_CALL_CHANGES] = 4,
    [LANE_ARRAYS] = 1,       [LANE_WORDS] = 4,         [LANE_SHORTS] = 2,       [LANE_BYTES] = 1,
    [LANE_COLOURS] = 4,      [LANE_ECHOES] = 1,        [LANE_MOTION_FORMS] = 1, [LANE_MOTION_NIBBLES] = 1,
    [LANE_MOTION_BYTES] = 1, [LANE_MOTION_SHORTS] = 2, [LANE_MOTION_WORDS] = 4, [LANE_ESCAPES] = 4,
    [LANE_MOTION_FRESH] = 4,
};

// A process's frame so far.
typedef struct {
    uint32_t *calls;
    uint32_t words, cursor;
    unsigned reference;
    uint32_t first_array, first_piece;
} OpenFrame;

// A window's last frame.
typedef struct {
    uint32_t *calls;
    uint32_t words;
    uint32_t first_array, first_piece; // the latter in its last frame that had large pieces
} KeptFrame;

// One end of a stream. It is large, but only the pages that a show touches take memory.
struct DeltaHistory {
    FrameCalls frames; // of the chunk in hand
    OpenFrame processes[PROCESS_SLOTS];
    KeptFrame windows[WINDOW_SLOTS];
    uint64_t array_words[2]; // in this frame and the last, whichever their windows
    SlotOwners owners;
    unsigned indexed_window;
    CallIndex call_index;
    ArrayIndex array_index;
    RecentArrays arrays;
    MotionHistory motion;
    uint32_t frame_words[PROCESS_SLOTS + WINDOW_SLOTS][FRAME_WORDS + MAX_CHUNK_WORDS];
    uint32_t lane_words[LANE_COUNT][LANE_BYTES_EACH / 4];
};

static void start_history(DeltaHistory *zeroed)
{
    for (unsigned i = 0; i < PROCESS_SLOTS; i++) zeroed->processes[i].calls = zeroed->frame_words[i];
    for (unsigned i = 0; i < WINDOW_SLOTS; i++) zeroed->windows[i].calls = zeroed->frame_words[PROCESS_SLOTS + i];
    zeroed->arrays.lap = RING_WORDS / 8;
}

DeltaHistory *glwall_delta_open(void)
{
    DeltaHistory *history =
        mmap(NULL, sizeof *history, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (history == MAP_FAILED) return NULL;
    // The ring and indexes are visited at random.
    madvise(history, offsetof(DeltaHistory, motion), MADV_HUGEPAGE);
    start_history(history);
    return history;
}

void glwall_delta_close(DeltaHistory *history) { munmap(history, sizeof *history); }

static void begin_chunk(DeltaHistory *history, Slots slots)
{
    OpenFrame *open = &history->processes[slots.process];
    const KeptFrame *kept = &history->windows[slots.reference];
    if (!open->words) {
        open->first_array = history->arrays.count;
        open->first_piece = history->motion.piece_count;
    }
    const uint32_t cursor = open->reference == slots.reference ? open->cursor : open->words;
    open->reference = slots.reference;
    history->frames = (FrameCalls){open->calls, kept->calls, open->words, kept->words, min_u32(cursor, kept->words)};

    if (history->indexed_window != slots.reference) history->call_index.bits = 0;
    history->indexed_window = slots.reference;
    history->array_index.frame_length = open->first_array - kept->first_array;
    history->motion.frame_pieces = open->first_piece - kept->first_piece;
    history->motion.process = slots.process;
}

static void end_chunk(DeltaHistory *history, Slots slots, uint32_t call_words, uint32_t array_words, bool ends_frame)
{
    OpenFrame *open = &history->processes[slots.process];
    open->words = min_u32(open->words + call_words, FRAME_WORDS);
    open->cursor = history->frames.cursor;
    history->array_words[0] += array_words;
    // Small frames touch little memory. Each window's last frame should fit.
    history->arrays.lap = MAX(history->arrays.lap, MIN(WINDOW_SLOTS * history->array_words[0], RING_WORDS / 2));
    if (!ends_frame) return;

    KeptFrame *kept = &history->windows[slots.window];
    uint32_t *spare = kept->calls;
    const uint32_t first_piece =
        open->first_piece == history->motion.piece_count ? kept->first_piece : open->first_piece;
    *kept = (KeptFrame){open->calls, open->words, open->first_array, first_piece};
    *open = (OpenFrame){.calls = spare};
    history->call_index.bits = 0;

    // One large frame is only a program loading.
    if (MIN(history->array_words[0], history->array_words[1]) > RING_WORDS / 8) history->arrays.lap = RING_WORDS;
    history->array_words[1] = history->array_words[0];
    history->array_words[0] = 0;
}

static inline uint32_t number_of_slots(Slots slots)
{
    return slots.process + PROCESS_SLOTS * (slots.reference + WINDOW_SLOTS * slots.window);
}

static inline Slots slots_of_number(uint32_t number)
{
    return (Slots){number % PROCESS_SLOTS, number / PROCESS_SLOTS % WINDOW_SLOTS,
                   number / PROCESS_SLOTS / WINDOW_SLOTS};
}

static inline Piece piece_of(const uint32_t *record)
{
    Piece piece;
    memcpy(&piece, record + 1, sizeof piece);
    return piece;
}

static inline Words4 like_array_headers(const uint32_t *words)
{
    _Static_assert(OP_DATA == OP_PART + 1, "one comparison finds both");
    const Words4 block = *(const Words4 *)words;
    return (Words4)(((block - OP_PART) & 0xfffe) == 0) & block >> 16;
}

static inline bool is_array(const uint32_t *record, uint32_t room)
{
    const uint32_t length = RECORD_WORDS(record[0]), bytes = record[1];
    return RECORD_OPCODE(record[0]) - OP_PART <= 1 && length == ARRAY_HEADER_WORDS + WORDS(bytes) &&
           bytes >= SMALLEST_ARRAY && bytes <= MAX_PIECE_BYTES && length <= room;
}

// Finds the next array by its header's look, which is far quicker than walking from record to record. An argument
// that looks the same does no harm: both ends take it for an array. `room` is what is left of the whole chunk.
VECTORISED static uint32_t words_before_array(const uint32_t *words, uint32_t count, uint32_t room)
{
    uint32_t at = 0;
    for (; at + 16 + ARRAY_HEADER_WORDS <= count; at += 16) {
        const uint32_t *block = words + at;
        if (!vector_any_set(like_array_headers(block) | like_array_headers(block + 4) | like_array_headers(block + 8) |
                            like_array_headers(block + 12)))
            continue;
        Words4 places = {0};
#pragma GCC unroll 4
        for (unsigned i = 0; i < 16; i += 4)
            places |= (Words4)(like_array_headers(block + i) != 0) & (Words4){1, 2, 4, 8} << i;
        for (uint32_t hits = places[0] | places[1] | places[2] | places[3]; hits; hits &= hits - 1) {
            uint32_t hit = at + __builtin_ctz(hits);
            if (is_array(words + hit, room - hit)) return hit;
        }
    }
    for (; at + ARRAY_HEADER_WORDS <= count; at++)
        if (is_array(words + at, room - at)) return at;
    return count;
}

// Codes the chunk's arrays and appends the rest to the current frame. Returns the words appended.
static uint32_t split_arrays(DeltaHistory *history, const uint32_t *chunk, uint32_t words, Lane *lanes)
{
    uint32_t *calls = history->frames.current + history->frames.current_words, call_words = 0;
    while (words) {
        uint32_t before = words_before_array(chunk, words, words);
        uint32_t kept = before == words ? words : before + ARRAY_HEADER_WORDS, taken = kept;
        memcpy(calls + call_words, chunk, (size_t)kept * 4);
        if (before < words) {
            Piece piece = piece_of(calls + call_words + before);
            delta_encode_array(&history->arrays, &history->array_index, &history->motion, piece, chunk + kept, lanes);
            taken += WORDS(piece.bytes);
        }
        call_words += kept;
        chunk += taken;
        words -= taken;
    }
    return call_words;
}

static bool join_arrays(DeltaHistory *history, uint32_t *chunk, uint32_t words, uint32_t call_words, Lane *lanes)
{
    const uint32_t *calls = history->frames.current + history->frames.current_words;
    while (words > call_words) {
        uint32_t before = words_before_array(calls, call_words, words), kept = before + ARRAY_HEADER_WORDS;
        if (before == call_words) return false;
        Piece piece = piece_of(calls + before);
        memcpy(chunk, calls, (size_t)kept * 4);
        if (!delta_decode_array(&history->arrays, &history->motion, piece, chunk + kept, lanes)) return false;
        calls += kept;
        call_words -= kept;
        chunk += kept + WORDS(piece.bytes);
        words -= kept + WORDS(piece.bytes);
    }
    memcpy(chunk, calls, (size_t)words * 4);
    return words == call_words;
}

uint32_t glwall_delta_encode(DeltaHistory *history, const uint32_t *chunk, uint32_t words, uint64_t origin,
                             bool repeats_only, bool ends_frame, uint8_t *diff, DeltaSection *sections)
{
    uint8_t *starts[LANE_COUNT];
    Lane lanes[LANE_COUNT];
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        starts[i] = i == LANE_ARRAYS ? diff : (uint8_t *)history->lane_words[i];
        lanes[i] = (Lane){.at = starts[i]};
    }

    const Slots slots = delta_choose_slots(&history->owners, origin, ends_frame);
    begin_chunk(history, slots);
    FrameCalls *frames = &history->frames;
    uint32_t call_words = words;
    if (repeats_only) {
        if (words) memcpy(frames->current + frames->current_words, chunk, (size_t)words * 4);
        delta_encode_repeats(frames, words, lanes);
    } else {
        call_words = split_arrays(history, chunk, words, lanes);
        delta_encode_calls(frames, &history->call_index, call_words, lanes);
    }
    end_chunk(history, slots, call_words, words - call_words, ends_frame);

    Lane out = {.at = diff};
    uint32_t used = 0, count = 0;
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        const size_t size = lanes[i].at - starts[i];
        if (!size) continue;
        used |= 1 << i;
        if (i != LANE_ARRAYS) planes_split(out.at, starts[i], size, lane_widths[i]);
        for (unsigned plane = 0; plane < lane_widths[i]; plane++) {
            out.at += size / lane_widths[i];
            sections[count++] = (DeltaSection){4 * i + plane, out.at - diff};
        }
    }

    const uint8_t *trailer = out.at;
    lane_put_number(&out, used << 1 | ends_frame);
    lane_put_number(&out, number_of_slots(slots));
    lane_put_number(&out, call_words);
    lane_put_number(&out, words - call_words);
    for (unsigned i = 0; i < LANE_COUNT; i++)
        if (used >> i & 1) lane_put_number(&out, lanes[i].at - starts[i]);
    lane_put_number(&out, out.at - trailer);
    if (!count) sections[count++].kind = 0;
    sections[count - 1].end = out.at - diff;
    return count;
}

// Lanes of one plane are read where they lie.
static bool read_lanes(DeltaHistory *history, Lane body, Lane *trailer, uint32_t used, Lane *lanes)
{
    for (unsigned i = 0; i < LANE_COUNT; i++) {
        const uint32_t size = used >> i & 1 ? lane_get_number(trailer) : 0;
        if (size > LANE_BYTES_EACH || size > body.end - body.at || size % lane_widths[i]) return false;
        uint8_t *start = lane_widths[i] == 1 ? body.at : (uint8_t *)history->lane_words[i];
        if (start != body.at) planes_join(start, body.at, size, lane_widths[i]);
        lanes[i] = (Lane){start, start + size, false};
        body.at += size;
    }
    return !trailer->overrun && trailer->at == trailer->end && body.at == body.end && used >> LANE_COUNT == 0;
}

int32_t glwall_delta_decode(DeltaHistory *history, const uint8_t *diff, uint32_t bytes, uint32_t *chunk)
{
    if (!bytes || diff[bytes - 1] >= bytes) return -1;
    uint8_t *last = (uint8_t *)diff + bytes - 1;
    const Lane body = {(uint8_t *)diff, last - *last, false};
    Lane trailer = {body.end, last, false}, lanes[LANE_COUNT];
    const uint32_t flags = lane_get_number(&trailer);
    const Slots slots = slots_of_number(lane_get_number(&trailer));
    const uint32_t call_words = lane_get_number(&trailer);
    const uint32_t array_words = lane_get_number(&trailer);
    if (slots.window >= WINDOW_SLOTS || call_words > MAX_CHUNK_WORDS || array_words > MAX_CHUNK_WORDS - call_words)
        return -1;
    if (!read_lanes(history, body, &trailer, flags >> 1, lanes)) return -1;

    begin_chunk(history, slots);
    if (!delta_decode_calls(&history->frames, call_words, lanes)) return -1;
    if (!join_arrays(history, chunk, call_words + array_words, call_words, lanes)) return -1;
    for (unsigned i = 0; i < LANE_COUNT; i++)
        if (lanes[i].overrun || lanes[i].at != lanes[i].end) return -1;
    end_chunk(history, slots, call_words, array_words, flags & 1);
    return (call_words + array_words) * 4;
}
