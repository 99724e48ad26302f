// Changes whole records of an input to records.c. Changing bytes blindly mostly spoils a length, and ends the stream.
#include "tests/fuzz/lengths.h"

#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

enum { LONGEST_NEW_ARRAY = 256, ARRAY_HEAD = 1 + WORDS(sizeof(Piece)) };

typedef struct {
    uint32_t *words;
    size_t count, room;
} Stream;

static unsigned chance;
static size_t below(size_t limit) { return rand_r(&chance) % limit; }

static size_t length_at(Stream stream, size_t at)
{
    return at < stream.count ? MIN(stream.count - at, MAX(1, RECORD_WORDS(stream.words[at]))) : 0;
}

// Where a record starts, or the stream's end.
static size_t any_record(Stream stream)
{
    size_t chosen = stream.count, seen = 1;
    for (size_t at = 1; at < stream.count; at += length_at(stream, at))
        if (!below(++seen)) chosen = at;
    return chosen;
}

static uint32_t any_word(Stream stream)
{
    static const uint32_t edges[] = {-1, INT32_MAX, INT32_MIN, 1 << 30, 1 << 16, 1 << 15, 0x7f800000, 0x7fc00000};
    switch (below(4)) {
    case 0: return edges[below(COUNT(edges))];
    case 1: return stream.words[below(stream.count)]; // often an enum or a name that is in use
    default: return below(1 << below(6));
    }
}

static void replace(Stream *stream, size_t at, size_t old, const uint32_t *words, size_t count)
{
    if (stream->count - old + count > stream->room) return;
    memmove(stream->words + at + count, stream->words + at + old, 4 * (stream->count - at - old));
    memcpy(stream->words + at, words, 4 * count);
    stream->count += count - old;
}

static void insert_call(Stream *stream, size_t at)
{
    uint32_t opcode = OP_FIRST_CALL + below(below(4) ? OP_COUNT - OP_FIRST_CALL : 32); // the stream's own come first
    uint32_t count = record_words[opcode], record[count];
    record[0] = RECORD_HEADER(opcode, count);
    for (uint32_t i = 1; i < count; i++) record[i] = any_word(*stream);
    replace(stream, at, 0, record, count);
    for (size_t arrays = below(2) ? 0 : 1 + below(2); arrays--;) {
        uint32_t bytes = below(2) ? 4 << below(5) : below(LONGEST_NEW_ARRAY);
        uint32_t array[ARRAY_HEAD + LONGEST_NEW_ARRAY / 4] = {RECORD_HEADER(OP_DATA, ARRAY_HEAD + WORDS(bytes)), bytes};
        for (uint32_t i = 0; i < WORDS(bytes); i++) array[ARRAY_HEAD + i] = any_word(*stream);
        replace(stream, at, 0, array, ARRAY_HEAD + WORDS(bytes));
    }
}

static void change_array(Stream *stream, size_t at, size_t length)
{
    uint32_t *array = memcpy(calloc(1, 4 * length + LONGEST_NEW_ARRAY), stream->words + at, 4 * length);
    size_t bytes = 4 * (length - ARRAY_HEAD);
    array[1] = LLVMFuzzerMutate((uint8_t *)(array + ARRAY_HEAD), MIN(array[1], bytes), bytes + LONGEST_NEW_ARRAY);
    array[0] = RECORD_HEADER(OP_DATA, ARRAY_HEAD + WORDS(array[1]));
    replace(stream, at, length, array, ARRAY_HEAD + WORDS(array[1]));
    free(array);
}

// Copies a few records in a row, so that arrays tend to stay with their call.
static void insert_run(Stream *stream, Stream from)
{
    size_t start = any_record(from), end = start;
    for (size_t records = 1 + below(1 << below(6)); records--;) end += length_at(from, end);
    uint32_t *run = memcpy(malloc(4 * (end - start)), from.words + start, 4 * (end - start));
    replace(stream, any_record(*stream), 0, run, end - start);
    free(run);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    chance = seed;
    if (size < 4 || !below(20)) return LLVMFuzzerMutate(data, size, room);
    Stream stream = {(uint32_t *)data, size / 4, room / 4};
    size_t at = any_record(stream), length = length_at(stream, at), how = below(12);
    if (how == 0) stream.words[0] = below(1 << 7);
    else if (how == 1) replace(&stream, at, length, stream.words, 0);
    else if (how == 2) insert_run(&stream, stream);
    else if (how <= 5 || length < 2) insert_call(&stream, at);
    else if (how <= 8) stream.words[at + 1 + below(length - 1)] = any_word(stream);
    else if (RECORD_OPCODE(stream.words[at]) == OP_DATA && length >= ARRAY_HEAD) change_array(&stream, at, length);
    else LLVMFuzzerMutate((uint8_t *)(stream.words + at + 1), 4 * (length - 1), 4 * (length - 1));
    return 4 * stream.count;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second, size_t second_size,
                                 uint8_t *out, size_t room, unsigned seed)
{
    chance = seed;
    Stream stream = {memcpy(out, first, MIN(first_size, room)), MIN(first_size, room) / 4, room / 4};
    insert_run(&stream, (Stream){(uint32_t *)second, second_size / 4});
    return 4 * stream.count;
}
