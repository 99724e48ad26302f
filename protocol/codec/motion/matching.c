// Finds where each row of an array was the last time, although rows have since been removed, inserted or changed.
//
// A pair of rows scores a bit for each time that a field is half as far off as it is between unrelated rows. The
// search follows one offset while the scores are good, and then looks for another: near by, and at last far away.
#include "protocol/codec/motion/motion.h"

enum {
    MOST_KEYS = 6,
    SAMPLE_ROWS = 24,
    UNRELATED = 7, // rows apart; nearer ones may be corners of one particle
    BEST_KEY_SCORE = 10,
    WORST_KEY_SCORE = -2,
    LEAST_MARGIN = 3, // over chance, for a row to count as a match
    FINE = 16,        // steps in a bit, for running means
    // Summed margins of rows in succession. A fair one is taken if no offset near by is better.
    SURE = 40,
    FAIR = 20,
    CHECK_EVERY = 8, // rows; a shift lasts, so it cannot hide between checks
    ROWS_AHEAD = 32,
    ROWS_BEHIND = 8,
    FIRST_SCAN_ROWS = 4, // that are lost before scanning begins
    NEAR_SCAN_WORDS = 1024,
    SCAN_BATCH = 256,
    // Effort is counted in offsets scanned. Rows that are nearly in order could take a long search each.
    EFFORT_TO_CONSIDER = 12,
    EFFORT_A_WORD = 6,
    LEAST_EFFORT = 20000,
    LATER_CHECKS = 2,
    NEAR_LEADS = 3,
};

typedef struct {
    uint32_t column;
    int usual; // magnitude between unrelated rows
    bool is_float;
} Key;

typedef struct {
    const uint32_t *words, *ring;
    ArrayExtent extent;
    uint32_t stride, end; // of whole rows
    Key keys[MOST_KEYS];
    unsigned key_count;
    int chance, threshold; // scores
    int typical;           // of a match, in FINE steps
    bool has_matched;
    const Leads *leads;
    int32_t effort_left;
} Matcher;

// A row, and the offset from its place in the array to its place in the ring.
typedef struct {
    uint32_t at, offset;
    int evidence;
} Match;

typedef union {
    uint32_t bits;
    float value;
} FloatBits;

// The logarithm of the difference.
static inline int magnitude(uint32_t a, uint32_t b, bool is_float)
{
    FloatBits difference;
    difference.value = is_float ? (FloatBits){a}.value - (FloatBits){b}.value : (float)(int32_t)(a - b);
    return difference.bits >> 23 & 0xff;
}

static inline int key_score(Key key, uint32_t a, uint32_t b)
{
    const int score = key.usual - magnitude(a, b, key.is_float);
    return MIN(MAX(score, WORST_KEY_SCORE), BEST_KEY_SCORE);
}

static inline int pair_score(const Matcher *matcher, const uint32_t *row, const uint32_t *other)
{
    int score = 0;
    for (const Key *key = matcher->keys; key < matcher->keys + matcher->key_count; key++)
        score += key_score(*key, row[key->column], other[key->column]);
    return score;
}

static inline int score_at(const Matcher *matcher, uint32_t at, uint32_t offset)
{
    if (motion_reach(matcher->extent, at + offset) < matcher->stride) return MOST_KEYS * WORST_KEY_SCORE;
    return pair_score(matcher, matcher->words + at, matcher->ring + (at + offset));
}

// The keys are the first columns that differ from row to row.
static void choose_keys(Matcher *matcher)
{
    const uint32_t stride = matcher->stride, apart = UNRELATED * stride;
    const uint32_t step = (matcher->end - apart) / stride / SAMPLE_ROWS * stride;
    for (uint32_t column = 0; column < stride && matcher->key_count < MOST_KEYS; column++) {
        const uint32_t *words = matcher->words + column;
        unsigned floats = 0;
        for (unsigned i = 0; i < SAMPLE_ROWS; i++) floats += looks_like_float(words[i * step]);
        Key key = {column, 0, floats >= SAMPLE_ROWS - 1};
        int differing = 0;
        for (unsigned i = 0; i < SAMPLE_ROWS; i++) {
            const int size = magnitude(words[i * step], words[i * step + apart], key.is_float);
            key.usual += size;
            differing += size != 0;
        }
        if (differing < SAMPLE_ROWS / 4) continue;
        key.usual /= differing;
        matcher->keys[matcher->key_count++] = key;
    }
    for (unsigned i = 0; i < SAMPLE_ROWS; i++)
        matcher->chance += pair_score(matcher, matcher->words + i * step, matcher->words + i * step + apart);
    matcher->chance /= SAMPLE_ROWS;
}

static inline void set_typical(Matcher *matcher, int typical)
{
    matcher->typical = typical;
    matcher->threshold = matcher->chance + MAX(LEAST_MARGIN, (typical / FINE - matcher->chance) / 2);
}

static uint32_t best_start(Matcher *matcher)
{
    const Leads *leads = matcher->leads;
    uint32_t best = leads->starts[leads->nearest];
    set_typical(matcher, (matcher->chance + LEAST_MARGIN / 2) * FINE);
    for (unsigned i = 0; i < leads->start_count; i++) {
        int sum = 0;
        for (unsigned row = 0; row < FINE; row++) sum += score_at(matcher, row * matcher->stride, leads->starts[i]);
        if (sum <= matcher->typical + FINE / 2) continue;
        set_typical(matcher, sum);
        best = leads->starts[i];
    }
    return best;
}

// Returns the first row from `at` on that does not match, or the end.
static uint32_t follow(Matcher *matcher, uint32_t at, uint32_t offset)
{
    const uint32_t stride = matcher->stride;
    while (at < matcher->end) {
        const uint32_t checked = min_u32(at + (CHECK_EVERY - 1) * stride, matcher->end - stride);
        const int score = score_at(matcher, checked, offset);
        if (score < matcher->threshold) break;
        set_typical(matcher, matcher->typical + (score * FINE - matcher->typical) / 8);
        at = checked + stride;
    }
    while (at < matcher->end && score_at(matcher, at, offset) >= matcher->threshold) at += stride;
    return at;
}

// Keeps the better match, and tells whether it is sure.
static inline bool consider(Matcher *matcher, Match *best, uint32_t at, uint32_t offset)
{
    int evidence = 0;
    matcher->effort_left -= EFFORT_TO_CONSIDER;
    for (uint32_t row = at; row < matcher->end && evidence < SURE; row += matcher->stride) {
        const int score = score_at(matcher, row, offset);
        if (score < matcher->threshold) break;
        evidence += score - matcher->chance;
    }
    if (evidence > best->evidence) *best = (Match){at, offset, evidence};
    return evidence >= SURE;
}

// The `lost` words before `at` may have replaced as many, or been inserted.
static bool search_near(Matcher *matcher, Match *best, uint32_t at, uint32_t lost, uint32_t offset)
{
    if (consider(matcher, best, at, offset)) return true;
    for (uint32_t rows = 0; rows <= ROWS_AHEAD; rows++)
        if (consider(matcher, best, at, offset - lost + rows * matcher->stride)) return true;
    for (uint32_t rows = 1; rows <= ROWS_BEHIND; rows++)
        if (consider(matcher, best, at, offset - lost - rows * matcher->stride)) return true;
    return false;
}

VECTORISED static void add_scores(int *restrict scores, Key key, uint32_t word, const uint32_t *others)
{
    if (key.is_float) {
        for (unsigned i = 0; i < SCAN_BATCH; i++) scores[i] += key_score((Key){0, key.usual, true}, word, others[i]);
    } else {
        for (unsigned i = 0; i < SCAN_BATCH; i++) scores[i] += key_score((Key){0, key.usual, false}, word, others[i]);
    }
}

static bool agrees_later(Matcher *matcher, uint32_t at, uint32_t offset)
{
    for (unsigned check = 0; check < LATER_CHECKS; check++) {
        Match later = {0};
        at += 2 * UNRELATED * matcher->stride;
        // One key is too weak to tell among many offsets.
        if (!(matcher->key_count == 1 ? consider(matcher, &later, at, offset)
                                      : search_near(matcher, &later, at, 0, offset)))
            return false;
        offset = later.offset;
    }
    return true;
}

// Tries SCAN_BATCH offsets word by word, as other arrays may have put the rows out of step.
static bool scan_batch(Matcher *matcher, Match *best, uint32_t at, uint32_t offset)
{
    const uint32_t stride = matcher->stride, rows = matcher->key_count > 1 ? 2 : 4;
    if (at + rows * stride > matcher->end || at + offset > RING_WORDS - SCAN_BATCH - rows * stride) return false;
    matcher->effort_left -= SCAN_BATCH;
    int scores[SCAN_BATCH] = {0};
    for (uint32_t row = at; row < at + rows * stride; row += stride)
        for (const Key *key = matcher->keys; key < matcher->keys + matcher->key_count; key++)
            add_scores(scores, *key, matcher->words[row + key->column], matcher->ring + (row + offset + key->column));
    for (uint32_t i = 0; i < SCAN_BATCH; i++) {
        if (scores[i] < (int)rows * (matcher->threshold + 1)) continue;
        // Among so many offsets some look sure by chance, so later rows must agree.
        Match first = {0};
        if (!consider(matcher, &first, at, offset + i) || !agrees_later(matcher, at, offset + i)) continue;
        *best = first;
        return true;
    }
    return false;
}

static bool scan(Matcher *matcher, Match *best, uint32_t at, uint32_t offset, uint32_t radius)
{
    for (uint32_t away = 0; away < radius && matcher->effort_left > 0; away += SCAN_BATCH)
        if (scan_batch(matcher, best, at, offset + away) || scan_batch(matcher, best, at, offset - away - SCAN_BATCH))
            return true;
    return false;
}

static bool search_leads(Matcher *matcher, Match *best, uint32_t at, uint32_t lost, uint32_t offset)
{
    const Leads *leads = matcher->leads;
    if (search_near(matcher, best, at, lost, offset)) return true;
    for (unsigned i = 0; i < COUNT(leads->gaps); i++)
        if (leads->gaps[i] && search_near(matcher, best, at, lost, offset + leads->gaps[i])) return true;
    if (matcher->has_matched || lost > ROWS_AHEAD * matcher->stride) return false;
    for (unsigned i = 0; i < min_u32(leads->start_count, NEAR_LEADS); i++)
        if (leads->starts[i] != offset && search_near(matcher, best, at, lost, leads->starts[i])) return true;
    return false;
}

// Finds a match at or after `from`, whose row does not fit `offset`. It has no evidence if there is none.
static Match resume(Matcher *matcher, uint32_t from, uint32_t offset)
{
    const uint32_t stride = matcher->stride;
    Match best = {0};
    if (consider(matcher, &best, from + stride, offset)) return best; // one row has wrapped round, or been replaced
    uint32_t next_scan = FIRST_SCAN_ROWS;
    for (uint32_t rows = 0; from + rows * stride < matcher->end && matcher->effort_left > 0; rows += 1 + rows / 4 * 2) {
        const uint32_t lost = rows * stride, at = from + lost;
        if (search_leads(matcher, &best, at, lost, offset)) return best;
        if (best.evidence >= FAIR && matcher->has_matched) return best;
        if (rows < next_scan) continue;
        if (rows > ROWS_AHEAD) set_typical(matcher, matcher->chance * FINE); // later rows may move faster
        // The second try is for when the first row tried was itself changed.
        const bool is_wide = !matcher->has_matched && next_scan <= 4 * FIRST_SCAN_ROWS;
        if (scan(matcher, &best, at, offset - lost / 2, is_wide ? matcher->leads->radius : NEAR_SCAN_WORDS + lost))
            return best;
        next_scan *= 4;
    }
    return (Match){0};
}

static void add_run(const Matcher *matcher, Matching *matching, uint32_t from, uint32_t to, uint32_t offset)
{
    const uint32_t words = min_u32(to - from, motion_reach(matcher->extent, from + offset));
    if (!words) return;
    matching->runs[matching->count++] = (RowRun){from, from + offset, words};
    matching->words += words;
}

// The search skips rows, and the old offset may have fitted the last few by chance.
static uint32_t extended_back(const Matcher *matcher, Match match, uint32_t start, uint32_t lost_at, uint32_t offset)
{
    uint32_t best = match.at;
    int gain = 0; // since the best place
    for (uint32_t at = match.at; at > start && gain > -FAIR;) {
        at -= matcher->stride;
        const int rival = at < lost_at ? MAX(score_at(matcher, at, offset), matcher->threshold) : matcher->threshold;
        gain += score_at(matcher, at, match.offset) - rival;
        if (gain <= 0) continue;
        best = at;
        gain = 0;
    }
    return best;
}

uint32_t motion_match(const MovingArray *array, unsigned stride, const Leads *leads, uint32_t *effort,
                      Matching *matching)
{
    const uint32_t words = array->extent.words;
    const int32_t most_effort = LEAST_EFFORT + EFFORT_A_WORD * words + 4 * leads->radius;
    Matcher matcher = {array->words,
                       array->past[0],
                       array->extent,
                       stride,
                       words - words % stride,
                       .leads = leads,
                       .effort_left = most_effort};
    choose_keys(&matcher);
    const uint32_t first_offset = best_start(&matcher);
    if (!matcher.key_count) return first_offset;

    uint32_t start = 0, offset = first_offset, lost_at = 0;
    Match match = {0};
    consider(&matcher, &match, 0, offset);
    if (match.evidence < SURE) match = resume(&matcher, 0, offset);
    for (; match.evidence; match = resume(&matcher, lost_at, offset)) {
        // Changed rows between two stretches at one offset stay in the run.
        if (match.offset != offset) {
            if (matching->count + 2 > words / WORDS_PER_RUN) break;
            const uint32_t next = extended_back(&matcher, match, start, lost_at, offset);
            add_run(&matcher, matching, start, min_u32(next, lost_at), offset);
            start = next;
            offset = match.offset;
        }
        matcher.has_matched = true;
        lost_at = follow(&matcher, match.at + stride, offset);
    }
    // The last rows are too few to give evidence.
    add_run(&matcher, matching, start, words - lost_at < 2 * stride ? words : lost_at, offset);
    *effort += most_effort - matcher.effort_left;
    return first_offset;
}
