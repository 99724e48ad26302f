// The one way in which a lower folder reaches a higher one. Part of core.h.
#pragma once

// Hooks run in this order. Those that close what another opened run in the reverse order.
typedef enum {
    FEATURE_SHADERS,
    FEATURE_TILE,
    FEATURE_UPSCALE,
    FEATURE_HELPERS,
    FEATURE_SCENE,
    FEATURE_OFFAXIS,
    FEATURE_RANK_LAYER,
    FEATURE_TILE_CULLING,
    FEATURE_COUNT
} Feature;

// One draw, from before it is prepared until after it has run.
typedef struct {
    uint32_t weight;      // in vertices, or 0 if unknown
    GLsizei vertex_count; // of an array draw, or 0
    bool may_skip;        // it is an array draw, which holds no change of state
    bool has_no_points;   // its primitives are known to be lines or polygons
    bool is_unrepeatable; // it is part of a display list that cannot run twice
    GLbitfield changes;   // the groups of glPushAttrib that it may change, which a second pass must not inherit

    bool is_open;      // before_draw has run, and after_draw has not
    bool is_unplanned; // it has had a trial, and now runs once, just as it is

    // Hooks set the rest.
    bool skips;          // only if `may_skip`
    bool may_be_overlay; // it must reach the driver untouched, so that what it covers can be measured
    bool wants_trial;    // it first runs between begin_trial and end_trial, and is then placed anew
    bool is_held;        // in a list of ours until after_draw, so nothing is prepared meanwhile
    bool watches_next;   // the next draw is prepared even if no state has changed
} DrawScope;

// The client arrays that came with a draw, by slot.
typedef struct {
    Array arrays[SLOT_COUNT];
    int64_t first_vertex;
} SuppliedArrays;

// An array draw on its way to the driver, in one pass or into a display list.
typedef struct {
    const Draw *draw;
    Array indices; // unless they are in a buffer
    const SuppliedArrays *supplied;
    bool is_multiple;

    // A hook may leave out ranges, or put parts in the place of a single one.
    const DrawRange *ranges;
    size_t count;
} ArrayDraw;

struct StepBounds; // of one of the driver's lists, in one allocation

// glClear, or one of the glClearBuffer commands.
typedef struct {
    GLbitfield buffers;
    bool uses_clear_values;        // glClear, whose values are GL's state
    const GLfloat *colour, *depth; // else the values, where they are floats

    // Hooks set the rest.
    bool skips;          // only with `uses_clear_values`
    bool is_transparent; // the colour is cleared to zeros instead
} Clear;

typedef struct {
    Box from, to; // in the program's coordinates; a hook may move the second
    GLbitfield buffers;
    bool reads_supplied; // the source is the window, and the head node has sent its pixels
    bool skips;          // a hook sets this
} Blit;

typedef enum { OPERATION_DRAW, OPERATION_IMAGE, OPERATION_CLEAR, OPERATION_BLIT } OperationKind;
enum { EVERY_DRAW_BUFFER = -1 };

// A command that writes to the draw framebuffer. It may run in several passes, each with its own framebuffer and
// target.
typedef struct {
    OperationKind kind;
    GLbitfield buffers; // that a clear or a blit writes, or that an image holds
    int draw_buffer;    // of a clear: an index, or EVERY_DRAW_BUFFER
    bool copies;        // `from` of the read framebuffer goes to `to`
    Box from, to;

    // For a pass with a scaled target, a hook may offer the source at that scale.
    struct {
        GLuint framebuffer; // or 0
        Target target;
        GLenum colour_format, depth_format; // or 0
        bool is_destination;                // so nothing may be written before it is read
    } sharp_source;
} Operation;

// A command on its way into a display list. Hooks may change the last two fields.
typedef struct {
    uint32_t step_weight; // records or vertices so far, in the driver's list that is open
    bool spoils_step;     // with it, that list would both draw and change a matrix, and so could not run twice
    Listing listing;
    bool starts_step; // that list ends before the command
} ListEntry;

// A feature fills in those that it needs. All but view_freed are about the current replayer and context.
typedef struct {
    // Lifetimes. Each feature keeps its own state behind its own pointer in the object.
    void (*view_freed)(View *view);
    void (*replayer_created)(void);
    void (*replayer_freed)(void);
    void (*context_created)(void);
    void (*context_freed)(void);
    void (*surface_created)(Surface *surface);
    void (*surface_freed)(Surface *surface); // in reverse
    void (*program_created)(Program *program);
    void (*program_freed)(Program *program);
    void (*name_freed)(Space space, GLuint name, GLuint ours); // `name` is 0 if its group or context is going

    // The tracker's images: see TrackerHooks. The last also runs in the root context, when a share group goes.
    void (*image_defined)(TrackedImage *image);
    void (*image_written)(const ImageWrite *write);
    void (*image_freed)(TrackedImage *image);

    // Draws.
    void (*place_draw)(DrawScope *draw);  // settles the context's target and clip transform
    void (*before_draw)(DrawScope *draw); // may skip it
    void (*after_draw)(void);             // in reverse
    void (*after_operation)(void);        // once, after the last pass of a draw, a clear or a blit
    void (*before_image)(void);           // a bitmap or an image, whose place is settled already
    bool (*skips_image)(double width, double height);
    bool (*place_raster)(void); // returns whether the raster position is reprojected
    void (*clear)(Clear *clear);
    void (*blit)(Blit *blit);
    void (*accumulate)(GLenum operation);
    bool (*replaces_blend_func)(GLenum source, GLenum destination);
    void (*compile)(ListEntry *entry); // only outside glBegin and glEnd

    // Tile culling. These run whether or not the draw needed preparing, and after any before_draw.
    void (*narrow_draw)(ArrayDraw *draw);
    void (*step_extended)(const uint32_t *record);       // it is about to go into the driver's list that is open
    void (*step_closed)(struct StepBounds **bounds);     // may set them
    bool (*skips_step)(const struct StepBounds *bounds); // and has then set the state that the step would leave

    // Passes. One feature at most has these.
    bool (*plan_passes)(Operation *operation); // returns false if it runs once, just as it is
    void (*begin_pass)(void);
    bool (*end_pass)(void); // returns whether another follows
    void (*begin_trial)(void);
    void (*end_trial)(void);

    // Framebuffers.
    void (*target_changed)(Target *target);                     // may cut it
    void (*narrow_share)(const Surface *window, Box *drawn);    // to the part that this renderer draws
    bool (*leaves_gaps)(void);                                  // within that part, for other renderers to fill
    void (*before_window_access)(Surface *window, bool writes); // other than by an Operation
    void (*choose_format)(Surface *surface, DrawableFormat *format);
    void (*before_surface_change)(void);
    void (*surface_resized)(Surface *surface);
    bool (*may_fill_plane)(const int size[2]); // a new render target of that size may be spread over the whole canvas
    bool (*keeps_right_eye)(void);             // the program has named one eye's buffer of a stereo window
    bool (*refuses_supplied)(void);            // the head node's pixels of the window will not do for a copy
    void (*before_own_copy)(void);             // a copy is about to read this renderer's pixels

    // Frames.
    void (*begin_chunk)(void);
    void (*present)(Surface *surface); // in reverse, just before the surface is copied to the view's picture
    bool (*defers_verify)(const WindowPixels *area, Array pixels, Box box);

    // Shaders and buffers.
    void (*link_program)(Program *program, const GLuint *shaders, GLsizei count, bool should_link); // compiles, too
    void (*program_linked)(Program *program, const GLuint *shaders, GLsizei count);
    void (*block_bound)(Program *program, GLenum interface, GLuint index, GLuint binding);
    void (*buffer_written)(GLuint buffer, int64_t offset, int64_t bytes, const void *data);
} Hooks;

// What the attached features ask of the folders below them.
typedef struct {
    bool every_draw;     // the draw hooks run for every draw, not only after a change of state
    bool clip_transform; // shaders and the projection matrix must be able to take a ClipTransform
    bool matrices;       // the tracker must follow the model-view and projection stacks
    bool scissor;        // GL's scissor test may be on where the program's is not
    bool zoom;           // a part of the window, or a render target, may be enlarged to fill the canvas
    bool alpha;          // every window has an alpha channel
} ViewNeeds;

// In a view's table each hook is a column, packed to the top and ended by NULL. An unused hook so costs one test.
#define HOOKS_EXIST(name) (replayer->view->hooks[0].name != NULL)
#define HOOKS_CALL(name, ...) \
    do { \
        for (const Hooks *row_ = replayer->view->hooks; row_->name; row_++) row_->name(__VA_ARGS__); \
    } while (false)
#define HOOKS_CALL_IN_REVERSE(name, ...) \
    do { \
        const Hooks *first_ = replayer->view->hooks; \
        int count_ = 0; \
        while (first_[count_].name) count_++; \
        while (count_--) first_[count_].name(__VA_ARGS__); \
    } while (false)
// Whether one of them returns true.
#define HOOKS_ANY(name, ...) \
    ({ \
        const Hooks *row_ = replayer->view->hooks; \
        while (row_->name && !row_->name(__VA_ARGS__)) row_++; \
        row_->name != NULL; \
    })
