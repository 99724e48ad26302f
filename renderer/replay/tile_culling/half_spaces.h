// The test of a bounding box against a rectangle of the screen. It reads no state, so that tests can call it.
#pragma once

#include "glapi/runtime/gl_types.h"

#include <math.h>

#pragma GCC visibility push(hidden)

// Of positions with all four components. One that is infinite on any side is never excluded.
typedef struct {
    float low[4], high[4];
} Bounds;
static const Bounds bounds_empty = {{INFINITY, INFINITY, INFINITY, INFINITY},
                                    {-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
static const Bounds bounds_endless = {{-INFINITY, -INFINITY, -INFINITY, -INFINITY},
                                      {INFINITY, INFINITY, INFINITY, INFINITY}};

static inline void bounds_add(Bounds *bounds, const float position[4])
{
    for (int i = 0; i < 4; i++) {
        bounds->low[i] = MIN(position[i], bounds->low[i]);
        bounds->high[i] = MAX(position[i], bounds->high[i]);
    }
    if (UNLIKELY(isnan(position[0] + position[1] + position[2] + position[3]))) *bounds = bounds_endless;
}

void bounds_join(Bounds *bounds, const Bounds *other);

enum { HALF_SPACES = 8, HALF_SPACE_TERMS = 5 };
typedef float EachHalfSpace
    __attribute__((vector_size(sizeof(float[HALF_SPACES])), aligned(sizeof(float[HALF_SPACES]))));

// Half-spaces, each of which holds only positions that leave the rectangle untouched. They start in clip space, and
// are taken back through each step that leads there, the last step first. A position is inside one if the sum of its
// components times the factors, and of the fifth factor, is negative.
typedef struct {
    EachHalfSpace factors[HALF_SPACE_TERMS];
    EachHalfSpace sizes[HALF_SPACE_TERMS];  // the same sums with no cancelling, to which rounding is proportional
    EachHalfSpace doubts[HALF_SPACE_TERMS]; // how far a driver's factors may be from these, in any order of products
    bool needs_perspective;
} HalfSpaces;

void half_spaces_start(HalfSpaces *spaces, const float low[2], const float high[2]); // normalised device coordinates
// By columns. `doubt` is NULL, or how far each of the driver's numbers may be from the matrix's.
void half_spaces_multiply(HalfSpaces *spaces, const float matrix[16], const float *doubt);
void half_spaces_add(HalfSpaces *spaces, const float offset[4]);
void half_spaces_keep_components(HalfSpaces *spaces, int count); // the others are replaced by those of (0, 0, 0, 1)
void half_spaces_need_perspective(HalfSpaces *spaces);           // the later steps hold only where w is not 1
bool half_spaces_exclude(const HalfSpaces *spaces, const Bounds *bounds);

#pragma GCC visibility pop
