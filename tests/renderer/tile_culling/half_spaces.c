// half_spaces SEED: tries the bounds test on random boxes and steps, and judges it by their vertices in long doubles.
#include "renderer/replay/tile_culling/half_spaces.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 30000, POINTS = 6, STEPS = 3, CORNERS = 16, OUTCODES = 5 };

typedef struct {
    float matrix[16];
    int kept; // components, before the matrix
} Step;

static float between(float low, float high) { return low + (high - low) * drand48(); }
static bool one_in(int count) { return lrand48() % count == 0; }

static float number(float size)
{
    static const float odd[] = {0, NAN, INFINITY, -INFINITY, 3e38f, 1e-42f};
    return one_in(3000) ? odd[lrand48() % COUNT(odd)] : between(-size, size);
}

// A bit for each half-space that the position is in, with `slack` times w to spare.
static int outcode(const long double at[4], const float low[2], const float high[2], long double slack)
{
    long double spare = slack * (fabsl(at[0]) + fabsl(at[1]) + fabsl(at[3]) + 1);
    int code = at[3] < -spare;
    for (int axis = 0; axis < 2; axis++)
        code = code << 2 | (at[axis] - low[axis] * at[3] < -spare) << 1 | (high[axis] * at[3] - at[axis] < -spare);
    return code;
}

#define DEFINE_PLACE(name, Real) \
    static void name(const Step *steps, const float position[4], long double placed[4]) \
    { \
        Real at[4] = {position[0], position[1], position[2], position[3]}; \
        for (int step = STEPS; step-- > 0;) { \
            Real product[4] = {0}; \
            for (int i = steps[step].kept; i < 4; i++) at[i] = i == 3; \
            for (int i = 0; i < 16; i++) product[i % 4] += steps[step].matrix[i] * at[i / 4]; \
            for (int i = 0; i < 4; i++) placed[i] = at[i] = product[i]; \
        } \
    }
DEFINE_PLACE(place_exactly, long double)
DEFINE_PLACE(place_in_floats, float)

static void fail(int trial, const char *what)
{
    fprintf(stderr, "trial %d: %s\n", trial, what);
    exit(1);
}

// Some models lie far from their origin, where the steps' sums cancel and rounding decides.
static bool try_once(int trial)
{
    float far = one_in(3) ? powf(10, between(3, 8)) : 0;
    float low[2] = {between(-1, 0.8f), between(-1, 0.8f)};
    float high[2] = {low[0] + 0.2f, low[1] + 0.2f};
    float points[POINTS][4];
    Step steps[STEPS];
    HalfSpaces spaces;
    Bounds bounds = bounds_empty;
    half_spaces_start(&spaces, low, high);
    for (Step *step = steps; step < steps + STEPS; step++) {
        for (int i = 0; i < 16; i++) step->matrix[i] = (i % 5 == 0) + number(0.5f);
        for (int i = 0; step == steps + STEPS - 1 && i < 4; i++) step->matrix[12 + i] -= far * step->matrix[i];
        step->kept = one_in(4) ? 2 + one_in(2) : 4;
        half_spaces_multiply(&spaces, step->matrix, NULL);
        half_spaces_keep_components(&spaces, step->kept);
    }
    float size = powf(10, between(-3, 0));
    float middle[3] = {far + number(1), number(1), number(1)};
    for (int point = 0; point < POINTS; point++) {
        for (int i = 0; i < 3; i++) points[point][i] = middle[i] + number(size);
        points[point][3] = one_in(40) ? number(2) : 1;
        bounds_add(&bounds, points[point]);
    }

    long double placed[4];
    int shared = (1 << OUTCODES) - 1;
    int well_shared = shared;
    for (int i = 0; i < 2 * POINTS; i++) {
        (i % 2 ? place_exactly : place_in_floats)(steps, points[i / 2], placed);
        shared &= outcode(placed, low, high, 0);
    }
    for (int corner = 0; corner < CORNERS; corner++) {
        float position[4];
        for (int i = 0; i < 4; i++) position[i] = corner >> i & 1 ? bounds.high[i] : bounds.low[i];
        place_exactly(steps, position, placed);
        well_shared &=
            fabsl(placed[0]) + fabsl(placed[1]) + fabsl(placed[3]) < 1e3 ? outcode(placed, low, high, 1e-3) : 0;
    }
    bool is_excluded = half_spaces_exclude(&spaces, &bounds);
    if (is_excluded && !shared) fail(trial, "what may touch the rectangle is excluded");
    bool is_tame = !far && spaces.sizes[0][0] + spaces.sizes[1][0] + spaces.sizes[2][0] + spaces.sizes[3][0] < 1e3;
    for (int i = 0; i < 4; i++) is_tame &= bounds.high[i] - bounds.low[i] < 1e3;
    if (!is_excluded && well_shared && is_tame) fail(trial, "what is well outside is not excluded");
    return is_excluded;
}

int main(int argc, char **argv)
{
    int excluded = 0;
    srand48(atol(argv[argc - 1]));
    for (int trial = 0; trial < TRIALS; trial++) excluded += try_once(trial);
    if (excluded < TRIALS / 4 || excluded > TRIALS - TRIALS / 20) fail(TRIALS, "the trials are too one-sided");
    return 0;
}
