// Prediction for numbers of one width. delta_predict.c includes this once for each, with Number and NAMED defined.
// Floats are treated as integers, which is exact, and keeps close values of one sign close.

static inline Number NAMED(fold)(Number difference)
{
    return difference << 1 ^ -(difference >> (8 * sizeof(Number) - 1));
}

static inline Number NAMED(unfold)(Number code) { return code >> 1 ^ -(code & 1); }

// Numbers before `stride` have no neighbour. Each case has a loop of its own so that it can be vectorised.
static void NAMED(subtract)(Number *restrict out, const Number *array, const Number *partner, size_t stride,
                            size_t from, size_t to)
{
    size_t i = from, lonely = stride && stride < to ? stride : to;
    if (partner) {
        for (; i < lonely; i++) *out++ = NAMED(fold)(array[i] - partner[i]);
        for (; i < to; i++) *out++ = NAMED(fold)(array[i] - partner[i] - array[i - stride] + partner[i - stride]);
    } else {
        for (; i < lonely; i++) *out++ = NAMED(fold)(array[i]);
        for (; i < to; i++) *out++ = NAMED(fold)(array[i] - array[i - stride]);
    }
}

// Does all but add the neighbours, which is a serial job.
static void NAMED(add_partner)(Number *restrict array, const Number *in, const Number *partner, size_t stride,
                               size_t from, size_t to)
{
    size_t i = from, lonely = stride && stride < to ? stride : to;
    if (partner) {
        for (; i < lonely; i++) array[i] = NAMED(unfold)(*in++) + partner[i];
        for (; i < to; i++) array[i] = NAMED(unfold)(*in++) + partner[i] - partner[i - stride];
    } else {
        for (; i < to; i++) array[i] = NAMED(unfold)(*in++);
    }
}

static void NAMED(add_neighbours)(Number *array, size_t stride, size_t from, size_t to)
{
    for (size_t i = from > stride ? from : stride; i < to; i++) array[i] += array[i - stride];
}

static void NAMED(add)(Number *array, const Number *in, const Number *partner, size_t stride, size_t from, size_t to)
{
    NAMED(add_partner)(array, in, partner, stride, from, to);
    if (stride) NAMED(add_neighbours)(array, stride, from, to);
}

static inline unsigned NAMED(bits)(Number difference)
{
    return 63 - __builtin_clzll(2ull * NAMED(fold)(difference) + 1);
}

// Adds up the bits that each predictor leaves in `samples` numbers. The step is odd, so as to meet every component.
static inline void NAMED(sample)(const Number *array, const Number *partner, size_t stride, size_t count,
                                 size_t samples, unsigned costs[PREDICTOR_COUNT])
{
    size_t step = ((count - stride) / samples - 1) | 1;
    unsigned from_neighbour = 0, from_partner = 0, from_both = 0;
    for (size_t i = stride; samples--; i += step) {
        Number slope = array[i] - array[i - stride];
        from_neighbour += NAMED(bits)(slope);
        from_partner += NAMED(bits)(array[i] - partner[i]);
        from_both += NAMED(bits)(slope - partner[i] + partner[i - stride]);
    }
    costs[FROM_NEIGHBOUR] = from_neighbour;
    costs[FROM_PARTNER] = from_partner;
    costs[FROM_NEIGHBOUR | FROM_PARTNER] = from_both;
}

#undef Number
#undef NAMED
