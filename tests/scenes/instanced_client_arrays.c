// Instanced draws from client memory, where an array's length follows the divisor, instance count and base instance
// and not the vertex count. The attributes are integers, half floats and packed BGRA.
// needs: modern
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

enum { COUNT = 23, BASE = 4 };

static const char *vertex =
    "#version 330\n"
    "layout(location = 0) in vec2 corner; layout(location = 1) in vec4 rgb; layout(location = 4) in ivec2 cell;\n"
    "out vec4 tint;\n"
    "void main() { tint = rgb; gl_Position = vec4((corner + vec2(cell)) * vec2(0.217, 0.283) - 0.971, 0, 1); }\n";
static const char *fragment = "#version 330\nin vec4 tint; out vec4 result; void main() { result = tint; }\n";

int main(int argc, char **argv)
{
    enum { COLOURS = BASE + (COUNT + 2) / 3 };
    GLushort *corners = guarded(6 * sizeof *corners);
    GLshort (*cells)[2] = guarded((BASE + COUNT) * sizeof *cells);
    GLuint *colours = guarded(COLOURS * sizeof *colours);
    memcpy(corners, (GLushort[]){0, 0x2e66, 0x3c00, 0, 0x38cd, 0x3c66}, 6 * sizeof *corners);
    scene_open(argc, argv);
    GLuint shader = program(vertex, fragment);
    glVertexAttribPointer(0, 2, GL_HALF_FLOAT, GL_FALSE, 0, corners);
    glVertexAttribPointer(1, GL_BGRA, GL_UNSIGNED_INT_2_10_10_10_REV, GL_TRUE, 0, colours);
    glVertexAttribIPointer(4, 2, GL_SHORT, 0, cells);
    glVertexAttribDivisor(1, 3);
    glVertexAttribDivisor(4, 1);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    glEnableVertexAttribArray(4);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glUseProgram(shader);
        for (int draw = 0; draw < 3; draw++) {
            for (int i = 0; i < COLOURS; i++) colours[i] = (i + 11 * draw + frame) * 2654435761u | 0x20080200;
            for (int i = 0; i < BASE + COUNT; i++) {
                int cell = 20 * draw + i - (draw ? BASE : 0);
                cells[i][0] = cell % 9;
                cells[i][1] = cell / 9;
            }
            if (draw == 0) glDrawArraysInstanced(GL_TRIANGLES, 0, 3, COUNT - 5);
            if (draw == 1) glDrawArraysInstancedBaseInstance(GL_TRIANGLES, 0, 3, COUNT, BASE);
            if (draw == 2)
                glDrawElementsInstancedBaseVertexBaseInstance(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (GLubyte[]){7, 5, 6},
                                                              COUNT, -5, BASE);
        }
        glUseProgram(0);
        scene_swap(frame);
    }
    return scene_close();
}
