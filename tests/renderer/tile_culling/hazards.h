// What the scenes of this folder share. Each hazard draws in a cell of its own, which is the unit square under a
// perspective camera. Most first draw far outside the window, so that every tile has bounds that say so, and then bring
// the shape into the cell by some other way than a new draw.
// HAZARDS_TARGET=plain or samples draws in a renderbuffer first.
#include "scene.h"

enum { COLUMNS = 7, ROWS = 5, CORNERS = 12, FRAME_OF_CHANGE = 2 };
static const float AWAY = 30; // cells

typedef void Hazard(void);
typedef struct {
    float at[CORNERS][3];
} Shape;

static int frame;
static GLuint name, names[4]; // each hazard's own buffers, of which the first is bound
static GLuint *kept;          // room for its other objects
#define FIRST (frame == 0)
#define CHANGES (frame == FRAME_OF_CHANGE)
#define CHANGED (frame >= FRAME_OF_CHANGE)

// A square of four triangles, so far to the right of the cell.
static inline Shape shape(float right)
{
    static const float ring[5][2] = {{0.1f, 0.1f}, {0.9f, 0.1f}, {0.9f, 0.9f}, {0.1f, 0.9f}, {0.1f, 0.1f}};
    Shape made = {0};
    for (int i = 0; i < CORNERS; i++) {
        const float *corner = i % 3 == 2 ? (float[]){0.5f, 0.5f} : ring[i / 3 + i % 3];
        made.at[i][0] = corner[0] + right;
        made.at[i][1] = corner[1];
    }
    return made;
}

static inline void load(float right) { glBufferData(GL_ARRAY_BUFFER, sizeof(Shape), shape(right).at, GL_STATIC_DRAW); }

static inline void load_away(void)
{
    if (FIRST) load(AWAY);
}

static inline void point_at(const void *vertices)
{
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(3, GL_FLOAT, 0, vertices);
}

static inline void draw(void) { glDrawArrays(GL_TRIANGLES, 0, CORNERS); }

static inline void point_and_draw(void)
{
    glBindBuffer(GL_ARRAY_BUFFER, name);
    point_at(NULL);
    draw();
}

static inline void attach(GLuint id, GLenum type, const char *text)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(id, shader);
}

static inline void link_and_use(GLuint id)
{
    GLint is_linked;
    char log[1024] = "";
    glLinkProgram(id);
    glGetProgramiv(id, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(id, sizeof log, NULL, log);
    CHECK(is_linked, "a program does not link: %s", log);
    glUseProgram(id);
}

static inline GLuint make_target(const char *kind)
{
    GLuint framebuffer = 0, images[2];
    if (!kind) return 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, images);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, images[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, strcmp(kind, "samples") ? 0 : 4,
                                         i ? GL_DEPTH_COMPONENT24 : GL_RGBA8, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  images[i]);
    }
    return framebuffer;
}

static inline int run_hazards(int argc, char **argv, Hazard *const *hazards, int count)
{
    static GLuint buffers[COLUMNS * ROWS][4], objects[COLUMNS * ROWS][4];
    scene_open(argc, argv);
    CHECK(count <= COLUMNS * ROWS, "too many hazards");
    GLuint target = make_target(getenv("HAZARDS_TARGET"));
    glGenBuffers(sizeof buffers / sizeof(GLuint), *buffers);
    for (frame = 0; frame < frames; frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, target);
        glClearColor(0.1f, 0.1f, 0.2f, 1);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        for (int i = 0; i < count; i++) {
            perspective();
            glScalef(3.2f * width / height / COLUMNS, 3.2f / ROWS, 1);
            glTranslatef(i % COLUMNS - COLUMNS / 2.0f, i / COLUMNS - ROWS / 2.0f, 0);
            colour(i / 9.3f);
            memcpy(names, buffers[i], sizeof names);
            kept = objects[i];
            glBindBuffer(GL_ARRAY_BUFFER, name = names[0]);
            hazards[i]();
            CHECK(glGetError() == GL_NO_ERROR, "hazard %d has made an error", i);
            memcpy(buffers[i], names, sizeof names);
            glUseProgram(0);
            glBindVertexArray(0);
            glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 0);
            glDisableClientState(GL_VERTEX_ARRAY);
            glDisableVertexAttribArray(0);
        }
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        if (target) glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        scene_swap(frame);
    }
    return scene_close();
}

#define HAZARDS(...) \
    int main(int argc, char **argv) \
    { \
        static Hazard *const hazards[] = {__VA_ARGS__}; \
        return run_hazards(argc, argv, hazards, sizeof hazards / sizeof *hazards); \
    }
