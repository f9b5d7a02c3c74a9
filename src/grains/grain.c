#include "grains/grain.h"

#include "core/simd.h"

void contact_cache_resize(ContactCache *cache, int64_t count) {
    ARRAY_RESERVE(cache->rows, count + 1);
    cache->rows.count = count;
    ARRAY_RESERVE(cache->tags, count + BATCH);
    cache->tags.count = count;
}

void contact_cache_free(ContactCache *cache) {
    ARRAY_FREE(cache->tags);
    ARRAY_FREE(cache->rows);
}

void grain_set_free(GrainSet *set) {
    ARRAY_FREE(set->grains);
    contact_cache_free(&set->cache);
}

static void add_with_contacts(GrainSet *set, Grain grain, const void *tags, const void *rows) {
    grain.first_cached = (int32_t)set->cache.rows.count;
    ARRAY_PUSH(set->grains, grain);
    if (!grain.cached_count) return;
    contact_cache_resize(&set->cache, grain.first_cached + grain.cached_count);
    memcpy(set->cache.tags.items + grain.first_cached, tags, grain.cached_count * sizeof(int32_t));
    memcpy(set->cache.rows.items + grain.first_cached, rows, grain.cached_count * sizeof(CachedContact));
}

void grain_set_add(GrainSet *set, const GrainSet *from, const Grain *grain) {
    if (grain->cached_count)
        add_with_contacts(set, *grain, from->cache.tags.items + grain->first_cached,
                          from->cache.rows.items + grain->first_cached);
    else
        add_with_contacts(set, *grain, NULL, NULL);
}

/* In place, since a second copy of the particles would be the largest thing in memory, and from first to last, since
 * few go far. */
void grain_set_permute(GrainSet *set, int32_t first, int32_t end, int32_t *taken, int32_t *given) {
    Grain *grains = set->grains.items;
    for (int32_t i = first; i < end; i++) {
        int32_t from = taken[i], goal = given[i];
        if (from == i) continue;
        Grain displaced = grains[i];
        grains[i] = grains[from];
        grains[from] = displaced;
        taken[goal] = from;
        given[from] = goal;
    }
}

void grain_pack(const GrainSet *set, const Grain *grain, Bytes *bytes) {
    bytes_append(bytes, grain, sizeof *grain);
    if (!grain->cached_count) return;
    bytes_append(bytes, set->cache.tags.items + grain->first_cached, grain->cached_count * sizeof(int32_t));
    bytes_append(bytes, set->cache.rows.items + grain->first_cached, grain->cached_count * sizeof(CachedContact));
}

void grain_set_unpack(GrainSet *set, Bytes bytes) {
    for (int64_t at = 0; at < bytes.count;) {
        Grain grain;
        memcpy(&grain, bytes.items + at, sizeof grain);
        const unsigned char *tags = bytes.items + at + sizeof grain,
                            *rows = tags + grain.cached_count * sizeof(int32_t);
        add_with_contacts(set, grain, tags, rows);
        at = rows + grain.cached_count * sizeof(CachedContact) - bytes.items;
    }
}
