// An input is a byte for the length of an arrival, and then arrivals. Every run must lie inside the block it claims.
#include <assert.h>
#include <stdlib.h>

#include "protocol/wire/pieces.c"

static const PieceLimits limits[2] = {{5, 44 * 5}, {31, 28 * 31}}; // tiny, so that short inputs hold many pieces

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static PieceRun runs[MOST_RUNS];
    if (size < 2) return 0;
    const uint32_t stride = 1 + data[0], bytes = size - 1, count = (bytes + stride - 1) / stride;
    uint32_t *sizes = malloc(count * sizeof *sizes);
    uint8_t *pieces = malloc(bytes);
    for (uint32_t i = 0; i < count; i++) sizes[i] = i + 1 < count ? stride : bytes - i * stride;

    const uint32_t run_count = glwall_find_runs(data + 1, stride, sizes, count, limits, runs);
    for (uint32_t i = 0, start = 0; i < run_count; start = runs[i++].end) {
        const uint32_t piece = limits[runs[i].header >> JUMBO_SHIFT & 1].piece_bytes;
        const uint32_t length = runs[i].header >> LENGTH_SHIFT & LENGTH_MASK;
        const uint32_t first = runs[i].header & INDEX_MASK, last = (first + runs[i].count) * piece;
        glwall_copy_runs(data + 1, stride, sizes, count, limits, runs, i, i + 1, pieces);
        assert(pieces[start] == data[1 + runs[i].arrival * stride + runs[i].offset + HEADER_BYTES]);
        assert(runs[i].count && last - piece < length);
        assert(runs[i].end - start == (last < length ? last : length) - first * piece);
    }
    free(sizes);
    free(pieces);
    return 0;
}
