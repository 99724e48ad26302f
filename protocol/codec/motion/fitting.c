// Chooses each field's type and prediction, and fits its factors, on a sample of the matched rows.
#pragma GCC optimize("fp-contract=off") // so that every head node sends the same bytes
#include <math.h>

#include "protocol/codec/motion/motion.h"

enum {
    FEWEST_PAIRS = 8,
    MOST_PAIRS = 48,
    ROWS_PER_PAIR = 64,
    FRESH_BITS = 27, // for a word that has no past
    RUN_BITS = 20,
    FIRST_RATIOS = 9,
    OUTLIER = 12, // times the median: a particle that has wrapped round, bounced or been replaced
    ROUNDS = 2,
};

// Pairs of neighbouring rows.
typedef struct {
    const MovingArray *array;
    uint32_t at[2 * MOST_PAIRS], source[2 * MOST_PAIRS];
    unsigned rows;
} Sample;

typedef struct {
    Column now, past[DEEPEST];
    unsigned rows;
} Values;

typedef struct {
    Field field;
    unsigned bits;
} Trial;

// One moving row's part in the least squares.
typedef struct {
    double step, change, bend, grain;
} Equation;

static void choose_sample(Sample *sample, const Matching *matching, uint32_t stride)
{
    const uint32_t rows = sample->array->extent.words / stride;
    const uint32_t pairs = MIN(MAX(rows / ROWS_PER_PAIR, FEWEST_PAIRS), MOST_PAIRS), step = rows / pairs;
    const RowRun *run = matching->runs, *end = run + matching->count;
    for (uint32_t pair = 0; pair < pairs; pair++) {
        // The steps are uneven, so as to meet every corner of a particle.
        const uint32_t at = (pair * step + pair * pair % 7 % step) * stride;
        while (run < end && run->at + run->words <= at + 2 * stride) run++;
        if (run == end) break;
        if (run->at > at) continue;
        for (uint32_t row = at; row <= at + stride; row += stride) {
            sample->at[sample->rows] = row;
            sample->source[sample->rows++] = run->source + (row - run->at);
        }
    }
}

static void read_values(Values *values, const Sample *sample, uint32_t column, unsigned words)
{
    values->rows = sample->rows;
    for (unsigned i = 0; i < sample->rows; i++) {
        for (unsigned word = 0; word < words; word++) {
            values->now.words[i * words + word] = sample->array->words[sample->at[i] + column + word];
            for (unsigned age = 0; age < DEEPEST; age++)
                values->past[age].words[i * words + word] = sample->array->past[age][sample->source[i] + column + word];
        }
    }
}

// A code that is not zero must also tell its length.
static inline unsigned bits_of(uint64_t code) { return code ? 65 - __builtin_clzll(code) : 0; }

// The bits in the second row of each pair.
static unsigned bits_of_codes(const Field *field, const Column *codes, unsigned rows)
{
    unsigned bits = 0;
    for (unsigned i = 1; i < rows; i += 2) {
        if (field->type == FIELD_DOUBLE) {
            bits += bits_of(codes->longs[i]);
            continue;
        }
        const unsigned width = 8 * field_number_bytes(field);
        for (unsigned shift = 0; shift < 32; shift += width)
            bits += bits_of(codes->words[i] >> shift & UINT32_MAX >> (32 - width));
    }
    return bits;
}

// Simpler predictions are tried first, and stand unless they are clearly beaten.
static void try_field(Trial *best, const Values *values, Field field)
{
    const unsigned words = values->rows * field_words(&field);
    Column prediction[DEEPEST], codes;
    for (unsigned age = 0; age < field.depth; age++)
        memcpy(&prediction[age], &values->past[age], (size_t)(words + 7) / 8 * 8 * 4);
    motion_predict(&field, prediction, values->rows);
    for (unsigned with_neighbour = 0; with_neighbour < 2; with_neighbour++) {
        field.with_neighbour = with_neighbour;
        const NumberRow numbers = {field_number_bytes(&field), with_neighbour * 4 * field_words(&field), words};
        predict_subtract(numbers, &codes, &values->now, prediction);
        const unsigned bits = bits_of_codes(&field, &codes, values->rows);
        if (bits + values->rows / 8 + bits / 32 * with_neighbour < best->bits) *best = (Trial){field, bits};
    }
}

static inline double real_at(const Column *column, FieldType type, unsigned row)
{
    return type == FIELD_DOUBLE ? ((const double *)column->longs)[row] : ((const float *)column->words)[row];
}

static unsigned write_equations(Equation *equations, const Values *values, FieldType type)
{
    unsigned count = 0;
    for (unsigned i = 0; i < values->rows; i++) {
        const double last = real_at(&values->past[0], type, i), before = real_at(&values->past[1], type, i);
        const double earlier = before - real_at(&values->past[2], type, i);
        const Equation equation = {real_at(&values->now, type, i) - last, last - before,
                                   earlier && isfinite(earlier) ? last - before - earlier : 0,
                                   fabs(last) * (type == FIELD_DOUBLE ? 0x1p-53 : 0x1p-24)};
        if (equation.change && isfinite(equation.step + equation.change)) equations[count++] = equation;
    }
    return count;
}

static double median_ratio(const Equation *equations, unsigned count)
{
    double ratios[FIRST_RATIOS];
    for (unsigned i = 0; i < FIRST_RATIOS; i++) {
        const Equation *equation = &equations[i * count / FIRST_RATIOS];
        const double ratio = equation->step / equation->change;
        unsigned place = i;
        for (; place && ratios[place - 1] > ratio; place--) ratios[place] = ratios[place - 1];
        ratios[place] = ratio;
    }
    return ratios[FIRST_RATIOS / 2];
}

// To a power of two, and leaving out zeros.
static double median_size(const double *numbers, unsigned count)
{
    enum { LOWEST = 1023 - 128, SIZES = 256 };
    uint8_t tally[SIZES] = {0};
    unsigned counted = 0, size = SIZES - 1;
    for (unsigned i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        const unsigned exponent = (bits >> 52 & 0x7ff) - LOWEST;
        if (exponent >= SIZES) continue;
        tally[exponent]++;
        counted++;
        size = min_u32(size, exponent);
    }
    for (unsigned below = tally[size]; 2 * below < counted;) below += tally[++size];
    return counted ? ldexp(1, (int)size + LOWEST - 1023) : 0;
}

// Corrects the factors by least squares over the rows that are no outliers. Each row counts by how exact it can be.
static void refine(Field *field, const Equation *equations, unsigned count, double largest_change, double largest_bend)
{
    double errors[2 * MOST_PAIRS];
    for (unsigned i = 0; i < count; i++)
        errors[i] = equations[i].step - field->factors[0] * equations[i].change - field->factors[1] * equations[i].bend;
    const double usual_error = median_size(errors, count);
    if (!usual_error) return;

    double changes = 0, crossed = 0, bends = 0, along_change = 0, along_bend = 0;
    for (unsigned i = 0; i < count; i++) {
        const Equation row = equations[i];
        const double noise = usual_error + row.grain, weight = 1 / (noise * noise);
        if (fabs(errors[i]) > OUTLIER * noise || fabs(row.change) > largest_change || fabs(row.bend) > largest_bend)
            continue;
        changes += weight * row.change * row.change;
        crossed += weight * row.change * row.bend;
        bends += weight * row.bend * row.bend;
        along_change += weight * row.change * errors[i];
        along_bend += weight * row.bend * errors[i];
    }
    const double determinant = changes * bends - crossed * crossed;
    if (field->depth == DEEPEST && determinant > 0x1p-40 * changes * bends) {
        field->factors[0] += (along_change * bends - along_bend * crossed) / determinant;
        field->factors[1] += (along_bend * changes - along_change * crossed) / determinant;
    } else if (changes > 0) {
        field->factors[0] += along_change / changes;
    }
}

static void try_reals(Trial *best, const Values *values, FieldType type)
{
    Equation equations[2 * MOST_PAIRS];
    const unsigned count = write_equations(equations, values, type);
    if (count < 2) return;
    double changes[2 * MOST_PAIRS], bends[2 * MOST_PAIRS];
    for (unsigned i = 0; i < count; i++) {
        changes[i] = equations[i].change;
        bends[i] = equations[i].bend;
    }
    const double largest_change = OUTLIER * median_size(changes, count);
    Field field = {type, .factors = {median_ratio(equations, count)}};
    for (field.depth = 2; field.depth <= DEEPEST; field.depth++) {
        const double largest_bend = field.depth == DEEPEST ? OUTLIER * median_size(bends, count) : INFINITY;
        for (unsigned round = 0; round < ROUNDS; round++)
            refine(&field, equations, count, largest_change, largest_bend);
        for (unsigned i = 0; i < COUNT(field.factors); i++) {
            if (type == FIELD_FLOAT) field.factors[i] = (float)field.factors[i];
            if (!motion_factor_is_safe(field.factors[i])) field.factors[i] = 0;
        }
        try_field(best, values, field);
        if (best->bits < values->rows) return; // only rounding is left
    }
}

static bool holds_floats(const Sample *sample, uint32_t column)
{
    unsigned floats = 0;
    for (unsigned i = 0; i < sample->rows; i++)
        floats += looks_like_float(sample->array->words[sample->at[i] + column]);
    return floats >= sample->rows - sample->rows / 8;
}

// The high half of a double passes for a float.
static bool may_hold_doubles(const Sample *sample, uint32_t low, uint32_t high)
{
    return !holds_floats(sample, low) && holds_floats(sample, high);
}

static Trial fit_word(const Sample *sample, uint32_t column, Values *values)
{
    read_values(values, sample, column, 1);
    Trial best = {.bits = UINT32_MAX};
    try_field(&best, values, (Field){FIELD_WORD, .depth = 1});
    if (!best.bits) return best;
    if (holds_floats(sample, column)) {
        try_reals(&best, values, FIELD_FLOAT);
        if (best.field.type == FIELD_FLOAT) return best;
    }
    for (FieldType type = FIELD_WORD; type <= FIELD_BYTES; type++)
        for (unsigned depth = 1 + (type == FIELD_WORD); depth <= 2; depth++)
            try_field(&best, values, (Field){type, .depth = depth});
    return best;
}

static Trial fit_double(const Sample *sample, uint32_t column, Values *values)
{
    read_values(values, sample, column, 2);
    Trial best = {.bits = UINT32_MAX};
    try_field(&best, values, (Field){FIELD_DOUBLE, .depth = 1});
    if (best.bits) try_reals(&best, values, FIELD_DOUBLE);
    return best;
}

// Returns the sample's bits.
static unsigned fit_fields(const Sample *sample, RowModel *model)
{
    const uint32_t stride = model->stride;
    model->lead = stride > 1 && may_hold_doubles(sample, stride - 1, 0);
    model->field_count = 0;
    Values values = {0};
    unsigned bits = 0;
    for (uint32_t column = model->lead, end = column + stride; column < end;) {
        Trial best = fit_word(sample, column, &values);
        if (column + 1 < end && may_hold_doubles(sample, column, column + 1)) {
            const Trial whole = fit_double(sample, column, &values);
            if (whole.bits < best.bits || whole.bits < best.bits + fit_word(sample, column + 1, &values).bits)
                best = whole;
        }
        model->fields[model->field_count++] = best.field;
        column += field_words(&best.field);
        bits += best.bits;
    }
    return bits;
}

MotionCosts motion_fit(const MovingArray *array, const Matching *matching, RowModel *model)
{
    const uint32_t stride = model->stride, words = array->extent.words;
    Sample sample = {.array = array};
    choose_sample(&sample, matching, stride);
    if (sample.rows < FEWEST_PAIRS) return (MotionCosts){UINT32_MAX, 0, false};

    const uint64_t sampled_words = sample.rows / 2 * stride;
    uint32_t plain_bits = 0, changed = 0;
    for (unsigned i = 0; i < sample.rows; i += 2) {
        const uint32_t *row = array->words + sample.at[i], *last = array->past[0] + sample.source[i];
        for (uint32_t column = 0; column < stride; column++) {
            plain_bits += bits_of(zigzag(row[column + stride] - row[column]));
            changed += row[column] != last[column];
        }
    }
    const uint32_t matched_bits = (uint64_t)fit_fields(&sample, model) * matching->words / sampled_words;
    return (MotionCosts){matched_bits + FRESH_BITS * (words - matching->words) + RUN_BITS * matching->count,
                         (uint64_t)plain_bits * words / sampled_words,
                         matching->count == 1 && changed <= sampled_words / 32};
}
