// What the parts of the coder for moving arrays share. docs/compression.md describes the method and the format.
#pragma once

#include "protocol/codec/delta.h"

enum {
    MAX_PIECE_WORDS = MAX_PIECE_BYTES / 4,
    SMALLEST_MOVING_WORDS = 2048, // below which the search costs more than it can save
    LONGEST_ROW = 63,             // in words; a hint has only a byte
    DEEPEST = 3,                  // earlier values of a number that a prediction can use
    BLOCK_ROWS = 128,
    WORDS_PER_RUN = 8, // at the least, on average
    REMEMBERED_PIECES = 1024,
};

// Rows that were also in an earlier array. `at` counts words from the array's start, `source` from the ring's.
typedef struct {
    uint32_t at, source, words;
} RowRun;

// The words between runs are fresh.
typedef struct {
    RowRun *runs;
    uint32_t count, words;
} Matching;

typedef enum { FIELD_WORD, FIELD_SHORTS, FIELD_BYTES, FIELD_FLOAT, FIELD_DOUBLE, FIELD_TYPES } FieldType;

// How one column of the rows, or two for a double, is predicted.
typedef struct {
    FieldType type;
    unsigned depth;      // earlier values used
    bool with_neighbour; // the row before is expected to be off by as much
    double factors[2];   // for floats and doubles: of the last change, and of how that differed from the one before
} Field;

typedef struct {
    unsigned stride; // in words
    unsigned lead;   // 1 if the array begins with the second half of a double
    unsigned field_count;
    Field fields[LONGEST_ROW];
} RowModel;

// One field of some rows.
typedef union {
    uint32_t words[2 * BLOCK_ROWS];
    uint64_t longs[BLOCK_ROWS];
} __attribute__((aligned(32))) Column;

// The array in hand, which lies in the ring, and the past.
typedef struct {
    ArrayExtent extent;
    const uint32_t *words;
    const uint32_t *past[DEEPEST]; // the ring; what each of its words was the time before; and before that
} MovingArray;

typedef struct {
    ArrayExtent extent;
    uint8_t kind, element, process;
    bool has_paid;
} LargePiece;

// Only `earlier` is part of the format. The rest is scratch space, and what the encoder needs for its search.
struct MotionHistory {
    uint32_t earlier[DEEPEST - 1][RING_WORDS];
    uint32_t oldest[MAX_PIECE_WORDS];
    RowRun runs[MAX_PIECE_WORDS / WORDS_PER_RUN];
    LargePiece pieces[REMEMBERED_PIECES];
    uint32_t piece_count;
    uint32_t frame_pieces;             // how many pieces ago the window's last frame was at this place
    unsigned process;                  // of the chunk in hand
    uint32_t cursors[PROCESS_SLOTS];   // where in the ring each one's last run ended
    uint32_t distances[PROCESS_SLOTS]; // how far back each one's longest run was, the last time that it paid
    int32_t debt;                      // effort spent on pieces that did not pay, and not yet made up for
    bool has_huge_pages;               // `earlier` has
};

// Where in the ring the array's rows may be.
typedef struct {
    uint32_t starts[8]; // for its first word, the likeliest first
    unsigned start_count;
    unsigned nearest; // the one to search around if none fits
    uint32_t gaps[2]; // between pieces that follow each other in the source but not in the ring; 0 for none
    uint32_t radius;  // how far from the likeliest start it is worth scanning
} Leads;

// motion.c: the array has been placed in the ring. The encoder writes nothing, and returns false, unless it pays.
bool motion_encode(MotionHistory *history, RecentArrays *arrays, Piece piece, ArrayExtent extent, Lane *lanes);
bool motion_decode(MotionHistory *history, RecentArrays *arrays, ArrayExtent extent, Lane *lanes);

// strides.c: returns words in a row.
unsigned motion_find_stride(Piece piece, const uint32_t *words, uint32_t count);

// matching.c: `matching` comes empty, with room for a run in WORDS_PER_RUN. Returns the best of the leads' starts,
// and adds its work to `effort`, in units of about a nanosecond.
uint32_t motion_match(const MovingArray *array, unsigned stride, const Leads *leads, uint32_t *effort,
                      Matching *matching);

// fitting.c: fills in all of the model but its stride. The costs are estimates, in bits for the whole array.
typedef struct {
    uint32_t predicted, plain; // the latter if the past is not used
    bool is_still;             // hardly anything has changed or moved
} MotionCosts;
MotionCosts motion_fit(const MovingArray *array, const Matching *matching, RowModel *model);

// extrapolation.c: replaces `past[0]` by the prediction, which is the same on every machine.
void motion_predict(const Field *field, Column past[DEEPEST], unsigned rows);
bool motion_factor_is_safe(double factor);

// residuals.c: these read the array's rows from `words`, or write them there. `past` is laid out like `words`.
void motion_write_residuals(const RowModel *model, const uint32_t *words, const uint32_t *const past[DEEPEST],
                            uint32_t count, Lane *lanes);
bool motion_read_residuals(const RowModel *model, uint32_t *words, const uint32_t *const past[DEEPEST], uint32_t count,
                           Lane *lanes);

static inline unsigned field_words(const Field *field) { return field->type == FIELD_DOUBLE ? 2 : 1; }

static inline unsigned field_number_bytes(const Field *field)
{
    return field->type == FIELD_BYTES ? 1 : field->type == FIELD_SHORTS ? 2 : 4 * field_words(field);
}

// Colours, counts and the low halves of doubles seldom pass for floats of a likely size.
static inline bool looks_like_float(uint32_t word)
{
    const unsigned exponent = word >> 23 & 0xff;
    return word << 1 == 0 || (exponent > 127 - 50 && exponent < 127 + 80);
}

// How many words from `source` on can be used for the array, which has overwritten its own place.
static inline uint32_t motion_reach(ArrayExtent extent, uint32_t source)
{
    if (source < extent.start) return extent.start - source;
    return source >= extent.start + extent.words && source < RING_WORDS ? RING_WORDS - source : 0;
}
