#include "core/place_order.h"

#include "core/simd.h"
#include "core/sort.h"

void sort_along_longest_side(Indices items, const Vec3 *places) {
    Box box = box_empty();
    ARRAY_EACH (item, items) box = box_with(box, places[*item]);
    int axis = box_longest_axis(box);
    Keyed *sorted = NEW(Keyed, items.count);
    for (int64_t i = 0; i < items.count; i++)
        sorted[i] = (Keyed){sort_key_of((float)vec_axis(places[items.items[i]], axis)), items.items[i]};
    sort_keyed(sorted, items.count);
    for (int64_t i = 0; i < items.count; i++) items.items[i] = (int32_t)sorted[i].value;
    free(sorted);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count
void order_by_place(Indices items, const Vec3 *places) {
    if (items.count <= BATCH) return;
    sort_along_longest_side(items, places);
    int64_t half = (items.count + BATCH - 1) / BATCH / 2 * BATCH;
    order_by_place((Indices){.items = items.items, .count = half}, places);
    order_by_place((Indices){.items = items.items + half, .count = items.count - half}, places);
}
