// The hash map, with linear probing, and the growing buffer.
#include "glapi/runtime/containers.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_BYTES = 32 << 20 };

static MapEntry *map_find(const Map *map, uint64_t key)
{
    size_t i = map_home(map, key);
    while (map->entries[i].value && map->entries[i].key != key) i = (i + 1) & map->mask;
    return &map->entries[i];
}

void map_set(Map *map, uint64_t key, uintptr_t value)
{
    if (2 * (map->count + 1) > map->mask) {
        Map larger = {.mask = map->mask ? 2 * map->mask + 1 : 15, .count = map->count};
        if (!(larger.entries = calloc(larger.mask + 1, sizeof(MapEntry)))) return out_of_memory();
        MAP_EACH(entry, map) *map_find(&larger, entry->key) = *entry;
        free(map->entries);
        *map = larger;
    }
    MapEntry *entry = map_find(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, value};
}

uintptr_t map_remove(Map *map, uint64_t key)
{
    uintptr_t value = map_get(map, key);
    if (!value) return 0;
    // Later entries of the same run move up, so that no search stops at the hole.
    size_t hole = map_find(map, key) - map->entries;
    for (size_t i = (hole + 1) & map->mask; map->entries[i].value; i = (i + 1) & map->mask)
        if (((i - map_home(map, map->entries[i].key)) & map->mask) >= ((i - hole) & map->mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void map_free(Map *map)
{
    free(map->entries);
    *map = (Map){0};
}

void *buffer_extend(Buffer *buffer, size_t bytes)
{
    if (!buffer->data || bytes > buffer->capacity - buffer->bytes) {
        size_t capacity = MAX(buffer->bytes + bytes + 64, 2 * buffer->capacity);
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            out_of_memory();
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->bytes += bytes;
    return buffer->data + buffer->bytes - bytes;
}

void buffer_append(Buffer *buffer, const void *data, size_t bytes)
{
    void *room = buffer_extend(buffer, bytes);
    if (room && bytes) memcpy(room, data, bytes);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

void *buffer_reuse(Buffer *buffer, size_t bytes)
{
    if (buffer->capacity > KEPT_BYTES && bytes < KEPT_BYTES / 2) buffer_free(buffer);
    buffer->bytes = 0;
    return buffer_extend(buffer, bytes);
}
