// Hooks that glapi's rules put around calls, to retain what a snapshot cannot read back.
#pragma once

#include "capture/shim/retained/retained.h"

static inline void retained_set_binary(GLsizei count, const GLuint *shaders, GLenum format, Array binary)
{
    for (GLsizei i = 0; shaders && i < count; i++) retained_set_code(shaders[i], format, binary);
}

static inline void retained_link_if_linked(GLuint program, bool linked, Array resources)
{
    if (linked) retained_link(program, resources);
}

static inline bool retained_is_element_target(GLenum target) { return target == GL_ELEMENT_ARRAY_BUFFER; }
static inline void retained_array_buffer_attached(void)
{
    retained_buffer_attached(CLIENT->vertex_array, CLIENT->array_buffer);
}

// Attachments need noting only once a deleted object's name has been given to another.
static ALWAYS_INLINE bool retained_group_reuses_names(void) { return UNLIKELY(retained_group()->reuses_names); }
static ALWAYS_INLINE bool retained_group_reuses_shared_names(void)
{
    return UNLIKELY(retained_group()->reuses_shared_names);
}

static inline void retained_note_array_buffer(GLuint point)
{
    retained_note_vertex_buffers(CLIENT->vertex_array, point, 1, &CLIENT->array_buffer);
}

static inline void retained_note_element_binding(GLenum target, GLuint buffer)
{
    if (retained_is_element_target(target))
        retained_note_vertex_buffers(CLIENT->vertex_array, ELEMENT_POINT, 1, &buffer);
}

static inline void retained_note_feedback_buffer(GLuint feedback, GLuint index, GLuint buffer)
{
    retained_note_attachment((Holder){HELD_BY_FEEDBACK, feedback, index}, NAMES_BUFFER, buffer);
}

static inline void retained_note_texture_buffer(GLuint texture, GLuint buffer)
{
    retained_note_attachment((Holder){HELD_BY_TEXTURE, texture, 0}, NAMES_BUFFER, buffer);
}
