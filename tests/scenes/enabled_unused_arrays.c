// Arrays left enabled after their memory became too short, unmapped or null. Nothing consumes them, so the driver
// never reads them, and sloppy programs get away with it; copying every enabled array would crash.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex =
    "attribute vec2 position; attribute vec3 colour;\n"
    "void main() { gl_FrontColor = vec4(colour, 1); gl_Position = vec4(position * 2.0 - 1.0, 0, 1); }\n";
static const char *fragment = "void main() { gl_FragColor = gl_Color; }\n";

int main(int argc, char **argv)
{
    size_t page = sysconf(_SC_PAGESIZE);
    Vertex *strip = guarded(RIBBON * sizeof *strip);
    GLubyte *indices = guarded(RIBBON);
    for (int i = 0; i < RIBBON; i++) indices[i] = RIBBON - 1 - i;
    scene_open(argc, argv);
    GLuint shader = program(vertex, fragment);
    void *gone = guarded(page);
    const void *bad[] = {guarded(3 * sizeof *strip), gone, NULL};
    glVertexPointer(2, GL_FLOAT, sizeof *strip, strip->xy);
    glColorPointer(3, GL_FLOAT, sizeof *strip, strip->rgb);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof *strip, strip->xy);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof *strip, strip->rgb);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);        // but there is no lighting,
    glEnableClientState(GL_TEXTURE_COORD_ARRAY); // no texture,
    glEnableVertexAttribArray(5);                // and no shader with this input
    glEnableVertexAttribArray(1);
    CHECK(munmap(gone, page) == 0, "cannot unmap");

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        for (int k = 0; k < 5; k++) {
            for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(k, i, frame);
            glNormalPointer(GL_FLOAT, 0, bad[k % 3]);
            glTexCoordPointer(4, GL_FLOAT, 0, bad[(k + 1) % 3]);
            glVertexAttribPointer(5, 4, GL_FLOAT, GL_FALSE, 0, bad[(k + 2) % 3]);
            if (k == 3) {
                glUseProgram(shader);
                glEnableVertexAttribArray(0);
            }
            if (k % 2) glDrawElements(GL_TRIANGLE_STRIP, RIBBON, GL_UNSIGNED_BYTE, indices);
            else glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
        }
        glDisableVertexAttribArray(0);
        glUseProgram(0);
        scene_swap(frame);
    }
    return scene_close();
}
