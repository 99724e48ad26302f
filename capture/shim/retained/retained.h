// What a snapshot cannot read back, and the shim therefore retains while it is alive. The generated recorders call most
// of these. All need the lock, except where said.
#pragma once

#include "capture/shim/marshal/marshal.h"
#include "glapi/runtime/spaces.h"

#pragma GCC visibility push(hidden)

typedef struct RetainedGroup {
    Map names[NAMES_FRAMEBUFFER]; // of shared objects
    Map views;                    // by texture name
    Map lists;                    // display lists, by name
    Map delete_pending;           // programs that were deleted, and may still be in use
    GLuint highest_deleted[NAMES_FRAMEBUFFER];
    bool reuses_names;
    bool reuses_shared_names; // while it had several contexts
} RetainedGroup;

enum { DELETIONS_REMEMBERED = 4096 };

typedef struct RetainedContext {
    Map names[NAMES_COUNT]; // of the objects that it does not share
    Map orphans;            // by vertex array object
    // By the low bits of a name, a bit for each space: another context has deleted it, which does not unbind it here.
    uint8_t deleted_elsewhere[DELETIONS_REMEMBERED];
} RetainedContext;

static inline RetainedGroup *retained_group(void) { return shim_thread.context->group->retained; }
static inline RetainedContext *retained_context(void) { return shim_thread.context->retained; }

// A step of a hash whose high bits are the best.
static inline uint64_t retained_hash_step(uint64_t value) { return (value ^ value >> 32) * 0x9e3779b97f4a7c15u + 1; }

// names.c. A name's value is a serial number above these flags, or for shaders and programs a pointer.
enum { NAME_REUSED = 1, NAME_REUSED_WHILE_SHARED = 2, NAME_FLAG_BITS = 2 };
static inline uint64_t retained_serial_in(uintptr_t value) { return value >> NAME_FLAG_BITS; }
uint64_t retained_latest_serial(void); // needs no lock
static inline Map *retained_names(Space space)
{
    return space < NAMES_FRAMEBUFFER ? &retained_group()->names[space] : &retained_context()->names[space];
}
void retained_create_names(Space space, GLsizei count, const GLuint *names);
void retained_delete_names(Space space, GLsizei count, const GLuint *names);
bool retained_was_replaced_elsewhere(Space space, GLuint name); // another context deleted it, and it is in use again
void retained_add_view(GLuint view, GLuint origin);
// The texture that owns its storage, or 0 if it is no view or that one is deleted.
GLuint retained_origin_of(GLuint view);
void retained_free_context(Context *context);
void retained_free_group(ShareGroup *group);

// Outside the core profile, binding a name makes the object.
static inline void retained_name_bound(Space space, GLuint name)
{
    if (UNLIKELY(name && !map_get(retained_names(space), name))) retained_create_names(space, 1, &name);
}

// attachments.c: the notes of vertex buffers need no lock.
typedef struct {
    enum { HELD_BY_CONTEXT, HELD_BY_FRAMEBUFFER, HELD_BY_VERTEX_ARRAY, HELD_BY_FEEDBACK, HELD_BY_TEXTURE } kind;
    GLuint name;  // for a context: TEXTURE_UNITS, IMAGE_UNITS or a buffer target
    GLuint point; // a framebuffer's attachment, a unit, or a binding index
} Holder;
enum { TEXTURE_UNITS, IMAGE_UNITS };
// The points of a vertex array object's indices, and of its fixed-function arrays by slot.
enum { ELEMENT_POINT = 1 << 16, FIRST_FIXED_POINT };
static inline Holder retained_unit(GLuint units, GLuint unit) { return (Holder){HELD_BY_CONTEXT, units, unit}; }
Holder retained_holder_of_indexed(GLenum target, GLuint index);
GLuint retained_framebuffer_at(GLenum target);
void retained_note_attachment(Holder holder, Space space, GLuint name);
void retained_note_bindings(Holder first, Space space, GLsizei count, const GLuint *names); // to successive points
void retained_note_unit_binding(GLuint unit, Space space, GLuint name); // by a command that display lists take
void retained_note_bound_texture(GLuint texture);
void retained_note_vertex_buffers(GLuint vertex_array, GLuint first_point, GLsizei count, const GLuint *buffers);
void retained_note_fixed_array(GLenum array);
void retained_note_interleaved_arrays(void);
void retained_note_attached_image(GLuint framebuffer, GLenum point, Space space, GLuint name);

typedef enum { HOLDS_LIVE, HOLDS_DELETED, HOLDS_EITHER } Held;
Held retained_held(Holder holder, Space space, GLuint name); // `name` is what GL reports

// buffers.c: these belong to one context, and need no lock.
typedef struct {
    GLuint name, holder;
} Orphan;
typedef struct {
    int count;
    Orphan each[SLOT_COUNT + 1];
} Orphans;
extern GLuint retained_last_attached_to[UINT16_MAX + 1]; // a vertex array object, by the low bits of a buffer's name
void retained_hold_if_orphaned(GLuint buffer);
void retained_forget_orphans(GLuint vertex_array);

static inline void retained_buffer_attached(GLuint vertex_array, GLuint buffer)
{
    if (vertex_array) retained_last_attached_to[(uint16_t)buffer] = vertex_array;
}

// programs.c
void retained_create_object(GLuint name, GLenum type);
void retained_delete_object(GLuint name, bool is_program);
void retained_set_code(GLuint shader, GLenum binary_format, Array code);
void retained_compile(GLuint shader);
void retained_specialise(GLuint shader, Array entry, Array indices, Array values);
void retained_attach_shader(GLuint program, GLuint shader, bool attached);
void retained_bind_input(GLuint program, GLuint index, const char *name);
bool retained_binds_input(GLuint program, const char *name);
void retained_bind_output(GLuint program, GLuint colour, GLuint index, const char *name);
void retained_set_parameter(GLuint program, GLenum name, GLint value);
void retained_set_varyings(GLuint program, GLenum mode, Array names);
void retained_link(GLuint program, Array resources);
void retained_forget_deleted_programs(void);
void retained_forget_programs(ShareGroup *group);
void retained_send_programs(const ShareGroup *group);

// lists.c: those that begin or end a list, or add a draw or an element, take the lock themselves.
extern const bool retained_is_listed[OP_COUNT]; // generated
void retained_begin_list(GLuint name, GLenum mode);
void retained_end_list(void);
void retained_list_calls(const uint32_t *next); // `next` is where the staging area will go on
void retained_list_array(Array array);
void retained_list_draw(Draw draw, const DrawRange *ranges, size_t count);
void retained_list_element(GLint index);
void retained_forget_lists(GLuint first, GLsizei range);
void retained_free_list(struct RetainedList *list);
bool retained_only_compiles(void); // calls go into a list, and do not run
bool retained_any_list_has(uint32_t opcode);
void retained_send_lists(void);

#pragma GCC visibility pop
