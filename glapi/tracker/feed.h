// What the rules in glapi/rules/tracker.py call, once a command has run. Any arguments are safe, and a call that GL
// refuses for its names, targets, ranges or sizes changes nothing. Whether formats suit each other is not checked.
#pragma once

#include "glapi/tracker/tracker.h"

#pragma GCC visibility push(hidden)

// contexts.c
void tracker_generate(TrackedContext *tracked, Space space, GLsizei count, const GLuint *names);
void tracker_create(TrackedContext *tracked, Space space, GLenum target, GLsizei count, const GLuint *names);
void tracker_delete(TrackedContext *tracked, Space space, GLsizei count, const GLuint *names);

static inline void tracker_set_in_primitive(TrackedContext *tracked, bool is_in) { tracked->in_primitive = is_in; }
static inline void tracker_render_mode(TrackedContext *tracked, bool draws) { tracked->selects = !draws; }

// attributes.c
void tracker_enable(TrackedContext *tracked, GLenum capability, bool on);
void tracker_enable_indexed(TrackedContext *tracked, GLenum capability, GLuint index, bool on);
void tracker_colour_mask(TrackedContext *tracked, GLuint first, GLuint count, bool red, bool green, bool blue,
                         bool alpha);
void tracker_clear_colour(TrackedContext *tracked, float red, float green, float blue, float alpha);
void tracker_clear_depth(TrackedContext *tracked, double depth);
void tracker_pixel_zoom(TrackedContext *tracked, float x, float y);
void tracker_depth_func(TrackedContext *tracked, GLenum func);
void tracker_stencil_func(TrackedContext *tracked, unsigned faces, GLenum func, GLint reference, GLuint mask);
void tracker_stencil_mask(TrackedContext *tracked, unsigned faces, GLuint mask);
void tracker_choose_stencil_face(TrackedContext *tracked, GLenum face);
unsigned tracker_named_faces(GLenum face); // as bits
unsigned tracker_active_faces(const TrackedContext *tracked);
void tracker_clip_control(TrackedContext *tracked, GLenum origin, GLenum depth);
void tracker_viewport(TrackedContext *tracked, GLint x, GLint y, GLsizei width, GLsizei height);
void tracker_viewport_at(TrackedContext *tracked, GLuint index, float x, float y, float width, float height);
void tracker_viewports(TrackedContext *tracked, GLuint first, GLsizei count, const float *boxes);
void tracker_scissor(TrackedContext *tracked, GLint x, GLint y, GLsizei width, GLsizei height);
void tracker_scissor_at(TrackedContext *tracked, GLuint index, GLint x, GLint y, GLsizei width, GLsizei height);
void tracker_scissors(TrackedContext *tracked, GLuint first, GLsizei count, const GLint *boxes);

static inline void tracker_depth_mask(TrackedContext *tracked, bool writes) { tracked->state.writes_depth = writes; }
static inline void tracker_list_base(TrackedContext *tracked, GLuint base)
{
    if (tracked->limits.api == API_COMPATIBILITY) tracked->state.list_base = base;
}

// attribute_stack.c
void tracker_push_attributes(TrackedContext *tracked, GLbitfield groups);
void tracker_pop_attributes(TrackedContext *tracked);

// textures.c
void tracker_bind_texture(TrackedContext *tracked, GLenum target, GLuint name);
void tracker_bind_textures(TrackedContext *tracked, GLuint first, GLsizei count, const GLuint *names);
void tracker_bind_image_texture(TrackedContext *tracked, GLuint unit, GLuint name, GLint level, bool is_layered,
                                GLint layer, GLenum access);
void tracker_bind_image_textures(TrackedContext *tracked, GLuint first, GLsizei count, const GLuint *names);

static inline void tracker_active_texture(TrackedContext *tracked, GLenum unit)
{
    if (unit - GL_TEXTURE0 < (GLuint)tracked->limits.units) tracked->state.unit = unit - GL_TEXTURE0;
}

// The texture that a command is about. `image` is NULL if GL refuses the choice.
typedef struct {
    TrackedImage *image;
    int face; // of a cube, or WHOLE_TEXTURE
} TextureChoice;
enum { WHOLE_TEXTURE = -1 };
TextureChoice tracker_by_target(const TrackedContext *tracked, GLenum target);
TextureChoice tracker_by_name(const TrackedContext *tracked, GLuint name);

// parameters.c
typedef struct {
    float values[4];
    bool is_vector;
} ParameterValue;
ParameterValue tracker_scalar(float value);
ParameterValue tracker_floats(const GLfloat values[4]);
ParameterValue tracker_integers(GLenum name, const GLint values[4]);
ParameterValue tracker_pure_integers(GLenum name, const void *values);
void tracker_texture_parameter(TextureChoice texture, GLenum name, ParameterValue value);
void tracker_sampler_parameter(TrackedContext *tracked, GLuint sampler, GLenum name, ParameterValue value);
void tracker_bind_samplers(TrackedContext *tracked, GLuint first, GLsizei count, const GLuint *names);

// A block of texels, as a command with so many dimensions gives it. With 0 dimensions it suits every target.
typedef struct {
    int dimensions;
    GLint start[3], size[3];
} TexelBlock;

static inline TexelBlock tracker_block(int dimensions, GLint x, GLint y, GLint z, GLsizei width, GLsizei height,
                                       GLsizei depth)
{
    return (TexelBlock){dimensions, {x, y, z}, {width, height, depth}};
}

// storage.c
void tracker_texture_image(TrackedContext *tracked, GLenum target, GLint level, GLenum format, TexelBlock block,
                           GLint border, GLenum pixel_type, const void *pixels);
void tracker_copy_texture_image(TrackedContext *tracked, GLenum target, GLint level, GLenum format, TexelBlock block,
                                GLint border, GLint x, GLint y);
void tracker_texture_storage(TrackedContext *tracked, TextureChoice texture, GLsizei levels, GLenum format,
                             TexelBlock block);
void tracker_texture_samples(TrackedContext *tracked, TextureChoice texture, GLsizei samples, GLenum format,
                             TexelBlock block, bool is_immutable);
void tracker_texture_view(TrackedContext *tracked, GLuint name, GLenum target, GLuint origin, GLenum format,
                          GLuint first_level, GLuint levels, GLuint first_layer, GLuint layers);
void tracker_generate_mipmaps(TextureChoice texture);
void tracker_renderbuffer_storage(TrackedContext *tracked, TrackedImage *image, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height);

// writes.c
void tracker_write_texels(TrackedContext *tracked, ImageWriteKind kind, TextureChoice texture, GLint level,
                          TexelBlock block, GLint source_x, GLint source_y);
void tracker_clear_texture(TrackedContext *tracked, GLuint name, GLint level);
void tracker_copy_image(TrackedContext *tracked, GLuint source, GLenum source_target, GLint source_level,
                        TexelBlock from, GLuint name, GLenum target, GLint level, GLint x, GLint y, GLint z);

// framebuffers.c. A framebuffer or renderbuffer is NULL if GL refuses the choice.
void tracker_bind_framebuffer(TrackedContext *tracked, GLenum target, GLuint name);
void tracker_bind_renderbuffer(TrackedContext *tracked, GLenum target, GLuint name);
TrackedFramebuffer *tracker_bound_framebuffer(const TrackedContext *tracked, GLenum target);
TrackedImage *tracker_bound_renderbuffer(const TrackedContext *tracked, GLenum target);
TrackedImage *tracker_named_renderbuffer(const TrackedContext *tracked, GLuint name);
void tracker_attach_texture(TrackedContext *tracked, TrackedFramebuffer *to, GLenum point, GLuint name, GLint level);
void tracker_attach_layer(TrackedContext *tracked, TrackedFramebuffer *to, GLenum point, GLuint name, GLint level,
                          GLint layer);
void tracker_attach_image(TrackedContext *tracked, TrackedFramebuffer *to, GLenum point, int dimensions, GLenum target,
                          GLuint name, GLint level, GLint layer);
void tracker_attach_renderbuffer(TrackedContext *tracked, TrackedFramebuffer *to, GLenum point, GLenum target,
                                 GLuint name);
void tracker_draw_buffers(TrackedContext *tracked, TrackedFramebuffer *of, GLsizei count, const GLenum *buffers);
void tracker_read_buffer(TrackedFramebuffer *of, GLenum buffer);

// programs.c
void tracker_create_program(TrackedContext *tracked, GLuint name, GLenum type);
void tracker_delete_program(TrackedContext *tracked, GLuint name, bool is_program);
void tracker_attach_shader(TrackedContext *tracked, GLuint program, GLuint shader, bool attaches);
void tracker_program_parameter(TrackedContext *tracked, GLuint program, GLenum name, GLint value);
void tracker_link_program(TrackedContext *tracked, GLuint name, bool is_linked);
void tracker_use_program(TrackedContext *tracked, GLuint name);
void tracker_bind_pipeline(TrackedContext *tracked, GLuint name);
void tracker_use_stages(TrackedContext *tracked, GLuint pipeline, GLbitfield stages, GLuint program);
void tracker_activate_program(TrackedContext *tracked, GLuint pipeline, GLuint program);

// buffers.c
void tracker_bind_buffer(TrackedContext *tracked, GLenum target, GLuint name);
void tracker_bind_buffer_range(TrackedContext *tracked, GLenum target, GLuint index, GLuint name, GLintptr offset,
                               GLsizeiptr size);
void tracker_bind_buffer_ranges(TrackedContext *tracked, GLenum target, GLuint first, GLsizei count,
                                const GLuint *names, const GLintptr *offsets, const GLsizeiptr *sizes);
void tracker_bind_feedback(TrackedContext *tracked, GLenum target, GLuint name);
void tracker_activate_feedback(TrackedContext *tracked, bool is_active);
void tracker_pause_feedback(TrackedContext *tracked, bool is_paused);

// matrices.c
typedef struct {
    float values[16]; // by columns
    bool is_refused;
    // How far a driver's values may be from these: as a share of each, and outright in the first three by three.
    float relative_doubt, turn_doubt;
} MatrixValue;
MatrixValue tracker_float_matrix(const GLfloat values[16], bool is_transposed);
MatrixValue tracker_double_matrix(const GLdouble values[16], bool is_transposed);
MatrixValue tracker_scaling(float x, float y, float z);
MatrixValue tracker_ortho(double left, double right, double bottom, double top, double near, double far);
MatrixValue tracker_frustum(double left, double right, double bottom, double top, double near, double far);
void tracker_matrix_mode(TrackedContext *tracked, GLenum mode);
void tracker_load_matrix(TrackedContext *tracked, MatrixValue matrix);
void tracker_multiply_matrix(TrackedContext *tracked, MatrixValue matrix);
void tracker_transform(TrackedContext *tracked, MatrixCallKind kind, float x, float y, float z, float degrees);
void tracker_push_matrix(TrackedContext *tracked);
void tracker_pop_matrix(TrackedContext *tracked);

static inline bool tracker_follows_matrices(const TrackedContext *tracked) { return tracked->follows_matrices; }

#pragma GCC visibility pop
