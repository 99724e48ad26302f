// Buffers, a vertex array, a texture array and a sampler made and filled by name, with nothing bound.
// Other objects stay bound meanwhile and must be left alone, and the unpack state still applies.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex =
    "#version 450\n"
    "layout(location = 2) in vec2 at; layout(location = 5) in vec3 rgb; layout(location = 9) uniform vec2 shift;\n"
    "out vec3 tint; out vec2 uv;\n"
    "void main() { tint = rgb; uv = at; gl_Position = vec4(at * 2 - 1 + shift, 0, 1); }\n";
static const char *fragment =
    "#version 450\n"
    "layout(binding = 3) uniform sampler2DArray layers; in vec3 tint; in vec2 uv; out vec4 result;\n"
    "void main() { result = vec4(mix(tint, texture(layers, vec3(uv * 1.7, 1)).rgb, 0.6), 1); }\n";

int main(int argc, char **argv)
{
    GLuint buffers[2], vao, texture, sampler;
    Vertex *strips = guarded(5 * RIBBON * sizeof *strips);
    GLubyte (*image)[3] = guarded((63 * 72 + 64) * 3), indices[RIBBON];
    for (int i = 0; i < RIBBON; i++) indices[i] = i;
    scene_open(argc, argv);
    GLuint shader = program(vertex, fragment);
    bind_texture(77, GL_LINEAR);
    load_pattern(8);
    glCreateBuffers(2, buffers);
    glNamedBufferStorage(buffers[0], 10 * RIBBON * sizeof *strips, NULL, GL_DYNAMIC_STORAGE_BIT | GL_MAP_WRITE_BIT);
    glNamedBufferData(buffers[1], sizeof indices, indices, GL_STATIC_DRAW);
    glCreateVertexArrays(1, &vao);
    glVertexArrayElementBuffer(vao, buffers[1]);
    for (int i = 0; i < 2; i++) {
        glVertexArrayAttribFormat(vao, 5 - 3 * i, 3 - i, GL_FLOAT, GL_FALSE, i * sizeof strips->rgb);
        glVertexArrayAttribBinding(vao, 5 - 3 * i, 1);
        glEnableVertexArrayAttrib(vao, 5 - 3 * i);
    }
    glCreateTextures(GL_TEXTURE_2D_ARRAY, 1, &texture);
    glTextureStorage3D(texture, 1, GL_RGB8, 64, 64, 2);
    glBindTextures(3, 1, &texture);
    glCreateSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
    glSamplerParameterfv(sampler, GL_TEXTURE_BORDER_COLOR, (GLfloat[]){1, 1, 0, 1});
    glBindSamplers(3, 1, &sampler);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 72);

    for (int frame = 0; frame < frames; frame++) {
        GLsizeiptr size = RIBBON * sizeof *strips;
        for (int i = 0; i < 5 * RIBBON; i++) strips[i] = ribbon(i / RIBBON, i % RIBBON, frame);
        for (int i = 0; i < 63 * 72 + 64; i++) texel(i % 72, i / 72, frame, image[i]);
        glNamedBufferSubData(buffers[0], 6 * size, 4 * size, strips + RIBBON);
        glCopyNamedBufferSubData(buffers[0], buffers[0], 6 * size, 0, 4 * size);
        memcpy(glMapNamedBufferRange(buffers[0], 4 * size, size, GL_MAP_WRITE_BIT), strips, size);
        glUnmapNamedBuffer(buffers[0]);
        glTextureSubImage3D(texture, 0, 0, 0, 1, 64, 64, 1, GL_RGB, GL_UNSIGNED_BYTE, image);
        glProgramUniform2f(shader, 9, 0.11f, -0.07f);
        backdrop(frame);
        textured_rect(0.023f, 0.647f, 0.313f, 0.973f);
        glUseProgram(shader);
        glBindVertexArray(vao);
        for (int k = 0; k < 5; k++) {
            glVertexArrayVertexBuffer(vao, 1, buffers[0], k * size, sizeof *strips);
            glDrawElements(GL_TRIANGLE_STRIP, RIBBON, GL_UNSIGNED_BYTE, NULL);
        }
        glBindVertexArray(0);
        glUseProgram(0);
        scene_swap(frame);
    }
    return scene_close();
}
