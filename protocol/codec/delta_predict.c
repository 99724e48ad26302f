// Replaces an array's numbers by what is left after subtracting a prediction.
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "no-strict-aliasing")
#include <limits.h>

#include "protocol/codec/delta.h"

#define Number uint8_t
#define NAMED(name) name##_bytes
#include "protocol/codec/delta_numbers.h"
#define Number uint16_t
#define NAMED(name) name##_shorts
#include "protocol/codec/delta_numbers.h"
#define Number uint32_t
#define NAMED(name) name##_words
#include "protocol/codec/delta_numbers.h"
#define Number uint64_t
#define NAMED(name) name##_longs
#include "protocol/codec/delta_numbers.h"

enum {
    FEWEST_GROUPS = 3, // of four numbers in a sample
    MOST_GROUPS = 48,
    // Residuals that keep more of their bits than this lose to the codec's own matching on the plain numbers.
    PARTNER_PERCENT = 75,
    NEIGHBOUR_PERCENT = 60,
};

static inline unsigned number_bytes(ArrayLayout layout)
{
    return layout.lane == LANE_WORDS ? 4 : layout.lane == LANE_SHORTS ? 2 : 1;
}

ArrayLayout predict_layout(Piece piece)
{
    ArrayLayout layout = {LANE_WORDS, piece.element};
    if (piece.component == 1) layout.lane = piece.element == 4 ? LANE_COLOURS : LANE_BYTES;
    if (piece.component == 2) layout.lane = LANE_SHORTS;
    if (piece.kind == KIND_INDEX) layout.stride *= 3; // the same corner of the last triangle
    if (piece.kind == KIND_TEXT || layout.stride & (number_bytes(layout) - 1) ||
        layout.stride + sizeof(Words4) > piece.bytes)
        layout.stride = 0;
    return layout;
}

void predict_sample_costs(ArrayLayout layout, const uint32_t *array, const uint32_t *partner, uint32_t words,
                          unsigned costs[PREDICTOR_COUNT])
{
    const unsigned width = number_bytes(layout), shift = width / 2;
    const unsigned stride = layout.stride >> shift, count = words * 4 >> shift;
    const unsigned groups = min_u32(min_u32(FEWEST_GROUPS + count / 512, MOST_GROUPS), (count - stride) / 4);
    const unsigned plain = 4 * groups * width * 8;
    const void *other = partner ? partner : array;
    if (width == 4) sample_words(array, other, stride, count, groups, costs);
    if (width == 2) sample_shorts((const uint16_t *)array, other, stride, count, groups, costs);
    if (width == 1) sample_bytes((const uint8_t *)array, other, stride, count, groups, costs);

    costs[0] = plain * PARTNER_PERCENT / 100;
    costs[FROM_NEIGHBOUR] = costs[FROM_NEIGHBOUR] * PARTNER_PERCENT / NEIGHBOUR_PERCENT + 1;
    if (!stride) costs[FROM_NEIGHBOUR] = costs[FROM_NEIGHBOUR | FROM_PARTNER] = UINT_MAX;
}

// Light changes red, green and blue alike, so green's residual predicts the other two.
static void subtract_green(uint8_t *colours, size_t count)
{
    for (size_t i = 0; i < 4 * count; i += 4) {
        uint8_t green = colours[i + 1], alpha = colours[i + 3];
        colours[i] = fold_bytes(unfold_bytes(colours[i]) - unfold_bytes(green));
        colours[i + 1] = green;
        colours[i + 2] = fold_bytes(unfold_bytes(colours[i + 2]) - unfold_bytes(green));
        colours[i + 3] = alpha;
    }
}

static void add_green(uint8_t *colours, size_t count)
{
    for (size_t i = 0; i < 4 * count; i += 4) {
        uint8_t green = colours[i + 1], alpha = colours[i + 3];
        colours[i] = fold_bytes(unfold_bytes(colours[i]) + unfold_bytes(green));
        colours[i + 1] = green;
        colours[i + 2] = fold_bytes(unfold_bytes(colours[i + 2]) + unfold_bytes(green));
        colours[i + 3] = alpha;
    }
}

static void add_neighbouring_colours(uint32_t *colours, size_t from, size_t to)
{
    typedef uint8_t Channels __attribute__((vector_size(16)));
    Words4 sum = {from ? colours[from - 1] : 0};
    for (size_t i = from; i < to; i++) {
        sum = (Words4)((Channels)sum + (Channels)(Words4){colours[i]});
        colours[i] = sum[0];
    }
}

void predict_write_residuals(ArrayLayout layout, unsigned predictor, const uint32_t *array, const uint32_t *partner,
                             uint32_t from, uint32_t to, Lane *lanes)
{
    void *out = lane_put_words(&lanes[predictor ? layout.lane : LANE_ARRAYS], to - from);
    const unsigned width = number_bytes(layout), stride = predictor & FROM_NEIGHBOUR ? layout.stride >> width / 2 : 0;
    if (!predictor) {
        memcpy(out, array + from, (size_t)(to - from) * 4);
    } else if (width == 4) {
        subtract_words(out, array, partner, stride, from, to);
    } else if (width == 2) {
        subtract_shorts(out, (const uint16_t *)array, (const uint16_t *)partner, stride, from * 2, to * 2);
    } else {
        subtract_bytes(out, (const uint8_t *)array, (const uint8_t *)partner, stride, from * 4, to * 4);
        if (layout.lane == LANE_COLOURS) subtract_green(out, to - from);
    }
}

bool predict_read_residuals(ArrayLayout layout, unsigned predictor, uint32_t *array, const uint32_t *partner,
                            uint32_t from, uint32_t to, Lane *lanes)
{
    void *in = lane_get_words(&lanes[predictor ? layout.lane : LANE_ARRAYS], to - from);
    const unsigned width = number_bytes(layout), stride = predictor & FROM_NEIGHBOUR ? layout.stride >> width / 2 : 0;
    if (!in) return false;
    if (!predictor) {
        memcpy(array + from, in, (size_t)(to - from) * 4);
    } else if (width == 4) {
        add_words(array, in, partner, stride, from, to);
    } else if (width == 2) {
        add_shorts((uint16_t *)array, in, (const uint16_t *)partner, stride, from * 2, to * 2);
    } else {
        if (layout.lane == LANE_COLOURS) add_green(in, to - from);
        add_partner_bytes((uint8_t *)array, in, (const uint8_t *)partner, stride, from * 4, to * 4);
        if (stride == 4) add_neighbouring_colours(array, from, to);
        else if (stride) add_neighbours_bytes((uint8_t *)array, stride, from * 4, to * 4);
    }
    return true;
}

void predict_subtract(NumberRow row, void *codes, const void *values, const void *prediction)
{
    switch (row.width) {
    case 1: return subtract_bytes(codes, values, prediction, row.stride, 0, row.words * 4);
    case 2: return subtract_shorts(codes, values, prediction, row.stride / 2, 0, row.words * 2);
    case 4: return subtract_words(codes, values, prediction, row.stride / 4, 0, row.words);
    default: return subtract_longs(codes, values, prediction, row.stride / 8, 0, row.words / 2);
    }
}

void predict_add(NumberRow row, void *values, const void *codes, const void *prediction)
{
    switch (row.width) {
    case 1: return add_bytes(values, codes, prediction, row.stride, 0, row.words * 4);
    case 2: return add_shorts(values, codes, prediction, row.stride / 2, 0, row.words * 2);
    case 4: return add_words(values, codes, prediction, row.stride / 4, 0, row.words);
    default: return add_longs(values, codes, prediction, row.stride / 8, 0, row.words / 2);
    }
}
