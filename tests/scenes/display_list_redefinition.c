// Lists refer to lists and textures by name, so both may be deleted and made anew after their caller was compiled.
// Also GL_COMPILE_AND_EXECUTE, lists called between glBegin and glEnd, and every multi-byte type of glCallLists.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { CALLER = 5, CALLEE, PICTURE, MISSING, TEXTURE = 40, BASE = 70000, CORNER = 250 };

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    glNewList(CALLER, GL_COMPILE);
    glCallList(MISSING);
    glCallList(CALLEE);
    glEndList();
    glNewList(PICTURE, GL_COMPILE);
    glBindTexture(GL_TEXTURE_2D, TEXTURE);
    textured_rect(0.043f, 0.061f, 0.571f, 0.607f);
    glEndList();
    glListBase(BASE);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glDeleteTextures(1, &(GLuint){TEXTURE});
        bind_texture(TEXTURE + 1 + frame, GL_LINEAR); // may take over the deleted texture's place in a driver
        load_pattern(9);
        bind_texture(TEXTURE, GL_LINEAR);
        load_pattern(frame);
        glBindTexture(GL_TEXTURE_2D, 0);
        glCallList(PICTURE);

        glNewList(CALLEE, GL_COMPILE_AND_EXECUTE);
        glTranslatef(0.31f, 0.27f, 0);
        glScalef(0.7f, 0.7f, 1);
        pinwheel(frame);
        glEndList();
        glCallList(CALLER);
        glDeleteLists(CALLEE, 1);
        glCallList(CALLER);
        glLoadIdentity();

        for (int size = 2; size <= 4; size++) {
            GLubyte *names = guarded(size * (RIBBON - 1));
            for (int i = 0; i < RIBBON; i++) {
                Vertex v = ribbon(size, i, frame);
                glNewList(BASE + CORNER + i, GL_COMPILE);
                glColor3fv(v.rgb);
                glVertex2fv(v.xy);
                glEndList();
                if (i == 0) continue;
                names[size * i - 2] = (CORNER + i) >> 8;
                names[size * i - 1] = (CORNER + i) & 255;
            }
            glBegin(GL_TRIANGLE_STRIP);
            glCallList(BASE + CORNER);
            glCallLists(RIBBON - 1, GL_2_BYTES + size - 2, names);
            glEnd();
            glDeleteLists(BASE + CORNER, RIBBON);
        }
        scene_swap(frame);
    }
    return scene_close();
}
