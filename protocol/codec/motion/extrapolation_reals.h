// Extrapolation for one type. extrapolation.c includes this for each, with Real, Bits, FRACTION_BITS and NAMED defined.
#define Reals NAMED(Reals)
#define Masks NAMED(Masks)

typedef Real Reals __attribute__((vector_size(32)));
typedef Bits Masks __attribute__((vector_size(32)));

// Zeroes the numbers whose exponents are out of range, and gives a mask of the others.
static ALWAYS_INLINE void NAMED(tame)(const Masks *numbers, Reals *tamed, Masks *is_tame)
{
    const unsigned sign = 8 * sizeof(Bits) - 1;
    const Bits bias = ((Bits)1 << (sign - FRACTION_BITS - 1)) - 1;
    const Bits least = (bias + LEAST_EXPONENT) << FRACTION_BITS;
    const Bits greatest = ((bias + GREATEST_EXPONENT + 1) << FRACTION_BITS) - 1;
    const Masks sizes = *numbers & ~((Bits)1 << sign);
    *is_tame = (((sizes - least) | (greatest - sizes)) >> sign) - 1;
    *tamed = (Reals)(*numbers & *is_tame);
}

// Goes on to the end of a vector.
VECTORISED static void NAMED(extrapolate)(const Field *field, Column past[DEEPEST], unsigned rows)
{
    const Real first_factor = field->factors[0], second_factor = field->factors[1];
    const bool is_curved = field->depth == DEEPEST;
    Masks *last = (Masks *)past[0].words;
    const Masks *before = (const Masks *)past[1].words, *oldest = (const Masks *)past[2].words;
    for (size_t i = 0; i * sizeof(Masks) < rows * sizeof(Real); i++) {
        Reals value, previous;
        Masks is_tame, ignored;
        NAMED(tame)(&last[i], &value, &is_tame);
        NAMED(tame)(&before[i], &previous, &ignored);
        Reals change = value - previous;
        ROUNDED(change);
        Reals step = change * first_factor;
        ROUNDED(step);
        if (is_curved) {
            Reals earlier;
            NAMED(tame)(&oldest[i], &earlier, &ignored);
            earlier = previous - earlier;
            ROUNDED(earlier);
            // A row that has moved only once has no change before the last.
            Reals bend = (Reals)((Masks)(change - earlier) & (Masks)(earlier != 0));
            ROUNDED(bend);
            bend *= second_factor;
            ROUNDED(bend);
            step += bend;
            ROUNDED(step);
        }
        last[i] = ((Masks)(value + step) & is_tame) | (last[i] & ~is_tame);
    }
}

#undef Real
#undef Reals
#undef Bits
#undef Masks
#undef FRACTION_BITS
#undef NAMED
