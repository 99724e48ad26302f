// Draws that mix buffers and client memory in every way, among them client vertices whose indices are in a buffer.
// The buffers are written through maps, in whole and in part, and one is deleted while it is still bound.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { FIRST = 300, SIZE = (FIRST + RIBBON) * sizeof(Vertex) };

static void fill(Vertex *strip, int k, int frame, int from)
{
    for (int i = from; i < RIBBON; i++) strip[FIRST + i] = ribbon(k, i, frame);
}

static void pointers(GLuint position_buffer, Vertex *positions, GLuint colour_buffer, Vertex *colours)
{
    glBindBuffer(GL_ARRAY_BUFFER, position_buffer);
    glVertexPointer(2, GL_FLOAT, sizeof(Vertex), (char *)positions + sizeof positions->rgb);
    glBindBuffer(GL_ARRAY_BUFFER, colour_buffer);
    glColorPointer(3, GL_FLOAT, sizeof(Vertex), colours);
}

int main(int argc, char **argv)
{
    Vertex *client = guarded(SIZE);
    GLushort *indices = guarded(RIBBON * sizeof *indices);
    GLuint vertices = 7, elements = 3; // names that glGenBuffers never returned
    for (int i = 0; i < RIBBON; i++) indices[i] = FIRST + i;
    scene_open(argc, argv);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glBindBuffer(GL_ARRAY_BUFFER, vertices);
        glBufferData(GL_ARRAY_BUFFER, SIZE, NULL, GL_STREAM_DRAW);
        fill(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY), 0, frame, 0);
        glUnmapBuffer(GL_ARRAY_BUFFER);
        fill(client, 1, frame, 0);
        pointers(vertices, NULL, 0, client);
        glDrawArrays(GL_TRIANGLE_STRIP, FIRST, RIBBON);
        pointers(0, client, vertices, NULL);
        glDrawElements(GL_TRIANGLE_STRIP, RIBBON, GL_UNSIGNED_SHORT, indices);

        // The part of a write-only map that is left alone keeps its contents.
        fill(glMapBufferARB(GL_ARRAY_BUFFER, GL_WRITE_ONLY), 2, frame, RIBBON / 2);
        glUnmapBufferARB(GL_ARRAY_BUFFER);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, elements);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, 2 * RIBBON * sizeof *indices, NULL, GL_DYNAMIC_DRAW);
        glBufferSubData(GL_ELEMENT_ARRAY_BUFFER, 0, RIBBON * sizeof *indices, indices);
        GLushort *mapped = glMapBuffer(GL_ELEMENT_ARRAY_BUFFER, GL_READ_WRITE);
        for (int i = 0; i < RIBBON; i++) mapped[RIBBON + i] = mapped[RIBBON - 1 - i];
        memset(mapped, 0xff, 2 * sizeof *mapped); // far out of range, but never drawn
        glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
        pointers(vertices, NULL, vertices, NULL);
        glDrawElements(GL_TRIANGLE_STRIP, RIBBON - 2, GL_UNSIGNED_SHORT, OFFSET(2 * sizeof *indices));

        fill(client, 3, frame, 0);
        pointers(0, client, 0, client);
        glMultiDrawElements(GL_TRIANGLE_STRIP, (GLsizei[]){14, 22}, GL_UNSIGNED_SHORT,
                            (const void *[]){OFFSET(2 * RIBBON), OFFSET(2 * (RIBBON + 18))}, 2);
        glDeleteBuffers(1, &elements); // unbinds it, so the next indices are a pointer again
        fill(client, 4, frame, 0);
        glDrawElements(GL_TRIANGLE_STRIP, RIBBON, GL_UNSIGNED_SHORT, indices);
        scene_swap(frame);
    }
    return scene_close();
}
