// link: -lGL -lX11 -lm
// Uploads three chunks in every frame. A third of the texels are new, so the rest depend on all earlier diffs.
#include "scene.h"

enum { SIDE = 1100 };

int main(int argc, char **argv)
{
    static unsigned texels[SIDE * SIDE];
    unsigned noise = 1;
    scene_open(argc, argv);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < SIDE * SIDE; i++)
            if ((i / SIDE / 10 + frame) % 3 == 0) texels[i] = noise = noise * 1664525 + 1013904223;
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glBegin(GL_QUADS);
        for (int corner = 0; corner < 4; corner++) {
            const float x = corner == 1 || corner == 2, y = corner >= 2;
            // Four texels to a pixel across, and six up, each sampled at its middle.
            glTexCoord2f((0.5f + 960 * x) / SIDE, (0.5f + 960 * y) / SIDE);
            glVertex2f(2 * x - 1, 2 * y - 1);
        }
        glEnd();
        scene_swap(frame);
    }
    return scene_close();
}
