// Describes a frame's calls as steps over the last frame's: some new words, a jump, then a run of copied words.
#include "protocol/codec/delta.h"

enum {
    SHORTEST_RUN = 4,       // worth a step where it needs no jump
    SHORTEST_JUMP_RUN = 10, // worth a jump
    LONGEST_EDIT = 20,      // changed words, such as a matrix, that are no sign of an insertion
    CONFIRMING_RUN = 8,     // equal words after an edit that show the two frames to be still in step
    SHORTEST_SOUGHT = 12,   // changed words, before the index is asked; a run that it finds is extended back
    INDEX_STRIDE = 8,
    KEY_WORDS = 8,
};

typedef struct {
    uint32_t at, source, words;
} Run;

// New words are `changes` if they stand in for as many words of the last frame, and are then sent as differences.
static void put_step(FrameCalls *frames, const uint32_t *fresh, uint32_t count, bool changes, Run run, Lane *lanes)
{
    if (changes) {
        uint32_t *out = lane_put_words(&lanes[LANE_CALL_CHANGES], count);
        const uint32_t *old = frames->previous + frames->cursor;
        for (uint32_t i = 0; i < count; i++) out[i] = zigzag(fresh[i] - old[i]);
    } else {
        memcpy(lane_put_words(&lanes[LANE_CALLS], count), fresh, (size_t)count * 4);
    }
    uint32_t jump = run.source - (frames->cursor + count);
    lane_put_number(&lanes[LANE_CALL_STEPS], count << 2 | changes << 1 | (jump != 0));
    if (jump) lane_put_number(&lanes[LANE_CALL_STEPS], zigzag(jump));
    lane_put_number(&lanes[LANE_CALL_STEPS], run.words);
    frames->cursor = run.source + run.words;
}

static inline uint32_t key_of(const uint32_t *words, unsigned bits)
{
    const WordPair *pairs = (const WordPair *)words;
    uint64_t mixed = (pairs[0] + pairs[2] * 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
    mixed += (pairs[1] + pairs[3] * 0xd6e8feb86659fd93) * 0xc2b2ae3d27d4eb4f;
    return mixed >> (64 - bits);
}

static void index_previous(const FrameCalls *frames, CallIndex *index)
{
    unsigned bits = 8;
    while (bits < CALL_INDEX_BITS && 1u << bits < frames->previous_words / INDEX_STRIDE * 2) bits++;
    index->bits = bits;
    for (uint32_t at = 0; at + KEY_WORDS <= frames->previous_words; at += INDEX_STRIDE)
        index->positions[key_of(frames->previous + at, bits)] = at;
}

static inline uint32_t run_length(const FrameCalls *frames, const uint32_t *calls, uint32_t words, uint32_t at,
                                  uint32_t source)
{
    if (source >= frames->previous_words || calls[at] != frames->previous[source]) return 0;
    return equal_words(calls + at, frames->previous + source, min_u32(words - at, frames->previous_words - source));
}

static Run extended_back(const FrameCalls *frames, const uint32_t *calls, uint32_t start, Run run)
{
    while (run.at > start && run.source > 0 && calls[run.at - 1] == frames->previous[run.source - 1])
        run = (Run){run.at - 1, run.source - 1, run.words + 1};
    return run;
}

// Finds the first run worth copying at or after `start`. It is empty and at the chunk's end if there is none.
static Run next_run(const FrameCalls *frames, CallIndex *index, const uint32_t *calls, uint32_t words, uint32_t start)
{
    const uint32_t shift = frames->cursor - start;
    // While only arguments change, a frame never pays for the index.
    if (!index->bits) {
        for (uint32_t at = start; at <= start + LONGEST_EDIT; at++) {
            if (at == words) return (Run){at, at + shift, 0};
            uint32_t length = run_length(frames, calls, words, at, at + shift);
            if (length >= CONFIRMING_RUN) return (Run){at, at + shift, length};
        }
        index_previous(frames, index);
    }
    // Strides grow over data that matches nothing, and stay odd so that they meet the indexed positions.
    for (uint32_t at = start; at < words; at += 1 + (at - start) / 256 * 2) {
        uint32_t length = run_length(frames, calls, words, at, at + shift);
        if (length >= SHORTEST_RUN) return extended_back(frames, calls, start, (Run){at, at + shift, length});
        if (at < start + SHORTEST_SOUGHT || at + KEY_WORDS > words) continue;
        uint32_t source = index->positions[key_of(calls + at, index->bits)];
        length = run_length(frames, calls, words, at, source);
        if (length < KEY_WORDS) continue;
        Run run = extended_back(frames, calls, start, (Run){at, source, length});
        if (run.words >= SHORTEST_JUMP_RUN) return run;
    }
    return (Run){words, words + shift, 0};
}

// Differences pay where the same calls come with other arguments, which leaves the records' headers equal.
static bool are_changes(const FrameCalls *frames, const uint32_t *fresh, uint32_t count, Run run)
{
    if (!count || run.source != frames->cursor + count || run.source > frames->previous_words) return false;
    if (count <= LONGEST_EDIT) return true;
    const uint32_t *old = frames->previous + frames->cursor;
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++) alike += (fresh[i] ^ old[i]) >> 16 == 0;
    return alike >= count / 4;
}

void delta_encode_calls(FrameCalls *frames, CallIndex *index, uint32_t words, Lane *lanes)
{
    const uint32_t *calls = frames->current + frames->current_words;
    for (uint32_t start = 0; start < words;) {
        Run run = next_run(frames, index, calls, words, start);
        uint32_t count = run.at - start;
        put_step(frames, calls + start, count, are_changes(frames, calls + start, count, run), run, lanes);
        start = run.at + run.words;
    }
}

// A record with an impossible length takes all that is left, so that any words can be coded.
static inline uint32_t record_words(const uint32_t *record, uint32_t left)
{
    uint32_t words = RECORD_WORDS(*record);
    return words && words <= left ? words : left;
}

// ClusterGL's scheme: a call is copied only if it equals the call with the same number in the last frame.
void delta_encode_repeats(FrameCalls *frames, uint32_t words, Lane *lanes)
{
    const uint32_t *calls = frames->current + frames->current_words;
    uint32_t start = 0, source = frames->cursor;
    Run run = {0};
    for (uint32_t at = 0; at < words;) {
        const uint32_t *old = frames->previous + source;
        uint32_t length = record_words(calls + at, words - at), left = frames->previous_words - source;
        uint32_t old_length = left ? record_words(old, left) : 0;
        if (length == old_length && equal_words(calls + at, old, length) == length) {
            if (!run.words) run = (Run){at, source, 0};
            run.words += length;
        } else if (run.words) {
            put_step(frames, calls + start, run.at - start, false, run, lanes);
            start = at;
            run.words = 0;
        }
        at += length;
        source += old_length;
    }
    if (!run.words) run = (Run){words, source, 0};
    if (words) put_step(frames, calls + start, run.at - start, false, run, lanes);
}

static inline bool in_previous(const FrameCalls *frames, uint32_t words)
{
    return (uint64_t)frames->cursor + words <= frames->previous_words;
}

bool delta_decode_calls(FrameCalls *frames, uint32_t words, Lane *lanes)
{
    Lane *steps = &lanes[LANE_CALL_STEPS];
    uint32_t *out = frames->current + frames->current_words;
    while (words) {
        uint32_t step = lane_get_number(steps), count = step >> 2;
        bool changes = step & 2, jumps = step & 1;
        uint32_t jump = jumps ? unzigzag(lane_get_number(steps)) : 0, copied = lane_get_number(steps);
        if (steps->overrun || count > words || copied > words - count) return false;

        const void *fresh = lane_get_words(&lanes[changes ? LANE_CALL_CHANGES : LANE_CALLS], count);
        if (!fresh || (changes && !in_previous(frames, count))) return false;
        if (changes) {
            const uint32_t *old = frames->previous + frames->cursor, *codes = fresh;
            for (uint32_t i = 0; i < count; i++) out[i] = old[i] + unzigzag(codes[i]);
        } else {
            memcpy(out, fresh, (size_t)count * 4);
        }
        frames->cursor += count + jump;

        if (copied) {
            if (!in_previous(frames, copied)) return false;
            memcpy(out + count, frames->previous + frames->cursor, (size_t)copied * 4);
            frames->cursor += copied;
        }
        out += count + copied;
        words -= count + copied;
    }
    return true;
}
