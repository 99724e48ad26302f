// Objects that are filled once, before the first frame: every kind of texture, a view, a renderbuffer, blocks and
// uniforms. The shaders, the program and the vertex buffer are deleted while in use, and one buffer stays mapped.
// needs: modern
// link: -lGL -lX11 -lm
#include "scene.h"

static const char *vertex =
    "#version 430\n"
    "in vec2 position; in vec3 colour; out vec2 at; out vec3 tint; uniform mat3x2 place;\n"
    "void main() { at = 0.9973 * position; tint = colour; gl_Position = vec4(place * vec3(position, 1), 0, 1); }\n";
static const char *fragment =
    "#version 430\n"
    "in vec2 at; in vec3 tint; out vec4 result;\n"
    "uniform sampler2DArray layers; uniform sampler3D volume; uniform samplerCube cube; uniform usampler2D counts;\n"
    "uniform sampler2D flats[3]; uniform samplerBuffer line; uniform sampler2DMS samples; uniform uvec2 cells[2];\n"
    "layout(std140) uniform Block { vec4 gain; }; layout(std430) readonly buffer Store { vec4 stored[]; };\n"
    "void main() {\n"
    "  vec2 p = fract(at * vec2(cells[1])); ivec2 cell = ivec2(at * vec2(cells[1])), t = ivec2(p * 16.0);\n"
    "  vec4 all[12] = vec4[](texture(layers, vec3(p, 2)), texture(volume, p.xyx), texture(cube, vec3(p - 0.5, -0.3)),\n"
    "    vec4(texture(counts, p)) / 255.0, texture(flats[0], p), texture(flats[1], p), texture(flats[2], p).rrrr,\n"
    "    texelFetch(line, t.x + 16 * t.y), texelFetch(samples, t, 1), stored[t.x / 8], textureLod(layers, p.xyx, 1.0),\n"
    "    vec4(tint, 1));\n"
    "  result = gain * all[(cell.x + 4 * cell.y) % 12];\n"
    "}\n";

static GLubyte pattern[16 * 16 * 8][4];

static GLuint texture(GLuint unit, GLenum target)
{
    GLuint name;
    glGenTextures(1, &name);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, name);
    if (unit < 8) glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    if (unit < 8) glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    if (unit < 8) glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, unit == 1);
    return name;
}

static GLuint buffer(GLenum target, GLsizeiptr bytes, const void *data)
{
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(target, name);
    glBufferData(target, bytes, data, GL_STATIC_DRAW);
    return name;
}

static void make_textures(void)
{
    GLuint view, framebuffer, layers = texture(1, GL_TEXTURE_2D_ARRAY);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 2, GL_RGBA8, 16, 16, 3);
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, 0, 16, 16, 3, GL_RGBA, GL_UNSIGNED_BYTE, pattern);
    glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
    texture(2, GL_TEXTURE_3D);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGB16F, 8, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, pattern);
    texture(3, GL_TEXTURE_CUBE_MAP);
    for (int i = 0; i < 6; i++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + i, 0, GL_SRGB8, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, pattern[256 * i]);
    texture(4, GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16UI, 16, 16, 0, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, pattern);
    glGenTextures(1, &view);
    glTextureView(view, GL_TEXTURE_2D, layers, GL_RGBA8, 0, 1, 1, 1);
    glBindTextures(5, 1, &view);
    texture(6, GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RG_RGTC2, 16, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, pattern[99]);
    texture(7, GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 16, 16, 0, GL_DEPTH_COMPONENT, GL_UNSIGNED_BYTE, pattern);
    texture(8, GL_TEXTURE_BUFFER);
    glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGBA8, buffer(GL_TEXTURE_BUFFER, sizeof pattern, pattern), 1024, 1024);
    GLuint samples = texture(9, GL_TEXTURE_2D_MULTISAMPLE);
    glTexStorage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA8, 16, 16, GL_TRUE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, samples, 0);
    glClearBufferfv(GL_COLOR, 0, (float[]){0.9f, 0.5f, 0.1f, 1});
}

static void make_read_source(void)
{
    GLuint framebuffer, image;
    glGenFramebuffers(1, &framebuffer), glGenRenderbuffers(1, &image);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer), glBindRenderbuffer(GL_RENDERBUFFER, image);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGB10_A2, 16, 16);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT2, GL_RENDERBUFFER, image);
    glDrawBuffer(GL_COLOR_ATTACHMENT2), glReadBuffer(GL_COLOR_ATTACHMENT2);
    glDrawPixels(16, 16, GL_RGBA, GL_UNSIGNED_BYTE, pattern[500]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
}

static void make_program(void)
{
    static const char *samplers[] = {"layers", "volume", "cube", "counts", "flats[0]", "flats[1]", "flats[2]", "line", "samples"};
    GLuint shader = program(vertex, fragment), stages[2];
    glGetAttachedShaders(shader, 2, NULL, stages);
    glShaderSource(stages[0], 1, (const char *[]){"nonsense"}, NULL);
    glDetachShader(shader, stages[1]), glDeleteShader(stages[1]);
    glUseProgram(shader);
    for (int i = 0; i < 9; i++) glUniform1i(glGetUniformLocation(shader, samplers[i]), i + 1);
    glUniform2ui(glGetUniformLocation(shader, "cells[1]"), 4, 3);
    glUniformMatrix3x2fv(glGetUniformLocation(shader, "place"), 1, GL_FALSE, (float[]){2, 0, 0, 2, -1, -1});
    glUniformBlockBinding(shader, 0, 3);
    glShaderStorageBlockBinding(shader, 0, 2);
    glDeleteProgram(shader);
}

int main(int argc, char **argv)
{
    static const float gains[68] = {[64] = 1, 0.9f, 0.8f, 1};
    GLuint arrays, sampler;
    scene_open(argc, argv);
    for (int i = 0; i < 16 * 16 * 8; i++) texel(i % 16 * 4, i / 16 * 3, i / 256, pattern[i]);
    make_read_source();
    GLint source;
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &source);
    make_textures();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0), glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
    glGenSamplers(1, &sampler);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glBindSampler(5, sampler);
    make_program();
    glBindBufferRange(GL_UNIFORM_BUFFER, 3, buffer(GL_UNIFORM_BUFFER, sizeof gains, gains), 256, 16);
    GLuint store = buffer(GL_COPY_READ_BUFFER, 32, (float[]){1, 0.2f, 0.4f, 1, 0.1f, 0.8f, 0.9f, 1});
    glMapBuffer(GL_COPY_READ_BUFFER, GL_READ_ONLY);
    glGenVertexArrays(1, &arrays);
    glBindVertexArray(arrays);
    GLuint doomed[] = {buffer(GL_ARRAY_BUFFER, 8, (GLubyte[]){0, 0, 1, 0, 0, 1, 1, 1}),
                       buffer(GL_ELEMENT_ARRAY_BUFFER, 6, (GLubyte[]){0, 1, 2, 2, 1, 3})};
    glVertexAttribPointer(0, 2, GL_UNSIGNED_BYTE, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    glVertexAttrib3f(1, 0.3f, 0.9f, 0.5f);
    glBindVertexArray(0);
    glDeleteBuffers(2, doomed);
    glBindVertexArray(arrays);

    for (int frame = 0; frame < frames; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        if (frame == frames - 1) {
            glUnmapBuffer(GL_COPY_READ_BUFFER);
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, store);
            glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_BYTE, NULL);
            glBlitFramebuffer(0, 0, 16, 16, 5, 5, 37, 37, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        }
        scene_swap(frame);
    }
    return scene_close();
}
