// The linker sends replay's dlopen and dlsym here, in place of libEGL.
#include "tests/fuzz/stand_in.h"

#include <assert.h>
#include <sanitizer/asan_interface.h>

enum { BUFFER_BYTES = 4096, LONGEST_SIDE = 4096, MOST_DEEPEST_CALLS = 16 };

static struct {
    GLuint last_name, attached, attached_kind, shaders[2];
    int deepest_calls;
    struct {
        GLenum name;
        GLint value;
    } values[1024];
} state;

static GLint *value_of(GLenum name)
{
    __auto_type slot = &state.values[name % 1021];
    if (slot->name != name) slot->name = name, slot->value = 0;
    return &slot->value;
}

// AddressSanitizer reports the access, if there is a byte that it forbids.
void driver_reads(const void *data, int64_t bytes)
{
    if (bytes <= 0) return;
    const volatile char *start = data, *forbidden = __asan_region_is_poisoned((void *)data, bytes);
    (void)start[0], (void)start[bytes - 1];
    if (forbidden) (void)*forbidden;
}

void make_names(GLsizei count, GLuint *names)
{
    for (GLsizei i = 0; i < count; i++) names[i] = ++state.last_name;
}

static intptr_t nothing(void) { return 0; }
static intptr_t success(void) { return 1; }
static uintptr_t new_name(void) { return ++state.last_name; }
static const char *get_string(GLenum name) { return name == GL_VERSION ? "4.6" : ""; }

static void get_integers(GLenum name, GLint *values)
{
    switch (name) {
    case GL_MAX_VIEWPORT_DIMS: values[1] = LONGEST_SIDE; // fall through
    case GL_MAX_RENDERBUFFER_SIZE:
    case GL_MAX_TEXTURE_SIZE: values[0] = LONGEST_SIDE; break;
    case GL_VIEWPORT_BOUNDS_RANGE: values[0] = -2 * LONGEST_SIDE, values[1] = 2 * LONGEST_SIDE - 1; break;
    case GL_MAX_SAMPLES:
    case GL_MAX_DRAW_BUFFERS:
    case GL_MAX_COLOR_ATTACHMENTS:
    case GL_MAX_TEXTURE_COORDS: values[0] = 8; break;
    case GL_MAX_VIEWPORTS:
    case GL_MAX_VERTEX_ATTRIBS:
    case GL_MAX_MODELVIEW_STACK_DEPTH:
    case GL_MAX_PROJECTION_STACK_DEPTH:
    case GL_MAX_UNIFORM_BUFFER_BINDINGS:
    case GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT:
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: values[0] = 16; break;
    case GL_MAX_LIST_NESTING: // replay asks at the limit, which a list that calls itself twice meets 2^64 times
        if (++state.deepest_calls > MOST_DEEPEST_CALLS) core_reject("the lists would run for ever");
        break;
    case GL_CLIENT_ACTIVE_TEXTURE:
    case GL_ACTIVE_TEXTURE: values[0] = GL_TEXTURE0; break;
    default: values[0] = *value_of(name);
    }
}

static void get_floats(GLenum name, GLfloat *values)
{
    int count = name == GL_TEXTURE_MATRIX ? 16 : name == GL_CURRENT_RASTER_POSITION ? 4 : 1;
    for (int i = 0; i < count; i++) values[i] = i % 5 == 0;
    if (name == GL_ALIASED_LINE_WIDTH_RANGE || name == GL_ALIASED_POINT_SIZE_RANGE) values[1] = 255;
}

static void get_parameter(GLuint object, GLenum name, GLint *value)
{
    *value = name == GL_BUFFER_SIZE     ? BUFFER_BYTES
             : name == GL_BUFFER_MAPPED ? 0
             : name == GL_SHADER_TYPE   ? shader_stages[object % STAGE_COUNT].type
                                        : 1;
}

static void get_attachment(GLenum target, GLenum point, GLenum name, GLint *value)
{
    bool is_attached = point == GL_COLOR_ATTACHMENT0 || point == GL_DEPTH_ATTACHMENT;
    *value = !is_attached                                    ? 0
             : name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE ? state.attached_kind
             : name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME ? state.attached
                                                             : 0;
}

static void attach_texture(GLenum target, GLenum point, GLenum kind, GLuint name)
{
    state.attached = name, state.attached_kind = kind == GL_RENDERBUFFER ? kind : GL_TEXTURE;
}

static void bind(GLenum target, GLuint name)
{
    static const GLenum bindings[][2] = {
        {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
        {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING},
        {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
        {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
        {GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING},
        {GL_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER_BINDING},
        {GL_FRAMEBUFFER, GL_READ_FRAMEBUFFER_BINDING},
        {GL_DRAW_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER_BINDING},
        {GL_READ_FRAMEBUFFER, GL_READ_FRAMEBUFFER_BINDING},
    };
    for (size_t i = 0; i < COUNT(bindings); i++)
        if (bindings[i][0] == target) *value_of(bindings[i][1]) = name;
}

static void enable(GLenum name) { *value_of(name) = 1; }
static void disable(GLenum name) { *value_of(name) = 0; }
static GLboolean is_enabled(GLenum name) { return *value_of(name); }
static void attach_shader(GLuint program, GLuint shader) { state.shaders[shader % 2] = shader; }
static GLint locate(GLuint program, const char *name) { return (int)(strlen(name) % 8) - 1; }
static void bind_location(GLuint program, GLuint location, const char *name) { driver_reads(name, strlen(name)); }

// Any uniform that has no location is a matrix in the first block.
static void get_indices(GLuint program, GLsizei count, const char *const *names, GLuint *indices) { *indices = 0; }

static void get_member(GLuint program, GLsizei count, const GLuint *indices, GLenum name, GLint *value)
{
    *value = name == GL_UNIFORM_TYPE ? GL_FLOAT_MAT4 : name == GL_UNIFORM_MATRIX_STRIDE ? sizeof(GLfloat[4]) : 0;
}

static void get_shaders(GLuint program, GLsizei room, GLsizei *count, GLuint *shaders)
{
    *count = COUNT(state.shaders);
    memcpy(shaders, state.shaders, sizeof state.shaders);
}

static void shader_source(GLuint shader, GLsizei count, const char *const *texts, const GLint *lengths)
{
    for (GLsizei i = 0; i < count; i++) driver_reads(texts[i], lengths ? lengths[i] : strlen(texts[i]));
}

static void read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type, void *out)
{
    memset(out, 0, MAX(0, image_bytes(width, height, 1, format, type)));
}

static void get_buffer(GLenum target, GLintptr offset, GLsizeiptr bytes, void *out) { memset(out, 1, bytes); }

static void draw_elements(GLenum mode, GLsizei count, GLenum type, const void *indices)
{
    if (!CLIENT->element_buffer) driver_reads(indices, bytes_of(count, type_bytes(type)));
}

static void draw_range_elements(GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type, const void *indices)
{
    draw_elements(mode, count, type, indices);
}

static void multi_draw_elements(GLenum mode, const GLsizei *counts, GLenum type, const void **starts, GLsizei draws)
{
    for (GLsizei i = 0; i < draws; i++) draw_elements(mode, counts[i], type, starts[i]);
}

static void *find(const char *name)
{
    static const Entry own[] = {
        {"eglGetPlatformDisplayEXT", success},
        {"eglInitialize", success},
        {"eglMakeCurrent", success},
        {"eglCreateContext", new_name},
        {"glCreateProgram", new_name},
        {"glCreateShader", new_name},
        {"glGenLists", new_name},
        {"glGenQueries", make_names},
        {"glGetString", get_string},
        {"glGetIntegerv", get_integers},
        {"glGetFloatv", get_floats},
        {"glGetProgramiv", get_parameter},
        {"glGetShaderiv", get_parameter},
        {"glGetBufferParameteriv", get_parameter},
        {"glGetFramebufferAttachmentParameteriv", get_attachment},
        {"glFramebufferTexture2D", attach_texture},
        {"glFramebufferRenderbuffer", attach_texture},
        {"glBindBuffer", bind},
        {"glBindTexture", bind},
        {"glBindRenderbuffer", bind},
        {"glBindFramebuffer", bind},
        {"glEnable", enable},
        {"glDisable", disable},
        {"glIsEnabled", is_enabled},
        {"glAttachShader", attach_shader},
        {"glGetAttachedShaders", get_shaders},
        {"glGetUniformLocation", locate},
        {"glGetUniformBlockIndex", locate},
        {"glGetUniformIndices", get_indices},
        {"glGetActiveUniformsiv", get_member},
        {"glBindAttribLocation", bind_location},
        {"glBindFragDataLocation", bind_location},
        {"glShaderSource", shader_source},
        {"glReadPixels", read_pixels},
        {"glGetBufferSubData", get_buffer},
        {"glDrawElements", draw_elements},
        {"glDrawElementsBaseVertex", draw_elements},
        {"glDrawElementsInstanced", draw_elements},
        {"glDrawElementsInstancedBaseVertex", draw_elements},
        {"glDrawElementsInstancedBaseVertexBaseInstance", draw_elements},
        {"glDrawRangeElements", draw_range_elements},
        {"glMultiDrawElements", multi_draw_elements},
        {"glMultiDrawElementsBaseVertex", multi_draw_elements},
        {0},
    };
    const Entry *tables[] = {own, readers};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const Entry *entry = tables[i]; entry->name; entry++)
            if (!strcmp(entry->name, name)) return entry->function;
    return nothing;
}

void *__wrap_dlopen(const char *file, int flags) { return &state; }

void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name) { return library == &state ? find : __real_dlsym(library, name); }

void reset_driver(void)
{
    static bool is_open;
    if (!is_open) assert(!glwall_open(NULL, NULL, 0));
    is_open = true;
    memset(&state, 0, sizeof state);
    state.last_name = 100; // past those that glwall_open took
}
