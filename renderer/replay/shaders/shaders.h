// Makes shaders see the program's window, tells what they do, and binds variants of them. The front end in glsl/ reads
// and rewrites their text.
#pragma once

#include "renderer/replay/core/core.h"

#pragma GCC visibility push(hidden)

// hooks.c
void shaders_attach(View *view);

// facts.c. All is about the coming draw, over all its stages. A program is studied when it is first asked about, and
// after that these are cheap.
typedef struct {
    uint64_t key;         // hash of the sources: the same on every node, and for a late joiner. 0 for fixed function
    const char *unknown;  // NULL, or why it must not be drawn at another resolution, such as "a SPIR-V shader"
    bool has_effects;     // image or buffer stores, or atomics, in any stage
    bool fetches_colours; // reads the framebuffer
    bool counts_pixels;   // gl_FragCoord, derivatives, texel fetches, offsets, gathers or sizes
    bool sets_point_size;
    bool has_fragment_shader;
} ShaderFacts;
const ShaderFacts *shaders_facts(void); // never NULL

// These look at the letters of the sources first, so they cost most programs no study at all.
bool shaders_have_effects(void);
bool shaders_fetch_colours(void);
bool shaders_are_placed(void); // false if gl_FragCoord or the viewport's stretch could not be rewritten

typedef struct {
    GLenum target;        // GL_TEXTURE_2D ...
    int unit;             // as the uniform or layout(binding) says now
    bool may_read_detail; // the fragment stage reads it, and each read can be redirected; else it reads the base
    bool fetches;         // some read is a texelFetch
} ShaderSampler;
int shaders_samplers(const ShaderSampler **samplers); // the active ones; each element of an array counts

// Of a linked program: answers for each of the uniforms, and returns POSITION_ bits.
int shaders_trace_position(const Program *program, ShaderUniform *uniforms, int count);
ShaderQuestion shaders_find_spaces(const Program *program, ShaderUniform *uniforms, int count); // with its answer
ShaderQuestion shaders_prove_placement(const Program *program);                                 // the same
bool shaders_is_compute(const Program *program);

// variants.c
// A sampler whose texture (the *base*, still bound at the program's unit, untouched) also has a *detail* image: a
// texture of the same target and format with one level, which holds part of level 0 at a higher resolution.
typedef struct {
    int index;                 // in shaders_samplers()
    int unit;                  // where upscale/ has bound the detail, with the base's filters
    float scale[2], offset[2]; // detail texel position = base texel position * scale + offset
    // x0, y0, x1, y1 in base texels: reads inside take the detail, the others the base. A side on the image's edge is
    // given as +-1e9 if the wrap mode clamps, so that reads past it are clamped into the detail.
    float bounds[4];
    float size[2], detail_size[2];
    // texelFetch(p) reads the detail at base position  p + 0.5 + (fract(xy * rate + phase) - 0.5) * spread,
    // where xy is the program's gl_FragCoord.xy (lower-left origin, pixel centres at .5). Fetches read the base if
    // !fetches.
    float rate[2], phase[2], spread[2];
    bool fetches;
    bool is_mipmapped; // then the detail serves only reads that the program would take from level 0
} DetailRead;

// Each of these binds a variant of the current program with the program's present uniform values, block bindings and
// subroutines. A variant is linked when first wanted and kept. false: it cannot be had, and the original is still
// bound. The shaders' before_draw hook runs AFTER these, and sets the injected uniforms of whatever is bound, from
// context->target.
bool shaders_use_detail(const DetailRead *reads, int count);
// Writes to colour output 0 (RGBA8) where sampler `index` was read: x in red (high byte) and green, y in blue and
// alpha, each as 1 + round(65534 * clamp((position / base size + 0.5) / 2, 0, 1)); zeros if it was not read. Of several
// reads, the one nearest to the fragment's own place, as a fraction of its target (program's gl_FragCoord.xy /
// context->target.program_size). A texelFetch(p) counts as position p + 0.5. A fragment that the shader would discard
// after reading still writes.
bool shaders_use_probe(int index, const float base_size[2]);
// The same for fixed-function fragments (with fixed-function vertices or the program's vertex shader):
// gl_TexCoord[unit].xy / w.
bool shaders_use_fixed_probe(int unit, GLenum target, const float base_size[2]);
void shaders_use_original(void);
// Until called again with 0: the last vertex stage culls each point whose gl_PointSize (the program's value) is at most
// `size`. upscale/ draws so under an occlusion query to learn whether a sprite passes the driver's limit at the wall's
// scale.
void shaders_keep_points_over(float size);

// uniform_values.c. The decoder reports each glUniform of a program that has `kept_uniforms`, by our location.
typedef enum {
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_INT,
    NUMBER_UINT,
    NUMBER_INT64,
    NUMBER_UINT64,
    NUMBER_BOOL
} UniformNumber;
typedef struct {
    uint8_t number, columns, rows; // a vector is one column
} UniformShape;
void uniform_values_note(Program *program, GLint location, GLsizei count, bool transposes, UniformShape shape,
                         const void *numbers);
// Of a linked program, by our location or index. After the first call the driver is not asked.
void uniform_values_read_floats(Program *program, GLint location, int element, GLfloat *out); // counted from there
const GLfloat *uniform_values_matrix(Program *program, GLint location); // a mat4's, until the next link; else NULL
GLuint uniform_values_block_binding(Program *program, GLuint index);
// The driver gets these numbers in place of the program's, in the variant if one is bound. NULL puts those back.
void uniform_values_substitute(Program *program, GLint location, int element, const GLfloat *numbers);

#pragma GCC visibility pop
