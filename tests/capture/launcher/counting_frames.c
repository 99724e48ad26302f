// counting_frames COUNTERS FRAMES BYTES: prints the most frames that it has ever been ahead of the wall.
// The file holds two words: the swaps that have returned, and the frames that the wall has drawn.
#include "bench/window.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>

int main(int count, char **arguments)
{
    if (count != 4) fail("usage: counting_frames COUNTERS FRAMES BYTES");
    volatile int32_t *counters = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED, open(arguments[1], O_RDWR), 0);
    const int frames = atoi(arguments[2]), rows = atoi(arguments[3]) / 4096;
    int32_t *texels = calloc(rows + 1, 4096), most = 0;
    Display *display = open_display(NULL);
    Window window = open_window(display);
    for (int frame = 1; frame <= frames; frame++) {
        texels[0] = frame;
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1024, rows, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        glClear(GL_COLOR_BUFFER_BIT);
        glXSwapBuffers(display, window);
        const int32_t ahead = frame - counters[1];
        if (ahead > most) most = ahead;
        counters[0] = frame;
    }
    printf("%d\n", most);
}
