// Two contexts that share nothing take turns in one window, each with its own texture 1, list 1, buffer 1 and state.
// They share the window's colour and depth, and the second is destroyed and made anew in every frame.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static void prepare(GLXContext context, int side, int frame)
{
    Vertex strip[RIBBON];
    CHECK(context && glXMakeCurrent(dpy, win, context), "cannot make a context current");
    CHECK(!glIsTexture(1) && !glIsList(1) && !glIsBuffer(1), "a new context has objects");
    bind_texture(1, GL_LINEAR);
    load_pattern(4 * side + frame);
    glNewList(1, GL_COMPILE);
    textured_rect(0.043f + 0.37f * side, 0.061f + 0.3f * side, 0.587f + 0.37f * side, 0.633f + 0.3f * side);
    glEndList();
    for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(3 + side, i, frame);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof strip, strip, GL_STATIC_DRAW);
    glColorPointer(3, GL_FLOAT, sizeof *strip, NULL);
    glVertexPointer(2, GL_FLOAT, sizeof *strip, OFFSET(sizeof strip->rgb));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    ortho(1, 1);
}

static void draw(float z)
{
    glEnable(GL_DEPTH_TEST);
    glTranslatef(0, 0, z);
    glCallList(1);
    glDisable(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
    glFinish();
}

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    prepare(ctx, 0, 0);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        draw(0.5f);
        GLXContext other = glXCreateContext(dpy, visual, NULL, True);
        prepare(other, 1, frame);
        draw(-0.5f);
        CHECK(glGetError() == GL_NO_ERROR, "GL error in the second context");
        glXMakeCurrent(dpy, win, ctx);
        glXDestroyContext(dpy, other);
        scene_swap(frame);
    }
    return scene_close();
}
