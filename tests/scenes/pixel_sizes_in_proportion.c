// Wide lines, large points, a bitmap, an image and a scissor box, all sized in 160ths of the window's width. A run at
// a multiple of 160 x 120 is therefore what the smallest run must look like when a wall scales it up.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

static void arrow(int unit)
{
    static const GLubyte rows[8] = {0x80, 0x40, 0x21, 0x11, 0x09, 0x05, 0x03, 0x3f};
    int block = 3 * unit, side = 8 * block, stride = (side + 31) / 32 * 4;
    GLubyte *bits = calloc(side, stride);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            if (rows[y / block] & 0x80 >> x / block) bits[y * stride + x / 8] |= 0x80 >> x % 8;
    glBitmap(side, side, 0, 0, side + block, 0, bits);
    free(bits);
}

int main(int argc, char **argv)
{
    GLubyte image[16][16][3];
    scene_open(argc, argv);
    int unit = width < 160 ? 1 : width / 160;
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glEnable(GL_SCISSOR_TEST);
        glScissor(20 * unit, 30 * unit, 90 * unit, 55 * unit);
        pinwheel(frame);
        glDisable(GL_SCISSOR_TEST);
        ortho(160, 120);

        glLineWidth(6 * unit);
        colour(0.1f);
        glBegin(GL_LINES);
        glVertex2f(10, 100), glVertex2f(150, 100);
        glVertex2f(130, 8), glVertex2f(130, 112);
        glEnd();

        glPointSize(12 * unit);
        glBegin(GL_POINTS);
        for (int i = 0; i < 4; i++) {
            colour(0.3f + 0.2f * i);
            glVertex2f(78, 14 + 22 * i);
        }
        glEnd();

        glColor3f(1, 1, 1);
        glRasterPos2f(40.05f, 48.05f);
        arrow(unit);
        arrow(unit);

        for (int i = 0; i < 16 * 16; i++) texel(4 * (i % 16), 4 * (i / 16), frame, image[i / 16][i % 16]);
        glRasterPos2f(6.05f, 4.05f);
        glPixelZoom(2 * unit, 2 * unit);
        glDrawPixels(16, 16, GL_RGB, GL_UNSIGNED_BYTE, image);
        glPixelZoom(1, 1);
        scene_swap(frame);
    }
    return scene_close();
}
