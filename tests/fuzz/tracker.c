// Takes an input like that of records.c through the C that reads and analyses a recording's chunks.
#include "analysis/api.h"
#include "glapi/runtime/client_arrays.h"
#include "protocol/recording/opcodes.h"
#include "tests/fuzz/lengths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 1 << 16 }; // a multiple of every page size

// Under AddressSanitizer a new cache for each input takes too long, so the linker sends calloc and free here.
static void *cache;
void *__real_calloc(size_t count, size_t bytes);
void __real_free(void *memory);

void *__wrap_calloc(size_t count, size_t bytes)
{
    static size_t cache_bytes;
    if (bytes < CACHE_BYTES || (cache && bytes != cache_bytes)) return __real_calloc(count, bytes);
    if (!cache) cache = aligned_alloc(PAGE_BYTES, cache_bytes = bytes);
    madvise(cache, bytes, MADV_DONTNEED);
    return cache;
}

void __wrap_free(void *memory)
{
    if (memory != cache) __real_free(memory);
}

// In place of the front end, which is Python: the text's first word is taken for a sampler.
static int32_t find_samplers(const void *text, size_t bytes, SamplerDeclaration *found)
{
    *found = (SamplerDeclaration){.target = GL_TEXTURE_2D, .binding = bytes % 4};
    for (size_t i = 0; i < MIN(bytes, LONGEST_SAMPLER_NAME - 1) && ((const char *)text)[i] > ' '; i++)
        found->name[i] = ((const char *)text)[i];
    return bytes % 8 ? 1 : SAMPLERS_UNKNOWN;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t headers[1 << 16];
    if (!headers[OP_FIRST_CALL])
        for (int opcode = OP_FIRST_CALL; opcode < OP_COUNT; opcode++)
            headers[opcode] = RECORD_HEADER(opcode, record_words[opcode]);
    if (size < 4) return 0;
    uint32_t count = size / 4 - 1, *chunk = memcpy(malloc(4 * count), data + 4, 4 * count);
    glwall_note_contexts(chunk, count, (uint32_t[API_COUNT]){0});
    uint32_t good = glwall_translate(chunk, count, headers);
    Analyser *analyser = glwall_analyser(find_samplers);
    // The second time, the records meet the objects and the cache that the first made.
    if (!glwall_analyse(analyser, 0, chunk, 4 * good, true)) glwall_analyse(analyser, 0, chunk, 4 * good, data[0] & 1);
    glwall_free_analyser(analyser);
    free(chunk);
    return 0;
}
