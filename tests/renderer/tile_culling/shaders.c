// Shaders whose position can be proved, and others that only look so.
// link: -lGL -lX11 -lm
#include "hazards.h"

#define HEAD "#version 430 compatibility\n"
#define INPUTS HEAD "uniform mat4 projection, place;\nlayout(location = 0) in vec3 position;\n"
#define PLACED "gl_FrontColor = gl_Color; gl_Position = projection * place * vec4(position, 1.0);"
#define PLAIN INPUTS "void main() {" PLACED "}"
#define BRING "(projection * place * vec4(-30, 0, 0, 0))"

static void set_matrix(const char *uniform, GLenum stack, GLboolean transposes)
{
    float matrix[16];
    glGetFloatv(stack, matrix);
    glUniformMatrix4fv(glGetUniformLocation(*kept, uniform), 1, transposes, matrix);
}

// Takes pairs of a stage and its text, and a zero.
static void use(const void *const *stages)
{
    if (FIRST) *kept = glCreateProgram();
    for (int i = 0; FIRST && stages[i]; i += 2) attach(*kept, (uintptr_t)stages[i], stages[i + 1]);
    if (FIRST) link_and_use(*kept);
    glUseProgram(*kept);
    set_matrix("projection", GL_PROJECTION_MATRIX, GL_FALSE);
    set_matrix("place", GL_MODELVIEW_MATRIX, GL_FALSE);
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
}
#define STAGE(kind) OFFSET(GL_##kind##_SHADER)
#define USE(vertex, ...) use((const void *[]){STAGE(VERTEX), vertex, ##__VA_ARGS__, NULL})

static void brought_by_uniform(void)
{
    load_away();
    glTranslatef(CHANGED ? -AWAY : 0, 0, 0);
    USE(PLAIN);
    draw();
}

static void transposed(void)
{
    if (FIRST) load(0);
    USE(INPUTS "void main() { vec3 eye = (vec4(position.xy, 0, 1) * place).xyz;\n"
               "  gl_FrontColor = gl_Color; gl_Position = projection * vec4(eye, 1); }");
    set_matrix("place", GL_MODELVIEW_MATRIX, GL_TRUE);
    draw();
}

static void in_block(void)
{
    enum { ALIGNMENT = 256 };
    load_away();
    glTranslatef(CHANGED ? -AWAY : 0, 0, 0);
    USE(HEAD "layout(std140, row_major) uniform Camera { vec4 unused; mat4 projection, place; } camera;\n"
             "layout(location = 0) in vec4 position;\n"
             "void main() { gl_FrontColor = gl_Color; gl_Position = camera.projection * camera.place * position; }");
    float block[4 + 32] = {0};
    glGetFloatv(GL_TRANSPOSE_PROJECTION_MATRIX, block + 4);
    glGetFloatv(GL_TRANSPOSE_MODELVIEW_MATRIX, block + 20);
    glUniformBlockBinding(*kept, 0, 3);
    glBindBuffer(GL_UNIFORM_BUFFER, names[1]);
    if (FIRST) glBufferData(GL_UNIFORM_BUFFER, ALIGNMENT + sizeof block, NULL, GL_DYNAMIC_DRAW);
    glBufferSubData(GL_UNIFORM_BUFFER, ALIGNMENT, sizeof block, block);
    glBindBufferRange(GL_UNIFORM_BUFFER, 3, names[1], ALIGNMENT, sizeof block);
    draw();
}

static void built_in_matrices(void)
{
    if (FIRST) load(0);
    USE("void main() { gl_FrontColor = gl_Color; gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }");
    draw();
}

static void fragments_alone(void)
{
    if (FIRST) load(0);
    use((const void *[]){STAGE(FRAGMENT), "void main() { gl_FragColor = gl_Color.gbra; }", NULL});
    draw();
}

static void moved_afterwards(void)
{
    load_away();
    USE(INPUTS "void bring() { gl_Position += " BRING "; }\nvoid main() {" PLACED "bring(); }");
    draw();
}

static void linked_anew(void)
{
    load_away();
    if (CHANGES)
        attach(*kept, GL_GEOMETRY_SHADER,
               HEAD "uniform mat4 projection, place;\n"
                    "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n"
                    "void main() { for (int i = 0; i < 3; i++) { gl_FrontColor = gl_in[i].gl_FrontColor;\n"
                    "  gl_Position = gl_in[i].gl_Position + " BRING "; EmitVertex(); } }");
    if (CHANGES) link_and_use(*kept);
    USE(PLAIN);
    draw();
}

static void tessellated(void)
{
    load_away();
    USE(PLAIN, STAGE(TESS_EVALUATION),
        HEAD "uniform mat4 projection, place;\nlayout(triangles) in;\n"
             "void main() { gl_FrontColor = vec4(1); gl_Position = " BRING ";\n"
             "  for (int i = 0; i < 3; i++) gl_Position += gl_TessCoord[i] * gl_in[i].gl_Position; }");
    glDrawArrays(GL_PATCHES, 0, CORNERS);
}

static void instanced(void)
{
    load_away();
    USE(INPUTS "void main() {" PLACED "if (gl_InstanceID == 1) gl_Position += " BRING "; }");
    glDrawArraysInstanced(GL_TRIANGLES, 0, CORNERS, 2);
}

// The positions are those of the instances, of which the last few are in the cell.
static void divided(void)
{
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, 2 * sizeof(Shape), (Shape[]){shape(AWAY), shape(0)}, GL_STATIC_DRAW);
    if (FIRST) glGenVertexArrays(1, kept + 1);
    glBindVertexArray(kept[1]);
    USE(PLAIN);
    glVertexAttribDivisor(0, 1);
    glPointSize(5);
    glDrawArraysInstanced(GL_POINTS, 0, CORNERS, 2 * CORNERS);
    glPointSize(1);
}

static void sprites(void)
{
    if (FIRST) load(0);
    glTranslatef(0.5f, 0.5f, 0);
    glScalef(0.01f, 0.01f, 1);
    USE(INPUTS "void main() {" PLACED "gl_PointSize = 41.0; }");
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDrawArrays(GL_POINTS, 0, CORNERS);
    glDisable(GL_PROGRAM_POINT_SIZE);
}

static void assembly(void)
{
    static const char text[] = "!!ARBvp1.0\nTEMP at;\nSUB at, vertex.position, {30, 0, 0, 0};\n"
                               "DP4 result.position.x, state.matrix.mvp.row[0], at;\n"
                               "DP4 result.position.y, state.matrix.mvp.row[1], at;\n"
                               "DP4 result.position.z, state.matrix.mvp.row[2], at;\n"
                               "DP4 result.position.w, state.matrix.mvp.row[3], at;\n"
                               "MOV result.color, vertex.color;\nEND";
    load_away();
    if (FIRST) glGenProgramsARB(1, kept);
    glBindProgramARB(GL_VERTEX_PROGRAM_ARB, *kept);
    if (FIRST) glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, strlen(text), text);
    glEnable(GL_VERTEX_PROGRAM_ARB);
    point_and_draw();
    glDisable(GL_VERTEX_PROGRAM_ARB);
}

static void in_pipeline(void)
{
    const char *text = HEAD "out gl_PerVertex { vec4 gl_Position, gl_FrontColor; };\n"
                            "void main() { gl_FrontColor = gl_Color;\n"
                            "  gl_Position = gl_ModelViewProjectionMatrix * (gl_Vertex - vec4(30, 0, 0, 0)); }";
    load_away();
    if (FIRST) glGenProgramPipelines(1, kept);
    if (FIRST) glUseProgramStages(*kept, GL_VERTEX_SHADER_BIT, glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &text));
    glBindProgramPipeline(*kept);
    point_and_draw();
    glBindProgramPipeline(0);
}

// Its colours would change if the draw were made in pieces.
static void numbered(void)
{
    enum { SQUARES = 2400 };
    static float vertices[4 * SQUARES][3];
    for (int i = 0; FIRST && i < 4 * SQUARES; i++) {
        vertices[i][0] = (float)COLUMNS * (i / 4 + (i % 4 == 1 || i % 4 == 2)) / SQUARES;
        vertices[i][1] = 0.1f + 0.5f * (i % 4 / 2);
    }
    if (FIRST) glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    USE(PLAIN, STAGE(FRAGMENT), HEAD "void main() { gl_FragColor = vec4(gl_PrimitiveID / 2400.0, 1, 0, 1); }");
    glDrawArrays(GL_QUADS, 0, 4 * SQUARES);
}

static void in_second_viewport(void)
{
    if (FIRST) load(0);
    USE(HEAD "#extension GL_ARB_shader_viewport_layer_array : require\n"
             "uniform mat4 projection, place;\nlayout(location = 0) in vec3 position;\n"
             "void main() {" PLACED "gl_ViewportIndex = 1; }");
    if (frame == frames - 1) glViewportIndexedf(1, width / 2, height / 4, width, height);
    draw();
}

HAZARDS(brought_by_uniform, transposed, in_block, built_in_matrices, fragments_alone, moved_afterwards, linked_anew,
        tessellated, instanced, divided, sprites, assembly, in_pipeline, transposed, numbered, in_second_viewport)
