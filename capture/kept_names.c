// Which names exist, and which textures are views of which. GL can list neither.
#include "capture/kept.h"

static uint32_t serials;

void create_kept_names(Space space, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count; i++)
        if (names[i]) map_set(kept_names(space), names[i], serials++ % UINT32_MAX + 1);
}

void delete_kept_names(Space space, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count; i++) {
        map_remove(kept_names(space), names[i]);
        if (space == NAMES_VERTEX_ARRAY) forget_orphans(names[i]);
        if (space == NAMES_BUFFER && names[i]) keep_if_orphaned(names[i]);
        if (space == NAMES_TEXTURE) map_remove(&thread.context->group->views, names[i]);
    }
}

// The serial number tells the origin from a later texture of the same name.
void keep_view(GLuint view, GLuint origin)
{
    if (origin_of(origin)) origin = origin_of(origin);
    uintptr_t serial = map_get(kept_names(NAMES_TEXTURE), origin);
    if (serial && map_get(kept_names(NAMES_TEXTURE), view))
        map_set(&thread.context->group->views, view, serial << 32 | origin);
}

GLuint origin_of(GLuint view)
{
    uintptr_t found = map_get(&thread.context->group->views, view);
    return map_get(kept_names(NAMES_TEXTURE), (GLuint)found) == found >> 32 ? (GLuint)found : 0;
}

void forget_kept_context(Context *context)
{
    free_kept_list(context->listing);
    MAP_EACH(entry, &context->orphans) free((void *)entry->value);
    map_free(&context->orphans);
    map_free(&context->uncounted_feedback);
    for (Space space = 0; space < NAMES_COUNT; space++) map_free(&context->names[space]);
}

void forget_kept_group(Group *group)
{
    forget_programs(group);
    MAP_EACH(entry, &group->lists) free_kept_list((struct KeptList *)entry->value);
    map_free(&group->lists);
    map_free(&group->views);
    for (Space space = 0; space < NAMES_FRAMEBUFFER; space++) map_free(&group->names[space]);
}
