#include "core/hash.h"
#include "grains/territory.h"
#include "support/suite.h"

static const double EDGE = 0.03;

static Vec3 random_point(uint64_t *seed, double half) {
    return (Vec3){hash_draw(seed, -half, half), hash_draw(seed, -half, half), hash_draw(seed, -half, half)};
}

static Territory random_territory(uint64_t seed, Vec3 centre) {
    Territory territory = territory_create(EDGE);
    Keyed runs[60];
    for (int i = 0; i < COUNT_OF(runs); i++)
        runs[i] = (Keyed){territory_code(&territory, vec_add(centre, random_point(&seed, 0.2))), i % 7};
    territory_assign(&territory, runs, COUNT_OF(runs));
    return territory;
}

static void a_near_point_s_owner_is_a_neighbour(void) {
    Territory territory = random_territory(1, vec_all(0));
    uint64_t seed = 2;
    int missed = 0, foreign = 0;
    for (int i = 0; i < 20000; i++) {
        Vec3 point = random_point(&seed, 0.3), near = vec_add(point, random_point(&seed, EDGE / 2));
        int ranks[MOST_NEIGHBOURS], owner = territory_owner(&territory, near);
        int count = territory_neighbours(&territory, point, EDGE / 2, ranks);
        int listed = owner == territory_owner(&territory, point);
        foreign += !listed;
        for (int k = 0; k < count; k++) listed += ranks[k] == owner;
        missed += listed != 1 || owner != territory_owner_of_code(&territory, territory_code(&territory, near));
    }
    CU_ASSERT_EQUAL(missed, 0);
    CU_ASSERT(foreign > 100);
    territory_free(&territory);
}

static void particles_are_located_as_single_points_are(void) {
    Territory territory = random_territory(4, vec_all(0));
    uint64_t seed = 5;
    int seen[WHERE_ABROAD + 1] = {0}, wrong = 0, ranks[MOST_NEIGHBOURS];
    for (int i = 0; i < 20000; i++) {
        Grain grain = {.position = random_point(&seed, 0.3)};
        unsigned char where;
        territory_locate(&territory, i % 7, EDGE / 2, &grain, 1, &where);
        bool coastal = territory_neighbours(&territory, grain.position, EDGE / 2, ranks);
        wrong += where != (territory_owner(&territory, grain.position) != i % 7 ? WHERE_ABROAD : coastal);
        seen[where]++;
    }
    CU_ASSERT(wrong == 0 && seen[WHERE_INLAND] && seen[WHERE_COAST] && seen[WHERE_ABROAD]);
    territory_free(&territory);
}

/* The second centre is where the numbers of blocks wrap. */
static void a_box_has_the_owners_of_its_blocks(void) {
    const Vec3 centres[] = {{0, 0, 0}, {-0xaaa80 * EDGE, 0, -0xaaa80 * EDGE}};
    uint64_t seed = 6;
    int wrong = 0, several = 0;
    for (int i = 0; i < 400; i++) {
        Territory territory = random_territory(seed, centres[i % 2]);
        Vec3 low = vec_add(centres[i % 2], random_point(&seed, 0.2));
        Box box = box_with(box_with(box_empty(), low), vec_add(low, random_point(&seed, 0.1)));
        Indices owners = {0};
        territory_owners_in(&territory, box, &owners);
        unsigned listed = 0, found = 0;
        ARRAY_EACH (owner, owners) listed |= 1U << *owner;
        EACH_CELL (block, cell_at(box.low, 1 / EDGE), cell_at(box.high, 1 / EDGE))
            found |= 1U << territory_owner(&territory, box_centre(cell_box(block, EDGE)));
        wrong += listed != found;
        several += __builtin_popcount(found) > 1;
        ARRAY_FREE(owners);
        territory_free(&territory);
    }
    CU_ASSERT(wrong == 0 && several > 50);
}

static void bricks_step_along_each_axis(void) {
    Territory territory = territory_create(1);
    uint64_t seed = 3;
    for (int i = 0; i < 300; i++) {
        Vec3 point = random_point(&seed, 300), step = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        int shift = i % 7, length = 1 << (shift + 2 - i % 3) / 3;
        CU_ASSERT_EQUAL(
            territory_brick_beside(territory_code(&territory, point) >> shift << shift, shift, i % 3, i % 2),
            territory_code(&territory, vec_along(point, step, i % 2 ? length : -length)) >> shift << shift);
    }
    territory_free(&territory);
}

SUITE(TEST(a_near_point_s_owner_is_a_neighbour), TEST(particles_are_located_as_single_points_are),
      TEST(a_box_has_the_owners_of_its_blocks), TEST(bricks_step_along_each_axis))
