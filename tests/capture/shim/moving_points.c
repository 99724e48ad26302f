// usage: moving_points WAY FRAMES     Draws points that fly, end and begin, and gives them to GL in that way.
// link: -lGL -lX11 -lm
#include "scene.h"

#include <stddef.h>

typedef struct {
    float xyz[3], size;
    uint32_t colour;
} Point;

enum { COUNT = 40000, BYTES = COUNT * sizeof(Point), PARTS = 3 };
enum { PERSISTENT = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT };

static Point points[COUNT];

static void move(void)
{
    static float velocities[COUNT][3];
    static int alive;
    float step = (0.9f + 0.2f * drand48()) / 60;
    int kept = 0;
    for (int i = 0; i < alive; i++) {
        if (drand48() < 0.01) continue;
        for (int axis = 0; axis < 3; axis++) points[i].xyz[axis] += velocities[i][axis] * step;
        points[kept] = points[i];
        memmove(velocities[kept++], velocities[i], sizeof *velocities);
    }
    for (alive = kept; alive < COUNT; alive++) {
        points[alive] = (Point){{drand48(), drand48(), drand48()}, 1 + lrand48() % 3, 0xff000000 | lrand48()};
        for (int axis = 0; axis < 3; axis++) velocities[alive][axis] = drand48() - 0.5;
    }
}

// Returns where the points are, for glVertexPointer.
static const char *upload(const char *way, int frame)
{
    static char *ring;
    if (!strcmp(way, "client")) return (const char *)points;
    GLuint buffer = strcmp(way, "rotating") ? 1 : 1 + frame % PARTS;
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    if (!strcmp(way, "persistent")) {
        if (!ring) {
            glBufferStorage(GL_ARRAY_BUFFER, PARTS * BYTES, NULL, PERSISTENT);
            ring = glMapBufferRange(GL_ARRAY_BUFFER, 0, PARTS * BYTES, PERSISTENT);
        }
        glFinish();
        memcpy(ring + frame % PARTS * BYTES, points, BYTES);
        return OFFSET(frame % PARTS * BYTES);
    }
    if (!strcmp(way, "rotating")) {
        glBufferData(GL_ARRAY_BUFFER, BYTES, points, GL_STREAM_DRAW);
        return NULL;
    }
    glBufferData(GL_ARRAY_BUFFER, BYTES, NULL, GL_STREAM_DRAW);
    if (!strcmp(way, "orphaned")) {
        glBufferSubData(GL_ARRAY_BUFFER, 0, BYTES, points);
    } else if (!strcmp(way, "named")) {
        glNamedBufferSubData(buffer, 0, BYTES, points);
    } else {
        memcpy(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY), points, BYTES);
        glUnmapBuffer(GL_ARRAY_BUFFER);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3, "usage: moving_points WAY FRAMES");
    scene_open(4, (char *[]){argv[0], "64", "64", argv[2]});
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    for (int frame = 0; frame < frames; frame++) {
        move();
        uintptr_t start = (uintptr_t)upload(argv[1], frame);
        glVertexPointer(3, GL_FLOAT, sizeof(Point), OFFSET(start));
        glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Point), OFFSET(start + offsetof(Point, colour)));
        glDrawArrays(GL_POINTS, 0, COUNT);
        scene_swap(frame);
    }
    return scene_close();
}
