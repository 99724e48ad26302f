// The call stream: a sequence of records made of little-endian 32-bit words. docs/protocol.md describes it.
#ifndef GLWALL_STREAM_H
#define GLWALL_STREAM_H

#include <stdint.h>

// A record's first word holds its opcode and its length in words, that word included.
#define RECORD_HEADER(opcode, words) ((uint32_t)(opcode) | (uint32_t)(words) << 16)
#define RECORD_OPCODE(header) ((header) & 0xffffu)
#define RECORD_WORDS(header) ((header) >> 16)
#define WORDS(bytes) (((bytes) + 3) / 4)

enum {
    MAX_CHUNK_BYTES = 2 << 20,   // whole records that travel together; a frame always ends a chunk
    MAX_PIECE_BYTES = 192 << 10, // payload of one OP_PART or OP_DATA
};

// An array travels ahead of the call that takes it: any number of OP_PART then one OP_DATA, or one reference.
enum {
    OP_PART = 1,       // Piece, then its bytes, padded with zeros
    OP_DATA,           // the same, and ends the array
    OP_REF,            // Reference to an array in the cache
    OP_RENEW,          // the same, and stores the array again as the cache's newest
    OP_FIRST_CALL = 8, // every opcode from here on is opaque to the protocol
};

// What an array holds. Only a hint, which lets like data be compressed together.
enum {
    KIND_PLAIN,
    KIND_INDEX,
    KIND_POSITION,
    KIND_NORMAL,
    KIND_COLOUR,
    KIND_TEXCOORD,
    KIND_ATTRIBUTE,
    KIND_PIXELS,
    KIND_BUFFER,
    KIND_TEXT,
    KIND_COUNT
};

typedef struct {
    uint32_t bytes; // in this record
    uint8_t kind;
    uint8_t element;   // bytes in one vertex, index or pixel; 0 if unknown
    uint8_t component; // bytes in one number of an element; 0 if unknown
    uint8_t keep;      // on OP_DATA: the array enters the cache
} Piece;

typedef struct {
    uint32_t position; // in the cache, in units of CACHE_UNIT
    uint32_t bytes;
} Reference;

// The cache is a circular arena. The sender alone decides what enters it, and so what is overwritten.
enum { CACHE_BYTES = 96 << 20, CACHE_UNIT = 16, CACHE_SMALLEST = 48, CACHE_LARGEST = CACHE_BYTES / 4 };

// Returns where the next array goes and advances `head`, which counts units since the stream began.
static inline uint64_t cache_place(uint64_t *head, uint32_t bytes)
{
    const uint64_t lap = CACHE_BYTES / CACHE_UNIT, units = (bytes + CACHE_UNIT - 1) / CACHE_UNIT;
    if (*head % lap + units > lap) *head += lap - *head % lap;
    *head += units;
    return *head - units;
}

#endif
