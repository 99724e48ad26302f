// Bezier patches and curves whose control points are strided, in floats and doubles, with u or v running fastest.
// Each array ends at its last control point, short of order times stride.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

// A 4 x 3 net of positions or colours, with the given strides counted in numbers.
static GLfloat *net(int components, int u_stride, int v_stride, float seed)
{
    GLfloat *points = guarded((3 * u_stride + 2 * v_stride + components) * sizeof *points);
    for (int i = 0; i < 12; i++) {
        GLfloat *p = points + i % 4 * u_stride + i / 4 * v_stride;
        if (components == 4) hue(0.21f * i + seed, p);
        else {
            p[0] = 0.06f + i % 4 * 0.17f + 0.05f * sinf(2.1f * i + seed);
            p[1] = 0.09f + i / 4 * 0.24f + 0.08f * cosf(1.7f * i + seed);
        }
    }
    return points;
}

int main(int argc, char **argv)
{
    GLdouble *curve = guarded((4 * 7 + 3) * sizeof *curve);
    scene_open(argc, argv);
    glEnable(GL_MAP1_VERTEX_3);
    glEnable(GL_MAP2_VERTEX_3);
    glEnable(GL_MAP2_COLOR_4);
    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        glMap2f(GL_MAP2_VERTEX_3, 0, 1, 5, 4, 0, 1, 23, 3, net(3, 5, 23, 0.1f * frame));
        glMap2f(GL_MAP2_COLOR_4, 0, 1, 19, 4, 0, 1, 6, 3, net(4, 19, 6, 0.1f * frame));
        glMapGrid2f(13, 0, 1, 9, 0, 1);
        glEvalMesh2(GL_FILL, 0, 13, 0, 9);
        glTranslatef(0.36f, 0.35f, 0);
        glMap2f(GL_MAP2_VERTEX_3, 0, 1, 9, 4, 0, 1, 3, 3, net(3, 9, 3, 2 + 0.1f * frame));
        glBegin(GL_QUAD_STRIP);
        for (int i = 0; i <= 13; i++) {
            glEvalPoint2(i, 2);
            glEvalCoord2dv((GLdouble[]){i / 13.0, 1});
        }
        glEnd();

        glLoadIdentity();
        for (int i = 0; i < 5; i++) {
            curve[7 * i] = 0.04 + 0.113 * i;
            curve[7 * i + 1] = 0.7 + i % 2 * (0.33 - 0.003 * frame);
        }
        glMap1d(GL_MAP1_VERTEX_3, 2, 5, 7, 5, curve);
        colour(0.2f);
        glBegin(GL_TRIANGLE_FAN);
        for (int i = 0; i <= 20; i++) glEvalCoord1f(2 + 0.15f * i);
        glEnd();
        scene_swap(frame);
    }
    return scene_close();
}
