// One glBufferData of 192 MB that does not compress, larger than any ring or window, and a 16 MB texture out of it.
// The ribbons are drawn from vertices at its start, at its end and in between.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { SIZE = 192 << 20, SIDE = 2048, STRIP = RIBBON * sizeof(Vertex) };

static size_t strip_offset(int k) { return (size_t)(SIZE - STRIP) / 4 * k / 4 * 4; }

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    uint64_t *noise = guarded(SIZE), state = 1;
    for (size_t i = 0; i < SIZE / sizeof *noise; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        noise[i] = state ^ state >> 32;
    }
    for (int k = 0; k < 5; k++)
        for (int i = 0; i < RIBBON; i++) ((Vertex *)((char *)noise + strip_offset(k)))[i] = ribbon(k, i, 0);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, SIZE, noise, GL_STATIC_DRAW);
    bind_texture(1, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 (char *)noise + SIZE - SIDE * SIDE * 4);
    munmap(noise, SIZE);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glMatrixMode(GL_TEXTURE);
        for (int i = 0; i < 4; i++) { // a few texels from four places along the diagonal
            glTranslatef(0.331f * i, 0.331f * i, 0);
            glScalef(9.0f / SIDE, 9.0f / SIDE, 1);
            textured_rect(0.013f + 0.246f * i, 0.031f, 0.247f + 0.246f * i, 0.613f);
            glLoadIdentity();
        }
        for (int k = 0; k < 5; k++) {
            glColorPointer(3, GL_FLOAT, sizeof(Vertex), OFFSET(strip_offset(k)));
            glVertexPointer(2, GL_FLOAT, sizeof(Vertex), OFFSET(strip_offset(k) + 3 * sizeof(float)));
            glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
        }
        scene_swap(frame);
    }
    return scene_close();
}
