// The calls that draw, and the state that says what a draw touches.
#include "analysis/tracker.h"

static void enable(GLenum capability, bool on)
{
    Attributes *is = &context->is;
    int target = target_index(capability);
    if (capability == GL_BLEND) is->blends = on;
    else if (capability == GL_SCISSOR_TEST) is->scissors = on;
    else if (capability == GL_DEPTH_TEST) is->tests_depth = on;
    else if (capability == GL_FRAGMENT_PROGRAM_ARB) is->runs_assembly = on;
    else if (target >= 0 && is->unit < FIXED_UNITS)
        is->enabled[is->unit] = (is->enabled[is->unit] & ~(1 << target)) | on << target;
}

static void push_attributes(GLbitfield mask)
{
    if (context->pushed == ATTRIB_DEPTH) return;
    context->stack[context->pushed].mask = mask, context->stack[context->pushed].was = context->is;
    memcpy(context->stack[context->pushed++].bound, context->bound, sizeof context->stack->bound);
}

static void pop_attributes(void)
{
    if (!context->pushed) return;
    GLbitfield mask = context->stack[--context->pushed].mask;
    Attributes *is = &context->is, *was = &context->stack[context->pushed].was;
    if (mask & GL_VIEWPORT_BIT) is->viewport = was->viewport;
    if (mask & GL_SCISSOR_BIT) is->scissor = was->scissor;
    if (mask & GL_LIST_BIT) is->list_base = was->list_base;
    if (mask & GL_ENABLE_BIT) is->runs_assembly = was->runs_assembly;
    if (mask & (GL_ENABLE_BIT | GL_SCISSOR_BIT)) is->scissors = was->scissors;
    if (mask & (GL_ENABLE_BIT | GL_COLOR_BUFFER_BIT)) is->blends = was->blends;
    if (mask & (GL_ENABLE_BIT | GL_DEPTH_BUFFER_BIT)) is->tests_depth = was->tests_depth;
    if (mask & (GL_ENABLE_BIT | GL_TEXTURE_BIT)) memcpy(is->enabled, was->enabled, sizeof is->enabled);
    if (mask & GL_TEXTURE_BIT) {
        is->unit = was->unit;
        memcpy(context->bound, context->stack[context->pushed].bound, sizeof context->stack->bound);
    }
}

static void draw_ranges(const uint32_t *header, const void *ranges, size_t count)
{
    Draw what;
    DrawRange range;
    uint64_t vertices = 0;
    memcpy(&what, header, sizeof what);
    spend(count);
    for (size_t i = 0; i < count; i++)
        memcpy(&range, (const char *)ranges + i * sizeof range, sizeof range), vertices += MAX(range.count, 0);
    draw(count, vertices * MAX(what.instances, 0));
}

static uint32_t buffers_of(const Framebuffer *target, GLbitfield mask)
{
    return (mask & GL_COLOR_BUFFER_BIT ? target->draw_mask : 0) | (mask & GL_DEPTH_BUFFER_BIT ? 1 << DEPTH : 0);
}

static void clear_buffer(const Framebuffer *target, GLenum buffer, uint32_t index)
{
    uint32_t mask = target->draw_mask;
    for (; index && mask; index--) mask &= mask - 1;
    clear(target, buffer == GL_COLOR ? mask & -mask : buffer == GL_STENCIL ? 0 : 1 << DEPTH);
}

// `a` is glBlitFramebuffer's arguments.
static void blit(const Framebuffer *from, const Framebuffer *to, const int32_t *a)
{
    int32_t x = MIN(a[4], a[6]), y = MIN(a[5], a[7]);
    Box box = {x, y, MIN((int64_t)MAX(a[4], a[6]) - x, INT32_MAX), MIN((int64_t)MAX(a[5], a[7]) - y, INT32_MAX)};
    for (int i = 0; i <= DEPTH; i++)
        if (buffers_of(to, a[8]) >> i & 1)
            copy(from->attached[i == DEPTH ? DEPTH : from->read_index], to->attached[i], box);
}

void follow(Call call)
{
    const uint32_t *a = call.arguments;
    DrawableFormat format;
    switch (call.opcode) {
    case OP_wallBindDrawable: return memcpy(&format, a + 1, sizeof format), bind_drawable(a[0], format);
    case OP_wallRenderMode: context->selects = !(a[0] & 0xff); return;
    case OP_glEnable:
    case OP_glEnablei: return enable(a[0], true);
    case OP_glDisable:
    case OP_glDisablei: return enable(a[0], false);
    case OP_glViewport: memcpy(&context->is.viewport, a, sizeof(Box)); return;
    case OP_glScissor: memcpy(&context->is.scissor, a, sizeof(Box)); return;
    case OP_glListBase: context->is.list_base = a[0]; return;
    case OP_glPushAttrib: return push_attributes(a[0]);
    case OP_glPopAttrib: return pop_attributes();
    case OP_glActiveTexture:
        if (a[0] - GL_TEXTURE0 < UNITS) context->is.unit = a[0] - GL_TEXTURE0;
        return;

    case OP_glBegin: context->vertices = 0; return;
    case OP_glEnd: return draw(1, context->vertices);
    case OP_wallDraw: return draw_ranges(a, a + WORDS(sizeof(Draw)), 1);
    case OP_wallMultiDraw: return draw_ranges(a, call.array, call.bytes / sizeof(DrawRange));
    case OP_glRectd ... OP_glRectsv:
    case OP_glDrawPixels: return draw(1, 4);
    case OP_glEvalMesh1: // the counts of these lie in state or buffers that are not followed
    case OP_glEvalMesh2:
    case OP_glDrawArraysIndirect:
    case OP_glDrawElementsIndirect:
    case OP_glDrawTransformFeedback ... OP_glDrawTransformFeedbackStreamInstanced:
    case OP_glMultiDrawArraysIndirect ... OP_glMultiDrawElementsIndirectCount: return draw(1, 0);
    case OP_glDispatchCompute:
    case OP_glDispatchComputeIndirect: return dispatch();

    case OP_glClear: return clear(context->draw, buffers_of(context->draw, a[0]));
    case OP_glClearBufferfi ... OP_glClearBufferuiv: return clear_buffer(context->draw, a[0], a[1]);
    case OP_glClearNamedFramebufferfi ... OP_glClearNamedFramebufferuiv:
        return clear_buffer(framebuffer(a[0]), a[1], a[2]);
    case OP_glBlitFramebuffer: return blit(context->read, context->draw, (const int32_t *)a);
    case OP_glBlitNamedFramebuffer: return blit(framebuffer(a[0]), framebuffer(a[1]), (const int32_t *)a + 2);
    default: return follow_object(call);
    }
}
