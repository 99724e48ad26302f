// One-bit images (glBitmap, polygon stipple) with skips that start inside a byte, in both bit orders.
// The stipple is anchored to the window, so it must run unbroken across seams; glPopAttrib restores an older one.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

// Sets the unpack state and returns a w x h pattern without symmetry that suits it.
static GLubyte *bits(int w, int h, int skip, int lsb_first, int seed)
{
    int row_length = w + 2 * skip, stride = (row_length + 15) / 16 * 2;
    GLubyte *data = guarded((skip + h - 1) * stride + (skip + w + 7) / 8);
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            if ((x * x / 19 + 2 * y + seed) % 13 < 6)
                data[(skip + y) * stride + (skip + x) / 8] |= lsb_first ? 1 << (skip + x) % 8 : 0x80 >> (skip + x) % 8;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 2);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, row_length);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, skip);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, skip);
    glPixelStorei(GL_UNPACK_LSB_FIRST, lsb_first);
    return data;
}

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glEnable(GL_POLYGON_STIPPLE);
        glPolygonStipple(bits(32, 32, 0, GL_FALSE, frame));
        glPushAttrib(GL_POLYGON_STIPPLE_BIT);
        glPolygonStipple(bits(32, 32, 8, GL_TRUE, frame + 4));
        colour(0.1f);
        glRectf(0.031f, 0.043f, 0.963f, 0.337f);
        glPopAttrib();
        pinwheel(frame);
        glDisable(GL_POLYGON_STIPPLE);

        for (int i = 0; i < 4; i++) {
            colour(0.3f + 0.2f * i);
            glWindowPos2i(width * (1 + 5 * i) / 22, height * (4 + i % 2 * 3) / 10);
            glBitmap(101, 83, 3, 5, 0, 0, bits(101, 83, i / 2 * 11, i % 2, frame + i));
        }
        scene_swap(frame);
    }
    return scene_close();
}
