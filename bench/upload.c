// upload MEBIBYTES: at a line of input, loads that many textures of noise. It lives on until its input ends.
#include "window.h"

enum { SIDE = 2048, TEXTURE_MEBIBYTES = 16, MORE_FRAMES_THAN_IN_FLIGHT = 10 };
#include "noise_texture.h"

static void await_wall_and_say(Display *display, Window window, const char *word)
{
    for (int frame = 0; frame < MORE_FRAMES_THAN_IN_FLIGHT; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        glXSwapBuffers(display, window);
    }
    puts(word);
    fflush(stdout);
    getchar();
}

int main(int count, char **arguments)
{
    if (count != 2) fail("usage: upload MEBIBYTES");
    Display *display = open_display(NULL);
    Window window = open_window(display);
    await_wall_and_say(display, window, "ready");
    for (int texture = 1; texture * TEXTURE_MEBIBYTES <= atoi(arguments[1]); texture++) upload_noise(texture);
    await_wall_and_say(display, window, "loaded");
}
