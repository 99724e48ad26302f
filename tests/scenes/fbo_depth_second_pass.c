// A second pass reads window-sized colour and depth textures at gl_FragCoord divided by a uniform size, as volume
// renderers do. The uniform holds the program's size, so gl_FragCoord must stay in the program's pixels.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex = "#version 130\nvoid main() { gl_Position = gl_Vertex; }\n";
static const char *fragment =
    "#version 130\n"
    "uniform sampler2D image, depth; uniform vec2 size;\n"
    "void main() {\n"
    "  vec2 uv = gl_FragCoord.xy / size; float z = texture(depth, uv).r;\n"
    "  gl_FragColor = mix(texture(image, uv), vec4(uv, 0.7, 1), smoothstep(0.75, 1.05, z));\n"
    "  gl_FragDepth = z;\n"
    "}\n";

int main(int argc, char **argv)
{
    GLuint fbo;
    scene_open(argc, argv);
    GLuint fog = program(vertex, fragment);
    glGenFramebuffers(1, &fbo);
    glBindFramebuffer(GL_FRAMEBUFFER, fbo);
    for (int i = 0; i < 2; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        bind_texture(1 + i, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, i ? GL_DEPTH_COMPONENT32F : GL_RGBA8, width, height, 0,
                     i ? GL_DEPTH_COMPONENT : GL_RGBA, GL_FLOAT, NULL);
        glFramebufferTexture2D(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1 + i, 0);
    }
    glProgramUniform1i(fog, glGetUniformLocation(fog, "depth"), 1);
    glProgramUniform2f(fog, glGetUniformLocation(fog, "size"), width, height);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);

    for (int frame = 0; frame < frames; frame++) {
        for (int pass = 0; pass < 2; pass++) {
            glBindFramebuffer(GL_FRAMEBUFFER, pass ? 0 : fbo);
            glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
            if (pass) {
                glUseProgram(fog);
                glRectf(-1, -1, 1, 1);
                glUseProgram(0);
            }
            perspective(); // the second pinwheel cuts through the first
            glRotatef(pass ? 37 : -41, 0.3f, 1, 0);
            glScalef(3.1f, 3.1f, 1);
            glTranslatef(-0.5f + 0.1f * pass, -0.5f, 0);
            pinwheel(frame + 3 * pass);
        }
        scene_swap(frame);
    }
    return scene_close();
}
