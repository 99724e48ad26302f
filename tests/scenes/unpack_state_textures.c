// Textures cut out of larger images with row length, skips, alignment, swapped bytes and image height.
// Each image ends at the last byte that GL reads, and the state is restored by glPopClientAttrib.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { W = 37, H = 29 };
typedef struct { int alignment, row_length, skip_pixels, skip_rows, swap, image_height, skip_images; } Layout;

// Sets the unpack state and returns W x H x depth RGB texels laid out to suit it, with magenta between them.
static void *image(Layout l, int bytes, int depth, int seed)
{
    int texel_size = 3 * bytes, rows = l.image_height ? l.image_height : H;
    int stride = ((l.row_length ? l.row_length : W) * texel_size + l.alignment - 1) / l.alignment * l.alignment;
    int start = (l.skip_images * rows + l.skip_rows) * stride + l.skip_pixels * texel_size;
    int size = start + ((depth - 1) * rows + H - 1) * stride + W * texel_size;
    GLubyte *data = guarded(size), rgb[3];
    for (int i = 0; i < size; i++) data[i] = i % 3 == 1 ? 0 : 255;
    for (int i = 0; i < W * H * depth; i++) {
        int x = i % W, y = i / W % H, z = i / (W * H);
        GLubyte *at = data + start + (z * rows + y) * stride + x * texel_size;
        texel(x, y, seed + 3 * z, rgb);
        for (int c = 0; c < 3; c++) at[c * bytes + (l.swap ? 0 : bytes - 1)] = rgb[c];
    }
    glPixelStorei(GL_UNPACK_ALIGNMENT, l.alignment);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, l.row_length);
    glPixelStoref(GL_UNPACK_SKIP_PIXELS, l.skip_pixels);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, l.skip_rows);
    glPixelStorei(GL_UNPACK_SWAP_BYTES, l.swap);
    glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, l.image_height);
    glPixelStorei(GL_UNPACK_SKIP_IMAGES, l.skip_images);
    return data;
}

static void show(int cell)
{
    float x = 0.021f + cell % 3 * 0.323f, y = 0.027f + cell / 3 * 0.321f;
    textured_rect(x, y, x + 0.307f, y + 0.303f);
}

int main(int argc, char **argv)
{
    static const Layout layouts[] = {{1}, {8}, {2, 51}, {4, 45, 7, 5}, {4, 0, 0, 0, 1}, {8, 43, 0, 0, 1}};
    scene_open(argc, argv);
    bind_texture(1, GL_LINEAR);
    glBindTexture(GL_TEXTURE_3D, 2);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
        for (int i = 0; i < 6; i++) {
            int wide = layouts[i].swap;
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, W, H, 0, GL_RGB, wide ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE,
                         image(layouts[i], 1 + wide, 1, frame + i));
            show(i);
        }
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB8, W, H, 4, 0, GL_RGB, GL_UNSIGNED_BYTE,
                     image((Layout){4, 41, 2, 3, 0, 35, 2}, 1, 4, frame));
        glEnable(GL_TEXTURE_3D);
        glMatrixMode(GL_TEXTURE);
        glLoadMatrixf((GLfloat[]){1, 0, 0.75f, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0.125f, 1}); // through all slices
        show(6);
        glLoadIdentity();
        glDisable(GL_TEXTURE_3D);
        glPopClientAttrib();

        load_pattern(frame);
        show(7);
        glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
        void *patch = image(layouts[3], 1, 1, frame + 4);
        glPixelStorei(GL_UNPACK_SKIP_IMAGES, 9); // a 2D upload ignores these two
        glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, 500);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 11, 19, W, H, GL_RGB, GL_UNSIGNED_BYTE, patch);
        glPopClientAttrib();
        show(8);
        scene_swap(frame);
    }
    return scene_close();
}
