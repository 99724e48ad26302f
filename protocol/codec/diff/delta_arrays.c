// Describes a new array as runs copied from earlier arrays, with predicted numbers between them.
#include <limits.h>

#include "protocol/codec/motion/motion.h"

enum {
    SHORTEST_RUN = 8,
    KEY_WORDS = 4,
    ANCHOR_RARITY = 64, // one element in this many, chosen by its content, is indexed and looked up
    // In a large array, after BARREN_WORDS with nothing to copy, only one stretch in THINNING is searched and indexed.
    THINNED_WORDS = 16384,
    BARREN_WORDS = 4096,
    STRETCH_WORDS = 256,
    THINNING = 16,
    SEARCH_EVERY = 16,       // generations, in an array whose partners have had little to copy
    MOST_ECHO_WORDS = 16000, // part of the format; a larger array would swamp the notes
    STILL_PERCENT = 2,       // of the plain cost: an array that is so like its partner is always searched
    SUCCESSORS = 8,          // arrays after a likely place that are searched for the right shape
    CHAIN_DEPTH = 2,         // other arrays of the same shape that are tried
    GOOD_PERCENT = 60,       // of the plain cost: a partner that does as well ends the search
};

static const uint32_t NO_PARTNER = UINT32_MAX;

typedef struct {
    uint32_t at, source, words; // `at` counts from the array's start, `source` from the ring's
} Run;

static ArrayExtent place(RecentArrays *arrays, uint32_t words)
{
    if (words > arrays->lap - arrays->head) arrays->head = 0;
    ArrayExtent extent = {arrays->head, words};
    arrays->head += words;
    return extent;
}

static inline const uint32_t *partner_words(const RecentArrays *arrays, uint32_t number, ArrayExtent array)
{
    ArrayExtent partner = arrays->recent[number % RECENT_ARRAYS];
    bool apart = partner.start >= array.start + array.words || array.start >= partner.start + partner.words;
    return partner.words == array.words && apart ? arrays->ring + partner.start : NULL;
}

// How many words can be copied from `source` to word `at` of an array whose later words the decoder does not have yet.
static inline uint32_t reach(ArrayExtent array, uint32_t at, uint32_t source)
{
    if (source >= RING_WORDS || (source >= array.start + at && source < array.start + array.words)) return 0;
    return min_u32(array.words - at, RING_WORDS - source);
}

static inline bool is_anchor(const uint32_t *words)
{
    return *(const WordPair *)words * 0xd6e8feb86659fd93 <= UINT64_MAX / ANCHOR_RARITY;
}

static inline uint64_t key_of(const uint32_t *words)
{
    const WordPair *pairs = (const WordPair *)words;
    return (pairs[0] + pairs[1] * 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
}

_Static_assert((RING_WORDS & (RING_WORDS - 1)) == 0, "positions wrap, and share a word with a tag");

// An entry keeps some bits of its key beside the position, which spares most false matches a visit to the ring.
static inline uint32_t swap_anchor(ArrayIndex *index, uint64_t key, uint32_t position)
{
    uint32_t *entry = &index->anchors[key >> (64 - ANCHOR_BITS)], old = *entry;
    uint32_t tag = (uint32_t)(key >> 16) / RING_WORDS * RING_WORDS;
    *entry = tag | position;
    return old ^ tag; // past the ring if the tags differ
}

static inline Run run_from(const RecentArrays *arrays, ArrayExtent array, uint32_t start, uint32_t at, uint32_t source)
{
    const uint32_t *ring = arrays->ring, *words = ring + array.start;
    uint32_t limit = reach(array, at, source);
    if (!limit || ring[source] != words[at]) return (Run){0};
    Run run = {at, source, equal_words(words + at, ring + source, limit)};
    uint32_t lowest = source >= array.start + array.words ? array.start + array.words : 0;
    while (run.at > start && run.source > lowest && words[run.at - 1] == ring[run.source - 1])
        run = (Run){run.at - 1, run.source - 1, run.words + 1};
    return run;
}

// Finds the first run worth copying at or after `start`. It is empty and at the array's end if there is none.
static Run next_run(const RecentArrays *arrays, ArrayIndex *index, ArrayExtent array, const uint32_t *partner,
                    uint32_t stride, uint32_t start)
{
    const uint32_t *words = arrays->ring + array.start;
    uint32_t next_skip = array.words < THINNED_WORDS ? array.words : start + BARREN_WORDS;
    for (uint32_t at = (start + stride - 1) / stride * stride; at + KEY_WORDS <= array.words; at += stride) {
        if (at >= next_skip) {
            at += (THINNING - 1) * STRETCH_WORDS / stride * stride;
            next_skip = at + STRETCH_WORDS;
        }
        // The first element is tried whatever it holds: copies tend to start there.
        if (at >= start + stride) {
            while (at + KEY_WORDS <= array.words && !is_anchor(words + at)) at += stride;
            if (at + KEY_WORDS > array.words) break;
        }
        uint32_t source = swap_anchor(index, key_of(words + at), array.start + at);
        if (partner) {
            Run run = run_from(arrays, array, start, at, partner - arrays->ring + at);
            if (run.words >= SHORTEST_RUN) return run;
        }
        Run run = run_from(arrays, array, start, at, source);
        if (run.words >= SHORTEST_RUN) return run;
    }
    return (Run){array.words, 0, 0};
}

typedef struct {
    unsigned predictor, cost, plain;
    uint32_t partner;
} Choice;

static void consider(Choice *best, const RecentArrays *arrays, ArrayLayout layout, ArrayExtent array, uint32_t number)
{
    const uint32_t *partner = partner_words(arrays, number, array);
    if (!partner) return;
    unsigned costs[PREDICTOR_COUNT];
    predict_sample_costs(layout, arrays->ring + array.start, partner, array.words, costs);
    for (unsigned predictor = 0; predictor < PREDICTOR_COUNT; predictor++)
        if (costs[predictor] < best->cost) *best = (Choice){predictor, costs[predictor], costs[0], number};
}

static inline uint32_t shape_of(Piece piece) { return piece.bytes << 12 ^ piece.element << 4 ^ piece.kind; }
static inline uint32_t shape_slot(uint32_t shape) { return shape * 0x9e3779b1 >> (32 - SHAPE_BITS); }

static uint32_t next_of_shape(const ArrayIndex *index, uint32_t first, uint32_t shape)
{
    for (uint32_t number = first; number - first < SUCCESSORS; number++)
        if (index->chain[number % RECENT_ARRAYS].shape == shape) return number;
    return NO_PARTNER;
}

static inline bool is_good(Choice choice)
{
    return choice.predictor & FROM_PARTNER && choice.cost <= choice.plain * GOOD_PERCENT / 100;
}

// Programs draw in much the same order each frame. So the likeliest partner follows the last one, and the next
// likeliest had this place in the last frame. The newest arrays of the same shape come after those.
static Choice choose_predictor(const RecentArrays *arrays, const ArrayIndex *index, ArrayLayout layout,
                               ArrayExtent array, uint32_t shape)
{
    Choice best = {0, UINT_MAX, 0, NO_PARTNER};
    uint32_t successor = next_of_shape(index, arrays->last_partner + 1, shape);
    if (successor != NO_PARTNER) consider(&best, arrays, layout, array, successor);
    if (is_good(best)) return best;

    uint32_t in_place = next_of_shape(index, arrays->count - index->frame_length, shape);
    if (in_place != NO_PARTNER && in_place != successor) consider(&best, arrays, layout, array, in_place);

    uint32_t number = index->newest[shape_slot(shape)];
    for (unsigned depth = 0; depth < CHAIN_DEPTH && !is_good(best); depth++) {
        if (number != successor && number != in_place && index->chain[number % RECENT_ARRAYS].shape == shape)
            consider(&best, arrays, layout, array, number);
        number = index->chain[number % RECENT_ARRAYS].older;
    }
    if (best.cost != UINT_MAX) return best;

    unsigned costs[PREDICTOR_COUNT];
    predict_sample_costs(layout, arrays->ring + array.start, NULL, array.words, costs);
    best.predictor = costs[FROM_NEIGHBOUR] < costs[0] ? FROM_NEIGHBOUR : 0;
    return best;
}

static inline bool has_echoes(ArrayLayout layout, unsigned predictor, ArrayExtent array)
{
    const bool are_words = layout.lane == LANE_WORDS || layout.lane == LANE_COLOURS;
    return are_words && predictor & FROM_PARTNER && array.words <= MOST_ECHO_WORDS;
}

static void put_run(Lane *steps, const RecentArrays *arrays, ArrayExtent array, const uint32_t *partner, Run run)
{
    bool in_partner = partner && arrays->ring + run.source == partner + run.at;
    lane_put_number(steps, run.at + run.words == array.words ? 0 : run.words);
    lane_put_number(steps, in_partner ? 0 : (array.start + run.at - run.source) % RING_WORDS);
}

// Returns the array's entry in `barren`.
static uint8_t encode_words(RecentArrays *arrays, ArrayIndex *index, Piece piece, ArrayExtent array, Lane *lanes)
{
    Lane *steps = &lanes[LANE_ARRAY_STEPS];
    const uint32_t *words = arrays->ring + array.start;
    const uint32_t shape = shape_of(piece), stride = piece.element && piece.element % 4 == 0 ? piece.element / 4 : 1;
    const ArrayLayout layout = predict_layout(piece);

    Choice choice = choose_predictor(arrays, index, layout, array, shape);
    const uint32_t *partner = NULL;
    lane_put_number(steps, choice.predictor);
    if (choice.predictor & FROM_PARTNER) {
        partner = partner_words(arrays, choice.partner, array);
        lane_put_number(steps, zigzag(choice.partner - arrays->last_partner));
        arrays->last_partner = choice.partner;
    }

    const bool has_changed = partner && choice.cost * 100 > choice.plain * STILL_PERCENT;
    const uint8_t barren = has_changed ? index->barren[choice.partner % RECENT_ARRAYS] : 0;
    uint32_t copied = 0;
    for (uint32_t start = 0; start < array.words;) {
        Run run =
            barren % SEARCH_EVERY ? (Run){.at = array.words} : next_run(arrays, index, array, partner, stride, start);
        lane_put_number(steps, run.words ? run.at - start + 1 : 0);
        if (run.at > start && has_echoes(layout, choice.predictor, array))
            echoes_write(arrays, layout, choice.predictor, words, partner, start, run.at, lanes);
        else if (run.at > start)
            predict_write_residuals(layout, choice.predictor, words, partner, start, run.at, lanes);
        if (run.words) put_run(steps, arrays, array, partner, run);
        start = run.at + run.words;
        copied += run.words;
    }
    return !partner || copied > array.words / 8 ? 0 : barren + 1;
}

void delta_encode_array(RecentArrays *arrays, ArrayIndex *index, MotionHistory *motion, Piece piece,
                        const uint32_t *data, Lane *lanes)
{
    const ArrayExtent array = place(arrays, WORDS(piece.bytes));
    memcpy(arrays->ring + array.start, data, (size_t)array.words * 4);
    const bool moves = motion_encode(motion, arrays, piece, array, lanes);
    index->barren[arrays->count % RECENT_ARRAYS] = moves ? 0 : encode_words(arrays, index, piece, array, lanes);

    const uint32_t shape = shape_of(piece);
    uint32_t *newest = &index->newest[shape_slot(shape)];
    index->chain[arrays->count % RECENT_ARRAYS].shape = shape;
    index->chain[arrays->count % RECENT_ARRAYS].older = *newest;
    *newest = arrays->count;
    arrays->recent[arrays->count++ % RECENT_ARRAYS] = array;
}

// A source that runs into its own copy repeats, as in LZ77.
static void copy_forward(uint32_t *to, const uint32_t *from, uint32_t words)
{
    while (words) {
        uint32_t part = from < to ? min_u32(words, to - from) : words;
        memmove(to, from, (size_t)part * 4);
        to += part;
        words -= part;
    }
}

static bool decode_words(RecentArrays *arrays, Piece piece, ArrayExtent array, uint32_t predictor, Lane *lanes)
{
    Lane *steps = &lanes[LANE_ARRAY_STEPS];
    const ArrayLayout layout = predict_layout(piece);
    uint32_t *words = arrays->ring + array.start;

    const uint32_t *partner = NULL;
    if (predictor >= PREDICTOR_COUNT || (predictor & FROM_NEIGHBOUR && !layout.stride)) return false;
    if (predictor & FROM_PARTNER) {
        arrays->last_partner += unzigzag(lane_get_number(steps));
        if (!(partner = partner_words(arrays, arrays->last_partner, array))) return false;
    }

    for (uint32_t at = 0; at < array.words;) {
        uint32_t step = lane_get_number(steps), count = step ? step - 1 : array.words - at;
        if (steps->overrun || count > array.words - at) return false;
        if (count && has_echoes(layout, predictor, array)) {
            if (!echoes_read(arrays, layout, predictor, words, partner, at, at + count, lanes)) return false;
        } else if (count && !predict_read_residuals(layout, predictor, words, partner, at, at + count, lanes)) {
            return false;
        }
        at += count;
        if (!step) break;

        uint32_t copied = lane_get_number(steps), distance = lane_get_number(steps);
        if (!copied) copied = array.words - at;
        if (steps->overrun || (!distance && !partner)) return false;
        uint32_t source = distance ? (array.start + at - distance) % RING_WORDS : partner - arrays->ring + at;
        if (copied > reach(array, at, source)) return false;
        copy_forward(words + at, arrays->ring + source, copied);
        at += copied;
    }
    return true;
}

bool delta_decode_array(RecentArrays *arrays, MotionHistory *motion, Piece piece, uint32_t *data, Lane *lanes)
{
    const ArrayExtent array = place(arrays, WORDS(piece.bytes));
    const uint32_t predictor = lane_get_number(&lanes[LANE_ARRAY_STEPS]);
    if (predictor == AS_MOVING_ROWS ? !motion_decode(motion, arrays, array, lanes)
                                    : !decode_words(arrays, piece, array, predictor, lanes))
        return false;
    arrays->recent[arrays->count++ % RECENT_ARRAYS] = array;
    memcpy(data, arrays->ring + array.start, (size_t)array.words * 4);
    return true;
}
