// From the head node's object names to this driver's.
#include "renderer/replay/core/core.h"

static void add_name(Space space, GLuint name, GLuint ours)
{
    map_set(names_in(space), name, ours);
    if (space == NAMES_FRAMEBUFFER && name) map_set(&context->framebuffer_origins, ours, name);
}

static GLuint remove_name(Space space, GLuint name)
{
    GLuint ours = map_remove(names_in(space), name);
    if (space == NAMES_FRAMEBUFFER) map_remove(&context->framebuffer_origins, ours);
    if (ours) HOOKS_CALL(name_freed, space, name, ours);
    return ours;
}

static void delete_name(Space space, GLuint name)
{
    void (*const deleters[NAMES_COUNT])(GLsizei, const GLuint *) = {
        gl.DeleteTextures,
        gl.DeleteRenderbuffers,
        gl.DeleteBuffers,
        gl.DeleteSamplers,
        NULL,
        gl.DeleteProgramsARB,
        gl.DeleteFramebuffers,
        gl.DeleteVertexArrays,
        gl.DeleteTransformFeedbacks,
        gl.DeleteProgramPipelines,
    };
    deleters[space](1, &name);
}

// Outside the core profile, binding a name that was never generated makes the object. Anything else must fail here
// as it did on the head node, except a buffer: if binding it failed, offsets into it would be taken for pointers.
GLuint names_translate_unknown(Space space, GLuint name)
{
    void (*const makers[NAMES_COUNT])(GLsizei, GLuint *) = {
        [NAMES_TEXTURE] = gl.GenTextures,         [NAMES_RENDERBUFFER] = gl.GenRenderbuffers,
        [NAMES_BUFFER] = gl.GenBuffers,           [NAMES_ASSEMBLY] = gl.GenProgramsARB,
        [NAMES_FRAMEBUFFER] = gl.GenFramebuffers,
    };
    GLuint made = 0;
    if (makers[space] && (CLIENT->api != API_CORE || space == NAMES_BUFFER)) makers[space](1, &made);
    if (!made) return NO_SUCH_NAME;
    add_name(space, name, made);
    return made;
}

GLuint *names_scratch(GLsizei count)
{
    return memset(buffer_reuse(&replayer->scratch, count * sizeof(GLuint)), 0, count * sizeof(GLuint));
}

void names_adopt(Space space, GLsizei count, const GLuint *names, const GLuint *made)
{
    for (GLsizei i = 0; i < count; i++) {
        GLuint unbound = remove_name(space, names[i]); // made up for a call that GL then refused
        if (unbound) delete_name(space, unbound);
        if (unbound && (space == NAMES_BUFFER || space == NAMES_VERTEX_ARRAY))
            client_read_all(CLIENT); // if it was bound
        if (made[i]) add_name(space, names[i], made[i]);
    }
    if (space == NAMES_VERTEX_ARRAY) client_vertex_arrays_made(CLIENT, count, made);
}

const GLuint *names_translate_each(Space space, GLsizei count, const GLuint *names)
{
    if (!names) return NULL;
    GLuint *ours = names_scratch(count);
    for (GLsizei i = 0; i < count; i++) ours[i] = names_translate(space, names[i]);
    return ours;
}

const GLuint *names_delete(Space space, GLsizei count, const GLuint *names)
{
    GLuint *ours = names_scratch(count);
    for (GLsizei i = 0; i < count; i++) {
        ours[i] = remove_name(space, names[i]);
    }
    return ours;
}

void names_free(Space space, Map *names)
{
    MAP_EACH(entry, names) {
        if (space == NAMES_PROGRAM) {
            programs_free((Program *)entry->value);
            continue;
        }
        HOOKS_CALL(name_freed, space, 0, entry->value);
        delete_name(space, entry->value);
    }
    map_free(names);
}
