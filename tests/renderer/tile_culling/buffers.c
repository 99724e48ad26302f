// Every way in which a buffer's contents, or the place that a draw reads, can change.
// link: -lGL -lX11 -lm
#include "hazards.h"

static void new_data(void)
{
    if (FIRST || CHANGES) load(CHANGED ? 0 : AWAY);
    point_and_draw();
}

static void sub_data(void)
{
    load_away();
    if (CHANGES) glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(Shape) / 2, shape(0).at);
    point_and_draw();
}

static void named_data(void)
{
    load_away();
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    if (CHANGES) glNamedBufferSubData(name, 0, sizeof(Shape), shape(0).at);
    point_and_draw();
}

static void write_through(GLenum target)
{
    load_away();
    if (CHANGES) {
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glBindBuffer(target, name);
        glBufferSubData(target, 0, sizeof(Shape), shape(0).at);
        glBindBuffer(target, 0);
    }
    point_and_draw();
}

static void through_elements(void) { write_through(GL_ELEMENT_ARRAY_BUFFER); }
static void through_uniforms(void) { write_through(GL_UNIFORM_BUFFER); }
static void through_unpacking(void) { write_through(GL_PIXEL_UNPACK_BUFFER); }

static void mapped(void)
{
    load_away();
    if (CHANGES) {
        *(Shape *)glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY) = shape(0);
        glUnmapBuffer(GL_ARRAY_BUFFER);
    }
    point_and_draw();
}

static void mapped_for_good(void)
{
    static Shape *map;
    GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    if (FIRST) glBufferStorage(GL_ARRAY_BUFFER, sizeof(Shape), shape(AWAY).at, flags);
    if (FIRST) map = glMapBufferRange(GL_ARRAY_BUFFER, 0, sizeof(Shape), flags);
    if (CHANGES) {
        glFinish();
        *map = shape(0);
    }
    point_and_draw();
}

static void copied(void)
{
    load_away();
    glBindBuffer(GL_COPY_READ_BUFFER, names[1]);
    if (FIRST) glBufferData(GL_COPY_READ_BUFFER, sizeof(Shape), shape(0).at, GL_STATIC_COPY);
    if (CHANGES) glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, sizeof(Shape));
    point_and_draw();
}

static void copied_within(void)
{
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, 2 * sizeof(Shape), (Shape[]){shape(AWAY), shape(0)}, GL_STATIC_DRAW);
    if (CHANGES) glCopyNamedBufferSubData(name, name, sizeof(Shape), 0, sizeof(Shape));
    point_and_draw();
}

static void cleared(void)
{
    load_away();
    for (int i = 0; CHANGES && i < 3; i++)
        glClearBufferSubData(GL_ARRAY_BUFFER, GL_RGB32F, i * sizeof(float[3]), sizeof(float[3]), GL_RGB, GL_FLOAT,
                             shape(0).at[i]);
    point_and_draw();
}

// GL refuses new storage, so the shape stays in its cell.
static void refused(void)
{
    if (FIRST) glBufferStorage(GL_ARRAY_BUFFER, sizeof(Shape), shape(0).at, 0);
    if (CHANGES) load(AWAY);
    glGetError();
    point_and_draw();
}

// The draw that captures is itself outside every tile.
static void fed_back(void)
{
    load_away();
    glBindBuffer(GL_ARRAY_BUFFER, names[1]);
    load_away();
    if (FIRST) {
        attach(*kept = glCreateProgram(), GL_VERTEX_SHADER,
               "#version 130\nout vec3 moved;\n"
               "void main() { gl_Position = ftransform(); moved = gl_Vertex.xyz - vec3(30, 0, 0); }");
        glTransformFeedbackVaryings(*kept, 1, (const char *[]){"moved"}, GL_INTERLEAVED_ATTRIBS);
        link_and_use(*kept);
    }
    glUseProgram(*kept);
    point_at(NULL);
    if (CHANGES) glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, name);
    if (CHANGES) glBeginTransformFeedback(GL_TRIANGLES);
    draw();
    if (CHANGES) glEndTransformFeedback();
    glUseProgram(0);
    point_and_draw();
}

static void computed(void)
{
    load_away();
    if (CHANGES) {
        attach(*kept = glCreateProgram(), GL_COMPUTE_SHADER,
               "#version 430\nlayout(local_size_x = 12) in;\nlayout(std430, binding = 0) buffer B { float at[]; };\n"
               "void main() { at[3 * gl_LocalInvocationIndex] -= 30.0; }");
        link_and_use(*kept);
        glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 1, &name);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glUseProgram(0);
    }
    point_and_draw();
}

// Again the draw that stores is outside every tile.
static void stored_as_image(void)
{
    load_away();
    glBindBuffer(GL_ARRAY_BUFFER, names[1]);
    load_away();
    if (FIRST) {
        attach(*kept = glCreateProgram(), GL_VERTEX_SHADER,
               "#version 430 compatibility\nlayout(r32f, binding = 0) uniform imageBuffer at;\nuniform float left;\n"
               "void main() { gl_Position = ftransform(); imageStore(at, 3 * gl_VertexID, gl_Vertex - left); }");
        link_and_use(*kept);
        glCreateTextures(GL_TEXTURE_BUFFER, 1, kept + 1);
        glTextureBuffer(kept[1], GL_R32F, name);
    }
    glUseProgram(*kept);
    glUniform1f(glGetUniformLocation(*kept, "left"), CHANGED ? AWAY : 0);
    glBindImageTexture(0, kept[1], 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    point_at(NULL);
    draw();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glUseProgram(0);
    point_and_draw();
}

static void written_by_another_context(void)
{
    load_away();
    if (CHANGES) {
        GLXContext other = glXCreateContext(dpy, visual, ctx, True);
        glFinish();
        glXMakeCurrent(dpy, win, other);
        glBindBuffer(GL_ARRAY_BUFFER, name);
        glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(Shape), shape(0).at);
        glFinish();
        glXMakeCurrent(dpy, win, ctx);
        glXDestroyContext(dpy, other);
    }
    point_and_draw();
}

static void bind_own_array(void)
{
    if (FIRST) glGenVertexArrays(1, kept);
    glBindVertexArray(*kept);
}

// The vertex array object keeps the old buffer, while a new one may get its name.
static void deleted_while_attached(void)
{
    bind_own_array();
    if (FIRST) {
        load(0);
        point_at(NULL);
        glBindVertexArray(0);
        glDeleteBuffers(1, names);
        glGenBuffers(1, names);
        glBindBuffer(GL_ARRAY_BUFFER, names[0]);
        load(AWAY);
        glBindVertexArray(*kept);
    }
    draw();
}

// The first is away, and the second in the cell.
static void load_both(void)
{
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, 2 * sizeof(Shape), (Shape[]){shape(AWAY), shape(0)}, GL_STATIC_DRAW);
}

static void pointed_anew(void)
{
    load_both();
    bind_own_array();
    if (FIRST || CHANGES) point_at(OFFSET(CHANGED * sizeof(Shape)));
    draw();
}

static void routed_by_name(void)
{
    load_both();
    if (FIRST) {
        glCreateVertexArrays(1, kept);
        glEnableVertexArrayAttrib(*kept, 0);
        glVertexArrayAttribFormat(*kept, 0, 3, GL_FLOAT, GL_FALSE, 0);
        glVertexArrayVertexBuffers(*kept, 0, 2, (GLuint[]){name, name}, (GLintptr[]){0, sizeof(Shape)},
                                   (GLsizei[]){sizeof(float[3]), sizeof(float[3])});
    }
    if (CHANGES) glVertexArrayAttribBinding(*kept, 0, 1);
    glBindVertexArray(*kept);
    draw();
}

static void offset_without_object(void)
{
    load_both();
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    if (frame == frames - 1) glVertexAttribFormat(0, 3, GL_FLOAT, GL_FALSE, sizeof(Shape));
    draw();
}

static void overridden_by_generic(void)
{
    load_both();
    point_at(NULL);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, OFFSET(sizeof(Shape)));
    if (CHANGED) glEnableVertexAttribArray(0);
    draw();
}

static void popped(void)
{
    load_both();
    bind_own_array();
    point_at(OFFSET(sizeof(Shape)));
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    point_at(NULL);
    draw();
    glPopClientAttrib();
    draw();
}

static void load_indices(int first)
{
    GLushort indices[CORNERS];
    for (int i = 0; i < CORNERS; i++) indices[i] = first + i;
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
}

static void new_indices(void)
{
    load_both();
    bind_own_array();
    if (FIRST) point_at(NULL);
    if (FIRST) glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, names[1]);
    if (FIRST || CHANGES) load_indices(CHANGED * CORNERS);
    glDrawElements(GL_TRIANGLES, CORNERS, GL_UNSIGNED_SHORT, NULL);
}

static void base_vertex(void)
{
    load_both();
    point_at(NULL);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, names[1]);
    if (FIRST) load_indices(0);
    for (int i = 0; i < 2; i++) glDrawElementsBaseVertex(GL_TRIANGLES, CORNERS, GL_UNSIGNED_SHORT, NULL, i * CORNERS);
}

static void several_ranges(void)
{
    load_both();
    point_at(NULL);
    glMultiDrawArrays(GL_TRIANGLES, (GLint[]){0, CORNERS}, (GLsizei[]){CORNERS, CORNERS}, 2);
}

static void client_memory(void)
{
    static Shape vertices;
    vertices = shape(CHANGED ? 0 : AWAY);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    point_at(vertices.at);
    draw();
}

static void not_a_number(void)
{
    Shape vertices = shape(0);
    vertices.at[0][0] = vertices.at[1][0] = vertices.at[2][0] = NAN;
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, sizeof vertices, &vertices, GL_STATIC_DRAW);
    point_and_draw();
}

// A band of many triangles along the row, which is drawn in pieces. With a restart they are out of step.
static void draw_band(Bool restarts)
{
    enum { SQUARES = 2400, RESTART = 6 * SQUARES };
    static float vertices[RESTART + 1][2];
    static GLuint indices[2 + 6 * SQUARES] = {0, RESTART};
    for (int i = 0; FIRST && i < 6 * SQUARES; i++) {
        static const int corners[6] = {0, 1, 2, 2, 1, 3};
        vertices[i][0] = (float)COLUMNS * (i / 6 + corners[i % 6] % 2) / SQUARES;
        vertices[i][1] = (restarts ? 0.55f : 0.05f) + 0.4f * (corners[i % 6] / 2);
        indices[2 + i] = i;
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, names[1]);
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    if (FIRST) glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glPrimitiveRestartIndex(RESTART);
    if (restarts && frame == frames - 1) glEnable(GL_PRIMITIVE_RESTART);
    glDrawElements(GL_TRIANGLES, 6 * SQUARES + 2 * restarts, GL_UNSIGNED_INT, OFFSET(restarts ? 0 : sizeof(GLuint[2])));
    glDisable(GL_PRIMITIVE_RESTART);
}

static void in_pieces(void) { draw_band(False); }

static void restarted(void)
{
    glTranslatef(-1, 0, 0);
    draw_band(True);
}

HAZARDS(new_data, sub_data, named_data, through_elements, through_uniforms, through_unpacking, mapped, mapped_for_good,
        copied, copied_within, cleared, refused, fed_back, computed, stored_as_image, written_by_another_context,
        deleted_while_attached, pointed_anew, routed_by_name, overridden_by_generic, popped, new_indices, base_vertex,
        several_ranges, client_memory, not_a_number, new_data, new_data, in_pieces, restarted, offset_without_object)
