// Chooses a double-buffered window's front buffer in the way that WAY names, and ends each frame with glFlush.
#include "scene.h"

int main(int argc, char **argv)
{
    const char *way = getenv("WAY");
    const GLenum front = GL_FRONT_LEFT;
    scene_open(argc, argv);
    if (!strcmp(way, "glDrawBuffer")) glDrawBuffer(front);
    if (!strcmp(way, "glDrawBuffers")) glDrawBuffers(1, &front);
    if (!strcmp(way, "glNamedFramebufferDrawBuffer")) glNamedFramebufferDrawBuffer(0, front);
    if (!strcmp(way, "glNamedFramebufferDrawBuffers")) glNamedFramebufferDrawBuffers(0, 1, &front);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glFlush();
    }
    return scene_close();
}
