// What the parts of the frame diff share. docs/compression.md describes the format.
#pragma once

#include "protocol/codec/api.h"

#include <string.h>

enum {
    MAX_CHUNK_WORDS = MAX_CHUNK_BYTES / 4,
    FRAME_WORDS = (32 << 20) / 4, // of a frame's calls that the next frame can refer to
    RING_WORDS = (64 << 20) / 4,  // of recent arrays; less is used while frames are small
    PROCESS_SLOTS = 4,            // that can each be in the middle of a frame
    WINDOW_SLOTS = 8,             // whose last frames are kept
    RECENT_ARRAYS = 1 << 14,      // that can serve as a partner
    ARRAY_HEADER_WORDS = 1 + sizeof(Piece) / 4,
    SMALLEST_ARRAY = CACHE_SMALLEST, // smaller ones repeat from frame to frame, so they stay among the calls
};

// A chunk is taken apart into lanes, each of which holds like data.
enum {
    LANE_ARRAYS, // words of arrays that nothing predicts; first, so that they can be written in their place
    LANE_CALL_STEPS,
    LANE_ARRAY_STEPS,
    LANE_CALLS,        // words that the last frame does not predict
    LANE_CALL_CHANGES, // differences from the last frame's words
    LANE_WORDS,        // residuals of 32-bit numbers
    LANE_SHORTS,
    LANE_BYTES,
    LANE_COLOURS,      // residuals of four bytes
    LANE_ECHOES,       // a bit for each word: it needs a residual
    LANE_MOTION_FORMS, // the rest are for moving rows
    LANE_MOTION_NIBBLES,
    LANE_MOTION_BYTES,
    LANE_MOTION_SHORTS,
    LANE_MOTION_WORDS,
    LANE_ESCAPES,
    LANE_MOTION_FRESH,
    LANE_COUNT,
};

// The encoder writes at `at`, and ignores `end`: a lane has room for the worst chunk. The decoder reads up to `end`.
typedef struct {
    uint8_t *at, *end;
    bool overrun;
} Lane;

// The calls of this frame and the last.
typedef struct {
    uint32_t *current, *previous;
    uint32_t current_words, previous_words;
    uint32_t cursor; // where in `previous` the next word is expected
} FrameCalls;

typedef struct {
    uint32_t start, words;
} ArrayExtent;

enum { ECHO_BITS = 12 };

// Recent arrays, in a ring.
typedef struct {
    uint32_t ring[RING_WORDS];
    ArrayExtent recent[RECENT_ARRAYS];
    uint32_t head, count;
    uint32_t lap; // words of the ring in use
    uint32_t last_partner;
    uint32_t notes[1 << ECHO_BITS]; // what words of partners have lately become, by their hashes
} RecentArrays;

enum { CALL_INDEX_BITS = 17, ANCHOR_BITS = 14, SHAPE_BITS = 12 };

// The encoder's indexes. They only suggest: every match is verified, so stale entries do no harm.
typedef struct {
    uint32_t positions[1 << CALL_INDEX_BITS];
    unsigned bits; // in use; 0 until this frame first needs the index
} CallIndex;

typedef struct {
    uint32_t anchors[1 << ANCHOR_BITS];
    uint32_t newest[1 << SHAPE_BITS]; // array of each shape
    struct {
        uint32_t shape, older;
    } chain[RECENT_ARRAYS];
    uint8_t barren[RECENT_ARRAYS]; // for how many generations of partners little has been copied
    uint32_t frame_length;         // how many arrays ago the window's last frame was at this place
} ArrayIndex;

// The histories that a chunk uses. A frame's window is not known until its last chunk, so `reference` may be a guess.
typedef struct {
    unsigned process;   // whose frame it continues
    unsigned reference; // the window whose last frame it is compared with
    unsigned window;    // the one that keeps the frame, if it ends here
} Slots;

typedef struct {
    uint64_t origin, used_at;
} SlotOwner;

// The encoder's record of who has which slot.
typedef struct {
    SlotOwner processes[PROCESS_SLOTS], windows[WINDOW_SLOTS];
    uint8_t last_window[PROCESS_SLOTS]; // that each process presented
    uint8_t next_window[WINDOW_SLOTS];  // that followed each, the last time
    uint64_t clock;
} SlotOwners;

// How the numbers of an array are predicted. With both flags, the neighbour's change since the partner is the guess.
enum { FROM_NEIGHBOUR = 1, FROM_PARTNER = 2, PREDICTOR_COUNT = 4 };
enum { AS_MOVING_ROWS = PREDICTOR_COUNT }; // in place of a predictor

typedef struct MotionHistory MotionHistory;

typedef struct {
    unsigned width;  // bytes in a number
    unsigned stride; // bytes back to the neighbour; 0 if it is not used
    uint32_t words;
} NumberRow;

typedef struct {
    unsigned lane;   // which also gives the width of a number
    unsigned stride; // bytes back to the neighbour; 0 if there is none
} ArrayLayout;

// delta_slots.c
Slots delta_choose_slots(SlotOwners *owners, uint64_t origin, bool ends_frame);

// delta_calls.c: the words to code, or to fill in, lie at the end of the current frame.
void delta_encode_calls(FrameCalls *frames, CallIndex *index, uint32_t words, Lane *lanes);
void delta_encode_repeats(FrameCalls *frames, uint32_t words, Lane *lanes);
bool delta_decode_calls(FrameCalls *frames, uint32_t words, Lane *lanes);

// delta_arrays.c
void delta_encode_array(RecentArrays *arrays, ArrayIndex *index, MotionHistory *motion, Piece piece,
                        const uint32_t *data, Lane *lanes);
bool delta_decode_array(RecentArrays *arrays, MotionHistory *motion, Piece piece, uint32_t *data, Lane *lanes);

// delta_predict.c: `from` and `to` count words of `array`.
ArrayLayout predict_layout(Piece piece);
void predict_sample_costs(ArrayLayout layout, const uint32_t *array, const uint32_t *partner, uint32_t words,
                          unsigned costs[PREDICTOR_COUNT]);
void predict_write_residuals(ArrayLayout layout, unsigned predictor, const uint32_t *array, const uint32_t *partner,
                             uint32_t from, uint32_t to, Lane *lanes);
bool predict_read_residuals(ArrayLayout layout, unsigned predictor, uint32_t *array, const uint32_t *partner,
                            uint32_t from, uint32_t to, Lane *lanes);

// The same for a prediction that is given. These also take numbers of eight bytes.
void predict_subtract(NumberRow row, void *codes, const void *values, const void *prediction);
void predict_add(NumberRow row, void *values, const void *codes, const void *prediction);

// delta_echoes.c: these take the place of predict_write_residuals and predict_read_residuals.
void echoes_write(RecentArrays *arrays, ArrayLayout layout, unsigned predictor, const uint32_t *array,
                  const uint32_t *partner, uint32_t from, uint32_t to, Lane *lanes);
bool echoes_read(RecentArrays *arrays, ArrayLayout layout, unsigned predictor, uint32_t *array, const uint32_t *partner,
                 uint32_t from, uint32_t to, Lane *lanes);

// delta_planes.c: gathers the first bytes of all items, then the second bytes, and so on. `width` is 2 or 4,
// or also 1 for splitting.
void planes_split(uint8_t *restrict planes, const uint8_t *restrict items, size_t bytes, unsigned width);
void planes_join(uint8_t *restrict items, const uint8_t *restrict planes, size_t bytes, unsigned width);

// The compiler maps these to SSE2 or NEON.
typedef uint32_t Words4 __attribute__((vector_size(16), aligned(1)));
typedef int32_t Ints4 __attribute__((vector_size(16)));
typedef float Floats4 __attribute__((vector_size(16)));
typedef uint64_t Longs2 __attribute__((vector_size(16), aligned(1)));
typedef uint64_t WordPair __attribute__((aligned(4)));

static inline bool vector_any_set(Words4 vector) { return ((Longs2)vector)[0] | ((Longs2)vector)[1]; }
static inline uint32_t vector_sum(Words4 vector) { return vector[0] + vector[1] + vector[2] + vector[3]; }
static inline uint32_t min_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }

// Small differences of either sign become small numbers.
static inline uint32_t zigzag(uint32_t difference) { return difference << 1 ^ -(difference >> 31); }
static inline uint32_t unzigzag(uint32_t code) { return code >> 1 ^ -(code & 1); }

static inline uint32_t equal_words(const uint32_t *a, const uint32_t *b, uint32_t limit)
{
    uint32_t count = 0;
    for (; count + 8 <= limit; count += 8) {
        const Words4 *left = (const Words4 *)(a + count), *right = (const Words4 *)(b + count);
        if (vector_any_set((left[0] ^ right[0]) | (left[1] ^ right[1]))) break;
    }
    while (count < limit && a[count] == b[count]) count++;
    return count;
}

static inline void lane_put_number(Lane *lane, uint32_t number)
{
    uint8_t *at = lane->at;
    for (; number >= 0x80; number >>= 7) *at++ = number | 0x80;
    *at++ = number;
    lane->at = at;
}

static inline uint32_t lane_get_number(Lane *lane)
{
    uint32_t number = 0;
    for (unsigned shift = 0; shift < 32 && lane->at < lane->end; shift += 7) {
        uint8_t byte = *lane->at++;
        number |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    lane->overrun = true;
    return 0;
}

// Only a lane of several planes is aligned, to the width of its items.
static inline void *lane_put(Lane *lane, size_t bytes)
{
    lane->at += bytes;
    return lane->at - bytes;
}

// Returns NULL if the lane holds fewer.
static inline void *lane_get(Lane *lane, size_t bytes)
{
    return bytes <= (size_t)(lane->end - lane->at) ? lane_put(lane, bytes) : NULL;
}

static inline void *lane_put_words(Lane *lane, uint32_t words) { return lane_put(lane, (size_t)words * 4); }
static inline void *lane_get_words(Lane *lane, uint32_t words) { return lane_get(lane, (size_t)words * 4); }
