// exhibit MEGABYTES: shows the last of that many textures of noise until its input ends, and prints its longest frame.
// It can be some frames ahead of the wall, so a stop of the wall reads that many pauses short.
#include "window.h"

#include <poll.h>

enum { SIDE = 1024, TEXTURE_MEGABYTES = 4, PAUSE_MS = 5, LOADING_FRAMES = 30 };
#include "noise_texture.h"

static void draw(int frame)
{
    glClear(GL_COLOR_BUFFER_BIT);
    glLoadIdentity();
    glRotatef(frame, 0, 0, 1);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord2f(corner % 2, corner / 2);
        glVertex2f(corner % 2 - 0.5f, corner / 2 - 0.5f);
    }
    glEnd();
}

int main(int count, char **arguments)
{
    if (count != 2) fail("usage: exhibit MEGABYTES");
    Display *display = open_display(NULL);
    Window window = open_window(display);
    for (int texture = 1; texture * TEXTURE_MEGABYTES <= atoi(arguments[1]); texture++) upload_noise(texture);
    glEnable(GL_TEXTURE_2D);
    double last = 0, longest = 0;
    for (int frame = 0; !poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, PAUSE_MS); frame++) {
        draw(frame);
        glXSwapBuffers(display, window);
        double now = seconds_on(CLOCK_MONOTONIC);
        if (frame == LOADING_FRAMES) announce_beginning();
        if (frame > LOADING_FRAMES && now - last > longest) longest = now - last;
        last = now;
    }
    printf("longest %f\n", longest);
}
