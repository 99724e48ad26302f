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

typedef Number NAMED(Four) __attribute__((vector_size(4 * sizeof(Number)), aligned(1)));

// A conversion to float finds the highest bit of four numbers at once.
static inline Words4 NAMED(bits)(NAMED(Four) differences)
{
    const NAMED(Four) codes = differences << 1 ^ -(differences >> (8 * sizeof(Number) - 1));
    const Words4 wide = __builtin_convertvector(codes, Words4);
    const Words4 odd = sizeof(Number) < 4 ? wide << 1 | 1 : wide >> 1;
    const Words4 exponents = (Words4) __builtin_convertvector((Ints4)odd, Floats4) >> 23;
    return sizeof(Number) < 4 ? exponents - 127 : (exponents - 125) & (Words4)(exponents != 0);
}

// Adds up the bits that each predictor leaves in `groups` of four numbers. The step is odd, to meet every component.
static inline void NAMED(sample)(const Number *array, const Number *partner, size_t stride, uint32_t count,
                                 uint32_t groups, unsigned costs[PREDICTOR_COUNT])
{
    const size_t step = ((uint32_t)(count - stride) / groups - 1) | 1;
    Words4 from_neighbour = {0}, from_partner = {0}, from_both = {0};
    for (size_t i = stride; groups--; i += step) {
        const NAMED(Four) now = *(const NAMED(Four) *)(array + i), old = *(const NAMED(Four) *)(partner + i);
        const NAMED(Four) slope = now - *(const NAMED(Four) *)(array + i - stride);
        from_neighbour += NAMED(bits)(slope);
        from_partner += NAMED(bits)(now - old);
        from_both += NAMED(bits)(slope - old + *(const NAMED(Four) *)(partner + i - stride));
    }
    costs[FROM_NEIGHBOUR] = vector_sum(from_neighbour);
    costs[FROM_PARTNER] = vector_sum(from_partner);
    costs[FROM_NEIGHBOUR | FROM_PARTNER] = vector_sum(from_both);
}

#undef Number
#undef NAMED
