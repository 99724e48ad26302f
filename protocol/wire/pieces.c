// Takes the pieces of blocks out of datagrams. Anyone may have sent those.
#include "protocol/wire/pieces.h"

#include <string.h>

enum { INDEX_MASK = (1 << JUMBO_SHIFT) - 1, LENGTH_MASK = (1 << (NUMBER_SHIFT - LENGTH_SHIFT)) - 1 };

typedef struct {
    const uint8_t *arrivals;
    const uint32_t *sizes;
    const PieceLimits *limits;
    uint32_t stride, count;
    uint32_t arrival, offset; // of the next datagram
} Reader;

typedef struct {
    uint64_t header;
    const uint8_t *data;
    uint32_t size, offset;
} FoundPiece;

// 0 if no genuine datagram has that header.
static uint32_t piece_size(uint64_t header, const PieceLimits *limits)
{
    const PieceLimits limit = limits[header >> JUMBO_SHIFT & 1];
    const uint32_t length = header >> LENGTH_SHIFT & LENGTH_MASK;
    const uint32_t start = (header & INDEX_MASK) * limit.piece_bytes;
    if (start >= length || length > limit.longest_block) return 0;
    return length - start < limit.piece_bytes ? length - start : limit.piece_bytes;
}

// The next datagram that could be genuine. After any other, the rest of its arrival is skipped.
static bool next_piece(Reader *reader, FoundPiece *piece)
{
    for (; reader->arrival < reader->count; reader->arrival++) {
        const uint32_t left = reader->sizes[reader->arrival] - reader->offset;
        if (left > HEADER_BYTES) {
            const uint8_t *datagram = reader->arrivals + (size_t)reader->arrival * reader->stride + reader->offset;
            memcpy(&piece->header, datagram, HEADER_BYTES);
            piece->data = datagram + HEADER_BYTES;
            piece->size = piece_size(piece->header, reader->limits);
            piece->offset = reader->offset;
            reader->offset += HEADER_BYTES + piece->size;
            if (piece->size && piece->size <= left - HEADER_BYTES) return true;
        }
        reader->offset = 0;
    }
    return false;
}

uint32_t glwall_find_runs(const uint8_t *arrivals, uint32_t stride, const uint32_t *sizes, uint32_t count,
                          const PieceLimits *limits, PieceRun *runs)
{
    Reader reader = {arrivals, sizes, limits, stride, count, 0, 0};
    PieceRun *run = NULL;
    uint32_t run_count = 0;
    for (FoundPiece piece; next_piece(&reader, &piece);) {
        if (!run || !(piece.header & INDEX_MASK) || piece.header != run->header + run->count) {
            if (run_count == MOST_RUNS) break;
            const uint32_t start = run ? run->end : 0;
            run = &runs[run_count++];
            *run = (PieceRun){piece.header, 0, start, start, reader.arrival, piece.offset, 0};
        }
        run->count++;
        run->end += piece.size;
    }
    return run_count;
}

void glwall_copy_runs(const uint8_t *arrivals, uint32_t stride, const uint32_t *sizes, uint32_t count,
                      const PieceLimits *limits, const PieceRun *runs, uint32_t first, uint32_t last, uint8_t *pieces)
{
    if (first >= last) return;
    Reader reader = {arrivals, sizes, limits, stride, count, runs[first].arrival, runs[first].offset};
    FoundPiece piece;
    for (uint32_t at = runs[first].start; at < runs[last - 1].end && next_piece(&reader, &piece); at += piece.size)
        memcpy(pieces + at, piece.data, piece.size);
}
