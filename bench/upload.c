// upload MEBIBYTES: at a line of input, loads that many textures of noise. It lives on until its input ends.
#include "window.h"

#include <stdint.h>

enum { SIDE = 2048, TEXTURE_MEBIBYTES = 16, MORE_FRAMES_THAN_IN_FLIGHT = 10 };

static void upload_noise(GLuint texture)
{
    static uint64_t texels[SIDE * SIDE / 2], state = 1;
    for (size_t i = 0; i < sizeof texels / sizeof *texels; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        texels[i] = state ^ state >> 29;
    }
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
}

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
