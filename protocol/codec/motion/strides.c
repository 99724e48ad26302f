// Finds the length of an array's rows: from how it is drawn, unless its numbers say otherwise.
#include "protocol/codec/motion/motion.h"

enum {
    SAMPLE_WORDS = 768,
    LONGEST_GUESS = 32,
    SLACK_BITS = SAMPLE_WORDS, // by which a shorter stride may be worse than the best; twice that for the hint
};

// A word is more like that of its own field in the row before than like that of any other field.
VECTORISED static unsigned bits_at_distance(const uint32_t *words, size_t distance)
{
    unsigned bits = 0;
    for (size_t i = 0; i < SAMPLE_WORDS; i++) {
        const union {
            float value;
            uint32_t bits;
        } difference = {(int32_t)((words[i] ^ words[i + distance]) >> 1 | 1)};
        bits += (difference.bits >> 23) - 127;
    }
    return bits;
}

static unsigned mean_of_multiples(const unsigned *bits, unsigned stride)
{
    unsigned sum = 0;
    for (unsigned multiple = stride; multiple <= LONGEST_GUESS; multiple += stride) sum += bits[multiple];
    return sum / (LONGEST_GUESS / stride);
}

unsigned motion_find_stride(Piece piece, const uint32_t *words, uint32_t count)
{
    // Rows of 6 bytes are taken two at a time.
    const unsigned hint = piece.element % 4 == 0 ? piece.element / 4 : piece.element / (2 - piece.element % 2);
    const bool has_hint = hint && hint <= LONGEST_ROW;
    if (has_hint && piece.kind != KIND_BUFFER) return hint;

    // A buffer may hold several arrays, or be no vertex buffer at all.
    const uint32_t *sample = words + count / 2;
    unsigned bits[LONGEST_GUESS + 1], least = UINT32_MAX;
    for (unsigned stride = 1; stride <= LONGEST_GUESS; stride++) {
        bits[stride] = bits_at_distance(sample, stride);
        least = min_u32(least, bits[stride]);
    }
    if (has_hint && bits_at_distance(sample, hint) <= least + 2 * SLACK_BITS) return hint;
    unsigned stride = 1;
    while (bits[stride] > least + SLACK_BITS) stride++;
    // One multiple of the true stride may do well by luck, but not all of them.
    for (unsigned part = 1; part <= stride / 2; part++) {
        if (stride % part == 0 && mean_of_multiples(bits, part) <= mean_of_multiples(bits, stride) + SLACK_BITS / 2)
            return part;
    }
    return stride;
}
