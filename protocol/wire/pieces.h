// The interface of pieces.c. protocol/wire/datagrams.py describes datagrams, and makes them.
#pragma once

#include "glapi/runtime/gl_types.h"

// A header holds, from its lowest bit: the piece's index, whether it is jumbo, the block's length, the block's number.
enum { HEADER_BYTES = 8, JUMBO_SHIFT = 7, LENGTH_SHIFT = 8, NUMBER_SHIFT = 28 };

enum { MOST_RUNS = 4096 }; // only a flood has more, and the rest of it is lost

// Functions take two, plain and then jumbo. Both numbers are 0 for a kind of datagram that the show lacks.
typedef struct {
    uint32_t piece_bytes, longest_block;
} PieceLimits;

// Consecutive pieces of one block.
typedef struct {
    uint64_t header; // of the first
    uint32_t count;
    uint32_t start, end;      // of its bytes, once those of all runs lie end to end
    uint32_t arrival, offset; // where the first one's datagram is
    uint32_t unused;
} PieceRun;

// An arrival is one datagram, or several that GRO has joined. Each begins `stride` bytes after the last, and is no
// longer than that. Returns how many `runs` they make.
EXPORT uint32_t glwall_find_runs(const uint8_t *arrivals, uint32_t stride, const uint32_t *sizes, uint32_t count,
                                 const PieceLimits *limits, PieceRun *runs);
// Copies the runs from `first` up to `last` to their places in `pieces`, without headers. The rest is as it was given.
EXPORT void glwall_copy_runs(const uint8_t *arrivals, uint32_t stride, const uint32_t *sizes, uint32_t count,
                             const PieceLimits *limits, const PieceRun *runs, uint32_t first, uint32_t last,
                             uint8_t *pieces);
