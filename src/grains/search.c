#include "grains/search.h"

#include "grains/cell.h"

/* Cells are a little wider than they need be, so that rounding never hides a pair. */
static const double CELL_SPARE = 1.001;

enum { CELL_STEPS = 6 };

static uint64_t pencil_key(int64_t y, int64_t z) { return ((uint64_t)z << 32) + (uint64_t)y; }

static double usual_reach(const SearchQuery *query) {
    return query->largest > 2 * query->usual ? query->usual : query->largest;
}

/* It changes in steps, so that a calm pile keeps its order from one substep to the next. */
static double cell_for(double reach, double margin) {
    return reach * (1 + ceil(margin / reach * CELL_STEPS) / CELL_STEPS) * CELL_SPARE;
}

/* `order` comes in with the beads as values, and leaves sorted by z, with y above each bead. Each bead's bin goes into
 * `bins`. The origin leaves a free pencil on the low side, so that no neighbour's key is negative. Returns the highest
 * bin. */
static int64_t sort_into_layers(const Grain *grains, Keyed *order, Keyed *spare, int64_t count, double cell,
                                int32_t *bins, int64_t origin[3]) {
    double per_cell = 1 / cell;
    Cell low = {INT32_MAX, INT32_MAX, INT32_MAX};
    int64_t last_bin = INT32_MIN;
    for (int64_t i = 0; i < count; i++) {
        grain_fetch_ahead(&grains[order[i].value]);
        Vec3 at = vec_scale(grains[order[i].value].position, per_cell);
        Cell place = {floored(at.x * BINS_PER_CELL), floored(at.y), floored(at.z)};
        low = (Cell){MIN(low.x, place.x), MIN(low.y, place.y), MIN(low.z, place.z)};
        last_bin = MAX(last_bin, place.x);
        bins[order[i].value] = (int32_t)place.x;
        order[i] = (Keyed){(uint64_t)place.z, (int64_t)((uint64_t)place.y << 32) | order[i].value};
    }
    COPY(origin, ((int64_t[]){low.x, low.y - 1, low.z - 1}), 3);
    for (int64_t i = 0; i < count; i++) order[i].key -= (uint64_t)origin[2];
    sort_keyed_using(order, count, spare);
    return last_bin - low.x;
}

/* One layer at a time, which fits the cache. */
static void sort_along_pencils(Search *search, Pencils *pencils, const Grain *grains, Keyed *order, Keyed *spare,
                               int64_t count, double cell) {
    int32_t *bins = search->places_given.items, *sorted_beads = ARRAY_RESERVE(pencils->bead, count + BATCH),
            *sorted_bins = ARRAY_RESERVE(pencils->bin, count + BATCH);
    int64_t last_bin = sort_into_layers(grains, order, spare, count, cell, bins, pencils->origin);
    const int64_t low_bin = pencils->origin[0], low_y = pencils->origin[1];
    int bin_bits = count ? 64 - __builtin_clzll((uint64_t)last_bin | 1) : 0;
    pencils->pencils.count = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        uint64_t z = order[first].key, last_y = UINT64_MAX;
        for (; end < count && order[end].key == z; end++) {
            int64_t y = (order[end].value >> 32) - low_y, bead = order[end].value & INT32_MAX;
            order[end] = (Keyed){(uint64_t)y << bin_bits | (uint64_t)(bins[bead] - low_bin), bead};
        }
        sort_keyed_using(order + first, end - first, spare);
        for (int64_t i = first; i < end; i++) {
            uint64_t y = order[i].key >> bin_bits;
            if (y != last_y) ARRAY_PUSH(pencils->pencils, (Keyed){pencil_key((int64_t)y, (int64_t)z), i});
            last_y = y;
            sorted_beads[i] = (int32_t)order[i].value;
            sorted_bins[i] = (int32_t)(order[i].key - (y << bin_bits));
        }
    }
    ARRAY_PUSH(pencils->pencils, (Keyed){UINT64_MAX, count});
    pencils->bead.count = count;
}

/* Returns the next free place. */
static int32_t give_places(Search *search, Pencils *pencils, int32_t owned, int32_t place) {
    int32_t *taken = search->places_taken.items, *given = search->places_given.items;
    ARRAY_EACH (bead, pencils->bead) {
        if (*bead < owned) {
            taken[place] = *bead;
            given[*bead] = place;
            *bead = place++;
        }
        *bead = offset_of_bead(*bead);
    }
    return place;
}

/* Puts the small beads at the start of `order` and the large ones at its end, and returns the count of the small. */
static int64_t split_by_size(const SearchQuery *query, Keyed *order) {
    double most_radius = usual_reach(query) / query->range / 2 * sqrt(CELL_SPARE);
    bool all_small = usual_reach(query) == query->largest;
    int64_t small = 0, large = 0;
    for (int64_t i = 0; i < query->count; i++) {
        const Grain *grain = &query->grains[i];
        bool is_small = all_small || grain->radius + query->systems[grain->system].packing.gap / 2 <= most_radius;
        order[is_small ? small++ : query->count - ++large].value = i;
    }
    return small;
}

void search_sort(Search *search, const SearchQuery *query, Keyed *scratch) {
    Keyed *order = scratch, *spare = scratch + query->count;
    int64_t small = split_by_size(query, order);
    ARRAY_RESERVE(search->places_given, query->count);
    ARRAY_RESERVE(search->places_taken, query->owned);
    sort_along_pencils(search, &search->small, query->grains, order, spare, small,
                       cell_for(usual_reach(query), query->margin));
    sort_along_pencils(search, &search->large, query->grains, order + small, spare, query->count - small,
                       cell_for(query->largest, query->margin));
    search->owned_large = give_places(search, &search->large, query->owned, 0);
    give_places(search, &search->small, query->owned, search->owned_large);
}

static void fill_pencils(Pencils *pencils, const SearchQuery *query, const BeadPlace *places) {
    int64_t count = pencils->bead.count;
    int32_t *x = ARRAY_RESERVE(pencils->x, count + BATCH), *y = ARRAY_RESERVE(pencils->y, count + BATCH),
            *z = ARRAY_RESERVE(pencils->z, count + BATCH);
    float *reach = ARRAY_RESERVE(pencils->reach, count + BATCH);
    float range = (float)query->range, margin = (float)(query->margin / 2 / query->quantum);
    for (int64_t i = 0; i < count; i++) {
        BeadPlace bead = places[bead_at_offset(pencils->bead.items[i])];
        x[i] = (int32_t)bead.x;
        y[i] = (int32_t)bead.y;
        z[i] = (int32_t)bead.z;
        reach[i] = bead.radius * range + margin;
    }
}

void search_begin(Search *search, const SearchQuery *query, const BeadPlace *places) {
    fill_pencils(&search->small, query, places);
    fill_pencils(&search->large, query, places);
    search->next = search->above = search->small.pencils.items;
    search->covered = 0;
}

static Run run_of(const Pencils *pencils, const Keyed *pencil) {
    return (Run){pencils, (int32_t)pencil[0].value, (int32_t)pencil[1].value};
}

static void add_run(Runs *runs, Run run) {
    runs->first[runs->count] = run.first;
    runs->end[runs->count++] = run.end;
}

/* A pencil meets itself, the next in y, and three in the next z, which are not before `*above`. Returns the end of the
 * sorted beads that it has met. */
static int32_t search_pencil(const Pencils *pencils, const Keyed *pencil, const Keyed **above, Simd simd,
                             NearPairs *pairs) {
    Run run = run_of(pencils, pencil);
    Runs others = {pencils, .count = 0};
    if (run.end - run.first > 1) add_run(&others, run);
    if (pencil[1].key == pencil->key + 1) add_run(&others, run_of(pencils, pencil + 1));
    uint64_t over = pencil->key + pencil_key(0, 1);
    while ((*above)->key < over - 1) ++*above;
    for (const Keyed *other = *above; other->key <= over + 1; other++) add_run(&others, run_of(pencils, other));
    if (!others.count) return run.end;
    SIMD_PICK(simd, search_runs)(run, &others, 0, BINS_PER_CELL, pairs);
    return others.end[others.count - 1];
}

static Run from_bin(Run run, int64_t bin) {
    for (int32_t end = run.end; run.first < end;) {
        int32_t middle = run.first + (end - run.first) / 2;
        if (run.pencils->bin.items[middle] < bin)
            run.first = middle + 1;
        else
            end = middle;
    }
    return run;
}

/* One large bead against the small ones. */
static void search_around(Search *search, Simd simd, const SearchQuery *query, int32_t large, double cell,
                          NearPairs *pairs) {
    __typeof__(search_runs_scalar) *search_runs = SIMD_PICK(simd, search_runs);
    const Pencils *small = &search->small;
    Vec3 at = vec_scale(query->grains[bead_at_offset(search->large.bead.items[large])].position, 1 / cell);
    double reach = search->large.reach.items[large] * query->quantum * CELL_SPARE / cell + 0.5;
    int64_t bin = floored(at.x * BINS_PER_CELL) - small->origin[0], bins = (int64_t)(reach * BINS_PER_CELL) + 1;
    int64_t low_y = MAX(floored(at.y - reach) - small->origin[1], 0), high_y = floored(at.y + reach) - small->origin[1];
    int64_t low_z = MAX(floored(at.z - reach) - small->origin[2], 0), high_z = floored(at.z + reach) - small->origin[2];
    for (int64_t z = low_z; z <= high_z && high_y >= 0; z++) {
        const Keyed *pencil = small->pencils.items;
        pencil += sort_find(pencil, small->pencils.count, pencil_key(low_y, z));
        for (; pencil->key <= pencil_key(high_y, z); pencil++) {
            Runs others = {small, .count = 0};
            add_run(&others, from_bin(run_of(small, pencil), bin - bins));
            search_runs((Run){&search->large, large, large + 1}, &others,
                        (int32_t)(bin - search->large.bin.items[large]), (int32_t)bins, pairs);
        }
    }
}

static void search_large(Search *search, Simd simd, const SearchQuery *query, NearPairs *pairs) {
    const Keyed *above = search->large.pencils.items;
    for (const Keyed *pencil = above; pencil->key != UINT64_MAX; pencil++)
        search_pencil(&search->large, pencil, &above, simd, pairs);
    for (int32_t i = 0; search->small.bead.count && i < search->large.bead.count; i++)
        search_around(search, simd, query, i, cell_for(usual_reach(query), query->margin), pairs);
}

/* All pairs with a large bead come first. */
SearchProgress search_next(Search *search, Simd simd, const SearchQuery *query, int32_t least, NearPairs *pairs) {
    const Pencils *small = &search->small;
    int32_t reached = 0, first = (int32_t)search->next->value;
    if (!first && search->large.bead.count) {
        search_large(search, simd, query, pairs);
        search->covered = search->owned_large;
        reached = query->owned;
    }
    for (; search->next->key != UINT64_MAX && search->next->value - first < least; search->next++) {
        int32_t met = search_pencil(small, search->next, &search->above, simd, pairs);
        reached = MAX(reached, search->owned_large + met);
    }
    for (int64_t i = search->next->value - 1; i >= first; i--) {
        int32_t bead = bead_at_offset(small->bead.items[i]);
        if (bead >= query->owned) continue;
        search->covered = bead + 1;
        break;
    }
    return (SearchProgress){search->covered, MIN(reached, query->owned), search->next->key == UINT64_MAX};
}

static void pencils_free(Pencils *pencils) {
    Indices *columns[] = {&pencils->bead, &pencils->x, &pencils->y, &pencils->z, &pencils->bin};
    for (int i = 0; i < COUNT_OF(columns); i++) ARRAY_FREE(*columns[i]);
    ARRAY_FREE(pencils->reach);
    ARRAY_FREE(pencils->pencils);
}

void search_free(Search *search) {
    pencils_free(&search->small);
    pencils_free(&search->large);
    ARRAY_FREE(search->places_taken);
    ARRAY_FREE(search->places_given);
}
