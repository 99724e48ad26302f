// Calls that GL rejects, with pointers that must not be read, and calls made with no current context.
// Each must raise the driver's own error and change nothing, least of all the state that sizes later calls.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

#define REJECTED(error, call) \
    do { call; GLenum got = glGetError(); CHECK(got == error, "%s gave 0x%x", #call, got); } while (0)

static void without_context(const void *unreadable)
{
    glClearColor(1, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glViewport(0, 0, 7, 7);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 999);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 64, 64, 0, GL_RGB, GL_UNSIGNED_BYTE, unreadable);
    glDrawElements(GL_TRIANGLES, 30, GL_UNSIGNED_INT, unreadable);
    glBegin(GL_TRIANGLES);
}

int main(int argc, char **argv)
{
    enum { NONSENSE = 0x7777 };
    void *none = guarded(0);
    Vertex *strip = guarded(RIBBON * sizeof *strip);
    without_context(none);
    scene_open(argc, argv);
    bind_texture(1, GL_LINEAR);
    glVertexPointer(2, GL_FLOAT, sizeof *strip, strip->xy);
    glColorPointer(3, GL_FLOAT, sizeof *strip, strip->rgb);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);

    for (int frame = 0; frame < frames; frame++) {
        glXMakeCurrent(dpy, None, NULL);
        without_context(none);
        glXMakeCurrent(dpy, win, ctx);
        backdrop(frame);
        REJECTED(GL_INVALID_VALUE, glDrawArrays(GL_TRIANGLES, 0, -3));
        REJECTED(GL_INVALID_ENUM, glDrawArrays(NONSENSE, 0, 100000));
        REJECTED(GL_INVALID_VALUE, glDrawElements(GL_TRIANGLES, -1, GL_UNSIGNED_INT, none));
        REJECTED(GL_INVALID_ENUM, glDrawElements(GL_TRIANGLES, 3, GL_FLOAT, none));
        REJECTED(GL_INVALID_VALUE, glDrawRangeElements(GL_TRIANGLES, 9, 2, 3, GL_UNSIGNED_INT, none));
        REJECTED(GL_INVALID_VALUE, glDeleteTextures(-1, none));
        REJECTED(GL_INVALID_VALUE, glCallLists(-2, GL_INT, none));
        REJECTED(GL_INVALID_ENUM, glLightfv(GL_LIGHT0, NONSENSE, none));
        REJECTED(GL_INVALID_VALUE, glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, -4, 4, 0, GL_RGB, GL_FLOAT, none));
        REJECTED(GL_INVALID_VALUE, glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1 << 20, 1, 0, GL_RGB, GL_FLOAT, none));
        REJECTED(GL_INVALID_ENUM, glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 4, 4, 0, GL_RGB, NONSENSE, none));
        REJECTED(GL_INVALID_OPERATION, glBufferData(GL_ARRAY_BUFFER, 4096, none, GL_STATIC_DRAW));
        REJECTED(GL_INVALID_OPERATION, glUnmapBuffer(GL_ARRAY_BUFFER));
        REJECTED(GL_INVALID_VALUE, glVertexPointer(7, GL_FLOAT, 0, none));
        REJECTED(GL_INVALID_VALUE, glColorPointer(1, GL_FLOAT, 0, none));
        REJECTED(GL_INVALID_VALUE, glPixelStorei(GL_UNPACK_ALIGNMENT, 5));
        REJECTED(GL_INVALID_VALUE, glPixelStorei(GL_UNPACK_SKIP_ROWS, -9));
        REJECTED(GL_INVALID_VALUE, glViewport(9, 9, -1, 50));
        REJECTED(GL_INVALID_VALUE, glNewList(0, GL_COMPILE));
        REJECTED(GL_INVALID_OPERATION, glEndList());
        REJECTED(GL_INVALID_ENUM, glBegin(NONSENSE));
        REJECTED(GL_INVALID_ENUM, glDrawBuffer(NONSENSE));
        REJECTED(GL_INVALID_VALUE, glUseProgram(12345));
        REJECTED(GL_STACK_UNDERFLOW, glPopAttrib());
        REJECTED(GL_STACK_UNDERFLOW, glPopClientAttrib());
        REJECTED(GL_INVALID_OPERATION, glBegin(GL_POINTS); glViewport(0, 0, 9, 9); glEnd());

        glEnable(NONSENSE); // this error must wait, through all the drawing, until the program asks
        load_pattern(frame);
        textured_rect(0.043f, 0.061f, 0.571f, 0.607f);
        for (int k = 0; k < 5; k++) {
            for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(k, i, frame);
            glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
        }
        REJECTED(GL_INVALID_ENUM, glFinish());
        scene_swap(frame);
    }
    return scene_close();
}
