// Where frames end: at a swap, or at a flush while the program draws on the visible buffer.
#include "capture/shim/interpose/interpose.h"

static void present(ShimDrawable *drawable, bool swap)
{
    const Client *client = shim_thread.context ? &shim_thread.context->client : NULL;
    // Not sooner, since toolkits make such a context just to see whether they can.
    if (client && client->api == API_ES && !client_has(client, HAS_GENERIC_ATTRIBUTES)) ring_unsupported("OpenGL ES 1");
    stream_lock();
    if (shim_thread.context && shadow_context()->verifies) {
        drawable_refresh(drawable);
        verify_frame(drawable, swap);
        drawable->changing_size = false;
    }
    stream_publish();
    if (!drawable->visible) drawable_refresh(drawable); // mapping a parent sends no event to its children
    stream_begin_direct();
    record_wallPresent(drawable->id, swap);
    stream_end_direct();
    if (UNLIKELY(drawable->snapshot->unsent.reason)) snapshot_presented_without_pixels(drawable);
    ring_end_frame(drawable);
    if (shim_thread.context) copy_release_idle(buffer_group());
    shim_thread.calls_presented = shim_thread.calls;
    stream_unlock();
}

static void watch_size(void)
{
    stream_lock();
    bool drew = shim_thread.calls != shim_thread.calls_presented;
    drawables_poll();
    context_follow_drawable();
    if (!drew) shim_thread.calls_presented = shim_thread.calls;
    stream_unlock();
}

void frame_draw_buffers_chosen(GLsizei count, const GLenum *buffers)
{
    Context *context = shim_thread.context;
    for (GLsizei i = 0; buffers && i < count; i++) context->draws_front |= is_front_buffer(buffers[i]);
    context->has_chosen_front |= context->draws_front;
}

static void ask_draw_buffer(Context *context)
{
    if (context->has_chosen_front &&
        !(client_has(&context->client, HAS_FRAMEBUFFERS) && context_integer(GL_FRAMEBUFFER_BINDING)))
        context->draws_front = is_front_buffer(driver_integer(GL_DRAW_BUFFER));
}

void frame_flushed(void)
{
    Context *context = shim_thread.context;
    ShimDrawable *drawable = context->draw;
    // glPopAttrib and display lists choose it unseen.
    if (!context->draws_front) ask_draw_buffer(context);
    snapshot_if_asked();
    bool on_front =
        drawable && drawable->format.is_window && (context->draws_front || !drawable->format.double_buffered);
    if (!on_front || shim_thread.calls == shim_thread.calls_presented) return stream_publish();
    present(drawable, false);
    ask_draw_buffer(context);
    watch_size();
}

void frame_before_swap(ShimDrawable *drawable)
{
    snapshot_if_asked(); // the back buffer holds the frame only until the swap
    if (drawable && drawable->format.is_window && drawable->format.double_buffered) present(drawable, true);
    else if (shim_thread.context) frame_flushed();
}

// The wall paces the program, so the head node's monitor must not: it may be slower, or blank, or not show the window.
bool frame_needs_new_interval(ShimDrawable *drawable)
{
    if (!drawable || !drawable->format.is_window || !shim_thread.context) return false;
    int wanted = ring_is_connected() ? 0 : drawable->swap_interval;
    if (drawable != shim_thread.context->draw || wanted == drawable->driver_interval) return false;
    drawable->driver_interval = wanted;
    return true;
}

void frame_after_swap(ShimDrawable *drawable)
{
    if (!drawable) return;
    if (drawable->measure) drawable->measure(drawable);
    if (shim_thread.context) ask_draw_buffer(shim_thread.context);
    watch_size();
}

void frame_before_make_current(void)
{
    interpose_load_driver();
    culling_find_engines();
    if (shim_thread.context) frame_flushed();
}

void capture_glFlush(void)
{
    frame_flushed();
    gl.Flush();
}

void capture_glFinish(void)
{
    frame_flushed();
    gl.Finish();
}
