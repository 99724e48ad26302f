// Extrapolation for one type. extrapolation.c includes this for each, with Real, Bits, FRACTION_BITS and NAMED defined.
#define Reals NAMED(Reals)
#define Masks NAMED(Masks)

typedef Real Reals __attribute__((vector_size(16)));
typedef Bits Masks __attribute__((vector_size(16)));

// All ones where the exponent is in range.
static inline Masks NAMED(tame)(Masks numbers)
{
    const unsigned sign = 8 * sizeof(Bits) - 1;
    const Bits bias = ((Bits)1 << (sign - FRACTION_BITS - 1)) - 1;
    const Masks exponents = numbers << 1 >> (FRACTION_BITS + 1);
    return (((exponents - (bias + LEAST_EXPONENT)) | ((bias + GREATEST_EXPONENT) - exponents)) >> sign) - 1;
}

static inline Reals NAMED(rounded)(Reals result)
{
    OPAQUE(result);
    return result;
}

static inline Reals NAMED(tamed)(Masks numbers) { return (Reals)(numbers & NAMED(tame)(numbers)); }

// Goes on to the end of a vector.
static void NAMED(extrapolate)(const Field *field, Column past[DEEPEST], unsigned rows)
{
    const Real first_factor = field->factors[0], second_factor = field->factors[1];
    const bool is_curved = field->depth == DEEPEST;
    Masks *last = (Masks *)past[0].words;
    const Masks *before = (const Masks *)past[1].words, *oldest = (const Masks *)past[2].words;
    for (unsigned i = 0; i * sizeof(Masks) < rows * sizeof(Real); i++) {
        const Masks is_tame = NAMED(tame)(last[i]);
        const Reals value = (Reals)(last[i] & is_tame), previous = NAMED(tamed)(before[i]);
        const Reals change = NAMED(rounded)(value - previous);
        Reals step = NAMED(rounded)(change * first_factor);
        if (is_curved) {
            // A row that has moved only once has no change before the last.
            const Reals earlier = NAMED(rounded)(previous - NAMED(tamed)(oldest[i]));
            const Reals bend = (Reals)((Masks)NAMED(rounded)(change - earlier) & (Masks)(earlier != 0));
            step = NAMED(rounded)(step + NAMED(rounded)(bend * second_factor));
        }
        last[i] = ((Masks)NAMED(rounded)(value + step) & is_tame) | (last[i] & ~is_tame);
    }
}

#undef Real
#undef Reals
#undef Bits
#undef Masks
#undef FRACTION_BITS
#undef NAMED
