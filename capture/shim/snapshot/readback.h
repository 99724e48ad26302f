// What the files that read the shadow back share. They run with the lock held, write straight to the ring, and leave
// GL's state as they found it. The program's errors are set aside, so they may simply ask and see if GL objects.
#pragma once

#include "capture/shim/snapshot/snapshot.h"

#pragma GCC visibility push(hidden)

#define ON_JOINER(what) what ", on a node that joins late"
#define JOINER_LACKS(what) ring_unsupported(ON_JOINER(what))

enum { BAND_BYTES = 4 << 20 };

// Names that the records of a snapshot use for objects of their own, and then delete.
#define BORROWED_NAME 0xfffffff0u

#define EACH_NAME(name, space) \
    MAP_EACH(entry_, retained_names(space)) \
        for (GLuint name = entry_->key; name; name = 0)

#define EACH_OF(item, table) for (__auto_type item = &(table)[0]; item < (table) + COUNT(table); item++)

#define GET_INTEGER(name) driver_integer(GL_##name)
#define GET_FLOAT(name) driver_float(GL_##name)

// Whether GL accepts the call.
#define ACCEPTS(call) (snapshot_take_errors(), (call), !snapshot_take_errors())

// snapshot.c
extern Buffer snapshot_scratch;
bool snapshot_take_errors(void);
GLuint snapshot_leave_out_deleted(void);                            // tells the user, and returns the name 0
GLuint snapshot_live_name(Holder holder, Space space, GLuint name); // leaves out a deleted object
bool snapshot_holds_integers(const GLfloat value[4]);

typedef struct {
    GLuint draw, read, renderbuffer;
} FramebufferBindings;

// pixel_formats.c
typedef struct {
    GLint red, green, blue, alpha, luminance, depth, stencil; // bits
    GLenum type;                                              // GL_FLOAT, GL_UNSIGNED_NORMALIZED and so on
} Channels;

// How an image's pixels travel without loss. OpenGL ES may want other names for them than they are read by.
typedef struct {
    GLenum internal_format, read_format, format, type;
} Transfer;
Transfer snapshot_transfer_for(GLenum internal_format, Channels channels, bool immutable);

// textures.c
typedef struct {
    GLenum target, binding;
    int sides;
} TextureKind;
extern const TextureKind snapshot_texture_kinds[11];
const TextureKind *snapshot_kind_of_texture(GLuint texture); // NULL if it has never been bound
bool snapshot_name_has_changed_kind(GLuint texture, const TextureKind *bound_as);
void snapshot_send_textures(void);
void snapshot_send_samplers(void);
void snapshot_send_bound_parameters(void);

// texture_views.c
void snapshot_send_views(void);

// current_attributes.c: a node's driver may keep the current colour, normal and so on in generic attributes. So those
// that have their initial value go before the fixed-function state, and the rest after it.
void snapshot_send_current_attributes(bool initial_ones);

// renderbuffers.c
FramebufferBindings snapshot_framebuffer_bindings(void);
void snapshot_restore_framebuffers(FramebufferBindings bindings);
void snapshot_send_attached_image(GLenum target, GLuint name, GLint layer, GLenum internal_format, GLsizei width,
                                  GLsizei height, bool multisampled);
GLint snapshot_attached_value(GLenum point, GLenum name); // of the bound framebuffer
void snapshot_send_renderbuffers(void);

// framebuffers.c
void snapshot_send_framebuffers(void);
void snapshot_send_buffer_choice(GLuint framebuffer);

// default_framebuffer.c
void snapshot_send_window(void);
void snapshot_leave_window_unsent(const char *reason); // which is reported if the program draws over the old pixels

// buffers.c
void snapshot_send_buffers(void);
void snapshot_send_buffer_bindings(void);
int64_t snapshot_indexed_value(GLenum name, GLuint index);

// vertex_arrays.c
void snapshot_send_vertex_arrays(void);
void snapshot_send_bound_arrays(void);

// programs.c
void snapshot_send_program_values(void);
void snapshot_send_program_bindings(void);

// state.c
void snapshot_send_state(void);
void snapshot_send_capability(GLenum name);

// fixed_function.c
void snapshot_send_matrix_stacks(void);
void snapshot_send_fixed_function(void);

#pragma GCC visibility pop
