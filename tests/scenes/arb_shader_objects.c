// GLSL through ARB_shader_objects: source in pieces without terminators, attribute locations left to the linker,
// uniform arrays and structs set from the middle, and a second link that moves an attribute.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *pieces[] = {
    "struct Lamp { vec3 tint; vec2 at[2]; }; uniform Lamp lamps[3]; uniform float gain[6]; uniform mat2 turn[2];\n",
    "attribute float shade; attribute vec2 corner; uniform bool lit; uniform int which;\n",
    "void main() {\n"
    "  vec2 p = lamps[which].at[1] + turn[1] * (corner - 0.5) + lamps[which].at[0];\n"
    "  gl_FrontColor = vec4(lit ? lamps[which].tint * shade * gain[which + 3] : vec3(0), 1);\n"
    "  gl_Position = vec4(p, 0, 1);\n"
    "}\n"};

static GLhandleARB shader;

static GLint uniform(const char *format, int index)
{
    char name[32];
    snprintf(name, sizeof name, format, index);
    return glGetUniformLocationARB(shader, name);
}

int main(int argc, char **argv)
{
    Vertex *strip = guarded(RIBBON * sizeof *strip);
    GLint lengths[3], linked;
    const char *source[3];
    scene_open(argc, argv);
    for (int i = 0; i < 3; i++) {
        lengths[i] = i == 1 ? -1 : (GLint)strlen(pieces[i]);
        source[i] = i == 1 ? pieces[i] : memcpy(guarded(lengths[i]), pieces[i], lengths[i]);
    }
    GLhandleARB stage = glCreateShaderObjectARB(GL_VERTEX_SHADER_ARB);
    glShaderSourceARB(stage, 3, source, lengths);
    glCompileShaderARB(stage);
    shader = glCreateProgramObjectARB();
    glAttachObjectARB(shader, stage);
    glDeleteObjectARB(stage); // lives on while it is attached

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        for (int link = 0; link < 2; link++) {
            glBindAttribLocationARB(shader, link ? 0 : 3, "shade");
            glLinkProgramARB(shader);
            glGetObjectParameterivARB(shader, GL_OBJECT_LINK_STATUS_ARB, &linked);
            CHECK(linked, "program does not link");
            glUseProgramObjectARB(shader);
            GLint corner = glGetAttribLocationARB(shader, "corner"), shade = glGetAttribLocationARB(shader, "shade");
            glVertexAttribPointerARB(corner, 2, GL_FLOAT, GL_FALSE, sizeof *strip, strip->xy);
            glVertexAttribPointerARB(shade, 1, GL_FLOAT, GL_FALSE, sizeof *strip, strip->rgb);
            glEnableVertexAttribArrayARB(corner);
            glEnableVertexAttribArrayARB(shade);
            glUniform1fvARB(uniform("gain[%d]", 3), 3, (GLfloat[]){1.6f, 1.2f, 2});
            glUniformMatrix2fvARB(uniform("turn", 0), 2, GL_TRUE, (GLfloat[]){0, 0, 0, 0, 1.3f, 0.3f, -0.1f, 1.7f});
            glUniform1iARB(uniform("lit", 0), 1);
            glUniform4fARB(uniform("absent", 0), 1, 2, 3, 4);
            for (int k = 0; k < 3; k++) {
                for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(2 * k + link, i, frame);
                glUniform3fvARB(uniform("lamps[%d].tint", k), 1, strip[9 * k].rgb);
                glUniform2fvARB(uniform("lamps[%d].at", k), 2, (GLfloat[]){0.7f * link, 0, -0.35f, 0.1f * k - 0.1f});
                glUniform1iARB(uniform("which", 0), k);
                glDrawArrays(GL_TRIANGLE_STRIP, 0, RIBBON);
            }
            glDisableVertexAttribArrayARB(corner);
            glDisableVertexAttribArrayARB(shade);
        }
        glUseProgramObjectARB(0);
        scene_swap(frame);
    }
    return scene_close();
}
