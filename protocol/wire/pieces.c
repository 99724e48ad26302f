// Takes the pieces of blocks out of datagrams. Anyone may have sent those.
#include "protocol/wire/pieces.h"

#include <string.h>

enum { INDEX_MASK = (1 << JUMBO_SHIFT) - 1, LENGTH_MASK = (1 << (NUMBER_SHIFT - LENGTH_SHIFT)) - 1 };

// 0 if no genuine datagram has that header.
static uint32_t piece_size(uint64_t header, const PieceLimits limits[static 2])
{
    const PieceLimits limit = limits[header >> JUMBO_SHIFT & 1];
    const uint32_t length = header >> LENGTH_SHIFT & LENGTH_MASK;
    const uint32_t start = (header & INDEX_MASK) * limit.piece_bytes;
    if (start >= length || length > limit.longest_block) return 0;
    return length - start < limit.piece_bytes ? length - start : limit.piece_bytes;
}

uint32_t glwall_gather_pieces(const uint8_t *arrivals, uint32_t stride, const uint32_t *sizes, uint32_t count,
                              const PieceLimits limits[static 2], uint8_t *pieces, PieceRun *runs)
{
    uint32_t run_count = 0;
    uint32_t filled = 0;
    for (uint32_t arrival = 0; arrival < count; arrival++) {
        const uint8_t *at = arrivals + (size_t)arrival * stride;
        const uint8_t *end = at + sizes[arrival];
        while (end - at > HEADER_BYTES) {
            uint64_t header;
            memcpy(&header, at, HEADER_BYTES);
            at += HEADER_BYTES;
            const uint32_t size = piece_size(header, limits);
            if (!size || size > end - at) break;

            const bool follows =
                run_count && header & INDEX_MASK && header == runs[run_count - 1].header + runs[run_count - 1].count;
            if (!follows) {
                if (run_count == MOST_RUNS) return run_count;
                runs[run_count++] = (PieceRun){.header = header};
            }
            memcpy(pieces + filled, at, size);
            at += size;
            filled += size;
            runs[run_count - 1].count++;
            runs[run_count - 1].end = filled;
        }
    }
    return run_count;
}
