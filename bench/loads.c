// Loads for helpers: loads fill|lopsided|geometry|sparse. It draws until it is stopped.
#define GL_GLEXT_PROTOTYPES
#define WINDOW_DEPTH_BITS 24
#include "window.h"

#include <math.h>
#include <string.h>

enum { OBJECTS = 64, TRIANGLES = 6000 };

static void use_slow_shader(void)
{
    const char *source = "uniform float time;\n"
                         "void main() {\n"
                         "    vec2 p = gl_FragCoord.xy / 200.0;\n"
                         "    for (int i = 0; i < 24; i++) p += 0.1 * sin(1.3 * p.yx + time);\n"
                         "    gl_FragColor = vec4(0.5 + 0.5 * sin(p), 0.5, 1.0);\n"
                         "}";
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_FRAGMENT_SHADER);
    glShaderSource(shader, 1, &source, NULL), glCompileShader(shader);
    glAttachShader(program, shader), glLinkProgram(program), glUseProgram(program);
}

// A ring of triangles that are each smaller than a pixel.
static void load_mesh(void)
{
    static float vertices[3 * TRIANGLES][3];
    for (int i = 0; i < 3 * TRIANGLES; i++) {
        float around = i / 3 * 6.283f / TRIANGLES, across = i / 3 * 0.7f, radius = 0.1f + 0.03f * cosf(across);
        vertices[i][0] = radius * cosf(around) + 0.003f * (i % 3 == 1);
        vertices[i][1] = radius * sinf(around) + 0.003f * (i % 3 == 2);
        vertices[i][2] = 0.03f * sinf(across);
    }
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glVertexPointer(3, GL_FLOAT, 0, NULL), glEnableClientState(GL_VERTEX_ARRAY);
    glEnable(GL_DEPTH_TEST), glEnable(GL_LIGHTING), glEnable(GL_LIGHT0);
}

int main(int argc, char **argv)
{
    if (argc != 2) fail("usage: loads fill|lopsided|geometry|sparse");
    Display *display = open_display(NULL);
    Window window = open_window(display);
    int objects = !strcmp(argv[1], "geometry") ? OBJECTS : !strcmp(argv[1], "sparse") ? 2 : 0;
    objects ? load_mesh() : use_slow_shader();
    for (int frame = 0;; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (int i = 0; i < objects; i++) {
            glLoadIdentity();
            glTranslatef(0.2f * (i % 8) - 0.7f, 0.2f * (i / 8) - 0.7f, 0);
            glRotatef(frame + 9 * i, 1, 1, 0);
            glDrawArrays(GL_TRIANGLES, 0, 3 * TRIANGLES);
        }
        if (!objects) glUniform1f(0, 0.02f * frame), glRectf(-1, -1, strcmp(argv[1], "fill") ? -0.4f : 1, 1);
        glXSwapBuffers(display, window);
    }
}
