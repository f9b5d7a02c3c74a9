#include "core/hash.h"
#include "core/memory.h"
#include "core/sort.h"
#include "support/suite.h"

#include <math.h>
#include <stdbool.h>

static bool sorts_stably(int64_t count, uint64_t varying_bits) {
    Keyed *items = NEW(Keyed, count);
    for (int64_t i = 0; i < count; i++) items[i] = (Keyed){hash_with(1, (uint64_t)i) & varying_bits, i};
    sort_keyed(items, count);
    bool sound = true;
    for (int64_t i = 0; i < count; i++) {
        sound &= items[i].key == (hash_with(1, (uint64_t)items[i].value) & varying_bits);
        if (i == 0) continue;
        Keyed before = items[i - 1];
        sound &= before.key < items[i].key || (before.key == items[i].key && before.value < items[i].value);
    }
    free(items);
    return sound;
}

static void sorts_any_count_and_spread_of_keys_stably(void) {
    const int64_t counts[] = {0, 1, 2, 64, 65, 3000};
    const uint64_t spreads[] = {0,         1, 0xff, 0x1ff0, UINT64_C(0x8000000000000001), UINT64_C(0xf000000f00000),
                                UINT64_MAX};
    for (int i = 0; i < COUNT_OF(counts); i++)
        for (int j = 0; j < COUNT_OF(spreads); j++) CU_ASSERT(sorts_stably(counts[i], spreads[j]));
}

static void finds_the_first_key_that_is_large_enough(void) {
    const Keyed items[] = {{2, 0}, {4, 0}, {4, 0}, {9, 0}};
    const int64_t wanted[] = {0, 0, 0, 1, 1, 3, 3, 3, 3, 3, 4};
    for (int key = 0; key < COUNT_OF(wanted); key++) CU_ASSERT_EQUAL(sort_find(items, 4, (uint64_t)key), wanted[key]);
    CU_ASSERT_EQUAL(sort_find(items, 0, 5), 0);
}

static void keys_of_numbers_order_as_the_numbers_do(void) {
    const double rising[] = {-INFINITY, -1e300, -2, -1, -5e-324, 0, 5e-324, 1, 1 + 0x1p-52, 1e300, INFINITY};
    for (int i = 1; i < COUNT_OF(rising); i++) CU_ASSERT(sort_key_of(rising[i - 1]) < sort_key_of(rising[i]));
}

SUITE(TEST(sorts_any_count_and_spread_of_keys_stably), TEST(finds_the_first_key_that_is_large_enough),
      TEST(keys_of_numbers_order_as_the_numbers_do))
