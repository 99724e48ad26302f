// Loads the driver's functions, and asks it for its version, its extensions and a buffer's bytes.
#include "glapi/runtime/driver.h"

#include <stdio.h>
#include <string.h>

Driver gl;

#define STAGE(name) {GL_##name##_SHADER, GL_##name##_SUBROUTINE, GL_##name##_SUBROUTINE_UNIFORM}
const ShaderStage shader_stages[STAGE_COUNT] = {
    STAGE(VERTEX), STAGE(TESS_CONTROL), STAGE(TESS_EVALUATION), STAGE(GEOMETRY), STAGE(FRAGMENT), STAGE(COMPUTE),
};

static intptr_t absent(void) { return 0; }

void driver_load(void *(*find)(const char *name))
{
    static const char *const names[] = {DRIVER_NAMES};
    void **entries = (void **)&gl;
    for (size_t i = 0; i < COUNT(names); i++) {
        void *found = find(names[i]);
        entries[i] = found ? found : (void *)absent;
    }
}

int driver_version(void)
{
    const char *text = (const char *)gl.GetString(GL_VERSION);
    int major = 0, minor = 0;
    if (text) sscanf(text + strcspn(text, "0123456789"), "%d.%d", &major, &minor);
    return 10 * major + minor;
}

bool driver_is_es(void)
{
    return !strncmp((const char *)gl.GetString(GL_VERSION) ?: "", "OpenGL ES", strlen("OpenGL ES"));
}

bool word_list_has(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = words; at && length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

bool driver_has_extension(const char *name)
{
    if (driver_version() < 30) return word_list_has((const char *)gl.GetString(GL_EXTENSIONS), name);
    for (GLint i = driver_integer(GL_NUM_EXTENSIONS); i-- > 0;)
        if (!strcmp((const char *)gl.GetStringi(GL_EXTENSIONS, i), name)) return true;
    return false;
}

bool driver_buffer_holds(FeatureSet features, GLenum target, int64_t offset, int64_t bytes)
{
    GLint size = 0, mapped = 0, access = 0;
    gl.GetBufferParameteriv(target, GL_BUFFER_SIZE, &size);
    gl.GetBufferParameteriv(target, GL_BUFFER_MAPPED, &mapped);
    if (mapped && features_include(features, HAS_BUFFER_RANGES))
        gl.GetBufferParameteriv(target, GL_BUFFER_ACCESS_FLAGS, &access);
    return offset >= 0 && bytes >= 0 && offset <= (uint32_t)size - bytes && (!mapped || access & GL_MAP_PERSISTENT_BIT);
}

bool driver_read_buffer(Api api, GLenum target, int64_t offset, int64_t bytes, void *out)
{
    if (api != API_ES) {
        gl.GetBufferSubData(target, offset, bytes, out);
        return true;
    }
    // GLES reads only by mapping, which the buffer itself may not allow.
    bool spare_is_read = target == GL_COPY_WRITE_BUFFER;
    GLenum spare = spare_is_read ? GL_COPY_READ_BUFFER : GL_COPY_WRITE_BUFFER;
    GLuint previous = driver_integer(spare), copy = 0;
    gl.GenBuffers(1, &copy);
    gl.BindBuffer(spare, copy);
    gl.BufferData(spare, bytes, NULL, GL_STREAM_READ);
    gl.CopyBufferSubData(target, spare, offset, 0, bytes);
    const void *mapped = bytes ? gl.MapBufferRange(spare, 0, bytes, GL_MAP_READ_BIT) : NULL;
    if (mapped) memcpy(out, mapped, bytes);
    gl.BindBuffer(spare, previous);
    gl.DeleteBuffers(1, &copy);
    return mapped || !bytes;
}
