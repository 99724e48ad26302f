// OpenGL ES textures that are loaded once, in formats that ES itself has no way to read back.
// needs: modern
// link: -lEGL -lGLESv2 -lX11 -lm
#define SCENE_GLES
#include "scene.h"
#include <EGL/egl.h>
#include <GLES2/gl2ext.h>

static const char *vertex =
    "attribute vec2 position; varying vec2 at; uniform vec2 corner;\n"
    "void main() { at = position; gl_Position = vec4(corner + position * vec2(0.5, 1.0), 0.0, 1.0); }\n";
static const char *fragment =
    "precision mediump float; varying vec2 at; uniform sampler2D image;\n"
    "void main() { vec4 c = texture2D(image, at); gl_FragColor = vec4(c.rg, 0.5 * (c.b + c.a), 1.0); }\n";

static const GLenum kinds[][2] = {
    {GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE}, {GL_ALPHA, GL_UNSIGNED_BYTE}, {GL_RGB, GL_UNSIGNED_SHORT_5_6_5},
    {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4}, {GL_BGRA_EXT, GL_UNSIGNED_BYTE}, {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT},
    {GL_RGB, GL_UNSIGNED_BYTE}, {GL_ETC1_RGB8_OES, 0},
};

int main(int argc, char **argv)
{
    EGLint want[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_NONE}, count = 0, id = 0;
    EGLConfig config;
    scene_args(argc, argv);
    EGLDisplay egl = eglGetDisplay((EGLNativeDisplayType)dpy);
    CHECK(eglInitialize(egl, NULL, NULL) && eglChooseConfig(egl, want, &config, 1, &count) && count,
          "no suitable EGL configuration");
    eglGetConfigAttrib(egl, config, EGL_NATIVE_VISUAL_ID, &id);
    scene_window(XGetVisualInfo(dpy, VisualIDMask, &(XVisualInfo){.visualid = id}, &count));
    EGLSurface surface = eglCreateWindowSurface(egl, config, win, NULL);
    EGLContext context =
        eglCreateContext(egl, config, EGL_NO_CONTEXT, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    CHECK(surface && context && eglMakeCurrent(egl, surface, surface, context), "cannot make a context current");

    GLubyte pixels[16 * 16][4] = {0};
    for (int i = 0; i < 16 * 16; i++) texel(i % 16 * 4, i / 16 * 4, 2, pixels[i]);
    for (int k = 0; k < 8; k++) {
        glBindTexture(GL_TEXTURE_2D, k + 1);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        if (kinds[k][1]) glTexImage2D(GL_TEXTURE_2D, 0, kinds[k][0], 16, 16, 0, kinds[k][0], kinds[k][1], pixels);
        else glCompressedTexImage2D(GL_TEXTURE_2D, 0, kinds[k][0], 16, 16, 0, 128, pixels);
    }
    GLuint shader = program(vertex, fragment);
    glUseProgram(shader);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, (float[]){0, 0, 1, 0, 0, 1, 1, 1});
    glEnableVertexAttribArray(0);
    for (int frame = 0; frame < frames; frame++) {
        for (int k = 0; k < 8; k++) {
            glBindTexture(GL_TEXTURE_2D, k + 1);
            glUniform2f(glGetUniformLocation(shader, "corner"), k % 4 * 0.5f - 1, k / 4 - 1);
            glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        }
        scene_capture(frame);
        CHECK(eglSwapBuffers(egl, surface), "swap failed");
    }
    eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(egl);
    XCloseDisplay(dpy);
    return 0;
}
