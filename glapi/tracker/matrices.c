// The model-view and projection stacks. Only a user that needs them has them, and most calls are worked out only if it
// asks for the matrix before a pop or a load undoes them.
#include "glapi/tracker/internal.h"

#include <float.h>
#include <math.h>

typedef float Column __attribute__((vector_size(sizeof(float[4])), aligned(sizeof(float))));
typedef int32_t ColumnBits __attribute__((vector_size(sizeof(Column))));

typedef struct {
    Column values[4], doubts[4];
} Level;

enum { PROGRAM_MATRICES = 8 };

static const float ROUNDING = 4 * FLT_EPSILON; // of one product or sine, here and in the driver together
static const float SHORTEST_AXIS = 1e-3f;      // Mesa does not turn about a much shorter one

static const MatrixValue identity = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}, .is_refused = false};
static const MatrixValue refused = {.is_refused = true};
// For edges that differ only as doubles. Mesa refuses the call, and another driver may take it.
static const MatrixValue perhaps_refused = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}, .relative_doubt = INFINITY};

static int source_index(int index, bool is_transposed) { return is_transposed ? index % 4 * 4 + index / 4 : index; }

MatrixValue tracker_float_matrix(const GLfloat values[16], bool is_transposed)
{
    MatrixValue matrix = {0};
    for (int i = 0; i < 16; i++) matrix.values[i] = values[source_index(i, is_transposed)];
    return matrix;
}

MatrixValue tracker_double_matrix(const GLdouble values[16], bool is_transposed)
{
    MatrixValue matrix = {0};
    for (int i = 0; i < 16; i++) matrix.values[i] = values[source_index(i, is_transposed)];
    return matrix;
}

static MatrixValue rotation(float degrees, float x, float y, float z)
{
    float length = sqrtf(x * x + y * y + z * z);
    float radians = degrees * M_PI / 180;
    MatrixValue matrix = identity;
    matrix.turn_doubt =
        length >= SHORTEST_AXIS && isfinite(length) ? 2 * ROUNDING * (1 + fabsf(radians)) : 2 * !!degrees;
    if (!(length > 0)) return matrix;
    x /= length;
    y /= length;
    z /= length;
    float sine = sinf(radians);
    float cosine = cosf(radians);
    float rest = 1 - cosine;
    const float columns[4][4] = {
        {x * x * rest + cosine, y * x * rest + z * sine, z * x * rest - y * sine, 0},
        {x * y * rest - z * sine, y * y * rest + cosine, z * y * rest + x * sine, 0},
        {x * z * rest + y * sine, y * z * rest - x * sine, z * z * rest + cosine, 0},
        {0, 0, 0, 1},
    };
    memcpy(matrix.values, columns, sizeof columns);
    return matrix;
}

MatrixValue tracker_scaling(float x, float y, float z)
{
    return (MatrixValue){{[0] = x, [5] = y, [10] = z, [15] = 1}, .is_refused = false};
}

static MatrixValue translation(float x, float y, float z)
{
    return (MatrixValue){{[0] = 1, [5] = 1, [10] = 1, [12] = x, y, z, 1}, .is_refused = false};
}

// A driver may subtract the edges before it rounds them to floats.
static float doubt_of_edges(float left, float right, float bottom, float top, float near, float far)
{
    float across = (fabsf(left) + fabsf(right)) / fabsf(right - left);
    float up = (fabsf(bottom) + fabsf(top)) / fabsf(top - bottom);
    float deep = (fabsf(near) + fabsf(far)) / fabsf(far - near);
    return ROUNDING * MAX(MAX(across, up), deep);
}

static MatrixValue ortho(float left, float right, float bottom, float top, float near, float far)
{
    if (left == right || bottom == top || near == far) return perhaps_refused;
    MatrixValue matrix = tracker_scaling(2 / (right - left), 2 / (top - bottom), -2 / (far - near));
    matrix.relative_doubt = doubt_of_edges(left, right, bottom, top, near, far);
    matrix.values[12] = -(right + left) / (right - left);
    matrix.values[13] = -(top + bottom) / (top - bottom);
    matrix.values[14] = -(far + near) / (far - near);
    return matrix;
}

MatrixValue tracker_ortho(double left, double right, double bottom, double top, double near, double far)
{
    return left == right || bottom == top || near == far ? refused : ortho(left, right, bottom, top, near, far);
}

static MatrixValue frustum(float left, float right, float bottom, float top, float near, float far)
{
    if (left == right || bottom == top || near == far || near <= 0 || far <= 0) return perhaps_refused;
    MatrixValue matrix = {.relative_doubt = doubt_of_edges(left, right, bottom, top, near, far)};
    matrix.values[0] = 2 * near / (right - left);
    matrix.values[5] = 2 * near / (top - bottom);
    matrix.values[8] = (right + left) / (right - left);
    matrix.values[9] = (top + bottom) / (top - bottom);
    matrix.values[10] = -(far + near) / (far - near);
    matrix.values[11] = -1;
    matrix.values[14] = -(2 * far * near) / (far - near);
    return matrix;
}

MatrixValue tracker_frustum(double left, double right, double bottom, double top, double near, double far)
{
    if (left == right || bottom == top || near == far || near <= 0 || far <= 0) return refused;
    return frustum(left, right, bottom, top, near, far);
}

static Level *top_of(const MatrixStack *stack) { return (Level *)(stack->levels.data + stack->levels.bytes) - 1; }

static Column magnitudes(Column column) { return (Column)((ColumnBits)column & INT32_MAX); }

static ALWAYS_INLINE void multiply(Level *top, const MatrixValue *matrix)
{
    Column values[4], doubts[4], turn_doubt = {0};
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        values[k] = top->values[k];
        doubts[k] = top->doubts[k] + (ROUNDING + matrix->relative_doubt) * magnitudes(values[k]);
        if (k < 3) turn_doubt += matrix->turn_doubt * (magnitudes(values[k]) + doubts[k]);
    }
#pragma GCC unroll 4
    for (int column = 0; column < 4; column++) {
        Column by = *(const Column *)&matrix->values[4 * column];
        Column size = magnitudes(by);
        top->values[column] = values[0] * by[0] + values[1] * by[1] + values[2] * by[2] + values[3] * by[3];
        top->doubts[column] = doubts[0] * size[0] + doubts[1] * size[1] + doubts[2] * size[2] + doubts[3] * size[3];
        if (column < 3) top->doubts[column] += turn_doubt;
    }
}

static void work_out(MatrixStack *stack)
{
    for (const MatrixCall *call = stack->waiting; call < stack->waiting + stack->waiting_count; call++) {
        if (call->kind == MATRIX_PUSH) {
            Level *top = buffer_extend(&stack->levels, sizeof *top);
            top[0] = top[-1];
            continue;
        }
        MatrixValue matrix = call->kind == MATRIX_ROTATE  ? rotation(call->degrees, call->x, call->y, call->z)
                             : call->kind == MATRIX_SCALE ? tracker_scaling(call->x, call->y, call->z)
                                                          : translation(call->x, call->y, call->z);
        multiply(top_of(stack), &matrix);
    }
    stack->waiting_count = 0;
}

static Level *present_top(MatrixStack *stack)
{
    if (stack->waiting_count) work_out(stack);
    return top_of(stack);
}

static void forget_since_push(MatrixStack *stack)
{
    while (stack->waiting_count && stack->waiting[stack->waiting_count - 1].kind != MATRIX_PUSH) stack->waiting_count--;
}

void tracker_start_matrices(TrackedContext *tracked)
{
    if (tracked->limits.api != API_COMPATIBILITY || !tracked->limits.matrix_depths[0]) return;
    Level first = {0};
    memcpy(first.values, identity.values, sizeof first.values);
    for (size_t i = 0; i < COUNT(tracked->matrices); i++)
        buffer_append(&tracked->matrices[i].levels, &first, sizeof first);
    tracked->follows_matrices = true;
}

const float *tracker_matrix(TrackedContext *tracked, GLenum mode)
{
    if (!tracked->follows_matrices) return identity.values;
    return (const float *)present_top(&tracked->matrices[mode == GL_PROJECTION])->values;
}

const float *tracker_matrix_doubt(TrackedContext *tracked, GLenum mode)
{
    return (const float *)present_top(&tracked->matrices[mode == GL_PROJECTION])->doubts;
}

// NULL if it is one that is not followed.
static MatrixStack *current_stack(TrackedContext *tracked)
{
    GLenum mode = tracked->state.matrix_mode;
    return mode == GL_MODELVIEW || mode == GL_PROJECTION ? &tracked->matrices[mode == GL_PROJECTION] : NULL;
}

void tracker_matrix_mode(TrackedContext *tracked, GLenum mode)
{
    if (mode == GL_MODELVIEW || mode == GL_PROJECTION || mode == GL_TEXTURE || mode == GL_COLOR ||
        mode - GL_MATRIX0_ARB < PROGRAM_MATRICES)
        tracked->state.matrix_mode = mode;
}

void tracker_load_matrix(TrackedContext *tracked, MatrixValue matrix)
{
    MatrixStack *stack = current_stack(tracked);
    if (!stack) return;
    forget_since_push(stack);
    Level *top = present_top(stack);
    memcpy(top->values, matrix.values, sizeof matrix.values);
    memset(top->doubts, 0, sizeof top->doubts);
}

void tracker_multiply_matrix(TrackedContext *tracked, MatrixValue matrix)
{
    MatrixStack *stack = current_stack(tracked);
    if (stack && !matrix.is_refused) multiply(present_top(stack), &matrix);
}

void tracker_transform(TrackedContext *tracked, MatrixCallKind kind, float x, float y, float z, float degrees)
{
    MatrixStack *stack = current_stack(tracked);
    if (!stack) return;
    if (stack->waiting_count == MOST_WAITING_MATRIX_CALLS) work_out(stack);
    stack->waiting[stack->waiting_count++] = (MatrixCall){kind, x, y, z, degrees};
}

void tracker_push_matrix(TrackedContext *tracked)
{
    MatrixStack *stack = current_stack(tracked);
    if (!stack || stack->pushed + 1 >= tracked->limits.matrix_depths[stack - tracked->matrices]) return;
    stack->pushed++;
    tracker_transform(tracked, MATRIX_PUSH, 0, 0, 0, 0);
}

void tracker_pop_matrix(TrackedContext *tracked)
{
    MatrixStack *stack = current_stack(tracked);
    if (!stack || !stack->pushed) return;
    stack->pushed--;
    forget_since_push(stack);
    if (stack->waiting_count) stack->waiting_count--;
    else stack->levels.bytes -= sizeof(Level);
}
