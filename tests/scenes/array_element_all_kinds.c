// Every kind of array (normal, secondary colour, fog, edge flag, two texture units, generic), some in a buffer,
// drawn by glArrayElement and by glDrawArrays. Immediate calls between the elements supply what no array does.
// needs: gl21
// link: -lGL -lX11 -lm
// scales: yes
#include "scene.h"

typedef struct { GLdouble fog; GLint st[2]; GLbyte normal[3]; GLubyte second[3]; GLboolean edge, generic; } Extra;

static const char *vertex =
    "attribute float colour;\n"
    "void main() { gl_FrontColor = vec4(colour, gl_SecondaryColor.g, gl_FogCoord, 1); gl_Position = ftransform(); }\n";
static const char *fragment = "void main() { gl_FragColor = gl_Color; }\n";

int main(int argc, char **argv)
{
    static const GLenum kinds[] = {GL_VERTEX_ARRAY, GL_NORMAL_ARRAY, GL_SECONDARY_COLOR_ARRAY, GL_FOG_COORD_ARRAY,
                                   GL_EDGE_FLAG_ARRAY, GL_TEXTURE_COORD_ARRAY};
    Vertex *strip = guarded(RIBBON * sizeof *strip);
    Extra *extra = guarded(RIBBON * sizeof *extra);
    for (int i = 0; i < RIBBON; i++)
        extra[i] = (Extra){i % 7 / 9.0, {i / 2, i % 2}, {0, i * 3, 127 - i * 2}, {0, i % 5 * 40, 30}, i % 3 > 0, 6 * i};
    scene_open(argc, argv);
    GLuint shader = program(vertex, fragment);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, RIBBON * sizeof *extra, extra, GL_STATIC_DRAW);
    glFogCoordPointer(GL_DOUBLE, sizeof *extra, NULL);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glVertexPointer(2, GL_FLOAT, sizeof *strip, strip->xy);
    glNormalPointer(GL_BYTE, sizeof *extra, extra->normal);
    glSecondaryColorPointer(3, GL_UNSIGNED_BYTE, sizeof *extra, extra->second);
    glEdgeFlagPointer(sizeof *extra, &extra->edge);
    glVertexAttribPointer(1, 1, GL_UNSIGNED_BYTE, GL_TRUE, sizeof *extra, &extra->generic);
    glEnableVertexAttribArray(1);
    glTexCoordPointer(2, GL_FLOAT, sizeof *strip, strip->rgb);
    for (int i = 0; i < 6; i++) glEnableClientState(kinds[i]);
    glClientActiveTexture(GL_TEXTURE2);
    glTexCoordPointer(2, GL_INT, sizeof *extra, extra->st);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    for (int unit = 0; unit < 3; unit += 2) {
        glActiveTexture(GL_TEXTURE0 + unit);
        bind_texture(1 + unit, GL_LINEAR);
        load_pattern(unit);
    }
    glFogi(GL_FOG_COORD_SRC, GL_FOG_COORD);
    glFogfv(GL_FOG_COLOR, (GLfloat[]){1, 1, 1, 1});
    glLineWidth(width / 160);

    for (int frame = 0; frame < frames; frame++) {
        backdrop(frame);
        for (int k = 0; k < 10; k++) {
            for (int i = 0; i < RIBBON; i++) strip[i] = ribbon(k % 5, i, frame);
            glLoadIdentity();
            glTranslatef(k / 5 * 0.493f, 0, 0);
            glScalef(0.52f, 1, 1);
            glPushAttrib(GL_ENABLE_BIT | GL_POLYGON_BIT | GL_TEXTURE_BIT);
            glEnable(GL_LIGHT0);
            glEnable(GL_COLOR_SUM);
            if (k % 5 < 2) glEnable(k % 5 ? GL_FOG : GL_LIGHTING);
            for (int unit = 0; unit < 3 && k % 5 == 2; unit += 2) {
                glActiveTexture(GL_TEXTURE0 + unit);
                glEnable(GL_TEXTURE_2D);
            }
            glUseProgram(k % 5 == 3 ? shader : 0);
            glPolygonMode(GL_FRONT_AND_BACK, k % 5 == 4 ? GL_LINE : GL_FILL);
            GLenum mode = k % 5 == 4 ? GL_TRIANGLES : GL_TRIANGLE_STRIP; // strips ignore edge flags
            glColor3f(1, 0.6f, 0.8f);
            if (k < 5) {
                glBegin(mode);
                for (int i = 0; i < RIBBON; i++) {
                    glColor3fv(strip[i].rgb);
                    glArrayElement(i);
                }
                glEnd();
            } else
                glDrawArrays(mode, 0, RIBBON);
            glPopAttrib();
            glDisable(GL_COLOR_SUM);
        }
        scene_swap(frame);
    }
    return scene_close();
}
