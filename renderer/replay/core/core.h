// Decodes records, checks them, translates names and calls GL. All of replay runs on one thread.
#pragma once

#include "commands.h"
#include "glapi/runtime/client_arrays.h"
#include "glapi/runtime/sizes.h"
#include "glapi/runtime/spaces.h"
#include "glapi/tracker/tracker.h"
#include "renderer/replay/core/api.h"
#include "renderer/replay/core/geometry.h"
#include "renderer/replay/winsys/winsys.h"

#pragma GCC visibility push(hidden)

enum { MAX_VIEWPORTS = TRACKED_VIEWPORTS, ATTRIB_DEPTH = TRACKED_ATTRIB_DEPTH, DEEPEST_NESTING = 64 };
enum { MOST_PASSES = 64 };                                      // of one draw
enum { VERTEX_ATTRIB_BITS = GL_CURRENT_BIT | GL_LIGHTING_BIT }; // what may change between glBegin and glEnd
enum { MAX_PENDING = SLOT_COUNT + 8, DEFAULT_TEXTURES = 7 };

// A renderbuffer of ours that is made again whenever another size or format is wanted.
typedef struct {
    GLuint name;
    GLenum format;
    int width, height;
} ScratchImage;

// An image that stands in for one of a window's buffers: a renderbuffer's name, or a texture's with one of these bits.
typedef GLuint RenderTarget;
enum { AS_TEXTURE = 1 << 29, AS_MULTISAMPLE_TEXTURE = 1 << 30 };

// This view's part of one of the program's drawables.
typedef struct Surface {
    DrawableFormat format;
    Target target;
    RenderTarget back, front, depth; // `front` exists once the program asks for it
    GLenum colour_format;
    uint64_t generation; // changes with them, and is never the same for two surfaces
    bool is_whole;       // has no use for a snapshot's pixels
    struct TileSurface *tile;
    struct UpscaleSurface *upscale;
    struct HelperSurface *helpers;
} Surface;

// A shader or a program.
typedef struct Program {
    GLuint name; // ours
    GLenum type; // of a shader, or GL_PROGRAM
    bool deleted, has_binary, is_linked;
    bool awaits_deletion; // until it is no longer in use
    int last_stage;       // before rasterisation
    Map resources;        // by interface and the head node's value: one more than ours
    struct ShaderProgram *shaders;
    struct KeptUniforms *kept_uniforms; // or NULL; the decoder tests it at each glUniform
    struct OffAxisProgram *offaxis;
    struct CullProgram *culling; // once it has drawn
} Program;

typedef struct {
    GLuint id;
    Map names[NAMES_FRAMEBUFFER]; // for programs, the values are Program pointers
    Map lists;
    TrackedGroup *tracked;
    GLuint default_textures[DEFAULT_TEXTURES], default_programs[2];
    int default_texture_count;
    uint8_t lacks; // parts of a snapshot that have yet to arrive
} Group;

typedef struct List List;

// How a command acts while a display list is being compiled.
typedef enum {
    LIST_NATIVE,     // goes into the driver's own list
    LIST_DRAW,       // the same, and draws_prepare must run before the list does
    LIST_MATRIX,     // deferred if the tracker follows matrices, else native
    LIST_CAPABILITY, // deferred for those that are tracked, else native
    LIST_DEFERRED,   // is kept here and decoded each time the list runs
    LIST_UNLISTED,   // runs at once
    LIST_IMMEDIATE,  // the same, and makes GL calls of its own, which must not be compiled
} Listing;

#include "renderer/replay/core/hooks.h"

typedef struct {
    // What the hot loop tests.
    List *compiling; // also set in `no_context`, so that one test covers both
    bool unprepared, target_unsure;
    bool has_replaced_projection; // GL's projection matrix is not the program's
    DrawScope draw;
    bool in_pass; // `draw_framebuffer` and `target` are the pass's
    Program *program, *uniform_program;
    TrackedContext *tracked; // the state as the program has set it

    Group *group;
    Client client;
    Map names[NAMES_COUNT];
    Map framebuffer_origins; // the head node's names, by ours
    GLuint pushed_unpack_buffers[ATTRIB_DEPTH];
    bool may_alter_reads; // the program has had a pack buffer, or has set a pixel transfer
    void *egl;
    Surface *surface;
    GLuint window_framebuffer, draw_framebuffer, read_framebuffer, empty_query, unpack_buffer;
    bool in_condition, has_arb_programs;
    int default_textures; // how many of its group's it has bound
    uint8_t lacks;        // parts of a snapshot that have yet to arrive

    // Where draws land. The place_draw hooks settle these, and the before_draw hooks apply them.
    Target target;
    float clip[4]; // scale and offset in clip space, where the viewport is narrower than the program's
    ClipTransform clip_transform;

    struct ShaderContext *shaders;
    struct TileContext *tile;
    struct UpscaleContext *upscale;
    struct HelperContext *helpers;
    struct SceneContext *scene;
    struct OffAxisContext *offaxis;
    struct CullContext *culling;
} Context;

// One process of the program, as one view sees it.
struct Replayer {
    View *view;
    Map contexts, groups, surfaces, programs; // the last by our name
    Context *current;
    Context *skipping; // is current again after the part of a snapshot that is being skipped
    bool shows, has_run_passes;
    char *cache;
    uint64_t cache_head;
    Array pending[MAX_PENDING];
    int pending_count;
    int list_nesting; // of the display lists that are running
    Buffer parts, owned, scratch;
    Buffer ranges; // of a multiple draw, which outlast the hooks' use of `scratch`
    struct TileReplayer *tile;
    struct UpscaleReplayer *upscale;
    struct SceneReplayer *scene;
    struct OffAxisReplayer *offaxis;
    struct CullReplayer *culling;
};

struct View {
    Host host;
    ScratchImage picture;
    DrawableFormat shown;
    bool shows_wrong_guess;
    View *next; // of all that exist
    ViewNeeds needs;
    Map softened; // the keys of passes that have failed the self-check on any node
    const Hooks *features[FEATURE_COUNT];
    Hooks hooks[FEATURE_COUNT + 1];
    struct HelperView *helpers;
    struct RankLayer *rank_layer;
};

extern Replayer *replayer;
extern Context *context, no_context;
#define CLIENT (&context->client)
#define TRACKED (context->tracked)

// replayer.c
typedef struct {
    void (*decode)(const uint32_t *arguments);
    uint16_t words;
    uint8_t listing;
} Opcode;
extern const Opcode core_opcodes[OP_COUNT];
extern const char *const core_opcode_names[OP_COUNT];
void core_reject(const char *format, ...) __attribute__((noreturn, cold, format(printf, 1, 2)));
void core_notice(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
void core_notice_past_limit(GLenum name, int ours, const char *what) COLD;
#define NOTICE_ONCE(...) \
    ({ \
        static bool said_; \
        if (!said_) { \
            said_ = true; \
            core_notice(__VA_ARGS__); \
        } \
    })
bool core_ends_chunk(void);
// The format with which the rest of this chunk last binds `surface`; or if that is NULL, its largest window.
bool core_find_window_ahead(const Surface *surface, DrawableFormat *window);
void *core_reserve(size_t bytes);
void *core_allocate(size_t bytes);
void core_push_array(const void *data, int64_t bytes);
const char *core_take_text(void);

static inline Array core_take_array(void)
{
    if (UNLIKELY(!replayer->pending_count)) core_reject("an array is missing");
    return replayer->pending[--replayer->pending_count];
}

static inline const void *core_take_exactly(int64_t bytes, bool nullable)
{
    Array array = core_take_array();
    if (nullable && !array.bytes) return NULL;
    if (UNLIKELY(array.bytes != bytes))
        core_reject("an array has %lld bytes where GL reads %lld", (long long)array.bytes, (long long)bytes);
    return array.data;
}

// contexts.c
void contexts_free_all(void);
void core_leave_root(void);

// tracking.c
void tracking_start_context(void);
bool tracking_is_framebuffer(GLuint ours);
void tracking_bind_framebuffer(GLenum target, GLuint ours);
bool tracking_confirm_primitive(void) COLD;
void tracking_confirm_feedback(void) COLD;
void tracking_confirm_matrix_mode(GLenum mode);

// Between glBegin and glEnd, where GL refuses all but vertices.
static inline bool tracking_is_in_primitive(void)
{
    return UNLIKELY(TRACKED->in_primitive) && tracking_confirm_primitive();
}
static inline bool tracking_is_outside_primitive(void) { return !tracking_is_in_primitive(); }
static inline bool tracking_may_feed_back(void) { return TRACKED->feeds_back; }

// snapshot.c
bool snapshot_runs_without_state(uint32_t opcode);

// names.c
enum { NO_SUCH_NAME = 0x7ffffff0 }; // stands for a name that the head node had no object for
GLuint names_translate_unknown(Space space, GLuint name) COLD;
GLuint *names_scratch(GLsizei count);
void names_adopt(Space space, GLsizei count, const GLuint *names, const GLuint *made);
const GLuint *names_translate_each(Space space, GLsizei count, const GLuint *names);
const GLuint *names_delete(Space space, GLsizei count, const GLuint *names);
void names_free(Space space, Map *names);

static inline Map *names_in(Space space)
{
    return space < NAMES_FRAMEBUFFER ? &context->group->names[space] : &context->names[space];
}
static inline Program *programs_find(GLuint name) { return (Program *)map_get(names_in(NAMES_PROGRAM), name); }
static inline Space names_image_space(GLenum target)
{
    return target == GL_RENDERBUFFER ? NAMES_RENDERBUFFER : NAMES_TEXTURE;
}

static inline GLuint names_translate(Space space, GLuint name)
{
    if (!name) return space == NAMES_FRAMEBUFFER ? context->window_framebuffer : 0;
    uintptr_t found = map_get(names_in(space), name);
    return !found ? names_translate_unknown(space, name) : space == NAMES_PROGRAM ? ((Program *)found)->name : found;
}

// default_objects.c
void default_textures_bind(void);
void default_textures_bind_on(GLuint first, GLuint count); // texture units
GLuint default_textures_stand_in(GLenum target);           // or 0
void default_textures_before_change(GLenum target);
void default_programs_before_change(GLenum target);
void default_objects_free(Group *group);

// programs.c
int programs_stage_of(GLenum shader_type); // STAGE_COUNT for none
Program *programs_by_our_name(GLuint name);
Program *programs_at_stage(int stage); // that the coming draw uses, or NULL
void programs_choice_changed(void);
void programs_own_link_status(GLuint name, GLboolean *linked);
int programs_placing_vertices(const Program *found[STAGE_FRAGMENT]);
GLint programs_driver_value(GLuint program, GLenum interface, const char *name); // a location or index, or -1
void programs_free(Program *program);

static inline GLint programs_translate_resource(const Program *program, GLenum interface, GLint value)
{
    if (UNLIKELY(!program || program->has_binary)) return program ? value : -1;
    return (GLint)map_get(&program->resources, (uint64_t)interface << 32 | (GLuint)value) - 1;
}

static inline GLint programs_translate_location(const Program *program, GLint location)
{
    return programs_translate_resource(program, GL_UNIFORM, location);
}

// display_lists.c
void lists_compile_record(const uint32_t *record);
void lists_hold_primitive(GLenum mode);
void lists_abandon(Context *owner);
void lists_free(Group *group);

// draws.c
bool draws_from_buffers(bool indirect);

// passes.c
bool passes_begin(Operation *operation);
bool passes_next(void);
void passes_before_copy(void);
#define EACH_PASS(operation) \
    for (bool has_passes_ = passes_begin(operation), goes_on_ = true; goes_on_; goes_on_ = has_passes_ && passes_next())
void draws_begin_pass(void);
void draws_prepare_slowly(void);
bool draws_finish_slowly(void);

static inline void draws_invalidate_target(void) { context->target_unsure = context->unprepared = true; }
static inline void draws_prepare(void)
{
    if (UNLIKELY(context->unprepared)) draws_prepare_slowly();
}
// Returns whether the draw must be issued again, for another pass.
static inline bool draws_finish(void) { return UNLIKELY(context->draw.is_open) && draws_finish_slowly(); }

// images.c
RenderTarget images_make_render_target(GLenum format, int samples, const int size[2]);
void images_attach_render_target(GLenum framebuffer, GLenum point, RenderTarget image);
void images_delete_render_target(RenderTarget image);
void images_attach(GLenum target, GLenum format, Space space, GLenum texture_target, GLuint name);
void images_attach_in_root(GLenum target, RenderTarget image);
void images_attach_alone(GLenum target, GLenum format, Space space, GLuint name);
void images_resize_scratch(ScratchImage *scratch, GLenum format, int width, int height);
GLuint images_bound_texture(GLenum target);

// buffer_bindings.c
void bindings_buffer_bound(GLenum target, GLuint buffer);
void bindings_element_buffer_attached(GLuint array, GLuint buffer);

static inline void core_reads_may_be_altered(void) { context->may_alter_reads = true; }

// Pixels always arrive in memory, so the unpack buffer is bound only for the commands that fill it.
static inline void core_lend_unpack_buffer(GLenum target)
{
    if (target == GL_PIXEL_UNPACK_BUFFER) gl.BindBuffer(target, context->unpack_buffer);
}
static inline void core_take_back_unpack_buffer(GLenum target)
{
    if (target == GL_PIXEL_UNPACK_BUFFER) gl.BindBuffer(target, 0);
}
static inline void core_hold_unpack_buffer(void) // after a call that may have unbound it
{
    if (!context->unpack_buffer) return;
    context->unpack_buffer = driver_integer(GL_PIXEL_UNPACK_BUFFER_BINDING);
    gl.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

// views.c
View *view_create(const Host *host);
View *view_first(void);                                            // View.next leads to the others
void view_attach(View *view, Feature feature, const Hooks *hooks); // before the view has a replayer

enum { VIEWPORT_HEADROOM = 4 }; // programs do set viewports larger than their window

// Whether a viewport may pass the driver's limit. Shaders and lists must be made ready for that in advance.
static inline bool view_may_overflow(void)
{
    return VIEWPORT_HEADROOM * (int64_t)replayer->view->host.canvas_side > winsys_limits.viewport;
}

static inline bool view_may_replace_projection(void)
{
    return view_may_overflow() || replayer->view->needs.clip_transform;
}

#pragma GCC visibility pop
