// Hashes a block member's offset and strides, so that the two ends can compare them.
#include "glapi/runtime/block_members.h"

GLint block_member_placement(GLuint program, GLenum interface, const char *name)
{
    static const GLenum of_uniform[] = {GL_UNIFORM_OFFSET, GL_UNIFORM_ARRAY_STRIDE, GL_UNIFORM_MATRIX_STRIDE};
    static const GLenum of_storage[] = {GL_OFFSET, GL_ARRAY_STRIDE, GL_MATRIX_STRIDE, GL_TOP_LEVEL_ARRAY_STRIDE};
    GLint values[COUNT(of_storage)] = {-1};
    GLuint index = GL_INVALID_INDEX;
    if (interface == GL_BUFFER_VARIABLE) index = gl.GetProgramResourceIndex(program, interface, name);
    else gl.GetUniformIndices(program, 1, &name, &index);
    if (index == GL_INVALID_INDEX) return -1;

    if (interface == GL_BUFFER_VARIABLE)
        gl.GetProgramResourceiv(program, interface, index, COUNT(values), of_storage, COUNT(values), NULL, values);
    else
        for (size_t i = 0; i < COUNT(of_uniform); i++)
            gl.GetActiveUniformsiv(program, 1, &index, of_uniform[i], &values[i]);
    if (values[0] < 0) return -1;
    uint32_t hash = 0x811c9dc5u; // FNV-1a
    for (size_t i = 0; i < COUNT(values); i++) hash = (hash ^ values[i]) * 0x01000193u;
    return hash & INT32_MAX;
}
