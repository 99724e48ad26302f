// Selection and feedback fill the program's buffers long after they were handed over, and draw nothing.
// State that is changed in those modes stays changed, and the picture is drawn from their results.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static void cells(int picked)
{
    for (int i = 0; i < 20; i++) {
        float x = 0.023f + i % 5 * 0.194f, y = 0.031f + i / 5 * 0.241f;
        glLoadName(i);
        if (i == picked) glColor3f(1, 1, 1);
        else colour(0.07f * i);
        if (picked < 0 || i == picked || i % 3 == 0) glRectf(x, y, x + 0.177f, y + 0.213f);
    }
}

int main(int argc, char **argv)
{
    enum { TRIANGLE = 2 + 3 * 7, FLOATS = 2 + 11 * TRIANGLE };
    GLuint *hits = guarded(4 * sizeof *hits);
    GLfloat *tokens = guarded(FLOATS * sizeof *tokens);
    scene_open(argc, argv);
    glSelectBuffer(4, hits);
    glFeedbackBuffer(FLOATS, GL_3D_COLOR, tokens);
    for (int frame = 0; frame < frames; frame++) {
        int target = (7 * frame + 4) % 20;
        float x = 0.1f + target % 5 * 0.194f, y = 0.1f + target / 5 * 0.241f;
        backdrop(frame);
        glRenderMode(GL_SELECT);
        glInitNames();
        glPushName(99);
        glMatrixMode(GL_PROJECTION);
        glLoadIdentity();
        glOrtho(x, x + 0.01, y, y + 0.01, -1, 1);
        cells(-1);
        ortho(1, 1);
        int count = glRenderMode(GL_RENDER);
        CHECK(count == 1 && hits[0] == 1 && hits[3] == (GLuint)target, "%d hits, the first on %u", count, hits[3]);
        cells(hits[3]);

        glRenderMode(GL_FEEDBACK);
        glTranslatef(0.2f, 0.2f, 0);
        glScalef(0.6f, 0.6f, 1);
        glPassThrough(42);
        pinwheel(frame);
        count = glRenderMode(GL_RENDER);
        CHECK(count == FLOATS && tokens[1] == 42, "feedback gave %d numbers", count);
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < 33; i++) {
            GLfloat *v = tokens + 2 + i / 3 * TRIANGLE + 2 + i % 3 * 7;
            glColor3fv(v + 3);
            glVertex2f(v[1] / height, v[0] / width);
        }
        glEnd();
        scene_swap(frame);
    }
    return scene_close();
}
