// Leaves out the draws, and the parts of draws, that cannot touch what this view holds of a framebuffer. All that is
// not known for certain is drawn. Nothing here reads a buffer back from the driver. docs/tile-culling.md has the rules.
#pragma once

#include "renderer/replay/offaxis/offaxis.h"
#include "renderer/replay/tile_culling/api.h"
#include "renderer/replay/tile_culling/half_spaces.h"
#include "renderer/replay/upscale/upscale.h"

#pragma GCC visibility push(hidden)

enum { WORTH_A_CALL = 3072 }; // a GPU takes fewer vertices in the time of one more draw or list

// Counts the frames in which something has happened with little time between.
typedef struct {
    uint32_t last_in, length;
} Streak;

// One of the program's buffers, under our name.
typedef struct {
    uint32_t serial;
    uint64_t version; // of its contents, or 0 if they are unknown
    int64_t bytes;
    char *copy; // or NULL
    uint32_t used_in;
    Streak writes;
    bool is_immutable;
    bool is_exposed;     // it has been bound where the GPU may write to it
    bool holds_matrices; // so it is copied however often it changes
    Map draws;           // the bounds of those that take their positions from it
} CullBuffer;

// A name alone will not do, as a deleted buffer stays attached while another gets its name.
typedef struct {
    GLuint name;
    uint32_t serial;
} BufferId;

// Bytes that a draw reads.
typedef struct {
    const char *data; // or NULL, if only the version is still known
    int64_t bytes;
    uint64_t version; // never the same for other contents; 0 if they will not be recognised again
} Contents;

// Where a draw's positions come from.
typedef struct {
    Contents vertices, indices;
    int64_t offset; // of vertex 0, which may lie before the contents
    uint32_t stride;
    ArrayFormat format;
    GLenum index_type;
    CullBuffer *buffer; // of the vertices, or NULL
} Positions;

enum { BUILT_IN_POSITION = -1 }; // in place of an attribute's location: gl_Vertex, or fixed function's
enum { SIGHTINGS = 1 << 13 };

typedef struct CullReplayer {
    uint32_t frame;
    uint64_t last_version;
    Map buffers;
    Map client_draws;           // the bounds of draws from the array cache
    size_t bounds_bytes;        // of those and of all buffers'
    uint32_t swept_in;          // unused bounds were last given up for others
    uint64_t earlier_cached;    // bytes that entered the array cache before it was last emptied
    int64_t scanned;            // vertices, in this frame
    uint32_t evicted_in;        // copies were last given up for others
    Streak short_lived_buffers; // were deleted soon after they were filled
    struct {
        uint32_t hash, frame;
    } sightings[SIGHTINGS]; // of draws that have no bounds yet
    Buffer ranges;

    // The program has at some time done these, perhaps in a display list, where the tracker does not see them.
    bool draws_polygons_as_points, attenuates_points, has_listed_divisor;

    int64_t gain; // of this frame's tests of small draws, in vertices
    uint32_t rests_until;
    CullCounts counts;
} CullReplayer;
#define CULLING (replayer->culling)

typedef struct CullContext {
    Map vertex_arrays;
    bool has_stale_bindings; // another context has deleted a buffer that is bound here
    struct OpenStep *step;
} CullContext;

// hooks.c
void tile_culling_attach(View *view);

// In the time that a driver takes for so many vertices.
enum { TEST_COST = 128, CALL_COST = 256, SMALL_DRAW = 1024 };

static inline bool cull_is_worth_testing(uint64_t vertices)
{
    return vertices >= SMALL_DRAW || CULLING->frame >= CULLING->rests_until;
}

static inline void cull_count(uint64_t vertices, uint64_t skipped, bool was_tested)
{
    CullReplayer *own = CULLING;
    bool is_skipped = skipped && skipped == vertices;
    own->counts.draws++;
    own->counts.skipped_draws += is_skipped;
    if (was_tested && vertices < SMALL_DRAW) own->gain += (int64_t)skipped + is_skipped * CALL_COST - TEST_COST;
}

// buffers.c
CullBuffer *cull_buffer(GLuint name); // NULL for 0
BufferId cull_buffer_id(GLuint name);
CullBuffer *cull_buffer_by_id(BufferId id); // NULL if it has been deleted
GLuint cull_bound_buffer(GLenum target);    // 0 for a target whose buffers are all exposed
void cull_buffer_bound(GLenum target, GLsizei count, const GLuint *names);
void cull_buffer_defined(GLuint name, int64_t bytes, const void *data, bool is_valid, bool is_immutable);
void cull_buffer_written(GLuint name, int64_t offset, int64_t bytes, const void *data);
void cull_buffer_copied(GLuint from, GLuint to, int64_t from_offset, int64_t to_offset, int64_t bytes);
void cull_buffer_spoiled(GLuint name);
void cull_buffer_freed(GLuint head_name, GLuint name);
void cull_buffers_free(void);

// vertex_arrays.c. `array` is our name of a vertex array object.
void cull_array_exists(GLuint array);
void cull_array_enabled(GLuint array, int slot, bool is_enabled);
void cull_array_pointed(int slot, GLint size, GLenum type, int reading, GLsizei stride, const void *offset);
void cull_array_formatted(GLuint array, GLuint index, GLint size, GLenum type, int reading, GLuint offset);
void cull_array_routed(GLuint array, GLuint index, GLuint binding);
void cull_array_divided(GLuint index, GLuint divisor);
void cull_array_lost(GLuint array);
void cull_binding_divided(GLuint array, GLuint binding, GLuint divisor);
void cull_bindings_filled(GLuint array, GLuint first, GLsizei count, const GLuint *buffers, const GLintptr *offsets,
                          const GLsizei *strides);
void cull_elements_attached(GLuint array, GLuint buffer);
BufferId cull_element_buffer(void);
bool cull_find_positions(const ArrayDraw *draw, int attribute, Positions *positions);

// positions.c. What lies outside the contents has endless bounds.
bool cull_can_read(ArrayFormat format);
void cull_read_position(ArrayFormat format, const char *element, float position[4]);
Bounds cull_scan(const Positions *positions, const DrawRange *range, int64_t first, int64_t count);

// placement.c
typedef struct CullProgram Placing;
typedef enum { MAKES_POINTS = 1, MAKES_LINES = 2, MAKES_POLYGONS = 4 } PrimitiveKinds;
PrimitiveKinds cull_primitive_kinds(GLenum mode); // 0 for one that is never culled
// How the coming draw places its vertices. NULL if it must be drawn whatever its bounds.
const Placing *cull_placing(void);
int cull_placing_attribute(const Placing *placing);
bool cull_placing_numbers_primitives(const Placing *placing);
bool cull_find_half_spaces(const Placing *placing, PrimitiveKinds kinds, HalfSpaces *spaces);

// array_draws.c
void cull_array_draw(ArrayDraw *draw);
void cull_forget_draws(Map *draws);

// list_steps.c
void cull_steps_compile(ListEntry *entry);
void cull_step_add_record(const uint32_t *record);
void cull_step_add_arrays(const ArrayDraw *draw);
void cull_step_close(struct StepBounds **bounds);
bool cull_skips_step(const struct StepBounds *bounds);

#pragma GCC visibility pop
