// Lines, points and edges that lie exactly between pixels or on their centres, as in most 2D interfaces, and shading
// that depends on how pixels are paired for derivatives, which a tile that starts on an odd pixel would change.
// needs: gl21
// link: -lGL -lX11 -lm
#include "scene.h"

static const char *vertex = "varying vec2 at; void main() { at = gl_Vertex.xy; gl_Position = ftransform(); }\n";
static const char *fragment = "varying vec2 at; void main() { gl_FragColor = vec4(0.5 + dFdx(sin(at.x)), 0.5 + dFdy(sin(at.y)), 0, 1); }\n";

int main(int argc, char **argv)
{
    scene_open(argc, argv);
    GLuint slopes = program(vertex, fragment);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glViewport(0, 0, 256, 256); // a power of two, so that the ties are exact
        ortho(256, 256);
        for (int i = 0; i < 24; i++) {
            float at = 6 + 10 * i + i % 2 * 0.5f;
            colour(0.13f * i);
            glLineWidth(1 + i / 2 % 3);
            glPointSize(1 + i / 2 % 4);
            glBegin(GL_LINES);
            glVertex2f(4, at), glVertex2f(120, at);
            glVertex2f(at, 4), glVertex2f(at, 60);
            glEnd();
            glBegin(GL_POINTS);
            for (int j = 0; j < 8; j++) glVertex2f(126 + 6 * j, at);
            glEnd();
            glRectf(180, at, 250, at + 4);
        }
        glViewport(0, 0, width, height);
        ortho(width, height);
        glUseProgram(slopes);
        glRecti(width * 2 / 3, 0, width, height);
        glUseProgram(0);
        scene_swap(frame);
    }
    return scene_close();
}
