// Keeps the bounds of array draws, and narrows each draw to the pieces that may show. Positions are read only once a
// draw has come again with the same contents, so data that changes in every frame is never scanned.
#include "renderer/replay/tile_culling/tile_culling.h"

// A large draw has bounds for each piece, which is a whole number of points, lines, triangles and quads.
enum { PIECE_VERTICES = 768, MOST_PIECES = 4096 };
enum { FEWEST_VERTICES = 8 };
enum { MOST_BOUNDS_BYTES = 32 << 20, UNUSED_FRAMES = 64 };
enum { SCANNED_IN_A_FRAME = 1 << 20 }; // vertices: a few milliseconds

// It has no padding, and so can be compared as bytes.
typedef struct {
    uint64_t vertices, indices; // versions
    int64_t offset;
    DrawRange range;
    uint32_t stride, format;
    uint64_t index_type;
} DrawKey;

typedef struct {
    DrawKey key;
    int64_t piece_vertices;
    int piece_count, scanned_count;
    uint32_t used_in;
    Bounds whole, pieces[];
} DrawBounds;

static size_t bytes_of_bounds(int piece_count) { return sizeof(DrawBounds) + piece_count * sizeof(Bounds); }

static void free_bounds(DrawBounds *bounds)
{
    CULLING->bounds_bytes -= bytes_of_bounds(bounds->piece_count);
    free(bounds);
}

void cull_forget_draws(Map *draws)
{
    if (!draws->entries) return;
    MAP_EACH(entry, draws) free_bounds((DrawBounds *)entry->value);
    map_free(draws);
}

static void forget_unused_draws(Map *draws)
{
    Map used = {0};
    MAP_EACH(entry, draws) {
        DrawBounds *bounds = (DrawBounds *)entry->value;
        if (CULLING->frame - bounds->used_in < UNUSED_FRAMES) map_set(&used, entry->key, entry->value);
        else free_bounds(bounds);
    }
    map_free(draws);
    *draws = used;
}

// Nothing says when a range has been drawn for the last time, or when the array cache has overwritten an array.
static bool make_room_for_bounds(void)
{
    CullReplayer *own = CULLING;
    if (own->bounds_bytes >= MOST_BOUNDS_BYTES && own->frame - own->swept_in >= UNUSED_FRAMES) {
        own->swept_in = own->frame;
        forget_unused_draws(&own->client_draws);
        MAP_EACH(entry, &own->buffers) forget_unused_draws(&((CullBuffer *)entry->value)->draws);
    }
    return own->bounds_bytes < MOST_BOUNDS_BYTES;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const DrawKey *key)
{
    uint64_t hash = mix(mix(mix(mix(0, key->vertices), key->indices), key->offset), key->range.start);
    hash = mix(hash, (uint64_t)key->range.count << 32 | (uint32_t)key->range.base_vertex);
    return mix(hash, ((uint64_t)key->stride << 32 | key->format) + key->index_type);
}

// A slot keeps its draw for a frame, so that two which share it are noticed one after the other.
static bool has_come_again(uint64_t hash)
{
    __auto_type sighting = &CULLING->sightings[hash % SIGHTINGS];
    uint32_t age = CULLING->frame - sighting->frame;
    if (sighting->hash == hash >> 32) return age > 0;
    if (age > 1) *sighting = (__typeof__(*sighting)){hash >> 32, CULLING->frame};
    return false;
}

static DrawBounds *make_bounds(const DrawKey *key)
{
    int64_t count = key->range.count;
    int64_t piece_vertices = PIECE_VERTICES * (1 + (count - 1) / (PIECE_VERTICES * MOST_PIECES));
    int piece_count = 1 + (count - 1) / piece_vertices;
    DrawBounds *bounds = core_allocate(bytes_of_bounds(piece_count));
    *bounds = (DrawBounds){*key, piece_vertices, piece_count, .whole = bounds_empty};
    CULLING->bounds_bytes += bytes_of_bounds(piece_count);
    return bounds;
}

static void note_use(const Positions *positions)
{
    CullBuffer *elements = cull_buffer_by_id(cull_element_buffer());
    if (elements) elements->used_in = CULLING->frame;
    if (positions->buffer) positions->buffer->used_in = CULLING->frame;
}

static void scan_further(DrawBounds *bounds, const Positions *positions)
{
    const DrawRange *range = &bounds->key.range;
    note_use(positions);
    while (bounds->scanned_count < bounds->piece_count && CULLING->scanned < SCANNED_IN_A_FRAME) {
        int64_t first = bounds->scanned_count * bounds->piece_vertices;
        int64_t count = MIN(bounds->piece_vertices, range->count - first);
        Bounds *piece = &bounds->pieces[bounds->scanned_count++];
        *piece = cull_scan(positions, range, first, count);
        bounds_join(&bounds->whole, piece);
        CULLING->scanned += count;
    }
}

// NULL until they are known.
static const DrawBounds *bounds_of(const Positions *positions, const DrawRange *range)
{
    DrawKey key = {positions->vertices.version, positions->indices.version, positions->offset,    *range,
                   positions->stride,           positions->format.word,     positions->index_type};
    Map *draws = positions->buffer ? &positions->buffer->draws : &CULLING->client_draws;
    uint64_t hash = hash_of(&key);
    DrawBounds *bounds = (DrawBounds *)map_get(draws, hash);
    if (!bounds) {
        if (!has_come_again(hash) || !make_room_for_bounds()) return NULL;
        map_set(draws, hash, (uintptr_t)(bounds = make_bounds(&key)));
    }
    if (memcmp(&bounds->key, &key, sizeof key)) return NULL;
    bounds->used_in = CULLING->frame;
    if (bounds->scanned_count < bounds->piece_count) scan_further(bounds, positions);
    return bounds->scanned_count == bounds->piece_count ? bounds : NULL;
}

// Whether separate draws of its pieces, in order, give the same fragments.
static bool may_divide(const ArrayDraw *draw, const Placing *placing)
{
    GLenum mode = draw->draw->mode;
    bool is_list = mode == GL_TRIANGLES || mode == GL_LINES || mode == GL_POINTS || mode == GL_QUADS;
    bool may_restart = TRACKED->may_restart; // NVIDIA's restarts draws that have no indices, too
    return is_list && !may_restart && draw->draw->instances == 1 && !cull_placing_numbers_primitives(placing);
}

static void keep_pieces(ArrayDraw *draw, const DrawBounds *bounds, const HalfSpaces *spaces)
{
    const DrawRange *range = &bounds->key.range;
    DrawRange *kept = buffer_reuse(&CULLING->ranges, bounds->piece_count * sizeof *kept);
    int64_t each = draw->draw->index_type ? type_bytes(draw->draw->index_type) : 1;
    int64_t end = 0; // of the last piece kept
    draw->ranges = kept;
    draw->count = 0;
    for (int i = 0; i < bounds->piece_count; i++) {
        if (half_spaces_exclude(spaces, &bounds->pieces[i])) continue;
        int64_t first = i * bounds->piece_vertices;
        if (!draw->count || first - end >= WORTH_A_CALL) {
            kept[draw->count++] = (DrawRange){range->start + first * each, 0, range->base_vertex};
            end = first;
        }
        int64_t new_end = MIN(first + bounds->piece_vertices, range->count);
        kept[draw->count - 1].count += new_end - end;
        end = new_end;
    }
}

static void narrow_single(ArrayDraw *draw, const Placing *placing, const Positions *positions, PrimitiveKinds kinds)
{
    const DrawBounds *bounds = bounds_of(positions, draw->ranges);
    HalfSpaces spaces;
    if (!bounds || !cull_find_half_spaces(placing, kinds, &spaces)) return;
    if (half_spaces_exclude(&spaces, &bounds->whole)) draw->count = 0;
    else if (bounds->piece_count > 1 && may_divide(draw, placing)) keep_pieces(draw, bounds, &spaces);
}

static void narrow_multiple(ArrayDraw *draw, const Placing *placing, const Positions *positions, PrimitiveKinds kinds)
{
    HalfSpaces spaces;
    if (!cull_find_half_spaces(placing, kinds, &spaces)) return;
    DrawRange *kept = buffer_reuse(&CULLING->ranges, draw->count * sizeof *kept);
    size_t count = 0;
    for (const DrawRange *range = draw->ranges; range < draw->ranges + draw->count; range++) {
        const DrawBounds *bounds = range->count >= FEWEST_VERTICES ? bounds_of(positions, range) : NULL;
        if (!bounds || !half_spaces_exclude(&spaces, &bounds->whole)) kept[count++] = *range;
    }
    if (count && cull_placing_numbers_primitives(placing)) return;
    draw->ranges = kept;
    draw->count = count;
}

static uint64_t vertices_of(const ArrayDraw *draw)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < draw->count; i++) sum += draw->ranges[i].count;
    return sum;
}

// Returns whether it was tried.
static bool narrow(ArrayDraw *draw, uint64_t vertices)
{
    const Placing *placing = cull_placing();
    PrimitiveKinds kinds = cull_primitive_kinds(draw->draw->mode);
    Positions positions;
    if (!placing || !kinds || vertices < FEWEST_VERTICES * draw->count || !vertices) return false;
    if (!cull_is_worth_testing(vertices / draw->count * draw->draw->instances)) return false;
    if (!cull_find_positions(draw, cull_placing_attribute(placing), &positions)) return true;
    if (!positions.vertices.version || (positions.index_type && !positions.indices.version)) return true;
    (draw->is_multiple ? narrow_multiple : narrow_single)(draw, placing, &positions, kinds);
    return true;
}

void cull_array_draw(ArrayDraw *draw)
{
    if (context->compiling) return cull_step_add_arrays(draw);
    uint64_t vertices = vertices_of(draw);
    uint64_t instances = draw->draw->instances;
    bool was_tested = narrow(draw, vertices);
    cull_count(vertices * instances, (vertices - vertices_of(draw)) * instances, was_tested);
}
