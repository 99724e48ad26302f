// Packs rectangles of colour and depth without loss, and merges them into another as it unpacks. pixels.py calls it.
//
// A rectangle goes in bands of rows. A band is the columns that are not plain background, then for each layer the size
// and bytes of its residuals, in planes and narrowed. It is merged while it is still in the processor's cache.
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "no-strict-aliasing")
#include <stdlib.h>

#include "protocol/codec/delta.h"

#ifdef __x86_64__
#define WIDE __attribute__((target_clones("avx2", "default")))
#else
#define WIDE
#endif

enum { BAND = 16 };

typedef struct {
    uint32_t from, to;
} Columns;

static inline bool is_background(const Pixels *pixels, size_t at, uint32_t background)
{
    return pixels->colour[at] == background && (!pixels->depth || pixels->depth[at] == FAR_DEPTH);
}

WIDE static bool is_empty(const Pixels *pixels, size_t at, uint32_t count, uint32_t background)
{
    uint32_t differs = 0;
    for (size_t i = at; i < at + count; i++) differs |= pixels->colour[i] ^ background;
    if (pixels->depth)
        for (size_t i = at; i < at + count; i++) differs |= ~pixels->depth[i];
    return !differs;
}

static Columns columns_of_interest(const Pixels *pixels, uint32_t first, uint32_t rows, uint32_t background)
{
    Columns found = {pixels->width, 0};
    for (size_t row = first; row < first + rows; row++) {
        const size_t start = row * pixels->stride;
        if (!is_empty(pixels, start, found.from, background))
            for (found.from = 0; is_background(pixels, start + found.from, background);) found.from++;
        const uint32_t rest = found.to > found.from ? found.to : found.from;
        if (!is_empty(pixels, start + rest, pixels->width - rest, background))
            for (found.to = pixels->width; is_background(pixels, start + found.to - 1, background);) found.to--;
    }
    return found.from < found.to ? found : (Columns){0, 0};
}

static inline uint8_t fold(uint8_t difference) { return difference << 1 ^ -(difference >> 7); }
static inline uint8_t unfold(uint8_t code) { return code >> 1 ^ -(code & 1); }

// A colour is predicted by the one in the row before, or in a band's first row by its neighbour.
WIDE static void subtract_colours(uint8_t *restrict out, const uint8_t *in, size_t bytes, uint32_t rows, size_t stride)
{
    memcpy(out, in, 4);
    for (size_t i = 4; i < bytes; i++) out[i] = fold(in[i] - in[i - 4]);
    for (out += bytes; --rows; in += stride, out += bytes)
        for (size_t i = 0; i < bytes; i++) out[i] = fold(in[stride + i] - in[i]);
}

WIDE static void add_colours(uint8_t *band, size_t bytes, uint32_t rows)
{
    for (size_t i = 4; i < bytes; i++) band[i] = unfold(band[i]) + band[i - 4];
    for (; --rows; band += bytes) {
        uint8_t *restrict next = band + bytes;
        for (size_t i = 0; i < bytes; i++) next[i] = unfold(next[i]) + band[i];
    }
}

// Depth is mostly 24 bits, with the top byte repeated below them. That byte goes where it does not disturb the rest.
static inline uint32_t turned(uint32_t depth) { return depth >> 8 | depth << 24; }

// Depth is linear across a triangle, so three neighbours predict it.
WIDE static void subtract_depths(uint32_t *restrict out, const uint32_t *in, size_t count, uint32_t rows, size_t stride)
{
    out[0] = zigzag(turned(in[0]));
    for (size_t i = 1; i < count; i++) out[i] = zigzag(turned(in[i]) - turned(in[i - 1]));
    for (const uint32_t *next = in + stride; --rows; in = next, next += stride) {
        out += count;
        out[0] = zigzag(turned(next[0]) - turned(in[0]));
        for (size_t i = 1; i < count; i++)
            out[i] = zigzag(turned(next[i]) - turned(in[i]) - turned(next[i - 1]) + turned(in[i - 1]));
    }
}

WIDE static void add_depths(uint32_t *band, size_t count, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t *line = band + row * count, sum = 0;
        for (size_t i = 0; i < count; i++) line[i] = (sum += unzigzag(line[i])) + (row ? line[i - count] : 0);
    }
    for (size_t i = 0; i < count * rows; i++) band[i] = band[i] << 8 | band[i] >> 24;
}

static uint8_t *put_layer(uint8_t *out, const uint32_t *residuals, uint32_t bytes, uint32_t *planes)
{
    planes_split((uint8_t *)planes, (const uint8_t *)residuals, bytes, 4);
    const uint32_t stored = glwall_narrow((uint8_t *)planes, bytes, out + sizeof stored);
    memcpy(out, &stored, sizeof stored);
    return out + sizeof stored + stored;
}

static bool take(Lane *in, void *to, size_t bytes)
{
    if (bytes > (size_t)(in->end - in->at)) return false;
    memcpy(to, in->at, bytes);
    in->at += bytes;
    return true;
}

static bool get_layer(Lane *in, uint32_t *residuals, uint32_t bytes, uint32_t *planes)
{
    uint32_t stored;
    if (!take(in, &stored, sizeof stored) || stored > in->end - in->at ||
        !glwall_widen(in->at, stored, (uint8_t *)planes, bytes))
        return false;
    in->at += stored;
    planes_join((uint8_t *)residuals, (uint8_t *)planes, bytes, 4);
    return true;
}

size_t glwall_pack_pixels(const Pixels *pixels, bool trims, uint8_t *out)
{
    const size_t room = (size_t)BAND * pixels->width, stride = pixels->stride;
    const uint32_t background = pixels->colour[0];
    uint32_t *residuals = malloc(2 * room * sizeof *residuals), *planes = residuals + room;
    if (!residuals) return 0;
    uint8_t *at = mempcpy(out, &background, sizeof background);
    for (uint32_t row = 0; row < pixels->height; row += BAND) {
        const uint32_t rows = min_u32(BAND, pixels->height - row);
        const Columns columns =
            trims ? columns_of_interest(pixels, row, rows, background) : (Columns){0, pixels->width};
        const size_t count = columns.to - columns.from, start = row * stride + columns.from;
        at = mempcpy(at, &columns, sizeof columns);
        if (!count) continue;
        subtract_colours((uint8_t *)residuals, (uint8_t *)(pixels->colour + start), 4 * count, rows, 4 * stride);
        at = put_layer(at, residuals, 4 * count * rows, planes);
        if (!pixels->depth) continue;
        subtract_depths(residuals, pixels->depth + start, count, rows, stride);
        at = put_layer(at, residuals, 4 * count * rows, planes);
    }
    free(residuals);
    return at - out;
}

// Colours are premultiplied, with alpha in the top byte.
static inline uint32_t over(uint32_t front, uint32_t back)
{
    const uint32_t clear = 255 - (front >> 24);
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const uint32_t product = (back >> shift & 255) * clear + 128;
        result |= min_u32((front >> shift & 255) + ((product + (product >> 8)) >> 8), 255) << shift;
    }
    return result;
}

WIDE static void merge_row(unsigned operation, const Pixels *target, size_t at, const uint32_t *restrict colour,
                           const uint32_t *restrict depth, size_t count)
{
    uint32_t *restrict to = target->colour + at, *restrict to_depth = target->depth ? target->depth + at : NULL;
    if (operation == MERGE_COPY) {
        memcpy(to, colour, 4 * count);
        if (depth && to_depth) memcpy(to_depth, depth, 4 * count);
    } else if (operation == MERGE_OVER) {
        for (size_t i = 0; i < count; i++) to[i] = over(colour[i], to[i]);
    } else {
        const uint32_t ties = operation == MERGE_NEARER_OR_EQUAL;
        for (size_t i = 0; i < count; i++) {
            const uint32_t wins =
                -((depth[i] < to_depth[i]) | (ties & (depth[i] == to_depth[i]) & (depth[i] != FAR_DEPTH)));
            to[i] = (colour[i] & wins) | (to[i] & ~wins);
            to_depth[i] = min_u32(depth[i], to_depth[i]);
        }
    }
}

static bool merge_bands(Lane *in, bool has_depth, unsigned operation, const Pixels *target, uint32_t *scratch)
{
    const size_t width = target->width, room = BAND * width;
    uint32_t *colour = scratch, *depth = has_depth ? colour + room : NULL, *planes = scratch + 2 * room;
    uint32_t *plain = planes + room, *far = plain + width, background;
    if (!take(in, &background, sizeof background)) return false;
    for (size_t i = 0; i < width; i++) {
        plain[i] = background;
        far[i] = FAR_DEPTH;
    }
    const bool background_counts = operation == MERGE_COPY || (operation == MERGE_OVER && background);
    for (uint32_t first = 0; first < target->height; first += BAND) {
        const uint32_t rows = min_u32(BAND, target->height - first);
        Columns columns;
        if (!take(in, &columns, sizeof columns) || columns.from > columns.to || columns.to > width) return false;
        const size_t count = columns.to - columns.from;
        if (count && !get_layer(in, colour, 4 * count * rows, planes)) return false;
        if (count) add_colours((uint8_t *)colour, 4 * count, rows);
        if (count && depth && !get_layer(in, depth, 4 * count * rows, planes)) return false;
        if (count && depth) add_depths(depth, count, rows);
        for (size_t row = 0; row < rows; row++) {
            const size_t start = (first + row) * target->stride;
            merge_row(operation, target, start + columns.from, colour + row * count, depth ? depth + row * count : NULL,
                      count);
            if (!background_counts) continue;
            merge_row(operation, target, start, plain, depth ? far : NULL, columns.from);
            merge_row(operation, target, start + columns.to, plain, depth ? far : NULL, width - columns.to);
        }
    }
    return in->at == in->end;
}

bool glwall_merge_pixels(const uint8_t *packed, size_t bytes, bool has_depth, unsigned operation, const Pixels *target)
{
    if (operation > MERGE_OVER ||
        ((operation == MERGE_NEARER || operation == MERGE_NEARER_OR_EQUAL) && !(has_depth && target->depth)))
        return false;
    Lane in = {(uint8_t *)packed, (uint8_t *)packed + bytes, false};
    uint32_t *scratch = malloc((3 * BAND + 2) * sizeof *scratch * target->width);
    const bool merged = scratch && merge_bands(&in, has_depth, operation, target, scratch);
    free(scratch);
    return merged;
}
