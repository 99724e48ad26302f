// Angled screens and stereo. At each draw the program's perspective is found, and one matrix in clip space undoes it
// and looks through the view's own frustum. A shader that works out more from its camera gets the screen's in its
// place.
#pragma once

#include "renderer/replay/camera/camera.h"
#include "renderer/replay/scene/scene.h"

#pragma GCC visibility push(hidden)

enum { MAX_CANDIDATES = 16, MOST_REPLACED_BLOCKS = 8 };

typedef struct {
    Projection projection;
    float viewport[2];
    double votes;
    bool is_main;  // in the window, or in an image of its size
    bool was_used; // for a draw whose own matrix left doubt
} Candidate;

// The projections that draws were seen to have in one frame.
typedef struct {
    Candidate candidates[MAX_CANDIDATES];
    int count;
} ProjectionVotes;

// What one process's stream has shown so far.
typedef struct OffAxisReplayer {
    ProjectionVotes now, before;
    Map cached_buffers;
    Map eye_images; // by address: those that hold positions or normals in eye space
    EyeConvention convention;
    Lens lens; // of this frame's last draw that was reprojected
    bool has_lens;
    bool keeps_planes;                   // a shader has the near and far planes as numbers
    bool has_written_depth, wrote_depth; // in perspective, in this frame and in the last
    int frames_without;
    bool has_perspective, has_solids, has_overlays, has_guessed, has_own_stereo, window_is_reprojected;
} OffAxisReplayer;

// What the coming draw gets in place of the program's own.
typedef struct OffAxisContext {
    Buffer substitutes, block;
    uint8_t eye_state; // SPACE_HAS_LIGHTS and SPACE_HAS_CLIP_PLANES
    GLfloat eye_change[16];
    bool is_substituted;
    GLuint copies[MOST_REPLACED_BLOCKS], replaced_bindings[MOST_REPLACED_BLOCKS];
    int replaced_count;
} OffAxisContext;

typedef struct OffAxisProgram {
    Camera *camera; // of a linked program
} OffAxisProgram;

// hooks.c
void offaxis_attach(View *view);

// votes.c
Projection projection_settle(const Projection *measured, const float viewport[2], bool is_main);
const Projection *projection_of_main_pass(void);
bool projection_was_disputed(void);

// camera_uniforms.c
Camera *camera_uniforms_list(Program *program);
void camera_uniforms_free(Camera *camera);

// substitution.c
Matrix substitution_read(const CameraUniform *uniform, int element); // the program's own value
void substitution_add(const CameraUniform *uniform, int element, const Matrix *value);
void substitution_add_eye_state(uint8_t uses, const Matrix *change);
void substitution_clear(void);
void substitution_apply(void); // before each pass of the draw
void substitution_undo(void);
// What the driver now has in place of a matrix that is not in an array, as it is stored; or NULL.
const GLfloat *substitution_find(const UniformPlace *place, const Program *program);
void substitution_forget_all(void);
void substitution_free(OffAxisContext *own);

// follow.c
void follow_read_matrices(Camera *camera);
// Returns whether the projection is replaced, so that gl_Position needs no change.
bool follow_placed_draw(Camera *placing, const ProjectionGuess *guess, const Lens *lens);
bool follow_flat_draw(bool is_quad); // returns whether it has a camera
void follow_note_link(const Program *program, const Camera *camera);
void follow_forget_image(TrackedImage *image);

// buffer_cache.c: all but the first may be called for any view.
void buffer_cache_read(GLuint buffer, int64_t offset, size_t bytes, void *out);
GLuint buffer_cache_our_name(GLuint name); // 0 if it has been deleted
GLuint buffer_cache_bound(GLenum target);  // the buffer that is bound there, or 0 if none is cached
void buffer_cache_respecify(GLuint buffer, int64_t bytes, const void *data);
void buffer_cache_write(GLuint buffer, int64_t offset, int64_t bytes, const void *data);
void buffer_cache_forget(GLsizei count, const GLuint *buffers);
void buffer_cache_forget_all(void);
void buffer_cache_after_feedback(void);

// reproject.c
typedef enum {
    DRAW_UNCHANGED,
    DRAW_REPROJECTED,
    DRAW_MAYBE_OVERLAY, // an overlay, unless it covers the window
} DrawKind;
DrawKind reproject_draw(bool is_geometry);
bool reproject_find_flat_lens(const Projection *projection, Lens *lens); // false if the pass is another camera's
void reproject_end_frame(void);
bool reproject_copies_own_pixels(void);

#pragma GCC visibility pop
