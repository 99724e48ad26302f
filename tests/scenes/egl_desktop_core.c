// A desktop core context through EGL and libOpenGL, on a platform display and window. Its objects are made with
// no surface at all, so the first viewport is empty until the program sets one.
// needs: modern
// link: -lEGL -lOpenGL -lX11 -lm
// scales: yes
#include "scene.h"
#include <EGL/egl.h>
#include <EGL/eglext.h>

static const char *vertex =
    "#version 330 core\n"
    "in vec2 position; in vec3 colour; out vec3 tint;\n"
    "void main() { tint = colour; gl_Position = vec4(position * 2 - 1, 0, 1); }\n";
static const char *fragment =
    "#version 330 core\nin vec3 tint; out vec4 result; void main() { result = vec4(tint, 1); }\n";

int main(int argc, char **argv)
{
    EGLint want[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8,
                     EGL_BLUE_SIZE, 8, EGL_NONE};
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE}, count = 0, id = 0;
    EGLConfig config;
    GLuint vao, buffer;
    Vertex strips[5 * RIBBON];
    scene_args(argc, argv);
    EGLDisplay egl = eglGetPlatformDisplay(EGL_PLATFORM_X11_KHR, dpy, NULL);
    CHECK(eglInitialize(egl, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
          eglChooseConfig(egl, want, &config, 1, &count) && count, "no suitable EGL configuration");
    EGLContext context = eglCreateContext(egl, config, EGL_NO_CONTEXT, version);
    CHECK(context && eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "no context without a surface");
    glUseProgram(program(vertex, fragment));
    glGenVertexArrays(1, &vao);
    glBindVertexArray(vao);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof *strips, OFFSET(sizeof strips->rgb));
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof *strips, NULL);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);

    eglGetConfigAttrib(egl, config, EGL_NATIVE_VISUAL_ID, &id);
    XVisualInfo *vi = XGetVisualInfo(dpy, VisualIDMask, &(XVisualInfo){.visualid = id}, &count);
    CHECK(vi, "no visual for the EGL configuration");
    scene_window(vi);
    EGLSurface surface = eglCreatePlatformWindowSurface(egl, config, &win, NULL);
    CHECK(surface && eglMakeCurrent(egl, surface, surface, context), "cannot draw in the window");
    glViewport(0, 0, width, height);
    glDrawBuffer(GL_BACK);
    glReadBuffer(GL_BACK);
    PFNGLCLEARBUFFERFVPROC clear = (PFNGLCLEARBUFFERFVPROC)eglGetProcAddress("glClearBufferfv");
    for (int frame = 0; frame < frames; frame++) {
        for (int i = 0; i < 5 * RIBBON; i++) strips[i] = ribbon(i / RIBBON, i % RIBBON, frame);
        glBufferData(GL_ARRAY_BUFFER, sizeof strips, strips, GL_STREAM_DRAW);
        clear(GL_COLOR, 0, (GLfloat[]){0.3f, 0.1f, 0.2f, 1});
        for (int k = 0; k < 5; k++) glDrawArrays(GL_TRIANGLE_STRIP, k * RIBBON, RIBBON);
        scene_capture(frame);
        CHECK(eglSwapBuffers(egl, surface), "swap failed");
    }
    eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(egl);
    XCloseDisplay(dpy);
    return 0;
}
