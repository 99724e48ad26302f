// A geometry shader sends each triangle to four viewports with scissor boxes of their own, all across centre lines.
// They are set as arrays and one by one, and a plain glViewport then resets them all.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

static const char *vertex =
    "#version 410 compatibility\n"
    "out vec4 rgb; void main() { rgb = gl_Color; gl_Position = ftransform(); }\n";
static const char *geometry =
    "#version 410 compatibility\n"
    "layout(triangles, invocations = 4) in; layout(triangle_strip, max_vertices = 3) out; in vec4 rgb[];\n"
    "void main() {\n"
    "  for (int i = 0; i < 3; i++) {\n"
    "    gl_ViewportIndex = gl_InvocationID;\n"
    "    gl_FrontColor = rgb[i]; gl_Position = gl_in[i].gl_Position; EmitVertex();\n"
    "  }\n"
    "}\n";
static const char *fragment = "#version 410 compatibility\nvoid main() { gl_FragColor = gl_Color; }\n";

int main(int argc, char **argv)
{
    static const int twentieths[4][4] = {{6, 0, 8, 7}, {0, 6, 7, 9}, {13, 5, 7, 9}, {5, 12, 9, 8}};
    GLfloat (*views)[4] = guarded(4 * sizeof *views);
    GLint (*boxes)[4] = guarded(4 * sizeof *boxes);
    scene_open(argc, argv);
    GLuint shader = program(vertex, fragment), stage = glCreateShader(GL_GEOMETRY_SHADER);
    glShaderSource(stage, 1, &geometry, NULL);
    glCompileShader(stage);
    glAttachShader(shader, stage);
    glLinkProgram(shader);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            int side = j % 2 ? height : width;
            views[i][j] = side * twentieths[i][j] / 20;
            boxes[i][j] = side * (twentieths[i][j] + (j < 2 ? 1 : -3)) / 20;
        }

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glViewportArrayv(1, 3, views[1]);
        glViewportIndexedf(0, views[0][0], views[0][1], views[0][2], views[0][3]);
        glScissorArrayv(2, 2, boxes[2]);
        glScissorIndexedv(0, boxes[0]);
        glScissorIndexed(1, 0, 0, 1, 1);
        glEnable(GL_SCISSOR_TEST);
        glDisablei(GL_SCISSOR_TEST, 1);
        glUseProgram(shader);
        pinwheel(frame);
        glDisable(GL_SCISSOR_TEST);
        glViewport(width * 7 / 20, height * 7 / 20, width * 3 / 10, height * 3 / 10);
        pinwheel(frame + 9);
        glUseProgram(0);
        glViewport(0, 0, width, height);
        scene_swap(frame);
    }
    return scene_close();
}
