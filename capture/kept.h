// What a snapshot cannot read back, and the shim therefore keeps while it is alive. The generated recorders call most
// of these. All need the lock, except where said.
#pragma once

#include "capture/shim.h"

#pragma GCC visibility push(hidden)

// kept_names.c. A name's value is a serial number, or for shaders and programs a pointer.
static inline Map *kept_names(Space space)
{
    return space < NAMES_FRAMEBUFFER ? &thread.context->group->names[space] : &thread.context->names[space];
}
void create_kept_names(Space space, GLsizei count, const GLuint *names);
void delete_kept_names(Space space, GLsizei count, const GLuint *names);
void keep_view(GLuint view, GLuint origin);
GLuint origin_of(GLuint view); // the texture that owns its storage, or 0 if it is no view or that one is deleted
void forget_kept_context(Context *context);
void forget_kept_group(Group *group);

// Outside the core profile, binding a name makes the object.
static inline void name_bound(Space space, GLuint name)
{
    if (UNLIKELY(name && !map_get(kept_names(space), name))) create_kept_names(space, 1, &name);
}

// kept_orphans.c: these belong to one context, and need no lock.
typedef struct {
    GLuint name, holder;
} Orphan;
typedef struct {
    int count;
    Orphan each[SLOT_COUNT + 1];
} Orphans;
extern GLuint last_attached_to[UINT16_MAX + 1]; // a vertex array object, by the low bits of a buffer's name
void keep_if_orphaned(GLuint buffer);
void forget_orphans(GLuint vertex_array);

static inline void buffer_attached(GLuint vertex_array, GLuint buffer)
{
    if (vertex_array) last_attached_to[(uint16_t)buffer] = vertex_array;
}

// kept_programs.c
void keep_object(GLuint name, GLenum type);
void keep_deletion(GLuint name, bool is_program);
void keep_code(GLuint shader, GLenum binary_format, Array code);
void keep_compilation(GLuint shader);
void keep_specialisation(GLuint shader, Array entry, Array indices, Array values);
void keep_attachment(GLuint program, GLuint shader, bool attached);
void keep_input(GLuint program, GLuint index, const char *name);
void keep_output(GLuint program, GLuint colour, GLuint index, const char *name);
void keep_parameter(GLuint program, GLenum name, GLint value);
void keep_varyings(GLuint program, GLenum mode, Array names);
void keep_link(GLuint program, Array resources);
void forget_deleted_programs(void);
void forget_programs(Group *group);
void send_kept_programs(const Group *group);

// kept_lists.c: those that begin or end a list, or add a draw or an element, take the lock themselves.
extern const bool is_listed[OP_COUNT];
void begin_kept_list(void);
void end_kept_list(void);
void keep_staged_calls(const uint32_t *next); // `next` is where the staging area will go on
void keep_listed_array(Array array);
void keep_listed_draw(Draw draw, const DrawRange *ranges, size_t count);
void keep_listed_element(GLint index);
void forget_lists(GLuint first, GLsizei range);
void free_kept_list(struct KeptList *list);
void send_kept_lists(void);

#pragma GCC visibility pop
