/* The searches among beads against brute force, on seeded clouds. */
#include "core/hash.h"
#include "grains/cell.h"
#include "grains/occupancy.h"
#include "grains/search.h"
#include "support/suite.h"

enum { COUNT = 900 };
static const double QUANTUM = 0x1p-27, MARGIN = 0.003;

typedef struct {
    Grain grains[COUNT];
    BeadPlace places[COUNT];
} Cloud;

/* Beads of 4 to 10 mm; one in `large_every` is up to eight times that. */
static Cloud *cloud_of(uint64_t seed, Vec3 centre, Vec3 half, int large_every) {
    Cloud *cloud = NEW(Cloud, 1);
    for (int i = 0; i < COUNT; i++) {
        Vec3 share = {hash_draw(&seed, -1, 1), hash_draw(&seed, -1, 1), hash_draw(&seed, -1, 1)};
        Vec3 at = vec_add(centre, vec_mul(share, half));
        double radius = hash_draw(&seed, 0.002, 0.005) * (i % large_every == 1 ? hash_draw(&seed, 1, 8) : 1);
        Cell quanta = cell_at(at, 1 / QUANTUM);
        cloud->grains[i] = (Grain){.id = i, .position = at, .radius = (float)radius};
        cloud->places[i] = (BeadPlace){(uint32_t)quanta.x, (uint32_t)quanta.y, (uint32_t)quanta.z,
                                       .radius = (float)(radius / QUANTUM)};
    }
    return cloud;
}

static double gap_between(const Grain *a, const Grain *b, double range) {
    return vec_distance(a->position, b->position) - range * (a->radius + b->radius);
}

static const ParticleSystem SYSTEM;

/* The last sixth are ghosts, if there are to be any. */
static SearchQuery sort_cloud(Search *search, Cloud *cloud, double largest, bool ghosts) {
    SearchQuery query = {cloud->grains, &SYSTEM, COUNT,        ghosts ? COUNT * 5 / 6 : COUNT, QUANTUM, 1.2,
                         MARGIN,        0.012,   1.2 * largest};
    Keyed scratch[2 * COUNT];
    search_sort(search, &query, scratch);
    Cloud before = *cloud;
    for (int i = 0; i < query.owned; i++) {
        cloud->grains[search->places_given.items[i]] = before.grains[i];
        cloud->places[search->places_given.items[i]] = before.places[i];
    }
    return query;
}

/* Counts each pair, and checks that it keeps to what the search says of its progress. */
static uint8_t *find_pairs(Cloud *cloud, Search *search, const SearchQuery *query, Simd simd) {
    uint8_t *found = NEW(uint8_t, COUNT * COUNT);
    NearPairs pairs = {0};
    int64_t astray = 0, total = 0;
    search_begin(search, query, cloud->places);
    SearchProgress progress = {0};
    while (!progress.done) {
        int32_t covered = progress.covered;
        pairs.a.count = pairs.b.count = 0;
        progress = search_next(search, simd, query, 50, &pairs);
        total += pairs.a.count;
        for (int64_t i = 0; i < pairs.a.count; i++) {
            int32_t a = bead_at_offset(pairs.a.items[i]), b = bead_at_offset(pairs.b.items[i]);
            found[MAX(a, b) * COUNT + MIN(a, b)]++;
            astray += MIN(a, b) < covered || (MAX(a, b) < query->owned && MAX(a, b) >= progress.reached);
        }
    }
    CU_ASSERT(total > 0 && astray == 0 && progress.covered == query->owned);
    ARRAY_FREE(pairs.a);
    ARRAY_FREE(pairs.b);
    return found;
}

static void compare_search(Cloud *cloud, double largest, bool ghosts, Simd simd) {
    Search search = {0};
    SearchQuery query = sort_cloud(&search, cloud, largest, ghosts);
    uint8_t *found = find_pairs(cloud, &search, &query, simd);
    int wrong = 0;
    for (int a = 0; a < COUNT; a++) {
        for (int b = 0; b <= a; b++) {
            double gap = a == b ? 1 : gap_between(&cloud->grains[a], &cloud->grains[b], query.range);
            wrong += fabs(gap - MARGIN) > 1e-6 && found[a * COUNT + b] != (gap < MARGIN);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    free(found);
    search_free(&search);
    free(cloud);
}

static void finds_each_near_pair_once(void) {
    const Vec3 centres[] = {{0, 0, 0}, {8000, -32, -6000}};
    const Vec3 halves[] = {{0.05, 0.05, 0.05}, {0.3, 0.3, 0.3}, {40, 0.002, 0.002}, {0.001, 1, 0.02}};
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++)
        for (int i = 0; i < 8; i++)
            compare_search(cloud_of((uint64_t)i, centres[i % 2], halves[i / 2], 1), 0.01, i % 3 == 0, simd);
}

static void finds_large_beads_among_small(void) {
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++)
        for (int i = 0; i < 4; i++)
            compare_search(cloud_of((uint64_t)i, vec_all(-100 * i), vec_all(0.1 + 0.1 * i), 9), 0.08, i % 2, simd);
}

static void occupancy_knows_what_is_taken(void) {
    GrainModel model = {.usual = 0.01, .systems.count = 1};
    ARRAY_PUSH(model.member_of, 0);
    ARRAY_PUSH(model.laws, (PairLaw){.meets = true});
    Cloud *cloud = cloud_of(5, vec_all(-7), vec_all(0.12), 30);
    Occupancy taken = occupancy_create(&model, (BirthSites){0});
    int wrong = 0, blocked = 0;
    for (int i = 0; i < COUNT; i++) {
        const Grain *grain = &cloud->grains[i];
        BirthSite site = {i, grain->position, .radius = grain->radius};
        bool overlaps = false;
        for (int k = 0; k < i / 2; k++) overlaps |= gap_between(grain, &cloud->grains[k], 1 - 1e-5) < 0;
        wrong += occupancy_blocks(&taken, &site, i / 2) != overlaps;
        blocked += overlaps;
        occupancy_add(&taken, &site, 1);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(blocked > 20 && blocked < COUNT - 20);
    occupancy_free(&taken);
    ARRAY_FREE(model.member_of);
    ARRAY_FREE(model.laws);
    free(cloud);
}

static void ordering_keeps_every_particle(void) {
    Cloud *cloud = cloud_of(3, vec_all(0), vec_all(0.05), 1);
    GrainSet set = {0};
    for (int i = 0; i < COUNT; i++) ARRAY_PUSH(set.grains, cloud->grains[i]);
    Search search = {0};
    sort_cloud(&search, cloud, 0.01, false);
    for (int first = 0; first < COUNT; first += 100)
        grain_set_permute(&set, first, first + 100, search.places_taken.items, search.places_given.items);
    search_free(&search);
    int64_t wrong = 0, sum = 0;
    for (int i = 0; i < COUNT; i++) {
        wrong += memcmp(&set.grains.items[i], &cloud->grains[i], sizeof(Grain)) != 0;
        sum += set.grains.items[i].id;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(sum, COUNT * (COUNT - 1) / 2);
    grain_set_free(&set);
    free(cloud);
}

SUITE(TEST(finds_each_near_pair_once), TEST(finds_large_beads_among_small), TEST(occupancy_knows_what_is_taken),
      TEST(ordering_keeps_every_particle))
