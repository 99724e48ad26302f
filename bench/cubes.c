// The ClusterGL paper's stress test: many small cubes, a few calls for each.
// usage: cubes COUNT FRAMES MODE [STEPS]     prints "begin", and then "<frames> frames <frames per second> fps"
//   still      display lists, the same calls every frame
//   orbit      display lists, only the camera moves
//   spin       display lists, every cube turns
//   immediate  as spin, with 30 more calls a cube in place of its list
// FRAMES is a count, or a time such as 1.5s. STEPS is arithmetic for each frame, in place of a simulation.
// BENCH_WINDOW=WxH sizes the window.
// link: -lGL -lX11 -lm
#include <GL/gl.h>
#include <GL/glx.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_UP = 20 };

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static void cube(void) {
    static const float around[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    glBegin(GL_QUADS);
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        float normal[3] = {0}, corner[3];
        normal[axis] = corner[axis] = face % 2 ? 1 : -1;
        glNormal3fv(normal);
        for (int i = 0; i < 4; i++) {
            corner[(axis + 1) % 3] = around[i][0];
            corner[(axis + 2) % 3] = around[i][1];
            glVertex3fv(corner);
        }
    }
    glEnd();
}

static void simulate(long steps) {
    volatile double x = 0.5;
    while (steps-- > 0) x = 3.9 * x * (1 - x);
}

int main(int argc, char **argv) {
    Display *display = argc == 4 || argc == 5 ? XOpenDisplay(NULL) : NULL;
    if (!display) {
        fprintf(stderr, "usage: cubes COUNT FRAMES still|orbit|spin|immediate [STEPS] (needs an X display)\n");
        return 2;
    }
    int count = atoi(argv[1]), side = ceil(sqrt(count)), timed = strchr(argv[2], 's') != NULL;
    double length = atof(argv[2]);
    long steps = argc == 5 ? atol(argv[4]) : 0;
    int immediate = !strcmp(argv[3], "immediate");
    int spin = immediate || !strcmp(argv[3], "spin"), orbit = !strcmp(argv[3], "orbit");

    int width = 320, height = 240;
    sscanf(getenv("BENCH_WINDOW") ?: "", "%dx%d", &width, &height);
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 24, None};
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), wanted);
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, width, height, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap, &attributes);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));

    GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    cube();
    glEndList();
    glViewport(0, 0, width, height);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-1, 1, -0.75, 0.75, 1, 10.0 * side);
    glMatrixMode(GL_MODELVIEW);

    double start = now();
    int frame;
    for (frame = -WARM_UP; frame <= 0 || (timed ? now() - start : frame) < length; frame++) {
        if (frame == 0) {
            puts("begin");
            fflush(stdout);
            start = now();
        }
        simulate(steps);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glLoadIdentity();
        glTranslatef(0, 0, -3.0f * side);
        glRotatef(orbit ? frame * 0.1f : 0, 0, 0, 1);
        for (int i = 0; i < count; i++) {
            glPushMatrix();
            glTranslatef(4 * (i % side - side / 2.0f) + 2, 4 * (i / side - side / 2.0f) + 2, 0);
            glRotatef(i * 7 + (spin ? frame * (1 + i % 13 * 0.17f) : 0), 1, 0.5f, 0.2f);
            glColor3f(i % 3 / 2.0f, i % 5 / 4.0f, i % 7 / 6.0f);
            if (immediate) cube(); else glCallList(list);
            glPopMatrix();
        }
        glXSwapBuffers(display, window);
    }
    glFinish();
    printf("%d frames %.2f fps\n", frame, frame / (now() - start));
    fflush(stdout);
    return 0;
}
