// A model of the program's GL state, which replay and the analyser read in place of asking a driver. It makes no GL
// calls, and all names in it are the head node's. feed.h is how it learns of calls.
#pragma once

#include "glapi/runtime/containers.h"
#include "glapi/runtime/records.h"
#include "glapi/runtime/spaces.h"
#include "glapi/runtime/stages.h"

#pragma GCC visibility push(hidden)

enum { TRACKED_COLOURS = 8, TRACKED_DEPTH = 8, TRACKED_STENCIL = 9, TRACKED_POINTS = 10 };
enum { TRACKED_UNITS = 256, TRACKED_FIXED_UNITS = 8, TRACKED_IMAGE_UNITS = 64, TRACKED_UNIFORM_BUFFERS = 128 };
enum { TRACKED_VIEWPORTS = 16, TRACKED_ATTRIB_DEPTH = 16 };

// Texture targets. Fixed function can enable those up to TARGET_CUBE, and takes the last that is enabled.
typedef enum {
    TARGET_1D,
    TARGET_2D,
    TARGET_RECTANGLE,
    TARGET_3D,
    TARGET_CUBE,
    TARGET_1D_ARRAY,
    TARGET_2D_ARRAY,
    TARGET_CUBE_ARRAY,
    TARGET_MULTISAMPLE,
    TARGET_MULTISAMPLE_ARRAY,
    TARGET_BUFFER,
    TARGET_COUNT,
} TextureTarget;

typedef struct {
    GLenum min_filter, mag_filter, wrap[2], compare_mode, compare_func;
    float border[4]; // the integers' bits, if it was given as pure integers
} TrackedSampling;

// A texture or a renderbuffer. It lives on after its deletion while it is attached or bound.
typedef struct TrackedImage {
    GLuint name;                  // 0 for a default texture
    GLenum target;                // GL_TEXTURE_2D and so on, or GL_RENDERBUFFER
    GLenum format;                // level 0's internal format as the program gave it, or 0 with no storage
    GLenum pixel_type;            // as given to glTexImage, else 0. It decides an unsized format in OpenGL ES
    int size[2], layers, samples; // of level 0. A cube's faces and a volume's slices count as layers
    bool is_immutable;
    bool has_mipmaps; // some level above 0 has been defined
    bool is_deleted;
    bool has_border, is_view, has_views;

    TrackedSampling sampling;
    int base_level, max_level;
    GLint swizzle[4];
    GLenum depth_mode, depth_stencil_mode, srgb_decode; // 0 until the program sets them
    bool generates_mipmaps;
    uint32_t mipmaps_version;    // changes with each glGenerateMipmap
    uint32_t parameters_version; // changes with any texture parameter

    uint32_t references;
    void *user; // the tracker's user owns it
} TrackedImage;

typedef struct {
    TrackedImage *image;
    int level, layer; // the second is also a cube's face
    bool is_layered;
} TrackedAttachment;

// Number 0 is the window, which has no attachments and whose buffers are GL_BACK and the like.
typedef struct TrackedFramebuffer {
    GLuint name;
    TrackedAttachment attached[TRACKED_POINTS];
    GLenum draw_buffers[TRACKED_COLOURS], read_buffer;
    uint32_t version; // changes with any of the above, and is never the same for two framebuffers
} TrackedFramebuffer;

typedef struct {
    TrackedSampling sampling;
    uint32_t references;
} TrackedSampler;

// A shader or a program. It keeps its name after its deletion while it is attached or in use.
typedef struct TrackedProgram {
    GLuint name;
    GLenum type; // of a shader, or GL_PROGRAM
    bool is_deleted, is_linked, is_separable, links_separable;
    uint32_t stages; // a bit for each that the last good link had
    Buffer shaders;  // pointers to those that are attached
    uint32_t references;
} TrackedProgram;

typedef struct {
    GLuint name;
    TrackedProgram *stages[STAGE_COUNT], *active;
} TrackedPipeline;

typedef struct {
    bool is_active, is_paused;
} TrackedFeedback;

enum { FACE_FRONT, FACE_BACK, FACE_TWO_SIDE_BACK, FACE_COUNT }; // the third is that of EXT_stencil_two_side

// What glPushAttrib can save.
typedef struct {
    bool blends; // in some draw buffer
    bool tests_depth, writes_depth, tests_depth_bounds, tests_stencil, discards;
    bool runs_arb_vertex_program, runs_arb_fragment_program, has_program_point_size;
    bool tests_alpha, dithers, has_logic_op, stipples_lines, sets_two_side_back;
    bool writes_colour[4];                  // in draw buffer 0
    uint8_t blended_buffers;                // a bit for each draw buffer
    uint8_t colour_masks[TRACKED_COLOURS];  // of each draw buffer, with red as bit 0
    uint8_t enabled_units[TARGET_CUBE + 1]; // for each target, a bit for each fixed-function unit
    uint16_t scissor_tests;                 // a bit for each viewport
    int unit;                               // the active one, from 0
    GLenum depth_func, clip_origin, matrix_mode;
    GLenum stencil_func[FACE_COUNT];
    GLint stencil_reference[FACE_COUNT];
    GLuint stencil_value_mask[FACE_COUNT], stencil_write_mask[FACE_COUNT];
    GLuint list_base;
    float clear_colour[4], clear_depth, zoom[2];
    float viewports[TRACKED_VIEWPORTS][4];
    GLint scissors[TRACKED_VIEWPORTS][4];
} TrackedAttributes;

typedef enum { WRITE_UPLOAD, WRITE_CLEAR, WRITE_FROM_FRAMEBUFFER, WRITE_FROM_IMAGE, WRITE_BY_SHADER } ImageWriteKind;

// A write to an image other than by drawing, by clearing a framebuffer or by a blit.
typedef struct {
    ImageWriteKind kind;
    TrackedImage *image;
    int level, layer, layers;
    int x, y, width, height;
    TrackedImage *source; // for WRITE_FROM_IMAGE. WRITE_FROM_FRAMEBUFFER reads the context's read framebuffer
    int source_level, source_layer, source_x, source_y;
} ImageWrite;

// What the tracker's user supplies.
typedef struct {
    void *(*allocate)(size_t bytes); // as calloc, but it does not return without memory
    // Level 0 has new storage. If the command also filled it, image_written follows.
    void (*image_defined)(TrackedImage *image);
    void (*image_written)(const ImageWrite *write);
    void (*image_freed)(TrackedImage *image); // just before, and also when its group goes
} TrackerHooks;

// GL refuses calls that pass these.
typedef struct {
    Api api;
    int units, image_units, uniform_buffers, uniform_alignment, side, samples;
    int matrix_depths[2]; // of the model-view and projection stacks. With zeros, matrices are not followed
} TrackedLimits;

typedef struct {
    const TrackerHooks *hooks;
    Map names[NAMES_FRAMEBUFFER];
    TrackedImage defaults[TARGET_COUNT];
} TrackedGroup;

typedef struct {
    TrackedAttachment bound;
    GLenum access;
} TrackedImageUnit;

typedef struct {
    GLuint buffer;
    int64_t offset, size;
} TrackedBufferRange;
#define WHOLE_BUFFER INT64_MAX // as a size

// The buffer bindings that are followed. glapi/runtime/client_arrays.h has those of vertex arrays.
enum { BOUND_UNIFORM, BOUND_STORAGE, BOUND_COPY_READ, BOUND_COPY_WRITE, BOUND_INDIRECT, BOUND_COUNT };

// A call on a matrix stack that has yet to be worked out.
typedef enum { MATRIX_PUSH, MATRIX_ROTATE, MATRIX_SCALE, MATRIX_TRANSLATE } MatrixCallKind;
typedef struct {
    MatrixCallKind kind;
    float x, y, z, degrees;
} MatrixCall;

enum { MOST_WAITING_MATRIX_CALLS = 32 };
typedef struct {
    Buffer levels;
    int pushed; // with the pushes that wait
    int waiting_count;
    MatrixCall waiting[MOST_WAITING_MATRIX_CALLS];
} MatrixStack;

typedef struct TrackedContext {
    bool in_primitive;     // glBegin has run and glEnd has not. Only a driver knows whether it refused the glBegin
    bool follows_matrices; // else the stacks and the matrix mode below are not kept up
    bool feeds_back;       // transform feedback is active and not paused
    bool selects;          // the render mode is selection or feedback, so nothing is drawn
    bool may_restart;      // primitive restart has been enabled at some time
    TrackedAttributes state;
    TrackedFramebuffer *draw, *read;
    TrackedProgram *program;
    TrackedPipeline *pipeline;
    TrackedFeedback *feedback;
    TrackedImage *renderbuffer;
    GLuint buffers[BOUND_COUNT];

    TrackedGroup *group;
    TrackedLimits limits;
    Map names[NAMES_COUNT];
    TrackedFramebuffer window;
    TrackedFeedback default_feedback;
    MatrixStack matrices[2];
    Buffer pushed; // what glPushAttrib has saved
    int units_in_use, image_units_in_use;
    TrackedImage *textures[TRACKED_UNITS][TARGET_COUNT]; // NULL for the default one
    TrackedSampler *samplers[TRACKED_UNITS];
    TrackedImageUnit image_units[TRACKED_IMAGE_UNITS];
    TrackedBufferRange uniform_buffers[TRACKED_UNIFORM_BUFFERS];
} TrackedContext;

// contexts.c. A group's contexts are freed before it is.
TrackedGroup *tracker_create_group(const TrackerHooks *hooks);
TrackedContext *tracker_create_context(TrackedGroup *group, const TrackedLimits *limits);
void tracker_free_context(TrackedContext *tracked);
void tracker_free_group(TrackedGroup *group);

// textures.c
TextureTarget tracker_target_index(GLenum target); // TARGET_COUNT for anything else, a cube's faces included
TrackedImage *tracker_bound_image(const TrackedContext *tracked, int unit, GLenum target); // NULL for a bad argument
TrackedImage *tracker_fixed_function_image(const TrackedContext *tracked, int unit);       // NULL if none is enabled
uint32_t tracker_fixed_function_units(const TrackedContext *tracked); // a bit for each unit with a target enabled
TrackedImage *tracker_named_texture(const TrackedContext *tracked, GLuint name); // NULL for 0 and for no texture
// One more than the highest unit that has ever had a texture bound, other than a default one.
static inline int tracker_units_in_use(const TrackedContext *tracked) { return tracked->units_in_use; }

// parameters.c
const TrackedSampling *tracker_sampling(const TrackedContext *tracked, int unit, const TrackedImage *image);

// writes.c
void tracker_note_stores(TrackedContext *tracked); // a shader that stores has run: reports each writable image unit

// framebuffers.c
TrackedFramebuffer *tracker_named_framebuffer(TrackedContext *tracked, GLuint name); // NULL for no framebuffer

// programs.c
TrackedProgram *tracker_named_program(const TrackedContext *tracked, GLuint name); // or shader, or NULL

// The program that a draw runs at `stage`. The one in use counts for every stage.
static inline TrackedProgram *tracker_program_at(const TrackedContext *tracked, int stage)
{
    return tracked->program || !tracked->pipeline ? tracked->program : tracked->pipeline->stages[stage];
}

// The program that glUniform sets.
static inline TrackedProgram *tracker_uniform_program(const TrackedContext *tracked)
{
    return tracked->program || !tracked->pipeline ? tracked->program : tracked->pipeline->active;
}

// buffers.c
GLuint tracker_bound_buffer(const TrackedContext *tracked, GLenum target); // 0 for a target that is not followed

// attributes.c
bool tracker_follows_capability(GLenum capability);

// matrices.c
const float *tracker_matrix(TrackedContext *tracked, GLenum mode); // GL_MODELVIEW or GL_PROJECTION, by columns
// How far each of a driver's numbers may be from those, as it rounds in its own way. Only if matrices are followed.
const float *tracker_matrix_doubt(TrackedContext *tracked, GLenum mode);

#pragma GCC visibility pop
