// Text from glXUseXFont, which builds its display lists inside the GLX library from a font on the head node's
// X server. The program's own unpack state must neither spoil the glyphs nor be lost.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

int main(int argc, char **argv)
{
    char line[160];
    GLubyte (*image)[3] = guarded(70 * 64 * 3);
    scene_open(argc, argv);
    XFontStruct *font = XLoadQueryFont(dpy, "fixed"); // built into every X server
    CHECK(font, "no font");
    for (int i = 0; i < 70 * 64; i++) texel(i % 70, i / 70, 5, image[i]);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 2);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 70);
    GLuint base = glGenLists(94);
    glXUseXFont(font->fid, '!', 94, base);
    XFreeFont(dpy, font);
    glListBase(base - '!');

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        for (int y = 5; y < height; y += 15) {
            for (size_t i = 0; i < sizeof line; i++) line[i] = '!' + (i + y + frame) % 94;
            colour(y / 300.0f);
            glWindowPos2i(y % 17, y);
            glCallLists(sizeof line, GL_UNSIGNED_BYTE, line);
        }
        glWindowPos2i(width / 3, height / 2 - 30);
        glDrawPixels(64, 64, GL_RGB, GL_UNSIGNED_BYTE, image + 6);
        scene_swap(frame);
    }
    return scene_close();
}
