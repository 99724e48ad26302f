// The interface of the frame diff, the bit packer and the pixel codec. docs/compression.md describes the first.
#pragma once

#include "glapi/runtime/gl_types.h"
#include "protocol/stream/stream.h"

enum { MAX_DIFF_BYTES = 2 * MAX_CHUNK_BYTES + 256, MAX_SECTIONS = 68 };

// What one end of a stream remembers of earlier chunks.
typedef struct DeltaHistory DeltaHistory;

// A stretch of a diff that holds like data. `kind` is the same for the same plane of the same lane.
typedef struct {
    uint32_t kind, end;
} DeltaSection;

EXPORT DeltaHistory *glwall_delta_open(void); // NULL without memory
EXPORT void glwall_delta_close(DeltaHistory *history);
// Writes at most MAX_DIFF_BYTES to `diff`, and returns how many sections they make. The last one ends the diff.
// `origin` is the process's number << 32, plus the number of the window that the chunk presents, if it ends a frame.
// Any thread may encode or decode, but only one at a time for each history.
EXPORT uint32_t glwall_delta_encode(DeltaHistory *history, const uint32_t *chunk, uint32_t words, uint64_t origin,
                                    bool repeats_only, bool ends_frame, uint8_t *diff, DeltaSection *sections);
// Writes at most MAX_CHUNK_BYTES to `chunk` and returns how many, or -1 if the diff is corrupt.
EXPORT int32_t glwall_delta_decode(DeltaHistory *history, const uint8_t *diff, uint32_t bytes, uint32_t *chunk);

// `out` has room for `size` + `size` / 16 + 16 bytes. Returns how many it holds.
EXPORT uint32_t glwall_narrow(const uint8_t *in, uint32_t size, uint8_t *out);
// Fills `out` with `size` bytes. Returns false if `in` does not hold exactly that many.
EXPORT bool glwall_widen(const uint8_t *in, uint32_t stored, uint8_t *out, uint32_t size);
// The same, as a processor with no special instructions does it.
EXPORT uint32_t glwall_narrow_portably(const uint8_t *in, uint32_t size, uint8_t *out);
EXPORT bool glwall_widen_portably(const uint8_t *in, uint32_t stored, uint8_t *out, uint32_t size);

enum { FAR_DEPTH = UINT32_MAX };

// What becomes of a pixel that arrives.
enum {
    MERGE_COPY,
    MERGE_NEARER,
    MERGE_NEARER_OR_EQUAL, // but never at the far plane, where nothing was drawn
    MERGE_OVER,            // colours are premultiplied by their alpha
};

typedef struct {
    uint32_t *colour, *depth; // the latter may be NULL
    uint32_t width, height, stride;
} Pixels;

// `out` has room for 4.25 bytes a pixel and layer, and 64 a row. Returns how many it holds, or 0 without memory.
EXPORT size_t glwall_pack_pixels(const Pixels *pixels, bool trims, uint8_t *out);
// `target` is as large as what was packed. Returns false if the bytes are corrupt, or lack what the operation needs.
EXPORT bool glwall_merge_pixels(const uint8_t *packed, size_t bytes, bool has_depth, unsigned operation,
                                const Pixels *target);
