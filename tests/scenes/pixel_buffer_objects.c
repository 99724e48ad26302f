// Pixel buffers: uploads from an offset, and read-backs that the program never sees. The window's middle becomes
// a texture, and other pixels of the window and of a texture become vertex colours and positions.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

enum { SKIP = 256, SIDE = 96 };

int main(int argc, char **argv)
{
    GLuint buffers[3];
    scene_open(argc, argv);
    glGenBuffers(3, buffers);
    for (int i = 0; i < 3; i++) {
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, SKIP + SIDE * SIDE * 4, NULL, GL_STREAM_COPY);
    }
    bind_texture(1, GL_LINEAR);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        pinwheel(frame);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[1]);
        glPixelStorei(GL_PACK_ROW_LENGTH, SIDE);
        glReadPixels(width / 2 - 32, height / 2 - 32, 64, 64, GL_BGRA, GL_UNSIGNED_BYTE, OFFSET(SKIP));
        glPixelStorei(GL_PACK_ROW_LENGTH, 0);

        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[0]);
        GLubyte *mapped = glMapBuffer(GL_PIXEL_UNPACK_BUFFER, GL_WRITE_ONLY);
        for (int i = 0; i < 65 * 64 + SKIP; i++) texel(i % 64, i / 64, frame, mapped + 3 * i);
        glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 64, 64, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL); // offset 0, not "no data"
        glTexSubImage2D(GL_TEXTURE_2D, 0, 9, 13, 32, 32, GL_RGB, GL_UNSIGNED_BYTE, OFFSET(3 * SKIP));
        textured_rect(0.023f, 0.031f, 0.347f, 0.413f);
        glWindowPos2i(width / 2 - 30, height * 4 / 5);
        glDrawPixels(64, 64, GL_RGB, GL_UNSIGNED_BYTE, OFFSET(192));

        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[1]);
        glPixelStorei(GL_UNPACK_ROW_LENGTH, SIDE);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, 64, 64, 0, GL_BGRA, GL_UNSIGNED_BYTE, OFFSET(SKIP));
        glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        textured_rect(0.653f, 0.031f, 0.981f, 0.413f);

        GLfloat positions[RIBBON][3] = {0};
        for (int i = 0; i < RIBBON; i++) memcpy(positions[i], ribbon(0, i, frame).xy, 2 * sizeof(float));
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB16, RIBBON, 1, 0, GL_RGB, GL_FLOAT, positions);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[2]);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_FLOAT, OFFSET(SKIP));
        glReadPixels(width * 2 / 5, height / 2 - RIBBON / 2, 1, RIBBON, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        glVertexPointer(3, GL_FLOAT, 0, OFFSET(SKIP));
        glColorPointer(3, GL_UNSIGNED_BYTE, 4, NULL);
        glEnableClientState(GL_VERTEX_ARRAY);
        glEnableClientState(GL_COLOR_ARRAY);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
        scene_swap(frame);
    }
    return scene_close();
}
