// Chooses a double-buffered window's front buffer in the way that WAY names, and ends each frame with glFlush.
#include "scene.h"

static void swap_once(void)
{
    glDrawBuffer(GL_BACK);
    backdrop(0);
    scene_swap(0);
}

int main(int argc, char **argv)
{
    const char *way = getenv("WAY");
    const GLenum front = GL_FRONT_LEFT;
    int frame = 0;
    scene_open(argc, argv);
    if (!strcmp(way, "glDrawBuffer")) glDrawBuffer(front);
    if (!strcmp(way, "glDrawBuffers")) glDrawBuffers(1, &front);
    if (!strcmp(way, "glNamedFramebufferDrawBuffer")) glNamedFramebufferDrawBuffer(0, front);
    if (!strcmp(way, "glNamedFramebufferDrawBuffers")) glNamedFramebufferDrawBuffers(0, 1, &front);
    if (!strcmp(way, "glPopAttrib")) {
        glDrawBuffer(front);
        glPushAttrib(GL_COLOR_BUFFER_BIT);
        swap_once();
        frame++;
        glPopAttrib();
    }
    if (!strcmp(way, "glCallList")) {
        glNewList(1, GL_COMPILE);
        glDrawBuffer(front);
        glEndList();
        swap_once();
        frame++;
        glCallList(1);
    }
    for (; frame < frames; frame++) {
        backdrop(frame);
        glFlush();
    }
    return scene_close();
}
