// An input is a run of parts, each after a 16-bit length and a byte of flags. A part is a diff, narrowed bytes, or a
// chunk that is encoded first; while there have been only chunks, each must decode to itself.
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "protocol/codec/diff/delta.c" // for DeltaHistory: under AddressSanitizer, a new one for each input takes too long

enum { IS_CHUNK = 1, ENDS_FRAME = 2, REPEATS_ONLY = 4, IS_NARROWED = 8, PART_HEAD = 3 };

typedef struct {
    DeltaHistory *history;
    uint32_t *frames[PROCESS_SLOTS + WINDOW_SLOTS]; // allocations of their own, so that their ends are guarded
} End;

static DeltaHistory *fresh(End *end)
{
    if (!end->history) {
        end->history = glwall_delta_open();
        madvise(end->history, sizeof(DeltaHistory), MADV_NOHUGEPAGE);
        for (size_t i = 0; i < COUNT(end->frames); i++) end->frames[i] = calloc(1, sizeof end->history->frame_words[i]);
    }
    madvise(end->history, sizeof(DeltaHistory), MADV_DONTNEED);
    start_history(end->history);
    for (int i = 0; i < PROCESS_SLOTS; i++) end->history->processes[i].calls = end->frames[i];
    for (int i = 0; i < WINDOW_SLOTS; i++) end->history->windows[i].calls = end->frames[PROCESS_SLOTS + i];
    return end->history;
}

static void try_narrowing(const uint8_t *part, uint32_t size)
{
    uint8_t *narrowed = malloc(size + size / 16 + 16), *widened = malloc(size);
    assert(glwall_widen(narrowed, glwall_narrow(part, size, narrowed), widened, size) && !memcmp(widened, part, size));
    free(narrowed), free(widened);
    uint32_t claim = size ? 1 + 5 * part[size - 1] : 1;
    glwall_widen(part, size ? size - 1 : 0, widened = malloc(claim), claim);
    free(widened);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static End ends[2];
    static uint32_t chunk[MAX_CHUNK_WORDS];
    static uint8_t diff[MAX_DIFF_BYTES];
    DeltaHistory *encoder = fresh(&ends[0]), *decoder = fresh(&ends[1]);
    bool in_step = true, refused = false;
    for (size_t at = 0, bytes; !refused && at + PART_HEAD <= size; at += PART_HEAD + bytes) {
        bytes = min_u32(data[at] | data[at + 1] << 8, size - at - PART_HEAD);
        uint8_t flags = data[at + 2], *part = memcpy(malloc(bytes), data + at + PART_HEAD, bytes);
        if (flags & IS_NARROWED) {
            try_narrowing(part, bytes);
        } else if (flags & IS_CHUNK) {
            const uint64_t origin = (uint64_t)(flags >> 4) % 5 << 32 | flags >> 4;
            DeltaSection sections[MAX_SECTIONS];
            uint32_t count = glwall_delta_encode(encoder, (uint32_t *)part, bytes / 4, origin, flags & REPEATS_ONLY,
                                                 flags & ENDS_FRAME, diff, sections);
            int32_t decoded = glwall_delta_decode(decoder, diff, sections[count - 1].end, chunk);
            assert(!in_step || (decoded == bytes / 4 * 4 && !memcmp(chunk, part, decoded)));
            refused = decoded < 0;
        } else {
            int32_t decoded = glwall_delta_decode(decoder, part, bytes, chunk);
            assert(decoded >= -1 && decoded <= MAX_CHUNK_BYTES);
            in_step = false, refused = decoded < 0;
        }
        free(part);
    }
    return 0;
}
