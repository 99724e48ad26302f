// A turning cube of small triangles, of which each part makes and draws one slab. Usage: soup FRAMES
#define GL_GLEXT_PROTOTYPES
#define WINDOW_DEPTH_BITS 24
#include "window.h"

enum { TRIANGLES = 420000 };

typedef struct {
    GLubyte colour[4];
    GLfloat place[3];
} Vertex;

static int variable(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

static int load_slab(int part, int parts)
{
    const int count = 3 * (TRIANGLES / parts);
    Vertex *vertices = malloc(count * sizeof *vertices);
    if (!vertices) fail("out of memory");
    srand48(part);
    for (int i = 0; i < count; i += 3) {
        const double at[3] = {drand48(), (part + drand48()) / parts, drand48()};
        for (Vertex *vertex = vertices + i; vertex < vertices + i + 3; vertex++) {
            *vertex = (Vertex){{255 * at[0], 255 * at[1], 255 * at[2], 255}, {0}};
            for (int axis = 0; axis < 3; axis++) vertex->place[axis] = at[axis] - 0.5 + 0.01 * drand48();
        }
    }
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, count * sizeof *vertices, vertices, GL_STATIC_DRAW);
    glInterleavedArrays(GL_C4UB_V3F, 0, NULL);
    free(vertices);
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 2) fail("usage: soup FRAMES");
    Display *display = open_display(NULL);
    const Window window = open_window(display);
    const int vertices = load_slab(variable("GLWALL_PART", 0), variable("GLWALL_PARTS", 1));
    glEnable(GL_DEPTH_TEST);
    for (int frame = atoi(argv[1]); frame > 0; frame--) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glRotatef(2, 0.1f, 1, 0);
        glDrawArrays(GL_TRIANGLES, 0, vertices);
        glXSwapBuffers(display, window);
    }
    return 0;
}
