// Remembers, by hash, which arrays the renderers hold in their cache. The bytes themselves are not stored here.
#include "capture/shim/core/core.h"

#include <sys/mman.h>

enum { BUCKETS = 1 << 16, LAP = CACHE_BYTES / CACHE_UNIT };

typedef struct {
    uint64_t low, high;
} Hash;

typedef struct {
    Hash hash;
    uint64_t position, bytes;
} Entry;

static Entry (*table)[2]; // a bucket is one cache line
static Hash (*hash_of)(const void *data, size_t bytes);
static uint64_t head, stored_in_call;

static struct {
    const void *data;
    Hash hash;
} prefetched[SLOT_COUNT + 1];
static size_t prefetched_count, prefetched_used;

// The dispatching form picks the widest vectors. AVX2 is a gain, but AVX-512 slows the whole program down.
static void *fastest_hash(void)
{
    void *hash = NULL;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx512f")) hash = library_function("libxxhash.so.0", "XXH3_128bits_dispatch");
#endif
    return hash ? hash : library_function("libxxhash.so.0", "XXH3_128bits");
}

void cache_open(void)
{
    if (table) munmap(table, BUCKETS * sizeof *table); // inherited through fork
    table = NULL;
    head = 0;
    hash_of = fastest_hash();
    if (!hash_of) return ring_unsupported("the array cache, as libxxhash.so.0 is not installed on the head node");
    void *memory = mmap(NULL, BUCKETS * sizeof *table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return;
    madvise(memory, BUCKETS * sizeof *table, MADV_HUGEPAGE);
    table = memory;
}

void cache_forget(void)
{
    if (table) memset(table, 0, BUCKETS * sizeof *table);
    head = 0;
}

void cache_end_call(void) { stored_in_call = prefetched_count = prefetched_used = 0; }

// Direct records overtake staged ones, so they stay out of the cache, whose order both ends must agree on.
static bool is_cacheable(const Array *array)
{
    return table && !shim_thread.is_direct && array->bytes >= CACHE_SMALLEST && array->bytes <= CACHE_LARGEST;
}

// A bucket is rarely in the processor's cache. Hashing all of a call's arrays first lets the waits overlap.
void cache_prefetch(const Array *array)
{
    if (!is_cacheable(array) || prefetched_count == COUNT(prefetched)) return;
    Hash hash = hash_of(array->data, array->bytes);
    __builtin_prefetch(table[hash.low % BUCKETS], 1);
    prefetched[prefetched_count].data = array->data;
    prefetched[prefetched_count].hash = hash;
    prefetched_count++;
}

// A plain hit is at most half a lap old and one call adds at most a quarter, so the arrays of one call never
// overwrite each other, even with the space that is skipped at the arena's end.
CacheVerdict cache_find(const Array *array, uint32_t *position)
{
    if (!is_cacheable(array)) return CACHE_PASS;
    bool is_prefetched = prefetched_used < prefetched_count && prefetched[prefetched_used].data == array->data;
    Hash hash = is_prefetched ? prefetched[prefetched_used++].hash : hash_of(array->data, array->bytes);
    Entry *bucket = table[hash.low % BUCKETS],
          *entry = &bucket[head - bucket[1].position > head - bucket[0].position || !bucket[1].bytes];
    CacheVerdict verdict = CACHE_STORE;
    bool was_seen = false;
    for (Entry *known = bucket; known < bucket + 2; known++) {
        if (known->hash.low != hash.low || known->hash.high != hash.high || known->bytes != (uint64_t)array->bytes)
            continue;
        *position = known->position % LAP;
        if (head - known->position <= LAP / 2) return CACHE_HIT;
        if (head - known->position <= LAP) verdict = CACHE_RENEW;
        entry = known;
        was_seen = true;
    }
    // Most long arrays never come again. They would flush the cache, and cost each node a copy to cold memory.
    if (!was_seen && array->bytes > MAX_PIECE_BYTES) {
        *entry = (Entry){hash, head - LAP - 1, array->bytes};
        return CACHE_PASS;
    }
    if (stored_in_call + array->bytes + CACHE_UNIT > CACHE_LARGEST) return CACHE_PASS;
    stored_in_call += array->bytes + CACHE_UNIT;
    *entry = (Entry){hash, cache_place(&head, array->bytes), array->bytes};
    return verdict;
}
