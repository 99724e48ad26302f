// The shim's lowest layer: contexts, drawables, and the way of records into the ring.
//
// A folder includes only those after it in this order: interpose, snapshot, retained, marshal, shadow, core. It
// reaches those before it through hooks.h alone. Each declares its own state, which the types here only point to.
// culling stands apart: it includes only core, and only interpose includes it.
#pragma once

#include "capture/shim/core/known_state.h"
#include "commands.h"
#include "glapi/runtime/client_arrays.h"
#include "glapi/runtime/driver.h"
#include "glapi/runtime/sizes.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(hidden)

enum { STAGING_WORDS = 16 << 10, VIEWPORTS_REMEMBERED = 64, TITLE_BYTES = 256 };
enum { INTERVAL_UNKNOWN = INT32_MIN };

// Contexts that share objects.
typedef struct {
    GLuint id, contexts;
    struct Context *placeholder; // destroyed, but it stands for the group until another context has been current
    size_t watched_mappings;     // while there are any, the stream calls the hook send_mapped_writes
    struct MarshalGroup *marshal;
    struct RetainedGroup *retained;
    struct SnapshotGroup *snapshot;
} ShareGroup;

// A window, pbuffer or pixmap. Xlib has the plain name.
typedef struct ShimDrawable {
    GLuint id;
    uint32_t x_window;
    bool visible, was_resized, may_be_srgb;
    bool has_srgb_config;                                 // says the window system
    bool has_private_buffers, is_redirected, is_obscured; // see drawable_owns_pixels
    int swap_interval;                                    // as the program has set it
    int driver_interval;                                  // or INTERVAL_UNKNOWN
    bool changing_size; // in this frame: the driver's buffers may still have the old one
    DrawableFormat format;
    void *display;
    uintptr_t handle;
    void (*measure)(struct ShimDrawable *); // asks the window system for the size, where X does not know it
    uint32_t viewports[VIEWPORTS_REMEMBERED];
    char title[TITLE_BYTES];
    bool is_gone;
    struct ShimDrawable *next_gone;
    struct SnapshotDrawable *snapshot;
} ShimDrawable;

typedef struct Context {
    Client client;
    GLuint id;
    ShareGroup *group;
    void *display, *handle; // the window system's
    ShimDrawable *draw, *read;
    DrawableFormat announced;
    bool is_egl, started, is_current, destroy_pending;
    bool draws_front, has_chosen_front, uses_srgb;
    bool may_restart, may_discard; // primitive restart, or rasterizer discard, has been enabled at some time
    bool compiles_list;
    KnownState known;
    bool in_primitive;              // certainly between glBegin and glEnd
    struct RetainedList *open_list; // while a display list is being compiled, the list_ hooks are called
    struct ShadowContext *shadow;
    struct MarshalContext *marshal;
    struct RetainedContext *retained;
    struct SnapshotContext *snapshot;
    struct Context *next;
    uint32_t *sent, *ordered; // in `staging`: the ends of what is in the ring, and of the last call that took the lock
    uint32_t staging[STAGING_WORDS];
} Context;

// All that the wrapper of a plain call reads.
typedef struct {
    uint32_t *at, *end;
    uint64_t calls, calls_counted, calls_presented;
    Context *context;
    int lock_depth;
    bool skips_draws; // they are recorded, and not passed to the driver
    bool is_direct;
} ShimThread;

extern __thread ShimThread shim_thread __attribute__((tls_model("initial-exec")));
#define CLIENT (&shim_thread.context->client)
#define KNOWN (&shim_thread.context->known)

// stream.c: each thread appends to its context's staging area without a lock. Calls that touch what threads share
// take the lock, which puts them in the ring in the order in which they were made.
uint32_t *stream_make_room(uint32_t words) COLD;
void stream_lock(void);
void stream_unlock(void);
void stream_attach(Context *context);
void stream_forget(Context *context);
void stream_after_fork(void);
void stream_put_array(const Array *array); // copying one whose bytes were just stored would stall the processor
void stream_publish(void);                 // moves this thread's staged records into the ring
void stream_publish_unscanned(void);       // the same, without looking for writes to mapped buffers

// With the lock held, between these: records go straight to the ring, ahead of those that are staged.
void stream_begin_direct(void);
void stream_end_direct(void);
void stream_begin_retaining(Buffer *records);    // like stream_begin_direct, but they are appended to `records`
void stream_put_retained(const Buffer *records); // while direct
void stream_switch(const Context *context);      // while direct

static ALWAYS_INLINE uint32_t *stream_begin_record(uint32_t opcode, uint32_t words)
{
    uint32_t *at = shim_thread.at;
    if (UNLIKELY((uintptr_t)at + 4 * words > (uintptr_t)shim_thread.end)) at = stream_make_room(words);
    else shim_thread.at = at + words;
    shim_thread.calls++;
    *at = RECORD_HEADER(opcode, words);
    return at + 1;
}

static ALWAYS_INLINE uint32_t *stream_put_inline(uint32_t *at, const void *data, size_t bytes, size_t capacity)
{
    if (bytes != 4 * WORDS(capacity)) memset(at, 0, 4 * WORDS(capacity));
    memcpy(at, data, bytes);
    return at + WORDS(capacity);
}

// An array in the shim's own memory, which needs no probing.
static inline Array stream_own_array(const void *data, size_t bytes, int kind)
{
    return (Array){data, bytes, kind, 0, 0};
}

// array_cache.c
typedef enum { CACHE_HIT, CACHE_RENEW, CACHE_STORE, CACHE_PASS } CacheVerdict;
void cache_open(void);
void cache_forget(void);
void cache_end_call(void);
void cache_prefetch(const Array *array); // in the order in which they will be put
CacheVerdict cache_find(const Array *array, uint32_t *position);

// ring.c: these need the lock.
bool ring_open(void);
void ring_after_fork(void);
void *ring_reserve(size_t bytes);
void ring_count(uint64_t calls, uint64_t bytes_saved);
void ring_end_chunk(void);
void ring_end_frame(const ShimDrawable *drawable);
void ring_window_gone(const ShimDrawable *drawable);
void ring_restart(void);
void ring_begin_part(unsigned lacking_since);
void ring_end_part(void);

// ring.c: these do not.
bool ring_is_connected(void); // the launcher is still there
bool ring_wants_restart(void);
const char *ring_setting(const char *name);
const char *ring_api_setting(Api api, const char *name);
int ring_wall_version(Api api); // the highest that every node has, as 10 * major + minor
void ring_warn(const char *text);
void ring_inform(const char *text);
void ring_unsupported(const char *what); // `what` must outlive the process's use of GL

// libraries.c
void *library_function(const char *library, const char *name);
void *library_function_after_shim(const char *name);
void *library_libc_function(const char *name);
#define LIBC(name) \
    ({ \
        static __typeof__(name) *real_; \
        if (!real_) real_ = library_libc_function(#name); \
        real_; \
    })

// contexts.c
extern Context *context_list; // includes those that are destroyed but still current
void context_created(void *display, void *handle, void *shared);
void context_destroyed(void *handle);
void context_destroy_all_of(void *display);
void context_entered(void *display, void *handle, ShimDrawable *draw, ShimDrawable *read);
void context_left(void);                        // makes no GL call
bool context_wall_offers(Api api, int version); // and if not, tells the user why
void context_follow_drawable(void);
void context_srgb_enabled(void);

static inline bool context_compiles_list(void) { return shim_thread.context->compiles_list; }
static inline GLint context_integer(GLenum name) { return known_integer(KNOWN, name); }

// drawables.c
extern bool drawables_fake_stereo; // the program was given a mono visual in place of a stereo one
void drawables_connect(const char *display_name);
void drawables_after_fork(void);
void drawables_poll(void);
void drawables_remove_range(void *display, uintptr_t first_handle, uintptr_t last_handle);
ShimDrawable *drawable_find(uintptr_t handle);
ShimDrawable *drawable_add(void *display, uintptr_t handle, uint32_t x_window, void (*measure)(ShimDrawable *));
void drawable_remove(uintptr_t handle);
void drawable_refresh(ShimDrawable *drawable);
void drawable_claim_pixels(ShimDrawable *drawable, bool is_mesa); // once its format is known
bool drawable_owns_pixels(ShimDrawable *drawable);
void drawable_viewport_requested(GLsizei width, GLsizei height);

// safe_read.c
void safe_note_static_memory(void);
size_t safe_readable_bytes(const void *data, size_t bytes);
Array safe_program_array(const void *data, int64_t bytes, int kind, bool nullable);

// A name that we do not know may be one that GL refuses.
static inline bool safe_parameters_are_readable(GLenum name, const void *values)
{
    return values && (name == GL_SHININESS || parameter_count(name) > 1 || safe_readable_bytes(values, 4) == 4);
}

#pragma GCC visibility pop
