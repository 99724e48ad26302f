// Loads more large textures than the array cache holds, each twice so that it is kept. Then the last two come again,
// and go by reference.
#include "scene.h"

enum { SIDE = 1700, DISTINCT = 10, TEXTURES = DISTINCT + 2 };

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    static uint32_t texels[SIDE * SIDE];
    for (int texture = 0; texture < TEXTURES; texture++) {
        const uint32_t seed = 1 + (texture < DISTINCT ? texture : texture - 2);
        for (int at = 0; at < SIDE * SIDE; at++) texels[at] = (1 + at / SIDE / 170) * seed * 0x9e3779b1u;
        bind_texture(1 + texture, GL_NEAREST);
        for (int again = 0; again < 2; again++) glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    }
    glEnable(GL_TEXTURE_2D);
    for (int frame = 0; frame < frames; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        ortho(width, height);
        for (int texture = 0; texture < TEXTURES; texture++) {
            glBindTexture(GL_TEXTURE_2D, 1 + texture);
            for (int band = 0; band < 10; band++) {
                glTexCoord2f(0.5f, (band + 0.5f) / 10);
                glRecti(texture * 10, band * 10, texture * 10 + 10, band * 10 + 10);
            }
        }
        scene_swap(frame);
    }
    return scene_close();
}
