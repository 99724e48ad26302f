// Hooks that glapi's rules put around the calls that tile culling must know of.
#pragma once

#include "renderer/replay/tile_culling/tile_culling.h"

static inline bool cull_is_on(void) { return context->culling; }
static inline GLuint cull_bound_array(void) { return CLIENT->vertex_array; }

// Vertex array object 0 has its own model, in glapi/runtime/client_arrays.h.
static inline bool cull_has_array_object(void) { return context->culling && CLIENT->vertex_array; }

// Other arrays will come to lie in the same places. No context need be current.
static inline void cull_cache_will_restart(void)
{
    if (CULLING) CULLING->earlier_cached += replayer->cache_head * CACHE_UNIT;
}

static inline bool cull_is_usage(GLenum usage)
{
    enum { KINDS_OF_ACCESS = 3, GAP = 4 };
    return usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && usage % GAP < KINDS_OF_ACCESS;
}

// Replay has taken out the flags for mapping, unless GL refuses them.
static inline bool cull_are_storage_flags(GLbitfield flags)
{
    return !(flags & ~(GL_DYNAMIC_STORAGE_BIT | GL_CLIENT_STORAGE_BIT));
}

static inline void cull_buffer_bound_alone(GLenum target, GLuint buffer)
{
    if (target == GL_ELEMENT_ARRAY_BUFFER) cull_elements_attached(CLIENT->vertex_array, buffer);
    else if (target != GL_ARRAY_BUFFER) cull_buffer_bound(target, 1, &buffer);
}

static inline void cull_arrays_created(GLsizei count, const GLuint *head_names)
{
    for (GLsizei i = 0; i < count; i++) cull_array_exists(map_get(names_in(NAMES_VERTEX_ARRAY), head_names[i]));
}

static inline void cull_capability_switched(GLenum capability, bool is_enabled)
{
    if (capability == GL_VERTEX_ARRAY) cull_array_enabled(CLIENT->vertex_array, SLOT_POSITION, is_enabled);
}

static inline void cull_polygon_mode_set(GLenum mode)
{
    CULLING->draws_polygons_as_points |= mode != GL_FILL && mode != GL_LINE;
}

// Without `values`, they were given as integers.
static inline void cull_point_parameter_set(GLenum name, const GLfloat *values)
{
    if (name == GL_POINT_DISTANCE_ATTENUATION && !(values && values[0] == 1 && !values[1] && !values[2]))
        CULLING->attenuates_points = true;
}
