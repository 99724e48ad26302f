// What replay asks the shader front end, which is the Python in glsl/. Part of api.h.
#pragma once

#include "glapi/runtime/gl_types.h"

typedef enum {
    ASK_REWRITE,     // the texts to compile; those of a variant if a uniform has a wish
    ASK_FIXED_PROBE, // the same, and the last is to be a probe of fixed-function texturing
    ASK_FACTS,       // FACT_ bits, and USE_ bits for each of the uniforms, which are samplers
    ASK_POSITION,    // POSITION_ bits, and ROLE_ bits for each uniform
    ASK_SPACES,      // SPACES_ bits, and for each uniform PART_ bits and its spaces
    ASK_PLACEMENT,   // PLACEMENT_ bits, and in `outputs` what glsl/placement.py has proved, if anything
} QuestionKind;

enum { REWRITE_FRAG_COORD = 1, REWRITE_SCALE = 2, REWRITE_VIEWPORT = 4, REWRITE_CLIP_TRANSFORM = 8 };
enum { WISH_DETAIL = 1, WISH_FETCHES = 2, WISH_MIPMAPS = 4, WISH_WHOLE = 8, WISH_PROBE = 16 };
enum { FACT_HAS_EFFECTS = 1, FACT_FETCHES_COLOURS = 2, FACT_COUNTS_PIXELS = 4, FACT_SETS_POINT_SIZE = 16 };
enum { USE_MAY_READ_DETAIL = 1, USE_FETCHES = 2 };
enum { POSITION_USES_STACK = 1, POSITION_PINS_DEPTH = 2 };
enum { PLACEMENT_IS_FIXED = 1, PLACEMENT_NUMBERS_PRIMITIVES = 2 };
enum { ROLE_PLACES = 1, ROLE_LEFT_FACTOR = 2, ROLE_RIGHT_FACTOR = 4 };
enum { MOST_TRACED_ELEMENTS = 256, MOST_FRAGMENT_OUTPUTS = 8 };

// glsl/spaces.py says what these mean.
enum { SPACES_MAKE_RAYS = 1, SPACES_LINEARISE_DEPTH = 2 };
enum {
    PART_USED = 1,
    PART_LEFT_FACTOR = 2,
    PART_RIGHT_FACTOR = 4,
    PART_PICKED = 8,
    PART_POINT = 16,
    PART_OFFSET = 32,
    PART_PLANE = 64
};
enum {
    SPACE_IS_READ = 1,
    SPACE_FROM_ORIGIN = 2,
    SPACE_BY_AXES = 4,
    SPACE_HAS_FIXED_DIRECTION = 8,
    SPACE_IS_FOREIGN = 16,
    SPACE_IS_NORMALISED = 32,
    SPACE_HAS_LIGHTS = 64,
    SPACE_HAS_CLIP_PLANES = 128
};

typedef struct {
    const void *source;
    int64_t length;
    int32_t stage;
    const char *rewritten; // in the answer: NULL if the source will do
} ShaderText;

typedef struct {
    const char *name, *type; // the second as GLSL spells it, where the question needs it
    int32_t size, wish;

    // The answer.
    int32_t found;
    bool placing[MOST_TRACED_ELEMENTS]; // the elements that gl_Position depends on
    int32_t spaces[3], uses[3]; // of its rows, its columns and its picked elements: numbers from 1, and SPACE_ bits
} ShaderUniform;

// The texts of an answer last until the next question.
typedef struct {
    int32_t kind, api;
    bool is_es;
    int32_t parts; // REWRITE_ bits
    int32_t unit;  // for ASK_FIXED_PROBE
    ShaderText *shaders;
    ShaderUniform *uniforms;
    int32_t shader_count, uniform_count;

    // The answer.
    bool is_answered;
    int32_t found;
    const char *problem; // what the front end could not follow, or NULL
    const char *outputs; // of a variant: the names of its fragment outputs, with spaces between. For ASK_SPACES each
                         // has `=` and its space
} ShaderQuestion;

typedef void ShaderCallback(ShaderQuestion *question);

// For use in that callback: whether the driver takes the text, in the context that the question is about.
EXPORT bool glwall_compiles(int32_t stage, const char *text);
