// Locked arrays as Quake 3 uses them: the positions stay, while colour arrays are changed and enabled under the lock.
// Then glMultiDrawElements with lists in separate memory, and indices far above the first readable vertex.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { FAR = 100000 };

int main(int argc, char **argv)
{
    Vertex *strip = guarded(RIBBON * sizeof *strip);
    GLubyte (*second_pass)[3] = guarded(RIBBON * 3);
    GLuint *near = guarded(RIBBON * sizeof *near);
    GLuint *head = guarded(16 * sizeof *head), *tail = guarded(20 * sizeof *tail);
    for (int i = 0; i < RIBBON; i++) near[i] = i;
    for (int i = 0; i < 16; i++) head[i] = FAR + i;
    for (int i = 0; i < 20; i++) tail[i] = FAR + RIBBON - 1 - i;
    size_t page = sysconf(_SC_PAGESIZE), span = (FAR + RIBBON) * sizeof(Vertex);
    Vertex *sparse = guarded(span);
    uintptr_t from = (uintptr_t)sparse / page * page, to = (uintptr_t)(sparse + FAR) / page * page;
    CHECK(mprotect((void *)from, to - from, PROT_NONE) == 0, "cannot protect the unused vertices");
    scene_open(argc, argv);
    PFNGLLOCKARRAYSEXTPROC lock = (PFNGLLOCKARRAYSEXTPROC)glXGetProcAddress((const GLubyte *)"glLockArraysEXT");
    PFNGLUNLOCKARRAYSEXTPROC unlock = glXGetProcAddress((const GLubyte *)"glUnlockArraysEXT");
    CHECK(strstr((const char *)glGetString(GL_EXTENSIONS), "GL_EXT_compiled_vertex_array"), "no locked arrays");
    glEnableClientState(GL_VERTEX_ARRAY);
    glBlendFunc(GL_ONE, GL_ONE);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glVertexPointer(2, GL_FLOAT, sizeof *strip, strip->xy);
        for (int k = 0; k < 4; k++) {
            for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(k, i, frame);
            glDisableClientState(GL_COLOR_ARRAY);
            lock(0, RIBBON);
            glEnableClientState(GL_COLOR_ARRAY);
            glColorPointer(3, GL_FLOAT, sizeof *strip, strip->rgb);
            glDrawElements(GL_TRIANGLE_STRIP, RIBBON, GL_UNSIGNED_INT, near);
            glColorPointer(3, GL_UNSIGNED_BYTE, 0, second_pass);
            glEnable(GL_BLEND);
            for (int pass = 0; pass < 2; pass++) {
                for (int i = 0; i < RIBBON * 3; i++) second_pass[i / 3][i % 3] = (i / 6 + k) % (3 + pass) ? 0 : 120;
                glDrawElements(GL_TRIANGLE_STRIP, RIBBON - 8 * pass, GL_UNSIGNED_INT, near + 8 * pass);
            }
            glDisable(GL_BLEND);
            unlock();
        }
        for (int i = 0; i < RIBBON; i++) sparse[FAR + i] = ribbon(4, i, frame);
        glVertexPointer(2, GL_FLOAT, sizeof *sparse, sparse->xy);
        glColorPointer(3, GL_FLOAT, sizeof *sparse, sparse->rgb);
        glMultiDrawElements(GL_TRIANGLE_STRIP, (GLsizei[]){16, 0, 20}, GL_UNSIGNED_INT,
                            (const void *[]){head, guarded(0), tail}, 3);
        scene_swap(frame);
    }
    return scene_close();
}
