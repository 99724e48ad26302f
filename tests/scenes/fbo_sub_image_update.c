// A window-sized texture gets its first contents from the program, is drawn into, and is then patched with
// glTexSubImage2D, as toolkits do with widgets. Uploads must land in the right place when the target is enlarged.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

// Fills w x h pixels with flat blocks, which look the same at any resolution.
static void blocks(GLubyte (*pixels)[4], int w, int h, int across, int seed)
{
    for (int i = 0; i < w * h; i++) {
        texel(i % w * across / w * 8, i / w * across / h * 8, seed, pixels[i]);
        pixels[i][3] = 255;
    }
}

int main(int argc, char **argv)
{
    GLuint fbo;
    scene_open(argc, argv);
    int w = width * 2 / 5, h = height * 3 / 10;
    GLubyte (*whole)[4] = guarded((size_t)width * height * 4), (*patch)[4] = guarded((size_t)w * h * 4);
    blocks(whole, width, height, 5, 0);
    bind_texture(1, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, whole);
    glGenFramebuffers(1, &fbo);
    ortho(1, 1);

    for (int frame = 0; frame < frames; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, fbo);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
        pinwheel(frame);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        blocks(patch, w, h, 2, 3 + frame);
        glTexSubImage2D(GL_TEXTURE_2D, 0, width * 2 / 5, height * 3 / 10, w, h, GL_RGBA, GL_UNSIGNED_BYTE, patch);
        textured_rect(0, 0, 1, 1);
        scene_swap(frame);
    }
    return scene_close();
}
