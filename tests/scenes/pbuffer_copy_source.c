// Draws in a pbuffer, which is larger than the window but is not the picture, and copies from it: to a texture,
// and straight to the window while the pbuffer is the read drawable.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

int main(int argc, char **argv)
{
    int want[] = {GLX_DRAWABLE_TYPE, GLX_WINDOW_BIT | GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, True,
                  GLX_RED_SIZE, 8, GLX_GREEN_SIZE, 8, GLX_BLUE_SIZE, 8, None};
    int count = 0;
    scene_args(argc, argv);
    int w = width + 40, h = height + 24;
    GLXFBConfig *configs = glXChooseFBConfig(dpy, DefaultScreen(dpy), want, &count);
    CHECK(count > 0, "no configuration for both a window and a pbuffer");
    scene_window(glXGetVisualFromFBConfig(dpy, configs[0]));
    GLXPbuffer pbuffer = glXCreatePbuffer(dpy, configs[0], (int[]){GLX_PBUFFER_WIDTH, w, GLX_PBUFFER_HEIGHT, h, None});
    ctx = glXCreateNewContext(dpy, configs[0], GLX_RGBA_TYPE, NULL, True);

    for (int frame = 0; frame < frames; frame++) {
        CHECK(glXMakeContextCurrent(dpy, pbuffer, pbuffer, ctx), "cannot draw in the pbuffer");
        glViewport(0, 0, w, h);
        backdrop(frame + 25);
        pinwheel(frame);
        bind_texture(1, GL_LINEAR);
        glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 0, 0, w, h, 0);
        glFinish();

        CHECK(glXMakeContextCurrent(dpy, win, pbuffer, ctx), "cannot read from the pbuffer");
        glViewport(0, 0, width, height);
        backdrop(frame);
        textured_rect(0.031f, 0.043f, 0.617f, 0.671f);
        glWindowPos2i(width * 9 / 20, height * 2 / 5);
        glCopyPixels(w / 4, h / 3, width / 2, height / 2, GL_COLOR);
        glXMakeContextCurrent(dpy, win, win, ctx);
        scene_swap(frame);
    }
    glXDestroyPbuffer(dpy, pbuffer);
    return scene_close();
}
