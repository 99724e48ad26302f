// Predicts a field from its earlier values, with the same bits on every machine.
//
// IEEE 754 fixes each sum and product of normal numbers. So numbers so small or large that they could lead to any
// other kind are left out, and the compiler is kept from fusing or reordering. The caller sets the rounding mode.
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "no-strict-aliasing")
#include "protocol/codec/motion/motion.h"

// The compiler must produce the rounded result, and can assume nothing about it afterwards.
#define ROUNDED(vector) __asm__("" : "+m"(vector))

// With the factors' range, these keep the last bit of every result at 2^-126 or more, and its value under 2^127.
enum { LEAST_EXPONENT = -48, GREATEST_EXPONENT = 100 };

bool motion_factor_is_safe(double factor)
{
    // By its bits, so that a denormal is refused where it would be taken for zero.
    uint64_t bits;
    memcpy(&bits, &factor, sizeof bits);
    const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    return !bits || (exponent >= -30 && exponent < 20);
}

#define Real float
#define Bits uint32_t
#define FRACTION_BITS 23
#define NAMED(name) name##_floats
#include "protocol/codec/motion/extrapolation_reals.h"
#define Real double
#define Bits uint64_t
#define FRACTION_BITS 52
#define NAMED(name) name##_doubles
#include "protocol/codec/motion/extrapolation_reals.h"

#define REPEAT_CHANGE(Number) \
    for (unsigned i = 0; i < rows * 4 / sizeof(Number); i++) \
    ((Number *)past[0].words)[i] += ((Number *)past[0].words)[i] - ((Number *)past[1].words)[i]

void motion_predict(const Field *field, Column past[DEEPEST], unsigned rows)
{
    if (field->depth == 1) return;
    switch (field->type) {
    case FIELD_FLOAT: return extrapolate_floats(field, past, rows);
    case FIELD_DOUBLE: return extrapolate_doubles(field, past, rows);
    case FIELD_BYTES: REPEAT_CHANGE(uint8_t); return;
    case FIELD_SHORTS: REPEAT_CHANGE(uint16_t); return;
    default: REPEAT_CHANGE(uint32_t);
    }
}
