// Textures that nothing can compress. Define SIDE first.
#pragma once
#include <GL/gl.h>
#include <stdint.h>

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
