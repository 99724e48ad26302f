// A single-buffered window that is cleared once. Later frames add to its colour, and are hidden by its first depths.
// The last one brings back what the accumulation buffer took from the first.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

int main(int argc, char **argv)
{
    int want[] = {GLX_RGBA, GLX_RED_SIZE, 8, GLX_DEPTH_SIZE, 24, GLX_ACCUM_RED_SIZE, 16, None};
    scene_args(argc, argv);
    visual = glXChooseVisual(dpy, DefaultScreen(dpy), want);
    CHECK(visual, "no suitable visual");
    scene_window(visual);
    ctx = glXCreateContext(dpy, visual, NULL, True);
    CHECK(ctx && glXMakeCurrent(dpy, win, ctx), "cannot make a context current");
    backdrop(20);
    glAccum(GL_LOAD, 1);
    backdrop(0);
    glEnable(GL_DEPTH_TEST);
    pinwheel(0);

    for (int frame = 0; frame < frames; frame++) {
        colour(0.13f * frame);
        glRectf(0.1f * frame, 0.3f, 0.1f * frame + 0.07f, 0.8f);
        if (frame == frames - 1) {
            glEnable(GL_SCISSOR_TEST);
            glScissor(0, 0, width, height / 5);
            glAccum(GL_RETURN, 1);
        }
        scene_capture(frame);
        glFlush();
    }
    return scene_close();
}
