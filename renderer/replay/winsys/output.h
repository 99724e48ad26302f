// The interface for opening the driver, and for drawing in the output windows.
#pragma once

#include "glapi/runtime/gl_types.h"

// Functions that return a string return NULL for success, or else the reason.
EXPORT const char *glwall_open(void *x_display, const unsigned long *windows, int count);
EXPORT void glwall_choose_device(void *egl_device); // for the next glwall_open
EXPORT int glwall_longest_side(void);

// Makes a context of that API current and returns its version as 10 * major + minor, or 0.
// glwall_string and glwall_integer then ask that context.
EXPORT int glwall_probe(int api);
EXPORT const char *glwall_string(GLenum name, int index);
EXPORT bool glwall_take_shortage(void); // whether the driver has run out of memory since the last call

// One eye's picture, drawn through a mesh. Each map is two rows, which take a point's x, y and 1.
typedef struct {
    GLuint picture, blend, black, pointer; // textures
    GLuint mesh;
    GLsizei vertices;
    GLenum buffer;
    GLboolean channels[4];
    GLfloat to_window[6];  // from the mesh's x and y to clip space
    GLfloat to_picture[6]; // from its u and v
    GLfloat gain[3];
    GLfloat gammas[2];      // of the picture, and of the monitor and masks
    GLfloat pointer_box[4]; // in the picture, from 0 to 1
} Pass;

// As glwall_open, for GLX windows of one configuration.
EXPORT const char *glwall_open_glx(void *x_display, const unsigned long *drawables, int count);
EXPORT void glwall_swap_interval(int window, int refreshes);
// For the windows of a swap group, in place of glwall_flip. Returns false if it has flipped none, as for only one.
EXPORT bool glwall_flip_group(const int *windows, int count);

// Makes a texture, or with `texture` refills one. `pixels` are grey for one channel and RGBA for four, or NULL.
EXPORT GLuint glwall_texture(GLuint texture, int width, int height, int channels, const void *pixels);
// Makes triangles of a grid of x, y, u and v, and returns how many vertices they have, or -1 without memory.
EXPORT GLsizei glwall_mesh(GLuint *mesh, int columns, int rows, const GLfloat (*grid)[4]);
EXPORT void glwall_discard(GLuint texture, GLuint mesh);

// The calls for a frame: begin each window, fill it with glwall_copy and glwall_draw, then flip them all.
EXPORT bool glwall_begin_window(int window, int width, int height);
EXPORT bool glwall_draw(const Pass *pass);
EXPORT void glwall_flip(int window);
