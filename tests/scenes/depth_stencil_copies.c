// Copies of the window's depth and stencil, within the window and into a texture, whose sources lie in other tiles.
// Later drawing is tested against the copied values.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

int main(int argc, char **argv)
{
    int want[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_GREEN_SIZE, 8, GLX_BLUE_SIZE, 8,
                  GLX_DEPTH_SIZE, 24, GLX_STENCIL_SIZE, 8, None};
    scene_args(argc, argv);
    visual = glXChooseVisual(dpy, DefaultScreen(dpy), want);
    CHECK(visual, "no visual with a stencil buffer");
    scene_window(visual);
    ctx = glXCreateContext(dpy, visual, NULL, True);
    CHECK(ctx && glXMakeCurrent(dpy, win, ctx), "cannot make a context current");
    bind_texture(1, GL_LINEAR);
    int x = width / 3, y = height * 2 / 5, w = width * 3 / 10, h = height * 3 / 10;

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glClear(GL_STENCIL_BUFFER_BIT);
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_ALWAYS);
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(GL_ALWAYS, 5, 255);
        glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
        pinwheel(frame);
        glDisable(GL_STENCIL_TEST);

        glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, x, y, w, h, 0);
        glColorMask(0, 0, 0, 0);
        glWindowPos2i(width / 40, height / 30);
        glCopyPixels(x, y, w, h, GL_DEPTH);
        glWindowPos2i(width * 2 / 3, height * 2 / 3);
        glCopyPixels(x, y, w, h, GL_STENCIL);
        glColorMask(1, 1, 1, 1);

        glDepthFunc(GL_LESS);
        glTranslatef(0, 0, -0.5f);
        colour(0.6f);
        glRectf(0.013f, 0.021f, 0.347f, 0.361f);
        glDisable(GL_DEPTH_TEST);
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(GL_EQUAL, 5, 255);
        colour(0.15f);
        glRectf(0.643f, 0.639f, 0.987f, 0.983f);
        glDisable(GL_STENCIL_TEST);
        textured_rect(0.643f, 0.021f, 0.987f, 0.361f);
        scene_swap(frame);
    }
    return scene_close();
}
