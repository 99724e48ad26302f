// Display lists that leave state behind or change, and primitives that reach past their vertices.
// link: -lGL -lX11 -lm
#include "hazards.h"

static void send_vertices(float right)
{
    for (int i = 0; i < CORNERS; i++) glVertex3fv(shape(right).at[i]);
}

static void send(float right)
{
    glBegin(GL_TRIANGLES);
    send_vertices(right);
    glEnd();
}

// Compiles what follows into the hazard's list of that number.
#define LIST(number, when) \
    for (Bool is_due = (when) && (glNewList(kept[number] = kept[number] ?: glGenLists(1), GL_COMPILE), True); is_due; \
         is_due = (glEndList(), False))

static void leave_colour(Bool is_last)
{
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        glColor3f(1, 0, 0);
        send_vertices(AWAY);
        glColor4ub(255, 255, 0, 255);
        if (!is_last) send_vertices(AWAY);
        glEnd();
    }
    glCallList(*kept);
    send(0);
}

static void leaves_colour(void) { leave_colour(False); }
static void leaves_colour_of_no_vertex(void) { leave_colour(True); }

static void leaves_colour_before_arrays(void)
{
    load_away();
    point_at(NULL);
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        glColor3f(1, 0, 0);
        send_vertices(AWAY);
        glEnd();
        draw();
    }
    glCallList(*kept);
    send(0);
}

static void leaves_material_and_normal(void)
{
    glPushAttrib(GL_LIGHTING_BIT | GL_ENABLE_BIT | GL_CURRENT_BIT);
    LIST(0, FIRST)
    {
        glEnable(GL_LIGHTING);
        glEnable(GL_LIGHT0);
        glMaterialfv(GL_FRONT, GL_EMISSION, (float[]){0, 0, 0.7f, 1});
        glEnable(GL_COLOR_MATERIAL);
        glColor3f(1, 0.5f, 0);
        glDisable(GL_COLOR_MATERIAL);
        glColor3f(0, 1, 0);
        glNormal3f(0.3f, 0, 0.6f);
        send(AWAY);
    }
    glCallList(*kept);
    send(0);
    glPopAttrib();
}

static void leaves_other_state(void)
{
    LIST(0, FIRST)
    {
        glBlendFunc(GL_ONE, GL_ONE);
        send(AWAY);
    }
    glEnable(GL_BLEND);
    glCallList(*kept);
    send(0);
    glBlendFunc(GL_ONE, GL_ZERO);
    glDisable(GL_BLEND);
}

static void leaves_array_element(void)
{
    static const float colours[CORNERS][3] = {[CORNERS - 1] = {0, 1, 1}};
    Shape vertices = shape(AWAY);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    point_at(vertices.at);
    glEnableClientState(GL_COLOR_ARRAY);
    glColorPointer(3, GL_FLOAT, 0, colours);
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < CORNERS; i++) glArrayElement(i);
        glEnd();
    }
    glDisableClientState(GL_COLOR_ARRAY);
    glCallList(*kept);
    send(0);
}

static void moves(void)
{
    LIST(0, FIRST)
    {
        send(AWAY);
        glTranslatef(-AWAY, 0, 0);
        send(AWAY);
    }
    glCallList(*kept);
}

static void redefined(void)
{
    LIST(0, FIRST || CHANGES) send(CHANGED ? 0 : AWAY);
    glCallList(*kept);
}

static void calls_redefined(void)
{
    LIST(1, FIRST || CHANGES) send(CHANGED ? 0 : AWAY);
    LIST(0, FIRST)
    {
        send(AWAY);
        glCallList(kept[1]);
        send(-AWAY);
    }
    glCallList(*kept);
}

static void calls_within_primitive(void)
{
    LIST(1, FIRST) send_vertices(0);
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        send_vertices(AWAY);
        glCallList(kept[1]);
        send_vertices(AWAY);
        glEnd();
    }
    glCallList(*kept);
}

static void holds_arrays(void)
{
    load_away();
    point_at(NULL);
    if (FIRST) load(0);
    LIST(0, FIRST) draw();
    load_away();
    glCallList(*kept);
}

static void holds_generic_vertices(void)
{
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        send_vertices(AWAY);
        for (int i = 0; i < CORNERS; i++) glVertexAttrib3fv(0, shape(0).at[i]);
        glEnd();
    }
    glCallList(*kept);
}

static void holds_rectangle(void)
{
    LIST(0, FIRST)
    {
        send(AWAY);
        glRectf(0.1f, 0.1f, 0.9f, 0.9f);
    }
    glCallList(*kept);
}

static void holds_other_w(void)
{
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < CORNERS; i++) glVertex4d(AWAY * shape(0).at[i][0], AWAY * shape(0).at[i][1], 0, AWAY);
        glEnd();
    }
    glCallList(*kept);
}

// Each corner's own x over w is far from the cell, and one is behind the eye.
static void passes_the_eye(void)
{
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        glVertex3f(0.2f, 0.2f, 0);
        glVertex3f(0.4f, 0.2f, 0);
        glVertex3f(0.3f, 0.3f, 9);
        glEnd();
    }
    glCallList(*kept);
}

static void clamped_in_depth(void)
{
    LIST(0, FIRST) send(0);
    glLoadIdentity();
    glTranslatef(-4, -3, -20);
    glEnable(GL_DEPTH_CLAMP);
    glCallList(*kept);
    glDisable(GL_DEPTH_CLAMP);
}

// So small that only its width reaches the next tile.
static void call_speck(GLenum mode)
{
    LIST(0, FIRST)
    {
        glBegin(mode);
        for (int i = 0; i < CORNERS; i++) glVertex2f(0.5f + 0.01f * (i % 3), 0.2f + 0.3f * (i % 3) + 0.01f * (i % 2));
        glEnd();
    }
    glPushAttrib(GL_POINT_BIT | GL_LINE_BIT);
    if (mode == GL_POINTS) glPointSize(41);
    else glLineWidth(41);
    glCallList(*kept);
    glPopAttrib();
}

static void wide_points(void) { call_speck(GL_POINTS); }
static void wide_lines(void) { call_speck(GL_LINE_STRIP); }

static void outlined(void)
{
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    call_speck(GL_TRIANGLES);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

static void call_triangle_of_points(float size)
{
    LIST(0, !*kept)
    {
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < 3; i++) glVertex2f(0.5f + 0.01f * (i % 2), 0.5f + 0.01f * (i / 2));
        glEnd();
    }
    glPointSize(size);
    glPolygonMode(GL_FRONT_AND_BACK, GL_POINT);
    glCallList(*kept);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glPointSize(1);
}

static void dotted(void) { call_triangle_of_points(41); }

// It ends the culling of points and, after `dotted`, of polygons. So it comes last, and in the last frame alone.
static void attenuated(void)
{
    if (frame < frames - 1) return;
    glPointParameterfv(GL_POINT_DISTANCE_ATTENUATION, (float[]){1 / 1681.0f, 0, 0});
    call_triangle_of_points(1);
}

static void in_own_viewport(void)
{
    LIST(0, FIRST) send(0);
    glPushAttrib(GL_VIEWPORT_BIT);
    glViewport(width - 60, height - 50, 55, 45);
    ortho(1, 1);
    glCallList(*kept);
    glPopAttrib();
}

static void upside_down(void)
{
    LIST(0, FIRST) send(0);
    glClipControl(GL_UPPER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    glTranslatef(0, -2, 0);
    glCallList(*kept);
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
}

// Mesa takes this for no turn at all.
static void turned_about_nothing(void)
{
    LIST(0, FIRST) send(AWAY);
    glTranslatef(-AWAY, 0, 0);
    glRotatef(180, 0.00001f, 0.00001f, 0.00005f);
    glCallList(*kept);
}

static void long_list(void)
{
    enum { SQUARES = 1500 };
    LIST(0, FIRST)
    for (int i = 0; i < SQUARES; i++) {
        glBegin(GL_QUADS);
        for (int corner = 0; corner < 4; corner++)
            glVertex2f(5.0f * (i + (corner == 1 || corner == 2)) / SQUARES - 1, 0.1f + 0.5f * (corner / 2));
        glEnd();
        colour(i / 300.0f); // for the next
    }
    glCallList(*kept);
}

static void holds_shorts(void)
{
    LIST(0, FIRST)
    {
        glBegin(GL_TRIANGLES);
        glVertex2s(1, 301);
        glVertex3s(9, 301, 0);
        glVertex2s(9, 309);
        glEnd();
    }
    LIST(1, FIRST)
    {
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < 3; i++) glVertex3sv((GLshort[3][3]){{1, 303}, {1, 309}, {4, 309}}[i]);
        glEnd();
    }
    glScalef(0.1f, 0.1f, 1);
    glTranslatef(0, -300, 0);
    glCallList(kept[0]);
    glCallList(kept[1]);
}

// GL refuses the second shininess, which files of models often have.
static void leaves_first_shininess(void)
{
    glPushAttrib(GL_LIGHTING_BIT | GL_ENABLE_BIT | GL_CURRENT_BIT);
    LIST(0, FIRST)
    {
        glMaterialf(GL_FRONT, GL_SHININESS, 100);
        send(AWAY);
        glMaterialf(GL_FRONT, GL_SHININESS, 500);
        send(AWAY);
    }
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glMaterialfv(GL_FRONT, GL_SPECULAR, (float[]){1, 0, 0, 1});
    glNormal3f(0, 0.6f, 0.3f);
    glCallList(*kept);
    glGetError();
    send(0);
    glPopAttrib();
}

// Whatever colour the driver leaves, it must be the same on every tile.
static void leave_colour_of_arrays(Bool sends_more)
{
    static const float colours[CORNERS][3] = {[CORNERS - 1] = {0, 1, 1}};
    Shape vertices = shape(AWAY);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    point_at(vertices.at);
    glEnableClientState(GL_COLOR_ARRAY);
    glColorPointer(3, GL_FLOAT, 0, colours);
    LIST(0, FIRST)
    {
        draw();
        if (sends_more) send(AWAY);
    }
    glDisableClientState(GL_COLOR_ARRAY);
    glCallList(*kept);
    send(0);
}

static void leaves_colour_of_arrays(void) { leave_colour_of_arrays(False); }
static void leaves_colour_after_arrays(void) { leave_colour_of_arrays(True); }

// A driver that has no colour matrix stays with the model-view's.
static void moved_in_refused_mode(void)
{
    LIST(0, FIRST) send(AWAY);
    glMatrixMode(GL_COLOR);
    glTranslatef(-AWAY, 0, 0);
    glCallList(*kept);
    glLoadIdentity();
    glMatrixMode(GL_MODELVIEW);
    glGetError();
}

HAZARDS(leaves_colour, leaves_material_and_normal, leaves_other_state, leaves_array_element, moves, redefined,
        calls_redefined, calls_within_primitive, holds_arrays, holds_generic_vertices, holds_rectangle, holds_other_w,
        passes_the_eye, clamped_in_depth, in_own_viewport, wide_points, wide_lines, outlined, dotted, upside_down,
        turned_about_nothing, redefined, long_list, leaves_colour_of_no_vertex, leaves_colour_before_arrays, redefined,
        holds_shorts, leaves_first_shininess, leaves_colour_of_arrays, leaves_colour_after_arrays,
        moved_in_refused_mode, attenuated)
