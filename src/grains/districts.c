#include "grains/districts.h"

#include "core/hash.h"

static int32_t *slot_of(const Districts *districts, Cell cell) {
    for (uint64_t at = hash_with(0, cell_key(cell));; at++) {
        int32_t *slot = &districts->slots.items[at & (uint64_t)(districts->slots.count - 1)];
        if (!*slot || cell_equal(districts->all.items[*slot - 1].cell, cell)) return slot;
    }
}

District *districts_at(Districts *districts, Cell cell) {
    if (2 * districts->all.count >= districts->slots.count) {
        int64_t slots = MAX(4 * districts->slots.count, 256);
        ARRAY_RESIZE(districts->slots, slots);
        CLEAR(districts->slots.items, slots);
        for (int32_t i = 0; i < districts->all.count; i++) *slot_of(districts, districts->all.items[i].cell) = i + 1;
    }
    int32_t *slot = slot_of(districts, cell);
    if (!*slot) {
        ARRAY_PUSH(districts->all, (District){cell, box_empty(), false});
        *slot = (int32_t)districts->all.count;
    }
    return &districts->all.items[*slot - 1];
}

District *districts_find(const Districts *districts, Cell cell) {
    int32_t slot = districts->slots.count ? *slot_of(districts, cell) : 0;
    return slot ? &districts->all.items[slot - 1] : NULL;
}

void districts_free(Districts *districts) {
    ARRAY_FREE(districts->all);
    ARRAY_FREE(districts->slots);
}
