// Scale, bias and lookup tables applied to drawn pixels, uploads and a copy within the window.
// They must act exactly once, and must not touch the pictures that the wall itself moves around.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

int main(int argc, char **argv)
{
    enum { SIDE = 64 };
    GLubyte (*image)[3] = guarded(SIDE * SIDE * 3), *indexed = guarded(SIDE * SIDE);
    GLfloat *floats = guarded(16 * sizeof *floats);
    GLushort *shorts = guarded(16 * sizeof *shorts);
    GLuint *ints = guarded(16 * sizeof *ints);
    scene_open(argc, argv);
    for (int i = 0; i < 16; i++) {
        floats[i] = 1 - i / 15.0f;
        shorts[i] = i * i * 290;
        ints[i] = (i < 8 ? i : 15 - i) * 600000000u;
    }
    for (GLenum red = GL_PIXEL_MAP_I_TO_R; red <= GL_PIXEL_MAP_R_TO_R; red += 4) {
        glPixelMapfv(red, 16, floats);
        glPixelMapusv(red + 1, 16, shorts);
        glPixelMapuiv(red + 2, 16, ints);
    }
    bind_texture(1, GL_LINEAR);
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            texel(i % SIDE, i / SIDE, frame, image[i]);
            indexed[i] = i % SIDE / 7 + i / SIDE / 11 + frame;
        }
        backdrop(frame);
        pinwheel(frame);
        glPushAttrib(GL_PIXEL_MODE_BIT);
        glPixelTransferf(GL_RED_SCALE, 0.5f);
        glPixelTransferf(GL_BLUE_BIAS, 0.3f);
        glWindowPos2i(width * 2 / 3, height * 2 / 3);
        glCopyPixels(width / 3, height / 3, width / 4, height / 4, GL_COLOR);
        glPixelZoom(2, 3);
        glWindowPos2i(width / 30, height / 2 - 70);
        glDrawPixels(SIDE, SIDE, GL_RGB, GL_UNSIGNED_BYTE, image);
        glPixelTransferi(GL_INDEX_SHIFT, 1);
        glPixelTransferi(GL_INDEX_OFFSET, 3);
        glWindowPos2i(width / 2 - 60, height / 30);
        glDrawPixels(SIDE, SIDE, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, indexed);
        glPixelTransferi(GL_MAP_COLOR, GL_TRUE);
        load_pattern(frame);
        textured_rect(0.683f, 0.041f, 0.971f, 0.563f);
        glPopAttrib();

        scene_capture(frame);
        glPixelTransferf(GL_GREEN_SCALE, 0); // in force during the swap only
        glXSwapBuffers(dpy, win);
        glPixelTransferf(GL_GREEN_SCALE, 1);
    }
    return scene_close();
}
