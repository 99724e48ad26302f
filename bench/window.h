// What the probes share: a window with a current context, and clocks.
#pragma once
#include <GL/gl.h>
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef WINDOW_DEPTH_BITS
#define WINDOW_DEPTH_BITS 0
#endif

enum { WIDTH = 640, HEIGHT = 480 };

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static inline _Noreturn void fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static inline void announce_beginning(void)
{
    puts("begin");
    fflush(stdout);
}

static inline Display *open_display(const char *name)
{
    Display *display = XOpenDisplay(name);
    if (!display) fail("cannot open the X display");
    return display;
}

// BENCH_WINDOW=WxH gives it another size.
static inline Window open_window(Display *display)
{
    int width = WIDTH, height = HEIGHT;
    sscanf(getenv("BENCH_WINDOW") ?: "", "%dx%d", &width, &height);
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_DEPTH_SIZE, WINDOW_DEPTH_BITS, None};
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), wanted);
    if (!visual) fail("the X display has no double-buffered visual");
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, width, height, 0, visual->depth, InputOutput, visual->visual,
                                  CWColormap, &attributes);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    return window;
}

static inline int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Sorts the values.
static inline double percentile(double *values, int count, int percent)
{
    qsort(values, count, sizeof *values, by_value);
    return values[(count - 1) * percent / 100];
}
