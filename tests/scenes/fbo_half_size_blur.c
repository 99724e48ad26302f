// Bloom: a window-sized scene is blurred through two half-size targets, across and then down, and added back.
// The taps are a fixed share of the picture apart, and reach well into the neighbouring tiles.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex =
    "#version 130\n"
    "out vec2 uv; void main() { uv = gl_Vertex.xy; gl_Position = vec4(uv * 2.0 - 1.0, 0, 1); }\n";
static const char *fragment =
    "#version 130\n"
    "uniform sampler2D image; uniform vec2 apart; in vec2 uv;\n"
    "void main() {\n"
    "  vec4 sum = vec4(0);\n"
    "  for (int i = -3; i <= 3; i++) sum += texture(image, uv + float(i) * apart);\n"
    "  gl_FragColor = sum / 8.0;\n"
    "}\n";

int main(int argc, char **argv)
{
    GLuint fbos[3], textures[3];
    scene_open(argc, argv);
    GLuint blur = program(vertex, fragment);
    glGenFramebuffers(3, fbos);
    glGenTextures(3, textures);
    for (int i = 0; i < 3; i++) {
        bind_texture(textures[i], GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width >> !!i, height >> !!i, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        glBindFramebuffer(GL_FRAMEBUFFER, fbos[i]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[i], 0);
    }
    glBlendFunc(GL_ONE, GL_CONSTANT_ALPHA);
    glBlendColor(0, 0, 0, 0.5f);

    for (int frame = 0; frame < frames; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, fbos[0]);
        backdrop(frame);
        pinwheel(frame);
        glViewport(0, 0, width / 2, height / 2);
        glUseProgram(blur);
        for (int pass = 0; pass < 2; pass++) {
            glBindFramebuffer(GL_FRAMEBUFFER, fbos[pass + 1]);
            glBindTexture(GL_TEXTURE_2D, textures[pass]);
            glUniform2f(glGetUniformLocation(blur, "apart"), pass ? 0 : 0.017f, pass ? 0.021f : 0);
            glRectf(0, 0, 1, 1);
        }
        glUseProgram(0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glViewport(0, 0, width, height);
        glBindTexture(GL_TEXTURE_2D, textures[0]);
        textured_rect(0, 0, 1, 1);
        glEnable(GL_BLEND);
        glBindTexture(GL_TEXTURE_2D, textures[2]);
        textured_rect(0, 0, 1, 1);
        glDisable(GL_BLEND);
        scene_swap(frame);
    }
    return scene_close();
}
