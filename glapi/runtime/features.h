// What a context can do, by its version or by an extension. Some drivers give a program exactly the version that it
// asks for, and all later features as extensions, so no other code compares versions.
#pragma once

#include "glapi/runtime/records.h"

// Recordings hold these numbers, so a new one goes last. features.c has the table.
typedef enum {
    HAS_OPENGL,
    HAS_DESKTOP_OPENGL,
    HAS_INDEXED_STRINGS,
    HAS_BUFFER_OBJECTS,
    HAS_BUFFER_RANGES,
    HAS_64_BIT_QUERIES,
    HAS_GENERIC_ATTRIBUTES,
    HAS_TEXTURE_COORDS_LIMIT,
    HAS_INTEGER_ATTRIBUTES,
    HAS_DOUBLE_ATTRIBUTES,
    HAS_VERTEX_ARRAY_OBJECTS,
    HAS_ATTRIBUTE_BINDINGS,
    HAS_DIVISORS,
    HAS_RESTART,
    HAS_FIXED_INDEX_RESTART,
    HAS_FRAMEBUFFERS,
    HAS_FRAMEBUFFER_BLITS,
    HAS_WINDOW_ATTACHMENT_QUERIES,
    HAS_CONVERTING_RESOLVES,
    HAS_READ_BUFFER,
    HAS_SRGB_SWITCH,
    HAS_UNPACK_SUBIMAGES,
    HAS_PACK_SUBIMAGES,
    HAS_UNPACK_IMAGE_LAYERS,
    HAS_COMPRESSED_PIXEL_STORAGE,
    HAS_INDEXED_BLENDING,
    HAS_VIEWPORT_ARRAYS,
    HAS_TRANSFORM_FEEDBACK, // and with it GL_RASTERIZER_DISCARD
    HAS_FEEDBACK_OBJECTS,
    HAS_OUTPUT_LOCATIONS,
    HAS_OUTPUT_INDICES,
    HAS_UNIFORM_BLOCKS,
    HAS_STORAGE_BLOCKS,
    HAS_INTERFACE_QUERIES,
    HAS_SUBROUTINES,
    HAS_GEOMETRY_SHADERS, // nothing asks for it, but it holds its number
    HAS_TESSELLATION,
    HAS_COMPUTE_SHADERS,
    HAS_FENCES,
    HAS_DEBUG_OUTPUT,
    HAS_DIRECT_STATE_ACCESS,
    HAS_TEXTURE_SUBIMAGE_READS,
    HAS_BOUNDED_READS,
    HAS_ES_3_0_SHADERS,
    HAS_ES_3_1_SHADERS,
    HAS_ES_3_2_SHADERS,
    GL_FEATURE_COUNT,
} GlFeature;

typedef uint64_t FeatureSet;

static inline bool features_include(FeatureSet features, GlFeature feature) { return features >> feature & 1; }

// `version` is 10 * major + minor, and `extensions` is a list of words, or NULL.
FeatureSet features_of(Api api, int version, const char *extensions);
FeatureSet features_of_current_context(Api api);
