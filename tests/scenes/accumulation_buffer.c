// Motion blur in the window's accumulation buffer, which neither a framebuffer object nor an EGL surface has.
// It uses every operation, carries a trail from frame to frame, and returns part of the sum through a scissor.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

int main(int argc, char **argv)
{
    int want[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_GREEN_SIZE, 8, GLX_BLUE_SIZE, 8,
                  GLX_ACCUM_RED_SIZE, 16, GLX_ACCUM_GREEN_SIZE, 16, GLX_ACCUM_BLUE_SIZE, 16, None};
    scene_args(argc, argv);
    visual = glXChooseVisual(dpy, DefaultScreen(dpy), want);
    CHECK(visual, "no visual with an accumulation buffer");
    scene_window(visual);
    ctx = glXCreateContext(dpy, visual, NULL, True);
    CHECK(ctx && glXMakeCurrent(dpy, win, ctx), "cannot make a context current");
    glClearAccum(0.6f, 0, 0.3f, 0);
    glClear(GL_ACCUM_BUFFER_BIT);
    glScissor(width / 4, height * 3 / 10, width * 3 / 5, height * 2 / 5);

    for (int frame = 0; frame < frames; frame++) {
        glAccum(GL_MULT, 0.3f);
        for (int step = 0; step < 3; step++) {
            backdrop(frame);
            pinwheel(5 * frame + 2 * step);
            glAccum(GL_ACCUM, 0.2f);
        }
        glAccum(GL_ADD, 0.05f);
        glAccum(GL_RETURN, 1);
        glEnable(GL_SCISSOR_TEST);
        glAccum(GL_LOAD, 0.8f);
        glAccum(GL_RETURN, 0.7f);
        glDisable(GL_SCISSOR_TEST);
        scene_swap(frame);
    }
    return scene_close();
}
