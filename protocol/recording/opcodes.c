// The per-record work of recordings: this build's table of commands, and translation from a file's opcodes.
#include "protocol/recording/opcodes.h"
#include "commands.h"
#include "glapi/runtime/client_arrays.h"

#include <stddef.h>

// Recordings hold all this as it is. A change needs a new version, and a conversion of older files.
#define PINNED(condition) _Static_assert(condition, "recordings depend on this; see docs/recordings.md")
PINNED(OP_PART == 1 && OP_DATA == 2 && OP_REF == 3 && OP_RENEW == 4 && OP_FIRST_CALL == 8 && KIND_TEXT == 9);
PINNED(MAX_CHUNK_BYTES == 2 << 20 && CACHE_BYTES == 96 << 20 && CACHE_UNIT == 16);
PINNED(sizeof(Piece) == 8 && offsetof(Piece, keep) == 7 && sizeof(Reference) == 8 && offsetof(Reference, bytes) == 4);
PINNED(sizeof(DrawableFormat) == 16 && offsetof(DrawableFormat, red_bits) == 12 && sizeof(WindowPixels) == 40);
PINNED(sizeof(Draw) == 16 && offsetof(Draw, instances) == 8 && sizeof(DrawRange) == 16 && sizeof(Resource) == 12);
PINNED(API_CORE == 1 && API_ES == 2 && DESTROY_GROUP == 1 && DESTROY_DRAWABLE == 2);
PINNED(SLOT_COLOUR == 2 && SLOT_TEXCOORD == 8 && SLOT_GENERIC == 16 && READ_DOUBLE == 3 && sizeof(ArrayFormat) == 4);

static const struct {
    const char *name;
    uint32_t words;
} commands[OP_COUNT] = {
#define COMMAND(name) [OP_##name] = {#name, WORDS_##name},
#include "command_list.h"
};

const char *glwall_command(uint32_t opcode, uint32_t *words)
{
    if (opcode >= OP_COUNT) return NULL;
    *words = commands[opcode].words;
    return commands[opcode].name;
}

uint32_t glwall_translate(uint32_t *records, uint32_t count, const uint32_t headers[static POSSIBLE_OPCODES])
{
    uint32_t at = 0;
    while (at < count) {
        uint32_t opcode = RECORD_OPCODE(records[at]), words = RECORD_WORDS(records[at]);
        if (words - 1 >= count - at) break;
        if (opcode < OP_PART || opcode > OP_RENEW) {
            if (RECORD_WORDS(headers[opcode]) != words) break;
            records[at] = headers[opcode];
        }
        at += words;
    }
    return at;
}

bool glwall_note_contexts(const uint32_t *records, uint32_t count, uint32_t *versions)
{
    bool rose = false;
    for (const uint32_t *at = records, *end = records + count; at < end && RECORD_WORDS(*at); at += RECORD_WORDS(*at))
        if (*at == RECORD_HEADER(OP_wallCreateContext, WORDS_wallCreateContext) &&
            end - at >= WORDS_wallCreateContext && at[3] < API_COUNT && at[4] > versions[at[3]]) {
            versions[at[3]] = at[4];
            rose = true;
        }
    return rose;
}
