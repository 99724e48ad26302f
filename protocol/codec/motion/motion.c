// Codes a large array as rows that have moved: which earlier rows they are, and how each field goes on from there.
#include <fenv.h>
#include <sys/mman.h>

#include "protocol/codec/motion/motion.h"

enum {
    PAYING_PERCENT = 92, // of the plain cost
    // A search that takes more than LABORIOUS effort a word has paid only below LABORIOUS_PERCENT of the plain cost.
    LABORIOUS = 4,
    LABORIOUS_PERCENT = 70,
    CLEAR_PERCENT = 12,    // of the plain cost: a matching that does as well has no rival
    ONE_RUN_PERCENT = 110, // of the matching's cost: rows that keep their place have the better past next time
    RECENT_LEADS = 16,     // pieces among which others of the same kind are sought
    LEAST_RADIUS = 4096,
    SHIFT_SHARE = 8, // a frame's rows are sought up to this fraction of the frame away
    // Once effort in vain has reached MOST_DEBT, only pieces beside those that have paid are tried. Each word of a
    // piece that pays takes one unit off the debt, and so do WORDS_PER_EFFORT words of any other piece.
    WORDS_PER_EFFORT = 4,
    MOST_DEBT = 4 << 20,
    EFFORT_TO_FIT = 8000, // a column
    LARGEST_PAGE_BYTES = 64 << 10,
};

static inline LargePiece piece_numbered(const MotionHistory *history, uint32_t number)
{
    return history->pieces[number % REMEMBERED_PIECES];
}

static inline uint32_t end_of(LargePiece piece) { return piece.extent.start + piece.extent.words; }

static void add_start(Leads *leads, uint32_t start)
{
    for (unsigned i = 0; i < leads->start_count; i++)
        if (leads->starts[i] == start) return;
    if (leads->start_count < COUNT(leads->starts)) leads->starts[leads->start_count++] = start;
}

// The last run's source goes on in the process's next pieces, which other arrays or the ring's end may have set apart.
static void lead_from_cursor(const MotionHistory *history, Leads *leads)
{
    const uint32_t cursor = history->cursors[history->process];
    if (!cursor) return;
    add_start(leads, cursor);
    uint32_t age = 1;
    for (; age <= REMEMBERED_PIECES; age++) {
        const ArrayExtent extent = piece_numbered(history, history->piece_count - age).extent;
        if (cursor - 1 - extent.start < extent.words) break;
    }
    if (age > REMEMBERED_PIECES) return;
    LargePiece last = piece_numbered(history, history->piece_count - age);
    for (unsigned gaps = 0; --age && gaps < COUNT(leads->gaps);) {
        const LargePiece next = piece_numbered(history, history->piece_count - age);
        if (next.process != last.process) continue;
        if (!gaps) add_start(leads, next.extent.start);
        leads->gaps[gaps++] = next.extent.start - end_of(last);
        last = next;
    }
}

static inline uint32_t start_at_last_distance(const MotionHistory *history, ArrayExtent extent)
{
    return extent.start - history->distances[history->process];
}

static Leads find_leads(const MotionHistory *history, LargePiece piece)
{
    Leads leads = {.radius = LEAST_RADIUS};
    const uint32_t known = min_u32(history->piece_count, REMEMBERED_PIECES);
    if (history->frame_pieces && history->frame_pieces <= known) {
        add_start(&leads, piece_numbered(history, history->piece_count - history->frame_pieces).extent.start);
        leads.radius += min_u32(history->frame_pieces * piece.extent.words, RING_WORDS) / SHIFT_SHARE;
    }
    lead_from_cursor(history, &leads);
    if (history->distances[history->process]) {
        // In a long array the shift has grown large, but little since the last piece.
        const uint32_t as_before = start_at_last_distance(history, piece.extent);
        add_start(&leads, as_before);
        if (as_before - leads.starts[0] + leads.radius < 2 * leads.radius)
            while (leads.starts[leads.nearest] != as_before) leads.nearest++;
    }
    if (!leads.start_count && !history->frame_pieces) return leads; // in a first frame, nothing has a past
    for (uint32_t age = 1; age <= min_u32(known, RECENT_LEADS); age++) {
        const LargePiece other = piece_numbered(history, history->piece_count - age);
        if (other.kind == piece.kind && other.element == piece.element) add_start(&leads, other.extent.start);
    }
    return leads;
}

static inline bool costs_under(uint32_t cost, unsigned percent, uint32_t other)
{
    return (uint64_t)cost * 100 < (uint64_t)other * percent;
}

typedef struct {
    Matching matching;
    RowModel model;
    MotionCosts costs;
} Plan;

static void price(Plan *plan, const MovingArray *array)
{
    // Fresh words are written twice, which must fit MAX_DIFF_BYTES.
    if (plan->matching.words < array->extent.words / 3) plan->costs = (MotionCosts){UINT32_MAX, 0, false};
    else plan->costs = motion_fit(array, &plan->matching, &plan->model);
}

// Rows that are as like their neighbours as their past, as in a mesh, mislead the search.
static void try_in_one_run(Plan *best, const MovingArray *array, uint32_t start, unsigned percent)
{
    RowRun whole = {0, start, min_u32(array->extent.words, motion_reach(array->extent, start))};
    RowRun *runs = best->matching.runs;
    if (costs_under(best->costs.predicted, CLEAR_PERCENT, best->costs.plain)) return;
    if (best->matching.count == 1 && !memcmp(runs, &whole, sizeof whole)) return;
    Plan other = {{&whole, 1, whole.words}, .model.stride = best->model.stride};
    price(&other, array);
    if (!other.costs.plain || !costs_under(other.costs.predicted, percent, best->costs.predicted)) return;
    *best = other;
    best->matching.runs = runs;
    runs[0] = whole;
}

// Where the array's first word would be, by its longest run.
static uint32_t main_start(const Matching *matching, uint32_t otherwise)
{
    RowRun longest = {0, otherwise, 0};
    for (const RowRun *run = matching->runs; run < matching->runs + matching->count; run++)
        if (run->words > longest.words) longest = *run;
    return longest.source - longest.at;
}

static bool make_plan(MotionHistory *history, const MovingArray *array, const Leads *leads, Plan *plan,
                      uint32_t *effort)
{
    const uint32_t start = motion_match(array, plan->model.stride, leads, effort, &plan->matching);
    const uint32_t shifted = main_start(&plan->matching, start);
    const uint32_t as_before = start_at_last_distance(history, array->extent);
    price(plan, array);
    try_in_one_run(plan, array, start, ONE_RUN_PERCENT);
    if (shifted != start) try_in_one_run(plan, array, shifted, PAYING_PERCENT);
    if (as_before != start && as_before != shifted) try_in_one_run(plan, array, as_before, PAYING_PERCENT);
    return !plan->costs.is_still && costs_under(plan->costs.predicted, PAYING_PERCENT, plan->costs.plain);
}

static void put_model(const RowModel *model, Lane *steps)
{
    lane_put_number(steps, model->stride << 1 | model->lead);
    for (const Field *field = model->fields; field < model->fields + model->field_count; field++) {
        lane_put_number(steps, (field->type * DEEPEST + field->depth - 1) << 1 | field->with_neighbour);
        for (unsigned i = 0; field->type >= FIELD_FLOAT && i < field->depth - 1; i++) {
            const float single = field->factors[i];
            const void *factor = field->type == FIELD_FLOAT ? (const void *)&single : &field->factors[i];
            memcpy(lane_put_words(steps, field_words(field)), factor, 4 * field_words(field));
        }
    }
}

static bool get_factor(const Field *field, double *factor, Lane *steps)
{
    const void *bytes = lane_get_words(steps, field_words(field));
    if (!bytes) return false;
    float single;
    memcpy(&single, bytes, sizeof single);
    if (field->type == FIELD_FLOAT) *factor = single;
    else memcpy(factor, bytes, sizeof *factor);
    return motion_factor_is_safe(*factor);
}

static bool get_model(RowModel *model, Lane *steps)
{
    const uint32_t shape = lane_get_number(steps);
    model->stride = shape >> 1;
    model->lead = shape & 1;
    model->field_count = 0;
    if (!model->stride || model->stride > LONGEST_ROW) return false;
    unsigned column = 0;
    while (column < model->stride) {
        const uint32_t number = lane_get_number(steps), type = (number >> 1) / DEEPEST;
        if (type >= FIELD_TYPES) return false;
        Field *field = &model->fields[model->field_count++];
        *field = (Field){type, (number >> 1) % DEEPEST + 1, .with_neighbour = number & 1};
        for (unsigned i = 0; type >= FIELD_FLOAT && i < field->depth - 1; i++)
            if (!get_factor(field, &field->factors[i], steps)) return false;
        column += field_words(field);
    }
    return column == model->stride;
}

// Lays the past of some of the array's words out in the array's own order, where the next frame will find it.
typedef struct {
    uint32_t *past[DEEPEST];
    unsigned depth; // the oldest is needed only if a field uses it
} Alignment;

static Alignment alignment_for(MotionHistory *history, ArrayExtent extent, const RowModel *model)
{
    // Not sooner, or a few small arrays would make all of it resident.
    if (extent.words > MAX_PIECE_WORDS / 2 && !history->has_huge_pages) {
        const size_t unaligned = -(uintptr_t)history->earlier % LARGEST_PAGE_BYTES;
        madvise((char *)history->earlier + unaligned, sizeof history->earlier - LARGEST_PAGE_BYTES, MADV_HUGEPAGE);
        history->has_huge_pages = true;
    }
    Alignment alignment = {{history->earlier[0] + extent.start, history->earlier[1] + extent.start, history->oldest},
                           DEEPEST - 1};
    for (unsigned i = 0; i < model->field_count; i++) alignment.depth = MAX(alignment.depth, model->fields[i].depth);
    return alignment;
}

static void align_run(const Alignment *alignment, const MovingArray *array, RowRun run)
{
    for (unsigned age = 0; age < alignment->depth; age++)
        memcpy(alignment->past[age] + run.at, array->past[age] + run.source, (size_t)run.words * 4);
}

// Fresh words are their own past, so they are predicted exactly, and count as having stood still.
static void align_fresh(const Alignment *alignment, uint32_t at, const uint32_t *fresh, uint32_t count)
{
    for (unsigned age = 0; count && age < alignment->depth; age++)
        memcpy(alignment->past[age] + at, fresh, (size_t)count * 4);
}

static void put_runs(const Alignment *alignment, const MovingArray *array, const Matching *matching, Lane *lanes)
{
    Lane *steps = &lanes[LANE_ARRAY_STEPS];
    uint32_t at = 0, source = array->extent.start;
    for (uint32_t i = 0; at < array->extent.words; i++) {
        const RowRun run = i < matching->count ? matching->runs[i] : (RowRun){.at = array->extent.words};
        const uint32_t fresh = run.at - at;
        lane_put_number(steps, run.words << 1 | (fresh != 0));
        if (fresh) lane_put_number(steps, fresh);
        if (run.words) lane_put_number(steps, zigzag(run.source - source));
        memcpy(lane_put_words(&lanes[LANE_MOTION_FRESH], fresh), array->words + at, (size_t)fresh * 4);
        align_fresh(alignment, at, array->words + at, fresh);
        align_run(alignment, array, run);
        at = run.at + run.words;
        source = run.source + run.words;
    }
}

static bool get_runs(const Alignment *alignment, const MovingArray *array, Lane *lanes)
{
    Lane *steps = &lanes[LANE_ARRAY_STEPS];
    const ArrayExtent extent = array->extent;
    for (uint32_t at = 0, source = extent.start; at < extent.words;) {
        const uint32_t step = lane_get_number(steps), words = step >> 1;
        const uint32_t fresh = step & 1 ? lane_get_number(steps) : 0;
        if (words) source += unzigzag(lane_get_number(steps));
        if (steps->overrun || fresh > extent.words - at || words > extent.words - at - fresh) return false;
        const uint32_t *fresh_words = lane_get_words(&lanes[LANE_MOTION_FRESH], fresh);
        if (!fresh_words || words > motion_reach(extent, source)) return false;
        align_fresh(alignment, at, fresh_words, fresh);
        align_run(alignment, array, (RowRun){at + fresh, source, words});
        at += fresh + words;
        source += words;
    }
    return true;
}

static MovingArray moving_array(const MotionHistory *history, const RecentArrays *arrays, ArrayExtent extent)
{
    return (MovingArray){extent, arrays->ring + extent.start, {arrays->ring, history->earlier[0], history->earlier[1]}};
}

static bool encode_rows(MotionHistory *history, const MovingArray *array, Piece piece, const Leads *leads,
                        bool *has_paid, Lane *lanes)
{
    Plan plan = {.matching.runs = history->runs};
    plan.model.stride = motion_find_stride(piece, array->words, array->extent.words);
    uint32_t effort = 0;
    const bool is_smaller = make_plan(history, array, leads, &plan, &effort);
    *has_paid = is_smaller && (effort <= LABORIOUS * array->extent.words ||
                               costs_under(plan.costs.predicted, LABORIOUS_PERCENT, plan.costs.plain));
    if (!*has_paid) history->debt += min_u32(effort + EFFORT_TO_FIT * plan.model.stride, MOST_DEBT / 8);
    if (!is_smaller) return false;

    const Alignment alignment = alignment_for(history, array->extent, &plan.model);
    const uint32_t *const *past = (const uint32_t *const *)alignment.past;
    lane_put_number(&lanes[LANE_ARRAY_STEPS], AS_MOVING_ROWS);
    put_model(&plan.model, &lanes[LANE_ARRAY_STEPS]);
    put_runs(&alignment, array, &plan.matching, lanes);
    motion_write_residuals(&plan.model, array->words, past, array->extent.words, lanes);
    const RowRun last = plan.matching.runs[plan.matching.count - 1];
    history->cursors[history->process] = last.source + last.words;
    history->distances[history->process] = array->extent.start - main_start(&plan.matching, 0);
    return true;
}

static bool may_move(Piece piece)
{
    if (piece.bytes < SMALLEST_MOVING_WORDS * 4 || piece.kind == KIND_INDEX || piece.kind == KIND_TEXT) return false;
    return piece.kind != KIND_PIXELS || piece.component >= 4; // shaders also read particles from textures
}

static bool is_worth_trying(const MotionHistory *history)
{
    const uint32_t in_place = history->piece_count - history->frame_pieces;
    return history->debt < MOST_DEBT || piece_numbered(history, history->piece_count - 1).has_paid ||
           piece_numbered(history, in_place).has_paid || piece_numbered(history, in_place + 1).has_paid;
}

bool motion_encode(MotionHistory *history, RecentArrays *arrays, Piece piece, ArrayExtent extent, Lane *lanes)
{
    if (!may_move(piece)) return false;
    LargePiece large = {extent, piece.kind, piece.element, history->process, false};
    bool is_coded = false;
    if (is_worth_trying(history)) {
        const MovingArray array = moving_array(history, arrays, extent);
        const Leads leads = find_leads(history, large);
        const int rounding = fegetround();
        fesetround(FE_TONEAREST);
        is_coded = leads.start_count && encode_rows(history, &array, piece, &leads, &large.has_paid, lanes);
        fesetround(rounding);
    }
    if (!is_coded) history->cursors[history->process] = 0;
    history->pieces[history->piece_count++ % REMEMBERED_PIECES] = large;
    history->debt -= large.has_paid ? extent.words : extent.words / WORDS_PER_EFFORT;
    history->debt = MIN(MAX(history->debt, 0), 2 * MOST_DEBT);
    return is_coded;
}

bool motion_decode(MotionHistory *history, RecentArrays *arrays, ArrayExtent extent, Lane *lanes)
{
    RowModel model;
    if (!get_model(&model, &lanes[LANE_ARRAY_STEPS])) return false;
    const MovingArray array = moving_array(history, arrays, extent);
    const Alignment alignment = alignment_for(history, extent, &model);
    if (!get_runs(&alignment, &array, lanes)) return false;
    const int rounding = fegetround();
    fesetround(FE_TONEAREST);
    const bool is_sound = motion_read_residuals(&model, arrays->ring + extent.start,
                                                (const uint32_t *const *)alignment.past, extent.words, lanes);
    fesetround(rounding);
    return is_sound;
}
