#include "core/error.h"
#include "core/memory.h"
#include "support/suite.h"

static void an_array_keeps_its_items_as_it_grows(void) {
    Ids ids = {0};
    int64_t sum = 0;
    ARRAY_EACH (id, ids) sum += 1 + *id;
    for (int64_t i = 1; i <= 1000; i++) ARRAY_PUSH(ids, i);
    ARRAY_EACH (id, ids) sum += *id;
    CU_ASSERT_EQUAL(sum, 500500);
    ARRAY_FREE(ids);
    CU_ASSERT(!ids.items && ids.count == 0);
}

static void items_of_whole_cache_lines_stay_aligned_as_they_grow(void) {
    typedef struct {
        int64_t number, padding[15];
    } TwoLines;
    ARRAY(TwoLines) items = {0};
    int64_t sum = 0, misaligned = 0;
    for (int64_t i = 1; i <= 1000; i++) {
        ARRAY_PUSH(items, (TwoLines){.number = i});
        misaligned += (uintptr_t)items.items % 64 != 0;
    }
    ARRAY_EACH (item, items) sum += item->number;
    CU_ASSERT(sum == 500500 && misaligned == 0);
    ARRAY_FREE(items);
}

static void aligned_blocks_are_zeroed_cache_lines(void) {
    float *block = NEW_ALIGNED(float, 17);
    CU_ASSERT((uintptr_t)block % 64 == 0 && block[0] == 0 && block[16] == 0);
    free(block);
}

static void context_goes_in_front_of_an_error(void) {
    Error error;
    CU_ASSERT_FALSE(error_set(&error, STATUS_BAD_INPUT, "%d is too many", 3));
    CU_ASSERT_FALSE(error_prefix(&error, "%s: ", "scene.yaml"));
    CU_ASSERT_STRING_EQUAL(error.message, "scene.yaml: 3 is too many");
    CU_ASSERT_EQUAL(error.status, STATUS_BAD_INPUT);
}

SUITE(TEST(an_array_keeps_its_items_as_it_grows), TEST(items_of_whole_cache_lines_stay_aligned_as_they_grow),
      TEST(aligned_blocks_are_zeroed_cache_lines), TEST(context_goes_in_front_of_an_error))
