// usage: damage_diffs ROUNDS < CHUNKS     where each chunk follows its size, a 32-bit word
// Gives the decoders damaged diffs of the chunks, in buffers of exact size. Prints how many they accept and refuse.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/codec/delta.h"

static uint32_t chunk[MAX_CHUNK_WORDS], decoded[MAX_CHUNK_WORDS];
static uint8_t diff[3 * MAX_CHUNK_BYTES];

static uint8_t *damaged_copy(const uint8_t *bytes, uint32_t size)
{
    uint8_t *copy = memcpy(malloc(size), bytes, size);
    for (int count = 1 + rand() % 3; count--;) {
        uint8_t *byte = copy + rand() % size;
        if (rand() % 4 == 0) byte = copy + size - 1 - rand() % MIN(size, 24); // the trailer
        *byte = rand() % 2 ? rand() : *byte + rand() % 5 - 2;
    }
    return copy;
}

static void damage_narrowed(const uint8_t *bytes, uint32_t size)
{
    uint8_t *narrowed = malloc(size + size / 16 + 16), *widened = malloc(size);
    uint32_t stored = glwall_narrow(bytes, size, narrowed);
    assert(glwall_widen(narrowed, stored, widened, size) && !memcmp(widened, bytes, size));
    uint8_t *copy = damaged_copy(narrowed, stored);
    glwall_widen(copy, stored, widened, size);
    free(copy), free(widened), free(narrowed);
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    DeltaHistory *encoder = glwall_delta_open(), *decoder = glwall_delta_open(), *victim = glwall_delta_open();
    struct { uint8_t *bytes; uint32_t size; } diffs[64];
    uint32_t bytes, count = 0, outcomes[2] = {0};
    DeltaSection sections[4 * LANE_COUNT];
    while (count < 64 && fread(&bytes, 4, 1, stdin) && fread(chunk, bytes, 1, stdin)) {
        uint32_t size = sections[glwall_delta_encode(encoder, chunk, bytes / 4, 0, false, true, diff, sections) - 1].end;
        assert(glwall_delta_decode(decoder, diff, size, decoded) == (int32_t)bytes && !memcmp(decoded, chunk, bytes));
        diffs[count].bytes = memcpy(malloc(size), diff, size);
        diffs[count++].size = size;
    }
    // The victim goes on after errors, so its history is arbitrary too. Sound diffs keep it near the real one.
    for (int round = 0; round < atoi(argv[1]); round++) {
        uint32_t pick = rand() % count, size = diffs[pick].size;
        for (uint32_t i = 0; i < pick; i++) glwall_delta_decode(victim, diffs[i].bytes, diffs[i].size, decoded);
        uint8_t *copy = damaged_copy(diffs[pick].bytes, size);
        int32_t result = glwall_delta_decode(victim, copy, size, decoded);
        assert(result >= -1 && result <= MAX_CHUNK_BYTES);
        outcomes[result < 0]++;
        damage_narrowed(copy, 1 + rand() % size);
        free(copy);
    }
    printf("%u %u\n", outcomes[0], outcomes[1]);
    return 0;
}
