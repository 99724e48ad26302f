// Fixed-function state that is set once, before the first frame, and relied on ever after. Some of it lies on the
// matrix and attribute stacks until the last frame.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

static void quad(float x0, float y0, float x1, float y1)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < 4; i++) glVertex3f(i % 2 ? x1 : x0, i / 2 ? y1 : y0, -0.2f * i);
    glEnd();
}

static void set_textures(void)
{
    load_pattern(1); // into texture 0
    bind_texture(0, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
    for (GLenum i = 0; i < 2; i++) {
        glTexGeni(GL_S + i, GL_TEXTURE_GEN_MODE, i ? GL_EYE_LINEAR : GL_OBJECT_LINEAR);
        glTexGenfv(GL_S + i, i ? GL_EYE_PLANE : GL_OBJECT_PLANE, (float[]){1.3f - i, 0.4f + i, 0, 0.1f});
        glEnable(GL_TEXTURE_GEN_S + i);
    }
    glMatrixMode(GL_TEXTURE);
    glRotatef(20, 0, 0, 1);
    glMatrixMode(GL_MODELVIEW);
    glActiveTexture(GL_TEXTURE2);
    bind_texture(77, GL_LINEAR); // a name that was never generated
    load_pattern(4);
    glEnable(GL_TEXTURE_2D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
    glTexEnvi(GL_TEXTURE_ENV, GL_COMBINE_RGB, GL_INTERPOLATE);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, (float[]){0, 0, 0, 0.25f});
    glMultiTexCoord2f(GL_TEXTURE2, 0.7f, 0.6f);
}

static void set_lighting(void)
{
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT3);
    glLightfv(GL_LIGHT3, GL_POSITION, (float[]){0.3f, 0.2f, 0.8f, 1});
    glLightfv(GL_LIGHT3, GL_DIFFUSE, (float[]){1.5f, 1.2f, 0.9f, 1});
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (float[]){0.9f, 1.3f, 1.6f, 1});
    glMaterialfv(GL_FRONT, GL_DIFFUSE, (float[]){0.9f, 0.7f, 1, 1});
    glNormal3f(0.2f, 0.1f, 0.9f);
    glEnable(GL_FOG);
    glFogf(GL_FOG_DENSITY, 0.8f);
    glFogfv(GL_FOG_COLOR, (float[]){0.2f, 0.6f, 0.3f, 1});
}

// The list must keep the vertices that the buffers held when it was compiled.
static void compile_from_buffers(GLuint list)
{
    Vertex strip[RIBBON];
    GLushort indices[RIBBON];
    GLuint buffers[2];
    for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(1, i, 0), indices[i] = i;
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, sizeof strip, strip, GL_STATIC_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glVertexPointer(2, GL_FLOAT, sizeof *strip, OFFSET(sizeof strip->rgb));
    glNewList(list, GL_COMPILE);
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawElements(GL_TRIANGLE_STRIP, RIBBON - 10, GL_UNSIGNED_SHORT, OFFSET(12));
    glBegin(GL_TRIANGLES);
    glArrayElement(0), glArrayElement(13), glArrayElement(RIBBON - 1);
    glEnd();
    glDisableClientState(GL_VERTEX_ARRAY);
    glEndList();
    glDeleteBuffers(2, buffers);
}

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    ortho(1, 1);
    glClearColor(0.3f, 0.1f, 0.4f, 1);
    compile_from_buffers(12);
    glListBase(10);
    glTranslatef(0.05f, 0.03f, 0);
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 2, 0, 1, 6, 2, (float[]){0, .7, 0, .5, .6, 0, .1, .95, 0, .4, .9, -.5});
    set_textures();
    set_lighting();
    glClipPlane(GL_CLIP_PLANE2, (double[]){-1, -0.6, 0, 1.2});
    glEnable(GL_CLIP_PLANE2);
    glEnable(GL_MAP2_VERTEX_3);
    glMapGrid2f(3, 0, 1, 2, 0, 1);
    glPushAttrib(GL_LIGHTING_BIT | GL_COLOR_BUFFER_BIT);
    glColorMask(0, 1, 0, 0);
    glDisable(GL_LIGHT3);
    glPushMatrix();
    glScalef(0.5f, 0.5f, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    glEnable(0x1234); // leaves an error for the last frame to find

    for (int frame = 0; frame < frames; frame++) {
        if (frame == frames - 1) {
            CHECK(glGetError() == GL_INVALID_ENUM, "the error is lost");
            glPopAttrib();
            glPopMatrix();
        }
        glClear(GL_COLOR_BUFFER_BIT);
        quad(0, 0, 0.9f, 0.4f);
        glEvalMesh2(GL_FILL, 0, 3, 0, 2);
        glCallLists(1, GL_UNSIGNED_BYTE, "\2");
        if (frame == frames - 1) scene_capture(frame);
        glXSwapBuffers(dpy, win);
    }
    return scene_close();
}
