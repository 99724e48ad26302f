// Contexts and share groups, and the names of their objects.
#include "glapi/tracker/internal.h"

static Map *names_of(const TrackedContext *tracked, Space space)
{
    return space < NAMES_FRAMEBUFFER ? &tracked->group->names[space] : (Map *)&tracked->names[space];
}

void *tracker_find(const TrackedContext *tracked, Space space, GLuint name)
{
    uintptr_t found = map_get(names_of(tracked, space), name);
    return found == NAME_RESERVED ? NULL : (void *)found;
}

void *tracker_make(TrackedContext *tracked, Space space, GLenum target, GLuint name)
{
    static const size_t sizes[NAMES_COUNT] = {
        [NAMES_TEXTURE] = sizeof(TrackedImage),     [NAMES_RENDERBUFFER] = sizeof(TrackedImage),
        [NAMES_SAMPLER] = sizeof(TrackedSampler),   [NAMES_FRAMEBUFFER] = sizeof(TrackedFramebuffer),
        [NAMES_FEEDBACK] = sizeof(TrackedFeedback), [NAMES_PIPELINE] = sizeof(TrackedPipeline),
    };
    map_set(names_of(tracked, space), name, NAME_RESERVED); // nothing leaks if memory runs out here
    void *made = tracked->group->hooks->allocate(sizes[space]);
    if (space == NAMES_TEXTURE) tracker_start_image(made, target, name);
    if (space == NAMES_RENDERBUFFER) tracker_start_image(made, GL_RENDERBUFFER, name);
    if (space == NAMES_SAMPLER) *(TrackedSampler *)made = (TrackedSampler){tracker_initial_sampling, 1};
    if (space == NAMES_FRAMEBUFFER) tracker_start_framebuffer(made, name);
    if (space == NAMES_PIPELINE) ((TrackedPipeline *)made)->name = name;
    map_set(names_of(tracked, space), name, (uintptr_t)made);
    return made;
}

// Outside the core profile, the older kinds of object need no generated name.
void *tracker_find_or_make(TrackedContext *tracked, Space space, GLenum target, GLuint name)
{
    uintptr_t found = map_get(names_of(tracked, space), name);
    if (found > NAME_RESERVED) return (void *)found;
    bool takes_any_name = tracked->limits.api != API_CORE &&
                          (space == NAMES_TEXTURE || space == NAMES_RENDERBUFFER || space == NAMES_FRAMEBUFFER);
    return name && (found || takes_any_name) ? tracker_make(tracked, space, target, name) : NULL;
}

// An image leaves this context's bindings and bound framebuffers. Whatever else holds it keeps it alive.
static void delete_image(TrackedContext *tracked, TrackedImage *image)
{
    image->is_deleted = true;
    if (image->target != GL_RENDERBUFFER) tracker_unbind_texture(tracked, image);
    if (tracked->renderbuffer == image) tracker_hold_image(tracked->group, &tracked->renderbuffer, NULL);
    tracker_detach_image(tracked, image);
    tracker_release_image(tracked->group, image);
}

static void delete_object(TrackedContext *tracked, Space space, void *object)
{
    switch (space) {
    case NAMES_TEXTURE:
    case NAMES_RENDERBUFFER: return delete_image(tracked, object);
    case NAMES_FRAMEBUFFER: return tracker_free_framebuffer(tracked, object);
    case NAMES_PIPELINE: return tracker_free_pipeline(tracked, object);
    case NAMES_SAMPLER: tracker_unbind_sampler(tracked, object); return tracker_release_sampler(object);
    default:
        if (tracked->feedback == object) {
            tracked->feedback = &tracked->default_feedback;
            tracked->feeds_back = false;
        }
        free(object);
    }
}

static void delete_name(TrackedContext *tracked, Space space, GLuint name)
{
    if (space == NAMES_BUFFER) return tracker_unbind_buffer(tracked, name);
    uintptr_t found = map_remove(names_of(tracked, space), name);
    if (found > NAME_RESERVED) delete_object(tracked, space, (void *)found);
}

void tracker_delete(TrackedContext *tracked, Space space, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count; i++) {
        const TrackedFeedback *feedback = space == NAMES_FEEDBACK ? tracker_find(tracked, space, names[i]) : NULL;
        if (feedback && feedback->is_active) return;
        delete_name(tracked, space, names[i]);
    }
}

// No driver hands out a name that is in use. If a stream does, the name's old object is deleted, as replay's is.
void tracker_generate(TrackedContext *tracked, Space space, GLsizei count, const GLuint *names)
{
    for (GLsizei i = 0; i < count; i++) {
        delete_name(tracked, space, names[i]);
        if (names[i] && space != NAMES_BUFFER) map_set(names_of(tracked, space), names[i], NAME_RESERVED);
    }
}

void tracker_create(TrackedContext *tracked, Space space, GLenum target, GLsizei count, const GLuint *names)
{
    bool is_refused = space == NAMES_TEXTURE && tracker_target_index(target) == TARGET_COUNT;
    for (GLsizei i = 0; i < count; i++) {
        delete_name(tracked, space, names[i]);
        if (names[i] && !is_refused) tracker_make(tracked, space, target, names[i]);
    }
}

TrackedGroup *tracker_create_group(const TrackerHooks *hooks)
{
    TrackedGroup *group = hooks->allocate(sizeof *group);
    group->hooks = hooks;
    for (int i = 0; i < TARGET_COUNT; i++) tracker_start_image(&group->defaults[i], tracker_targets[i].target, 0);
    return group;
}

TrackedContext *tracker_create_context(TrackedGroup *group, const TrackedLimits *limits)
{
    TrackedContext *tracked = group->hooks->allocate(sizeof *tracked);
    tracked->group = group;
    tracked->limits = *limits;
    tracked->limits.units = MIN(MAX(limits->units, 1), TRACKED_UNITS);
    tracked->limits.image_units = MIN(limits->image_units, TRACKED_IMAGE_UNITS);
    tracked->limits.uniform_buffers = MIN(limits->uniform_buffers, TRACKED_UNIFORM_BUFFERS);
    tracked->limits.uniform_alignment = MAX(limits->uniform_alignment, 1);
    tracked->draw = tracked->read = &tracked->window;
    tracked->feedback = &tracked->default_feedback;
    tracker_start_framebuffer(&tracked->window, 0);
    tracker_start_attributes(&tracked->state);
    tracker_start_matrices(tracked);
    return tracked;
}

void tracker_free_context(TrackedContext *tracked)
{
    if (!tracked) return;
    for (Space space = NAMES_FRAMEBUFFER; space < NAMES_COUNT; space++) {
        Map doomed = tracked->names[space];
        tracked->names[space] = (Map){0};
        MAP_EACH(entry, &doomed)
            if (entry->value > NAME_RESERVED) delete_object(tracked, space, (void *)entry->value);
        map_free(&doomed);
    }
    tracker_free_pushed(tracked);
    tracker_unbind_texture(tracked, NULL);
    tracker_unbind_sampler(tracked, NULL);
    tracker_hold_image(tracked->group, &tracked->renderbuffer, NULL);
    tracker_hold_program(tracked->group, &tracked->program, NULL);
    for (size_t i = 0; i < COUNT(tracked->matrices); i++) buffer_free(&tracked->matrices[i].levels);
    free(tracked);
}

void tracker_free_group(TrackedGroup *group)
{
    if (!group) return;
    tracker_free_programs(group);
    for (Space space = 0; space < NAMES_FRAMEBUFFER; space++) {
        MAP_EACH(entry, &group->names[space]) {
            if (entry->value == NAME_RESERVED) continue;
            if (space == NAMES_SAMPLER) tracker_release_sampler((TrackedSampler *)entry->value);
            else tracker_release_image(group, (TrackedImage *)entry->value);
        }
        map_free(&group->names[space]);
    }
    for (int i = 0; i < TARGET_COUNT; i++) group->hooks->image_freed(&group->defaults[i]);
    free(group);
}
