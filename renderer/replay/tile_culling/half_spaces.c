// A primitive lies within the convex hull of its vertices in clip space, whatever the sign of w. So a box that is all
// in one half-space needs no division, and no clipping at the near plane.
#include "renderer/replay/tile_culling/half_spaces.h"

#include <float.h>

enum { X, Y, Z, W, ONE };
enum { LEFT, RIGHT, BELOW, ABOVE, BEHIND, NEARER_THAN_ONE, FARTHER_THAN_ONE };

static const float ROUNDING = 8 * FLT_EPSILON; // of one step, here and in the driver together
static const float UNDERFLOW = 1e-30f;         // a driver may flush tiny numbers to zero
static const float LARGEST_DOUBT = 1e20f;      // past this, one of the driver's products may overflow

typedef int32_t EachAsBits __attribute__((vector_size(sizeof(EachHalfSpace))));

void bounds_join(Bounds *bounds, const Bounds *other)
{
    for (int i = X; i <= W; i++) {
        bounds->low[i] = MIN(other->low[i], bounds->low[i]);
        bounds->high[i] = MAX(other->high[i], bounds->high[i]);
    }
}

VECTORISED static void start(HalfSpaces *spaces, const float low[2], const float high[2])
{
    static const EachHalfSpace none;
    spaces->factors[X] = (EachHalfSpace){1, -1};
    spaces->factors[Y] = (EachHalfSpace){0, 0, 1, -1};
    spaces->factors[W] = (EachHalfSpace){-low[X], high[X], -low[Y], high[Y], 1};
    spaces->sizes[X] = (EachHalfSpace){1, 1};
    spaces->sizes[Y] = (EachHalfSpace){0, 0, 1, 1};
    spaces->sizes[W] = (EachHalfSpace){fabsf(low[X]), fabsf(high[X]), fabsf(low[Y]), fabsf(high[Y]), 1};
    spaces->factors[Z] = spaces->factors[ONE] = spaces->sizes[Z] = spaces->sizes[ONE] = none;
    for (int i = X; i <= ONE; i++) spaces->doubts[i] = ROUNDING * spaces->sizes[i];
    spaces->needs_perspective = false;
}

#define WEIGHTED(terms, weights) \
    (terms[X] * (weights)[X] + terms[Y] * (weights)[Y] + terms[Z] * (weights)[Z] + terms[W] * (weights)[W])

VECTORISED static void multiply(HalfSpaces *spaces, const float matrix[16], const float *doubt)
{
    const EachHalfSpace factors[4] = {spaces->factors[X], spaces->factors[Y], spaces->factors[Z], spaces->factors[W]};
    const EachHalfSpace sizes[4] = {spaces->sizes[X], spaces->sizes[Y], spaces->sizes[Z], spaces->sizes[W]};
    const EachHalfSpace doubts[4] = {spaces->doubts[X], spaces->doubts[Y], spaces->doubts[Z], spaces->doubts[W]};
    for (int i = X; i <= W; i++) {
        const float *column = matrix + 4 * i;
        const float magnitudes[4] = {fabsf(column[X]), fabsf(column[Y]), fabsf(column[Z]), fabsf(column[W])};
        EachHalfSpace size = WEIGHTED(sizes, magnitudes);
        EachHalfSpace sum = WEIGHTED(doubts, magnitudes) + ROUNDING * size;
        if (doubt) sum += 2 * WEIGHTED(sizes, doubt + 4 * i); // twice, for the product of the two doubts
        spaces->factors[i] = WEIGHTED(factors, column);
        spaces->sizes[i] = size;
        spaces->doubts[i] = sum;
    }
}

static void add_constant(HalfSpaces *spaces, int component, float value)
{
    spaces->factors[ONE] += spaces->factors[component] * value;
    spaces->sizes[ONE] += spaces->sizes[component] * fabsf(value);
    spaces->doubts[ONE] += spaces->doubts[component] * fabsf(value) + ROUNDING * spaces->sizes[ONE];
}

void half_spaces_add(HalfSpaces *spaces, const float offset[4])
{
    for (int i = X; i <= W; i++) add_constant(spaces, i, offset[i]);
}

void half_spaces_keep_components(HalfSpaces *spaces, int count)
{
    if (count <= W) add_constant(spaces, W, 1);
    for (int i = count; i <= W; i++)
        spaces->factors[i] = spaces->sizes[i] = spaces->doubts[i] = 0 * spaces->doubts[i]; // NaN stays
}

void half_spaces_need_perspective(HalfSpaces *spaces)
{
    for (int space = NEARER_THAN_ONE; space <= FARTHER_THAN_ONE; space++) {
        spaces->factors[W][space] = space == NEARER_THAN_ONE ? 1 : -1;
        spaces->factors[ONE][space] = -spaces->factors[W][space];
        spaces->sizes[W][space] = spaces->sizes[ONE][space] = 1;
        spaces->doubts[W][space] = spaces->doubts[ONE][space] = ROUNDING;
    }
    spaces->needs_perspective = true;
}

// An infinity makes the doubt NaN or infinite, and then no comparison holds.
VECTORISED static bool exclude(const HalfSpaces *spaces, const Bounds *bounds)
{
    EachHalfSpace most = spaces->factors[ONE];
    EachHalfSpace doubt = spaces->doubts[ONE] + UNDERFLOW;
    for (int i = X; i <= W; i++) {
        float middle = 0.5f * bounds->low[i] + 0.5f * bounds->high[i];
        float radius = 0.5f * bounds->high[i] - 0.5f * bounds->low[i];
        EachHalfSpace magnitudes = (EachHalfSpace)((EachAsBits)spaces->factors[i] & INT32_MAX);
        most += spaces->factors[i] * middle + magnitudes * radius;
        doubt += spaces->doubts[i] * (fabsf(middle) + radius);
    }
    most += doubt;
    if (!(doubt[LEFT] + doubt[RIGHT] + doubt[BELOW] + doubt[ABOVE] < LARGEST_DOUBT)) return false;
    if (spaces->needs_perspective && !(most[NEARER_THAN_ONE] < 0 || most[FARTHER_THAN_ONE] < 0)) return false;
    return (most[LEFT] < 0) | (most[RIGHT] < 0) | (most[BELOW] < 0) | (most[ABOVE] < 0) | (most[BEHIND] < 0);
}

// Clang can choose among a function's vectorised versions only within its own file.
void half_spaces_start(HalfSpaces *spaces, const float low[2], const float high[2]) { start(spaces, low, high); }
bool half_spaces_exclude(const HalfSpaces *spaces, const Bounds *bounds) { return exclude(spaces, bounds); }

void half_spaces_multiply(HalfSpaces *spaces, const float matrix[16], const float *doubt)
{
    multiply(spaces, matrix, doubt);
}
