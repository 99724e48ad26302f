// Two immutable window-sized targets are drawn at once, then read with texelFetch at gl_FragCoord and at a mirrored
// place found by textureSize. A small palette is fetched in the same shader and keeps its own coordinates.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex = "#version 130\nvoid main() { gl_FrontColor = gl_Color; gl_Position = ftransform(); }\n";
static const char *split =
    "#version 130\n"
    "void main() { gl_FragData[0] = gl_Color; gl_FragData[1] = gl_Color.gbra * gl_Color.gbra; }\n";
static const char *combine =
    "#version 130\n"
    "uniform sampler2D first, second, palette;\n"
    "void main() {\n"
    "  ivec2 p = ivec2(gl_FragCoord.xy), size = textureSize(second, 0);\n"
    "  vec4 band = texelFetch(palette, ivec2(8 * int(5.0 * gl_FragCoord.x / float(size.x)), 21), 0);\n"
    "  gl_FragColor = 0.5 * texelFetch(first, p, 0) + 0.4 * texelFetch(second, size - 1 - p, 0) + 0.2 * band;\n"
    "}\n";

int main(int argc, char **argv)
{
    static const char *samplers[] = {"first", "second", "palette"};
    GLuint fbo, textures[3];
    scene_open(argc, argv);
    GLuint drawing = program(vertex, split), showing = program(vertex, combine);
    glGenFramebuffers(1, &fbo);
    glBindFramebuffer(GL_FRAMEBUFFER, fbo);
    glGenTextures(3, textures);
    glUseProgram(showing);
    for (int i = 0; i < 3; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        bind_texture(textures[i], GL_NEAREST);
        glUniform1i(glGetUniformLocation(showing, samplers[i]), i);
        if (i == 2) break;
        glTexStorage2D(GL_TEXTURE_2D, 1, i ? GL_RGBA16F : GL_RGBA8, width, height);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, textures[i], 0);
    }
    load_pattern(2);
    glDrawBuffers(2, (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});

    for (int frame = 0; frame < frames; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, fbo);
        glUseProgram(drawing);
        backdrop(frame);
        pinwheel(frame);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glUseProgram(showing);
        glRectf(0, 0, 1, 1);
        scene_swap(frame);
    }
    return scene_close();
}
