// The window shrinks and grows between frames, and has its full size only in the last one.
// A scissor box that was set once, at the first size, must follow the new mapping from window to wall.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static void resize(int w, int h)
{
    XEvent event;
    XResizeWindow(dpy, win, w, h);
    do XWindowEvent(dpy, win, StructureNotifyMask, &event);
    while (event.type != ConfigureNotify || event.xconfigure.width != w || event.xconfigure.height != h);
    glViewport(0, 0, w, h);
}

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    resize(width / 3, height / 2);
    glScissor(width / 5, height / 4, width * 2 / 5, height * 2 / 5);
    glClearColor(0.1f, 0.2f, 0.7f, 1);
    for (int frame = 0; frame < frames; frame++) {
        if (frame == frames - 1) resize(width, height);
        else if (frame % 2) resize(width * 5 / 4, height * 2 / 3);
        else resize(width / 2, height * 6 / 5);
        backdrop(frame);
        glEnable(GL_SCISSOR_TEST);
        glClear(GL_COLOR_BUFFER_BIT);
        glDisable(GL_SCISSOR_TEST);
        glEnable(GL_DEPTH_TEST);
        pinwheel(frame);
        glDisable(GL_DEPTH_TEST);
        scene_swap(frame);
    }
    return scene_close();
}
