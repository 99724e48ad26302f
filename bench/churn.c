// A show for the soak: ten frames a second, each of which replaces a display list, a texture, a buffer and a shader
// program, so that anything kept for a dead object shows as growth. One texture is made only at the start.
// It ends with its input, and saves its last frame: churn OUT.ppm
#define GL_GLEXT_PROTOTYPES
#include "window.h"

#include <poll.h>

enum { SIDE = 64, FRAME_MS = 100 };

static GLuint make_texture(int seed)
{
    GLubyte texels[SIDE * SIDE * 3];
    for (size_t i = 0; i < sizeof texels; i++) texels[i] = i % 3 * 80 + i / 3 % SIDE * 2 + i / (3 * SIDE) + seed;
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, SIDE, SIDE, 0, GL_RGB, GL_UNSIGNED_BYTE, texels);
    return texture;
}

static GLuint make_program(void)
{
    const char *source = "uniform float shade; void main() { gl_FragColor = vec4(shade, 1. - shade, .5, 1.); }";
    GLuint shader = glCreateShader(GL_FRAGMENT_SHADER), program = glCreateProgram();
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glDeleteShader(shader);
    return program;
}

static void draw_band(float bottom)
{
    const float corners[] = {-1, bottom, 1, bottom, 1, bottom + 0.2f, -1, bottom + 0.2f};
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glTexCoordPointer(2, GL_FLOAT, 0, NULL);
    glDrawArrays(GL_QUADS, 0, 4);
    glDeleteBuffers(1, &buffer);
}

static void draw(int frame, GLuint lasting)
{
    glClear(GL_COLOR_BUFFER_BIT);
    glBindTexture(GL_TEXTURE_2D, lasting);
    draw_band(-0.9f);
    GLuint texture = make_texture(frame), program = make_program();
    glNewList(1, GL_COMPILE);
    draw_band(-0.5f + frame % 10 * 0.05f);
    glEndList();
    glCallList(1);
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "shade"), frame % 16 / 16.f);
    draw_band(0.6f);
    glUseProgram(0);
    glDeleteProgram(program);
    glDeleteTextures(1, &texture);
}

static void save(const char *path)
{
    static GLubyte rows[HEIGHT][WIDTH * 3];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, rows);
    FILE *file = fopen(path, "wb");
    if (!file) fail("cannot write the picture");
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (int row = HEIGHT; row-- > 0;) fwrite(rows[row], sizeof rows[row], 1, file);
    fclose(file);
}

int main(int count, char **arguments)
{
    if (count != 2) fail("usage: churn OUT.ppm");
    Display *display = open_display(NULL);
    Window window = open_window(display);
    GLuint lasting = make_texture(0);
    glEnable(GL_TEXTURE_2D);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    announce_beginning();
    for (int frame = 0, is_last = 0; !is_last; frame++) {
        is_last = poll(&(struct pollfd){.events = POLLIN}, 1, FRAME_MS);
        draw(frame, lasting);
        if (is_last) save(arguments[1]);
        glXSwapBuffers(display, window);
    }
    return 0;
}
