// A tiny probe window is drawn in, swapped and destroyed before the real one opens, as toolkits do.
// Then one context serves the main window and a small tool window, which swaps last and must stay off the wall.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static void magenta(Window window, GLXContext context, int w, int h)
{
    CHECK(context && glXMakeCurrent(dpy, window, context), "cannot draw in a small window");
    glViewport(0, 0, w, h);
    glClearColor(1, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glXSwapBuffers(dpy, window);
}

int main(int argc, char **argv)
{
    int want[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_GREEN_SIZE, 8, GLX_BLUE_SIZE, 8, None};
    scene_args(argc, argv);
    visual = glXChooseVisual(dpy, DefaultScreen(dpy), want);
    CHECK(visual, "no suitable visual");
    Window probe = unmapped_window(visual, 32, 32);
    GLXContext probe_ctx = glXCreateContext(dpy, visual, NULL, True);
    magenta(probe, probe_ctx, 32, 32);
    glXMakeCurrent(dpy, None, NULL);
    glXDestroyContext(dpy, probe_ctx);
    XDestroyWindow(dpy, probe);

    scene_window(visual);
    ctx = glXCreateContext(dpy, visual, NULL, True);
    Window tool = unmapped_window(visual, width / 4, height / 3);
    XMoveWindow(dpy, tool, width + 8, 0);
    XMapWindow(dpy, tool);
    for (int frame = 0; frame < frames; frame++) {
        CHECK(glXMakeCurrent(dpy, win, ctx), "cannot draw in the main window");
        glViewport(0, 0, width, height);
        backdrop(frame);
        pinwheel(frame);
        scene_swap(frame);
        magenta(tool, ctx, width / 4, height / 3);
    }
    return scene_close();
}
