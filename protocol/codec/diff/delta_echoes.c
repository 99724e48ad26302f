// Words that were equal in the partner tend to be equal still: a mesh's shared corners, a colour under the same light.
// So both ends note what the partners' words have become, and one bit stands for a word that echoes its note.
//
// Words go in groups, whose flags fill a byte. The last group is read whole, which stays within the history.
#include "protocol/codec/delta.h"

enum { GROUP = 8, BATCH = 32 * GROUP, PLACE_BITS = 4 };

typedef uint32_t Group __attribute__((vector_size(4 * GROUP), aligned(4)));
typedef uint8_t GroupChannels __attribute__((vector_size(4 * GROUP)));
typedef uint8_t Channels __attribute__((vector_size(16)));

#define GROUP_AT(words) (*(Group *)(words))
#define NOTES_FOR(old) ((old) * 0x9e3779b1 >> (32 - ECHO_BITS))

static const Group COUNTING = {0, 1, 2, 3, 4, 5, 6, 7}, FLAG_BITS = {1, 2, 4, 8, 16, 32, 64, 128};

// For each byte of flags: the shuffles that gather a group's misses and spread them again, and how many there are.
static uint32_t gathering[1 << GROUP], spreading[1 << GROUP];
static uint8_t miss_counts[1 << GROUP];

__attribute__((constructor)) static void make_shuffles(void)
{
    for (unsigned flags = 0; flags < COUNT(miss_counts); flags++) {
        for (unsigned place = 0; place < GROUP; place++) {
            if (!(flags >> place & 1)) continue;
            gathering[flags] |= place << PLACE_BITS * miss_counts[flags];
            spreading[flags] |= (uint32_t)miss_counts[flags]++ << PLACE_BITS * place;
        }
    }
}

static ALWAYS_INLINE void shuffle(Group *to, const uint32_t *from, uint32_t packed_places)
{
    const Group places = ((Group){0} + packed_places) >> PLACE_BITS * COUNTING;
#ifdef __clang__
    const Group words = GROUP_AT(from);
    for (unsigned i = 0; i < GROUP; i++) (*to)[i] = words[places[i] % GROUP];
#else
    *to = __builtin_shuffle(GROUP_AT(from), places);
#endif
}

// Words that have no neighbour are left out, which spares the loops a case.
static inline uint32_t first_echo(ArrayLayout layout, unsigned predictor, uint32_t from, uint32_t to)
{
    return predictor & FROM_NEIGHBOUR ? min_u32(MAX(from, layout.stride / 4), to) : from;
}

// Keeps only the codes of words that miss their notes, and returns their end.
VECTORISED static uint32_t *drop_echoes(uint32_t *notes, const uint32_t *array, const uint32_t *partner, size_t words,
                                        uint32_t *codes, uint8_t *flags)
{
    uint32_t *kept = codes;
    for (size_t done = 0; done < words; done += BATCH, array += BATCH, partner += BATCH, codes += BATCH) {
        const size_t count = MIN(words - done, BATCH);
        uint32_t places[BATCH], noted[BATCH + GROUP];
        for (size_t i = 0; i < count; i += GROUP) GROUP_AT(places + i) = NOTES_FOR(GROUP_AT(partner + i));
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            const uint32_t place = places[i], word = array[i];
            noted[i] = notes[place];
            notes[place] = word;
        }
        GROUP_AT(noted + count) = GROUP_AT(array + count);
        for (size_t i = 0; i < count; i += GROUP) {
            const Group bits = (Group)(GROUP_AT(noted + i) != GROUP_AT(array + i)) & FLAG_BITS;
            const Longs2 pairs = (Longs2)(((const Words4 *)&bits)[0] | ((const Words4 *)&bits)[1]);
            const uint64_t pair = pairs[0] | pairs[1];
            const uint8_t misses = *flags++ = pair | pair >> 32;
            shuffle(&GROUP_AT(kept), codes + i, gathering[misses]);
            kept += miss_counts[misses];
        }
    }
    return kept;
}

void echoes_write(RecentArrays *arrays, ArrayLayout layout, unsigned predictor, const uint32_t *array,
                  const uint32_t *partner, uint32_t from, uint32_t to, Lane *lanes)
{
    const uint32_t first = first_echo(layout, predictor, from, to), count = to - first;
    uint32_t *codes = (uint32_t *)lanes[layout.lane].at + (first - from);
    predict_write_residuals(layout, predictor, array, partner, from, to, lanes);
    uint8_t *flags = lane_put(&lanes[LANE_ECHOES], (count + GROUP - 1) / GROUP);
    lanes[layout.lane].at = (uint8_t *)drop_echoes(arrays->notes, array + first, partner + first, count, codes, flags);
}

// Places count words of RecentArrays, so that one number can name a note or a word of an array.
static const uint32_t NOTES_PLACE = offsetof(RecentArrays, notes) / 4;
_Static_assert(offsetof(RecentArrays, ring) == 0, "a place in the ring is one in RecentArrays");

typedef struct {
    uint32_t at, partner;   // places of the first words
    uint32_t count, stride; // the latter is 0 if the neighbour is not used
    const uint8_t *flags;
    const uint32_t *codes;
} Stretch;

// Each word is another, which is its note or its neighbour, plus something.
typedef struct {
    uint32_t notes[BATCH], sources[BATCH], additions[BATCH];
} Recipe;

// Undoes what predict_write_residuals did to the differences, and adds `plus` less `minus`.
static ALWAYS_INLINE void unfold(Group *codes, const Group *plus, const Group *minus, bool are_colours)
{
    if (are_colours) {
        const Group bytes = (*codes >> 1 & 0x7f7f7f7f) ^ (Group)(-(GroupChannels)(*codes & 0x01010101));
        const Group green = bytes & 0xff00;
        *codes = (Group)((GroupChannels)bytes + (GroupChannels)(green >> 8 | green << 8) + (GroupChannels)*plus -
                         (GroupChannels)*minus);
    } else {
        *codes = (*codes >> 1 ^ -(*codes & 1)) + *plus - *minus;
    }
}

static ALWAYS_INLINE void restore(uint32_t *memory, bool are_colours, Stretch stretch)
{
    // Without a neighbour, the partner's word is the source, and its difference from itself adds nothing.
    Group sources = COUNTING + (stretch.stride ? stretch.at - stretch.stride : stretch.partner);
    for (size_t done = 0; done < stretch.count; done += BATCH) {
        const size_t count = MIN(stretch.count - done, BATCH);
        const uint32_t *partner = memory + stretch.partner + done, *old_neighbours = partner - stretch.stride;
        Recipe recipe;
        for (size_t i = 0; i < count; i += GROUP, sources += GROUP) {
            const uint32_t misses = *stretch.flags++;
            const Group is_echo = (Group)((FLAG_BITS & misses) == 0);
            const Group notes = NOTES_PLACE + NOTES_FOR(GROUP_AT(partner + i));
            Group additions;
            shuffle(&additions, stretch.codes, spreading[misses]);
            stretch.codes += miss_counts[misses];
            unfold(&additions, &GROUP_AT(partner + i), &GROUP_AT(old_neighbours + i), are_colours);
            GROUP_AT(recipe.notes + i) = notes;
            GROUP_AT(recipe.sources + i) = (notes & is_echo) | (sources & ~is_echo);
            GROUP_AT(recipe.additions + i) = additions & ~is_echo;
        }
        uint32_t *words = memory + stretch.at + done;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            const uint32_t note = recipe.notes[i], source = memory[recipe.sources[i]], addition = recipe.additions[i];
            const Words4 colour = (Words4)((Channels)(Words4){source} + (Channels)(Words4){addition});
            memory[note] = words[i] = are_colours ? colour[0] : source + addition;
        }
    }
}

VECTORISED static void restore_words(uint32_t *memory, Stretch stretch) { restore(memory, false, stretch); }
VECTORISED static void restore_colours(uint32_t *memory, Stretch stretch) { restore(memory, true, stretch); }

bool echoes_read(RecentArrays *arrays, ArrayLayout layout, unsigned predictor, uint32_t *array, const uint32_t *partner,
                 uint32_t from, uint32_t to, Lane *lanes)
{
    const uint32_t first = first_echo(layout, predictor, from, to), groups = (to - first + GROUP - 1) / GROUP;
    if (first > from && !predict_read_residuals(layout, FROM_PARTNER, array, partner, from, first, lanes)) return false;
    Stretch stretch = {array - arrays->ring + first, partner - arrays->ring + first, .count = to - first};
    stretch.stride = predictor & FROM_NEIGHBOUR ? layout.stride / 4 : 0;
    if (!(stretch.flags = lane_get(&lanes[LANE_ECHOES], groups))) return false;
    uint32_t misses = 0;
    for (uint32_t i = 0; i < groups; i++) misses += miss_counts[stretch.flags[i]];
    if (!(stretch.codes = lane_get_words(&lanes[layout.lane], misses))) return false;
    (layout.lane == LANE_COLOURS ? restore_colours : restore_words)((uint32_t *)arrays, stretch);
    return true;
}
