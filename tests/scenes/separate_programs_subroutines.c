// A pipeline of separate programs, where glUniform goes to the active one, and a fragment stage that reads
// gl_FragCoord. Subroutines are chosen by a driver's own indices, and the choice is lost on any change of program.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex =
    "#version 410 compatibility\n"
    "uniform vec2 shift; layout(location = 2) out vec3 tint; out gl_PerVertex { vec4 gl_Position; };\n"
    "void main() { tint = gl_Color.rgb; gl_Position = vec4(gl_Vertex.xy * 1.3 - 0.65 + shift, 0, 1); }\n";
static const char *fragment =
    "#version 410\n"
    "uniform vec2 size; layout(location = 2) in vec3 tint; out vec4 result;\n"
    "subroutine vec3 Effect(vec3 c); subroutine uniform Effect first; subroutine uniform Effect second;\n"
    "subroutine(Effect) vec3 turn(vec3 c) { return c.gbr; }\n"
    "subroutine(Effect) vec3 negate(vec3 c) { return 1 - c; }\n"
    "subroutine(Effect) vec3 waves(vec3 c) {\n"
    "  return c * (0.6 + 0.4 * sin(dot(gl_FragCoord.xy / size, vec2(70, 40))));\n"
    "}\n"
    "void main() { result = vec4(second(first(tint)), 1); }\n";

int main(int argc, char **argv)
{
    static const char *effects[] = {"turn", "waves", "negate"};
    GLuint pipeline, *chosen = guarded(2 * sizeof *chosen);
    scene_open(argc, argv);
    GLuint moving = glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex);
    GLuint shading = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &fragment);
    glGenProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, moving);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, shading);
    glActiveShaderProgram(pipeline, moving);
    glProgramUniform2f(shading, glGetUniformLocation(shading, "size"), width, height);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glBindProgramPipeline(pipeline);
        for (int k = 0; k < 3; k++) {
            for (int i = 0; i < 2; i++)
                chosen[glGetSubroutineUniformLocation(shading, GL_FRAGMENT_SHADER, i ? "second" : "first")] =
                    glGetSubroutineIndex(shading, GL_FRAGMENT_SHADER, effects[(k + i) % 3]);
            glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 2, chosen);
            glUniform2f(glGetUniformLocation(moving, "shift"), 0.53f * k - 0.51f, k % 2 * 0.71f - 0.43f);
            pinwheel(frame + k);
        }
        glBindProgramPipeline(0);
        scene_swap(frame);
    }
    return scene_close();
}
