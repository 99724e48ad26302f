// The CPU time of single GL calls in the calling thread: nanoseconds, in the median frame.
// usage: calls FRAMES
#include "window.h"

enum { CALLS = 2000, VERTICES = 96, MOST_FRAMES = 10000 };

static float positions[VERTICES][3];
static GLuint indices[VERTICES];

static void colour(int i) { glColor3f(i / (float)CALLS, 0, 1); }

static void matrix(int i) { glLoadMatrixf((float[16]){[0] = 1, [5] = 1, [10] = 1, [12] = i * 1e-4f, [15] = 1}); }

static void draw(int i)
{
    positions[0][0] = i * 1e-4f; // new content for every call, which the next frame repeats
    glDrawElements(GL_TRIANGLES, VERTICES, GL_UNSIGNED_INT, indices);
}

static void query(int i) { glGetIntegerv(GL_MATRIX_MODE, &i); }

static const struct {
    const char *name;
    void (*call)(int);
} kinds[] = {{"colour", colour}, {"matrix", matrix}, {"draw", draw}, {"query", query}};
enum { KINDS = sizeof kinds / sizeof *kinds };

int main(int argc, char **argv)
{
    static double nanoseconds[KINDS][MOST_FRAMES];
    int frames = argc == 2 ? atoi(argv[1]) : 0;
    if (frames < 1 || frames > MOST_FRAMES) fail("usage: calls FRAMES (1 to 10000)");
    Display *display = open_display(NULL);
    Window window = open_window(display);
    for (int i = 0; i < VERTICES; i++) indices[i] = i;
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(3, GL_FLOAT, 0, positions);

    announce_beginning();
    for (int frame = 0; frame < frames; frame++) {
        for (int kind = 0; kind < KINDS; kind++) {
            double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
            for (int i = 0; i < CALLS; i++) kinds[kind].call(i);
            nanoseconds[kind][frame] = (seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) * 1e9 / CALLS;
        }
        glXSwapBuffers(display, window);
    }
    if (glGetError()) fail("a call raised a GL error");
    printf("figures");
    for (int kind = 0; kind < KINDS; kind++)
        printf(" %s_ns=%.2f", kinds[kind].name, percentile(nanoseconds[kind], frames, 50));
    puts("");
    return 0;
}
