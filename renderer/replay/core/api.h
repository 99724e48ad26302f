// The replay library's interface. Python's renderer/native/c_api.py is generated from it.
#pragma once

#include "renderer/replay/core/shader_questions.h"

typedef struct {
    GLint x0, y0, x1, y1;
} Box;

// A view is a rectangle of the canvas that is drawn in one go. Its surface is the part that the window covers.
typedef struct {
    int32_t x, y, width, height; // the whole window, from the surface's lower left corner
    int32_t surface_width, surface_height;
} Placement;

// What a render target's detail covers: nothing; the whole target; the tile and a fixed margin; what the view needs.
typedef enum { SHARP_OFF, SHARP_ON, SHARP_TILE, SHARP_AUTO } Sharpness;

// What a profile may name of a camera that the program gives as axes or as separate numbers.
typedef enum {
    CAMERA_RIGHT,
    CAMERA_UP,
    CAMERA_AHEAD,
    CAMERA_POSITION,
    CAMERA_AXES, // a matrix whose columns are the first three
    CAMERA_YAW,
    CAMERA_PITCH,
    CAMERA_FIELD_OF_VIEW,
    CAMERA_ASPECT,
    CAMERA_HALF_WIDTH,
    CAMERA_HALF_HEIGHT,
    CAMERA_CENTRE_X,
    CAMERA_CENTRE_Y,
    CAMERA_PARTS
} CameraPart;

// How a view that is angled, or is one eye's, looks at the program's scene. Lengths are in the program's units.
typedef struct {
    // On an angled screen: the rows that give clip space's x, y and w from the camera's right, up, ahead and 1.
    double from_eye[3][4], from_middle[3][4];
    double offset, focus; // on a flat wall: the eye's distance to the right, and that of what it does not move
    double units_per_metre;
    double zoom;         // from the profile: the cotangent of half the vertical field of view, or 0
    const char *uniform; // from the profile, or NULL
    int32_t eye;         // -1 for the left, 1 for the right, 0 for both
    bool is_angled, is_front;
    bool only_finds_view; // for glwall_find_view: every draw stays as it is
    // From the profile: a uniform's name, perhaps with a component as in "info.x", or NULL.
    const char *camera_names[CAMERA_PARTS];
} OffAxisFrustum;

typedef void PlaceCallback(int32_t window_width, int32_t window_height, Placement *placement);
typedef void NoticeCallback(const char *text);
// Both pictures are RGBA, bottom row first. `window` is a width and a height; the rectangles are x, y, width and height
// in the window and on the surface.
typedef void VerifyCallback(const int32_t window[2], const int32_t expected_rect[4], const void *expected,
                            const int32_t drawn_rect[4], const void *drawn);
// Once a frame for each cause, a short phrase, for which an image of that size is shown soft.
typedef void SoftCallback(const char *cause, int32_t width, int32_t height);
// The self-check has found a pass wrong. Its key must be the same on every node, and comes back in glwall_soften.
typedef void CheckFailedCallback(uint64_t key);

typedef struct {
    PlaceCallback *place;
    NoticeCallback *notice;
    VerifyCallback *verify;
    ShaderCallback *ask;
    SoftCallback *soft;
    CheckFailedCallback *check_failed;
    int32_t sharpness;
    int32_t canvas_side;           // the longer one, or 0 if the canvas follows the window
    bool draws_part;               // of what the program draws, so that tile culling may pay
    const OffAxisFrustum *frustum; // NULL if the program's own frustum serves; may change between frames
} Host;

typedef struct View View;
typedef struct Replayer Replayer;

// Asks the context that glwall_probe made current.
EXPORT int64_t glwall_integer(GLenum name); // a limit is lowered to what replay can follow

EXPORT View *glwall_view(const Host *host);
EXPORT void glwall_free_view(View *view);
// Between frames: the pass with that key is soft from now on. Returns false without memory.
EXPORT bool glwall_soften(View *view, uint64_t key);
EXPORT bool glwall_shown_size(const View *view, int32_t window[2]);
// Whether the last frame was drawn by a guess at the scene that its end proved wrong.
EXPORT bool glwall_shows_wrong_guess(const View *view);
EXPORT void glwall_read(const View *view, const int32_t box[4], void *rgb);
EXPORT void glwall_finish(void);
// Copies a box of the view's picture to the window, or else into a texture that it first makes black.
EXPORT void glwall_copy(GLuint texture, const View *view, const int32_t from[4], const int32_t to[4]);

// Boxes count from a screen's lower left corner.
typedef struct {
    GLuint texture;
    Box place, seen; // of all of the layer, and of the part to draw
    bool is_opaque, is_scaled;
} LayerDraw;

// A screen's layers: begin a black picture, in a view that only holds one, then fill it with these and glwall_copy.
EXPORT View *glwall_picture_view(void);
EXPORT void glwall_begin_layers(View *view, int width, int height);
EXPORT void glwall_draw_layer(const View *view, const LayerDraw *layer);
EXPORT void glwall_write_layer(GLuint texture, int width, int first_row, int rows, const void *bgra);

EXPORT Replayer *glwall_replayer(View *view);
// Returns NULL, or else why the records cannot be drawn.
EXPORT const char *glwall_replay(Replayer *replayer, const void *records, size_t bytes, bool show);
// With the next chunk, the host is asked again where each window lies. What they hold is lost.
EXPORT void glwall_place_again(Replayer *replayer);
// On a view with a frustum: where the 3D view last lay in a window of that size. Returns false if none has been seen.
EXPORT bool glwall_find_view(const Replayer *replayer, int32_t window[2], Box *area);
EXPORT void glwall_free_replayer(Replayer *replayer);
