// Milliseconds from the call of glXSwapBuffers until an X server has the frame's colour on its screen.
// usage: latency FRAMES     watches $WALL_DISPLAY, or without that the program's own display
#include "window.h"
#include <X11/Xutil.h>
#include <pthread.h>
#include <unistd.h>

enum { WARM_UP = 5, MOST_FRAMES = 10000, POLL_MICROSECONDS = 100, REST_MICROSECONDS = 10000, PATIENCE_SECONDS = 20 };

typedef struct {
    Display *display;
    unsigned long colour;
    double seen_at;
} Watch;

// Has a thread and a connection of its own, since the frame may appear before the swap returns.
static void *await_colour(void *argument)
{
    Watch *watch = argument;
    Window root = DefaultRootWindow(watch->display);
    for (double start = seconds_on(CLOCK_MONOTONIC);; usleep(POLL_MICROSECONDS)) {
        XImage *image = XGetImage(watch->display, root, WIDTH / 2, HEIGHT / 2, 1, 1, AllPlanes, ZPixmap);
        unsigned long colour = XGetPixel(image, 0, 0) & 0xffffff;
        XDestroyImage(image);
        watch->seen_at = seconds_on(CLOCK_MONOTONIC);
        if (colour == watch->colour) return NULL;
        if (watch->seen_at - start > PATIENCE_SECONDS) fail("a frame never appeared on the screen");
    }
}

int main(int argc, char **argv)
{
    static double milliseconds[MOST_FRAMES];
    int frames = argc == 2 ? atoi(argv[1]) : 0;
    if (frames < 1 || frames > MOST_FRAMES) fail("usage: latency FRAMES (1 to 10000)");
    XInitThreads();
    Display *display = open_display(NULL);
    Window window = open_window(display);
    Watch watch = {.display = open_display(getenv("WALL_DISPLAY"))};

    // The last frame of an earlier run may still be showing, and differs from the first one here.
    for (int frame = -WARM_UP; frame < frames; frame++) {
        if (frame == 0) announce_beginning();
        int number = frame + WARM_UP + 1;
        watch.colour = 0x800000 | number;
        glClearColor(128 / 255.0f, (number >> 8) / 255.0f, (number & 255) / 255.0f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        pthread_t watcher;
        if (pthread_create(&watcher, NULL, await_colour, &watch)) fail("cannot start a thread");
        double swapped_at = seconds_on(CLOCK_MONOTONIC);
        glXSwapBuffers(display, window);
        XFlush(display);
        pthread_join(watcher, NULL);
        if (frame >= 0) milliseconds[frame] = (watch.seen_at - swapped_at) * 1e3;
        usleep(REST_MICROSECONDS);
    }
    printf("figures median_ms=%.3f", percentile(milliseconds, frames, 50));
    printf(" p95_ms=%.3f\n", percentile(milliseconds, frames, 95));
    return 0;
}
