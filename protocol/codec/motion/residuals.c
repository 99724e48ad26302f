// Writes and reads what is left of each field after its prediction, in blocks of rows that stay in the nearest cache.
#include "protocol/codec/motion/motion.h"

// How a block of 32-bit codes is stored. A code that does not fit is all ones, and follows whole in LANE_ESCAPES.
typedef enum { FORM_ZEROS, FORM_NIBBLES, FORM_BYTES, FORM_SHORTS, FORM_WORDS, FORM_COUNT } Form;

static const struct {
    unsigned lane, bits;
    uint32_t escape;
} forms[FORM_COUNT] = {
    [FORM_NIBBLES] = {LANE_MOTION_NIBBLES, 4, 0xf},
    [FORM_BYTES] = {LANE_MOTION_BYTES, 8, 0xff},
    [FORM_SHORTS] = {LANE_MOTION_SHORTS, 16, 0xffff},
    [FORM_WORDS] = {LANE_MOTION_WORDS, 32, 0},
};

static inline size_t form_bytes(Form form, unsigned count) { return (count * forms[form].bits + 7) / 8; }

// No form takes more than four bytes a code.
VECTORISED static Form narrowest_form(const uint32_t *codes, unsigned count, unsigned *escapes)
{
    unsigned any = 0, past_nibble = 0, past_byte = 0, past_short = 0;
    for (unsigned i = 0; i < count; i++) {
        any |= codes[i];
        past_nibble += codes[i] >= 0xf;
        past_byte += codes[i] >= 0xff;
        past_short += codes[i] >= 0xffff;
    }
    const Form form = !any                       ? FORM_ZEROS
                      : past_nibble <= count / 8 ? FORM_NIBBLES
                      : past_byte <= count / 8   ? FORM_BYTES
                      : past_short <= count / 8  ? FORM_SHORTS
                                                 : FORM_WORDS;
    *escapes = (unsigned[FORM_COUNT]){0, past_nibble, past_byte, past_short, 0}[form];
    return form;
}

VECTORISED static void narrow_codes(Form form, void *restrict out, const uint32_t *codes, size_t count)
{
    if (form == FORM_NIBBLES) {
        for (size_t i = 0; i < (count + 1) / 2; i++)
            ((uint8_t *)out)[i] = MIN(codes[2 * i], 0xf) | MIN(codes[2 * i + 1], 0xf) << 4;
    } else if (form == FORM_BYTES) {
        for (size_t i = 0; i < count; i++) ((uint8_t *)out)[i] = MIN(codes[i], 0xff);
    } else if (form == FORM_SHORTS) {
        for (size_t i = 0; i < count; i++) ((uint16_t *)out)[i] = MIN(codes[i], 0xffff);
    } else {
        memcpy(out, codes, count * 4);
    }
}

// Returns how many are escapes.
VECTORISED static unsigned widen_codes(Form form, uint32_t *restrict codes, const void *in, size_t count)
{
    if (form == FORM_NIBBLES) {
        for (size_t i = 0; i < (count + 1) / 2; i++) {
            codes[2 * i] = ((const uint8_t *)in)[i] & 0xf;
            codes[2 * i + 1] = ((const uint8_t *)in)[i] >> 4;
        }
    } else if (form == FORM_BYTES) {
        for (size_t i = 0; i < count; i++) codes[i] = ((const uint8_t *)in)[i];
    } else if (form == FORM_SHORTS) {
        for (size_t i = 0; i < count; i++) codes[i] = ((const uint16_t *)in)[i];
    } else {
        memcpy(codes, in, count * 4);
        return 0;
    }
    const uint32_t escape = forms[form].escape;
    unsigned escapes = 0;
    for (size_t i = 0; i < count; i++) escapes += codes[i] == escape;
    return escapes;
}

// `codes` has room for one more.
static void put_codes(uint32_t *codes, unsigned count, Lane *lanes)
{
    unsigned escapes;
    const Form form = narrowest_form(codes, count, &escapes);
    lane_put_number(&lanes[LANE_MOTION_FORMS], form);
    if (form == FORM_ZEROS) return;
    codes[count] = 0;
    narrow_codes(form, lane_put(&lanes[forms[form].lane], form_bytes(form, count)), codes, count);
    uint32_t *out = lane_put_words(&lanes[LANE_ESCAPES], escapes);
    const uint32_t escape = forms[form].escape;
    for (const uint32_t *end = out + escapes; out < end; codes++) {
        *out = *codes;
        out += *codes >= escape;
    }
}

static bool get_codes(uint32_t *codes, unsigned count, Lane *lanes)
{
    const uint32_t form = lane_get_number(&lanes[LANE_MOTION_FORMS]);
    if (form == FORM_ZEROS) return memset(codes, 0, (size_t)count * 4);
    const void *narrowed = form < FORM_COUNT ? lane_get(&lanes[forms[form].lane], form_bytes(form, count)) : NULL;
    if (!narrowed) return false;
    const unsigned escapes = widen_codes(form, codes, narrowed, count);
    const uint32_t *in = lane_get_words(&lanes[LANE_ESCAPES], escapes), escape = forms[form].escape;
    if (!in) return false;
    for (const uint32_t *end = in + escapes; in < end; codes++)
        if (*codes == escape) *codes = *in++;
    return true;
}

static inline unsigned lane_of_small_numbers(const Field *field)
{
    return field->type == FIELD_BYTES ? LANE_COLOURS : LANE_SHORTS;
}

static void put_field(const Field *field, Column *codes, unsigned rows, Lane *lanes)
{
    if (field_number_bytes(field) < 4) {
        memcpy(lane_put_words(&lanes[lane_of_small_numbers(field)], rows), codes->words, (size_t)rows * 4);
    } else if (field->type == FIELD_DOUBLE) {
        for (unsigned half = 0; half < 2; half++) {
            Column halves;
            for (unsigned i = 0; i < rows; i++) halves.words[i] = codes->words[2 * i + half];
            put_codes(halves.words, rows, lanes);
        }
    } else {
        put_codes(codes->words, rows, lanes);
    }
}

static bool get_field(const Field *field, Column *codes, unsigned rows, Lane *lanes)
{
    if (field_number_bytes(field) < 4) {
        const void *in = lane_get_words(&lanes[lane_of_small_numbers(field)], rows);
        return in && memcpy(codes->words, in, (size_t)rows * 4);
    }
    if (field->type != FIELD_DOUBLE) return get_codes(codes->words, rows, lanes);
    for (unsigned half = 0; half < 2; half++) {
        Column halves;
        if (!get_codes(halves.words, rows, lanes)) return false;
        for (unsigned i = 0; i < rows; i++) codes->words[2 * i + half] = halves.words[i];
    }
    return true;
}

static void gather(const Field *field, Column *column, const uint32_t *from, size_t stride, unsigned rows)
{
    unsigned i = 0;
    if (field->type == FIELD_DOUBLE) {
        for (; i < rows; i++) column->longs[i] = *(const WordPair *)(from + i * stride);
        return;
    }
    for (; i + 4 <= rows; i += 4, from += 4 * stride)
        *(Words4 *)(column->words + i) = (Words4){from[0], from[stride], from[2 * stride], from[3 * stride]};
    for (; i < rows; i++, from += stride) column->words[i] = *from;
}

static void scatter(const Field *field, const Column *column, uint32_t *to, size_t stride, unsigned rows)
{
    if (field->type == FIELD_DOUBLE) {
        for (unsigned i = 0; i < rows; i++) *(WordPair *)(to + i * stride) = column->longs[i];
    } else {
#pragma GCC unroll 4
        for (unsigned i = 0; i < rows; i++) to[i * stride] = column->words[i];
    }
}

static void predict_block(const Field *field, Column prediction[DEEPEST], const uint32_t *const past[DEEPEST],
                          uint32_t at, unsigned stride, unsigned rows)
{
    for (unsigned age = 0; age < field->depth; age++) gather(field, &prediction[age], past[age] + at, stride, rows);
    motion_predict(field, prediction, rows);
}

static inline NumberRow numbers_of(const Field *field, unsigned rows)
{
    return (NumberRow){field_number_bytes(field), field->with_neighbour * 4 * field_words(field),
                       rows * field_words(field)};
}

// The words outside whole rows go as they are.
static inline uint32_t end_of_rows(const RowModel *model, uint32_t count)
{
    return count - (count - model->lead) % model->stride;
}

void motion_write_residuals(const RowModel *model, const uint32_t *words, const uint32_t *const past[DEEPEST],
                            uint32_t count, Lane *lanes)
{
    const uint32_t stride = model->stride, end = end_of_rows(model, count);
    Column prediction[DEEPEST] = {0}, values, codes;
    for (uint32_t at = model->lead; at < end; at += BLOCK_ROWS * stride) {
        const unsigned rows = min_u32(BLOCK_ROWS, (end - at) / stride);
        uint32_t column = at;
        for (const Field *field = model->fields; field < model->fields + model->field_count; field++) {
            predict_block(field, prediction, past, column, stride, rows);
            gather(field, &values, words + column, stride, rows);
            predict_subtract(numbers_of(field, rows), &codes, &values, prediction);
            put_field(field, &codes, rows, lanes);
            column += field_words(field);
        }
    }
    memcpy(lane_put_words(&lanes[LANE_ESCAPES], model->lead), words, (size_t)model->lead * 4);
    memcpy(lane_put_words(&lanes[LANE_ESCAPES], count - end), words + end, (size_t)(count - end) * 4);
}

bool motion_read_residuals(const RowModel *model, uint32_t *words, const uint32_t *const past[DEEPEST], uint32_t count,
                           Lane *lanes)
{
    const uint32_t stride = model->stride, end = end_of_rows(model, count);
    Column prediction[DEEPEST] = {0}, values, codes;
    for (uint32_t at = model->lead; at < end; at += BLOCK_ROWS * stride) {
        const unsigned rows = min_u32(BLOCK_ROWS, (end - at) / stride);
        uint32_t column = at;
        for (const Field *field = model->fields; field < model->fields + model->field_count; field++) {
            if (!get_field(field, &codes, rows, lanes)) return false;
            predict_block(field, prediction, past, column, stride, rows);
            predict_add(numbers_of(field, rows), &values, &codes, prediction);
            scatter(field, &values, words + column, stride, rows);
            column += field_words(field);
        }
    }
    const uint32_t *rest = lane_get_words(&lanes[LANE_ESCAPES], model->lead + count - end);
    if (!rest) return false;
    memcpy(words, rest, (size_t)model->lead * 4);
    memcpy(words + end, rest + model->lead, (size_t)(count - end) * 4);
    return true;
}
