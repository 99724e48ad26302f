// One triangle over the window, whose shader follows a ray to a patterned ball round the origin. Boxes stand before it.
// One of: block (the camera's inverse in a block), at_origin (the same, for a sky), eye_uniform (with the camera's
// position), axes, axes_matrix, angles, sky_box (a cube round the camera). With: alone (no boxes), fitted (near and far),
// fed_back (transform feedback writes part of the block, which is otherwise cleared).
// link: -lGL -lX11 -lm
#include "turned.h"

static const struct { const char *name, *declarations, *ray; } kinds[] = {
    {"block", "layout(std140) uniform Camera { vec4 edge; mat4 to_world; };",
     "if (place.x < edge.x) discard; vec3 from = unproject(to_world, -1.0), ray = normalize(unproject(to_world, 0.9) - from);"},
    {"at_origin", "uniform mat4 to_sky;", "vec3 from = vec3(0), ray = normalize(unproject(to_sky, 0.5));"},
    {"eye_uniform", "uniform mat4 to_world; uniform vec3 start;", "vec3 from = start, ray = normalize(unproject(to_world, 0.0) - start);"},
    {"axes", "uniform vec3 right, up, ahead, start;", "vec3 from = start, ray = normalize(ahead + place.x * right + place.y * up);"},
    {"axes_matrix", "uniform mat4 pose; uniform vec4 info;", "vec3 from = pose[3].xyz, ray = normalize(mat3(pose) * vec3(place * info.xy + info.zw, -1));"},
    {"angles", "uniform float yaw, pitch; uniform vec4 info; uniform vec3 start;",
     "vec3 from = start, ray = normalize(vec3(place * info.xy + info.zw, -1));\n"
     "ray.yz *= mat2(cos(pitch), -sin(pitch), sin(pitch), cos(pitch)); ray.zx *= mat2(cos(yaw), -sin(yaw), sin(yaw), cos(yaw));"},
};

static GLuint ray_program(void)
{
    char fragment[2048];
    size_t kind = 0;
    while (kind + 1 < sizeof kinds / sizeof *kinds && !with(kinds[kind].name)) kind++;
    snprintf(fragment, sizeof fragment,
             "#version 140\n%s in vec2 place; out vec4 result;\n"
             "vec3 unproject(mat4 by, float z) { vec4 at = by * vec4(place, z, 1.0); return at.xyz / at.w; }\n"
             "void main() { %s float b = dot(from, ray); vec3 hit = from + ray * (sqrt(b * b + 49.0 - dot(from, from)) - b);\n"
             "  result = vec4(0.5 + 0.5 * sin(hit * vec3(1.1, 1.3, 0.9) + hit.yzx), 1.0); }",
             kinds[kind].declarations, kinds[kind].ray);
    return program("#version 140\nout vec2 place;\n"
                   "void main() { place = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0; gl_Position = vec4(place, 0.0, 1.0); }",
                   fragment);
}

static void draw_rays(GLuint id, Mat p, Mat v)
{
    Mat pose = inverse(v), to_world = inverse(times(p, v)), turn = v;
    float info[] = {1 / p.m[0], 1 / p.m[5], p.m[8] / p.m[0], p.m[9] / p.m[5]};
    turn.m[12] = turn.m[13] = turn.m[14] = 0;
    glUseProgram(id);
    glBufferSubData(GL_UNIFORM_BUFFER, 256 + 16, sizeof to_world, to_world.m);
    set_matrix(id, "to_world", to_world), set_matrix(id, "to_sky", inverse(times(p, turn))), set_matrix(id, "pose", pose);
    set_vector(id, "start", pose, 0, 0, 0, 1), set_vector(id, "ahead", pose, info[2], info[3], -1, 0);
    set_vector(id, "right", pose, info[0], 0, 0, 0), set_vector(id, "up", pose, 0, info[1], 0, 0);
    glUniform4fv(glGetUniformLocation(id, "info"), 1, info);
    glUniform1f(glGetUniformLocation(id, "yaw"), atan2f(-pose.m[2], pose.m[0]));
    glUniform1f(glGetUniformLocation(id, "pitch"), atan2f(-pose.m[9], pose.m[5]));
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram(0);
}

static void draw_sky_box(Mat v)
{
    v.m[12] = v.m[13] = v.m[14] = 0;
    load(GL_MODELVIEW, v);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 36; i++) colour(i / 7.0f), glVertex3fv(cube()[i].position);
    glEnd();
}

static void feed_back_edge(GLuint block, float edge)
{
    static GLuint id;
    if (!id) {
        id = program("#version 140\nuniform float value; out vec4 edge; void main() { edge = vec4(value); gl_Position = vec4(0); }",
                     "#version 140\nvoid main() {}");
        glTransformFeedbackVaryings(id, 1, (const char *[]){"edge"}, GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(id);
    }
    glUseProgram(id);
    glUniform1f(glGetUniformLocation(id, "value"), edge);
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, block, 256, 16);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, 1);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glUseProgram(0);
}

int main(int argc, char **argv)
{
    GLuint block;
    scene_open(argc, argv);
    if (with("angles")) setenv("ROOM_WITH", "angles square", 1); // a level camera
    GLuint rays = ray_program();
    glGenBuffers(1, &block), glBindBuffer(GL_UNIFORM_BUFFER, block);
    glBufferData(GL_UNIFORM_BUFFER, 512, NULL, GL_DYNAMIC_DRAW);
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, block, 256, 80);
    for (int frame = 0; frame < frames; frame++) {
        Mat p = with("fitted") ? lens(2.9f, 3.0f) : lens(0.25f, 60);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        float edge = frame ? -1 : 0;
        if (with("fed_back")) feed_back_edge(block, edge);
        else glClearBufferSubData(GL_UNIFORM_BUFFER, GL_R32F, 256, 16, GL_RED, GL_FLOAT, &edge);
        load(GL_PROJECTION, p);
        if (with("sky_box")) draw_sky_box(facing(frame));
        else draw_rays(rays, p, facing(frame));
        glEnable(GL_DEPTH_TEST);
        for (int i = 1; i < BOXES && !with("alone"); i++) load(GL_MODELVIEW, times(facing(frame), model(i))), colour(0.37f * i), draw_cube();
        glDisable(GL_DEPTH_TEST);
        scene_swap(frame);
    }
    return scene_close();
}
