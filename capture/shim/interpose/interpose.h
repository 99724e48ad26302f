// The shim's top layer: it gets between the program and its libraries, and ends frames. The generated wrappers
// include this header, and with it every folder's.
#pragma once

#include "capture/shim/culling/culling.h"
#include "capture/shim/snapshot/snapshot.h"

#pragma GCC visibility push(hidden)

// A function of ours that the program gets in place of a library's.
typedef struct {
    const char *name;
    void *function;
} Wrapper;
#define WRAPPER(name) {#name, (void *)name}

extern const Wrapper interpose_gl_wrappers[]; // generated, and sorted by name
extern const Wrapper interpose_glx_wrappers[], interpose_egl_wrappers[], interpose_pointer_wrapper;
extern const size_t interpose_gl_wrapper_count, interpose_glx_wrapper_count, interpose_egl_wrapper_count;

// dlsym.c
void interpose_load_driver(void);
void *interpose_real_function(const char *name); // of GLX or EGL
void *interpose_wrapper_or(const char *name, void *real);
void *interpose_unsupported_command(const char *name);
#define XLIB(name) \
    ({ \
        static __typeof__(name) *real_; \
        if (!real_) real_ = library_function("libX11.so.6", #name); \
        real_; \
    })
#define REAL(name) \
    ({ \
        static __typeof__(name) *real_; \
        if (!real_) real_ = interpose_real_function(#name); \
        real_; \
    })

// interop.c
bool interop_takes_lookup(void *handle, const char *name);
void *interop_look_up(void *handle, const char *name, const void *caller); // in place of dlsym

// frames.c
void frame_before_swap(ShimDrawable *drawable);
void frame_after_swap(ShimDrawable *drawable);
void frame_before_make_current(void);
void frame_flushed(void);
bool frame_needs_new_interval(ShimDrawable *drawable); // before a swap: the driver must be given `driver_interval`
void frame_draw_buffers_chosen(GLsizei count, const GLenum *buffers);

// glx.c and egl.c: the hook run_on_desktop.
bool interpose_glx_run_on_desktop(void (*task)(void));
bool interpose_egl_run_on_desktop(void (*task)(void));

// xclosedisplay.c
void interpose_watch_x_display(void *display);

// glx.c: a context without errors leaves bad calls undefined, and the shim makes some to learn what the driver has. So
// this copies a list of attributes without that wish. One that is too long for `copy` is returned as it is.
enum { MOST_CONTEXT_ATTRIBUTES = 128 };
const int *interpose_without_no_error(const int *attributes, int end, int copy[MOST_CONTEXT_ATTRIBUTES]);

// Profiles began with 3.2, and 3.1 has only what is core.
static inline Api interpose_desktop_api(int version, bool core)
{
    return version == 31 || (version > 31 && core) ? API_CORE : API_COMPATIBILITY;
}

#pragma GCC visibility pop
