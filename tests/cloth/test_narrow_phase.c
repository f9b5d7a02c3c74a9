/* The closest-point kernels and CCD, against brute force. */
#include "cloth/collision/ccd.h"
#include "core/hash.h"
#include "support/suite.h"

enum { PAIRS = 600, SAMPLES = 40 };

static Vec3 draw_vec(uint64_t *seed, double size) {
    return (Vec3){hash_draw(seed, -size, size), hash_draw(seed, -size, size), hash_draw(seed, -size, size)};
}

/* By turns: any shape, a sliver, a triangle with no area or an edge with no length, and parallel edges. */
static void draw_points(uint64_t *seed, int variety, Vec3 *at) {
    for (int k = 0; k < 4; k++) at[k] = draw_vec(seed, 0.02);
    if (variety == 1) at[3] = vec_add(vec_lerp(at[1], at[2], 0.4), draw_vec(seed, 2e-5));
    if (variety == 2) at[3] = at[2];
    if (variety == 3) at[3] = vec_along(at[2], vec_sub(at[1], at[0]), 0.7);
}

typedef struct {
    Columns pairs;
    FixedRow start[4 * PAIRS], end[4 * PAIRS];
} Trial;

/* The pairs lie across the place where the integers wrap. */
static Trial *draw_trial(uint64_t seed, double move) {
    Trial *trial = NEW(Trial, 1);
    columns_reserve(&trial->pairs, PAIR_COLUMNS, PAIRS);
    for (int line = 0; line < PAIRS; line++) {
        Vec3 at[4];
        draw_points(&seed, line % 4, at);
        for (int k = 0; k < 4; k++) {
            Vec3 last = vec_add(at[k], (Vec3){128, 256, -8000});
            trial->end[4 * line + k] = fixed_row(fixed_point(last), 0);
            trial->start[4 * line + k] = fixed_row(fixed_point(vec_add(last, draw_vec(&seed, move))), 0);
            *columns_int(&trial->pairs, k, line) = 4 * line + k;
        }
    }
    trial->pairs.count = PAIRS;
    return trial;
}

static void free_trial(Trial *trial) {
    columns_free(&trial->pairs);
    free(trial);
}

static double sampled_distance(const MovingPair *pair, double time) {
    Vec3 at[4];
    for (int k = 0; k < 4; k++) at[k] = vec_along(pair->from[k], pair->move[k], time);
    double least = INFINITY;
    for (int i = 0; i <= SAMPLES; i++)
        for (int j = 0; j <= SAMPLES; j++) {
            double s = (double)i / SAMPLES, t = (double)j / SAMPLES;
            Vec3 first = pair->kind == PAIR_EDGE_EDGE ? vec_lerp(at[0], at[1], s) : at[0],
                 second = vec_lerp(at[2], at[3], t);
            least =
                fmin(least, vec_distance(first, pair->kind == PAIR_EDGE_EDGE ? second : vec_lerp(at[1], second, s)));
        }
    return least;
}

static void closest_points_are_the_closest(void) {
    Trial *trial = draw_trial(1, 0);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++)
        for (int line = 0; line < PAIRS; line++) {
            MovingPair pair = moving_pair(kind, &trial->pairs, line, trial->start, trial->end);
            double found = pair_closest(&pair, 0).distance, sampled = sampled_distance(&pair, 0);
            CU_ASSERT(found <= sampled + 1e-12 && found >= sampled - 0.07 / SAMPLES);
        }
    free_trial(trial);
}

typedef struct {
    Columns watched, near, unsure;
} Sorted;

static Sorted sort_trial(Trial *trial, Simd simd, PairKind kind, float range) {
    Sorted sorted = {0};
    NarrowPhaseOutput tables = {range, range, range, &sorted.watched, &sorted.near, &sorted.unsure, 0};
    SIMD_PICK(simd, narrow_phase_classify)(kind, &trial->pairs, trial->start, trial->end, &tables);
    return sorted;
}

static void free_sorted(Sorted *sorted) {
    columns_free(&sorted->watched);
    columns_free(&sorted->near);
    columns_free(&sorted->unsure);
}

static bool lists(const Columns *table, int line) {
    for (int64_t i = 0; i < table->count; i++)
        if (*columns_int(table, 0, i) == 4 * line) return true;
    return false;
}

static void the_kernel_finds_those_distances(void) {
    Trial *trial = draw_trial(2, 0);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        Sorted sorted = sort_trial(trial, simd_best(), kind, 1);
        CU_ASSERT(sorted.near.count > 30);
        for (int64_t line = 0; line < sorted.near.count; line++) {
            MovingPair pair = moving_pair(kind, &sorted.near, line, trial->start, trial->end);
            CU_ASSERT_DOUBLE_EQUAL(*columns_float(&sorted.near, NEAR_DISTANCE, line), pair_closest(&pair, 1).distance,
                                   4e-5);
        }
        free_sorted(&sorted);
    }
    free_trial(trial);
}

static double closest_approach(const MovingPair *pair) {
    double least = INFINITY;
    for (int i = 0; i <= 200; i++) least = fmin(least, pair_closest(pair, i / 200.0).distance);
    return least;
}

static void check_verdicts(Trial *trial, PairKind kind, const Sorted *sorted) {
    int hits = 0, cleared = 0;
    for (int line = 0; line < PAIRS; line++) {
        MovingPair pair = moving_pair(kind, &trial->pairs, line, trial->start, trial->end);
        double least = closest_approach(&pair);
        CcdVerdict impact = pair_ccd(&pair).kind;
        CU_ASSERT(lists(&sorted->watched, line) || least > 0.005 - 1e-6);
        CU_ASSERT(lists(&sorted->unsure, line) || least > SURE_GAP - 1e-6);
        CU_ASSERT(impact != CCD_APART || least > 0.98 * fmin(LEAST_GAP, pair_closest(&pair, 0).distance));
        CU_ASSERT(impact == CCD_APART || least < 0.002);
        hits += impact == CCD_HIT;
        cleared += impact == CCD_APART && lists(&sorted->unsure, line);
    }
    CU_ASSERT(hits > 10 && cleared > 10);
}

static void no_moving_pair_is_cleared_wrongly(void) {
    Trial *trial = draw_trial(3, 0.02);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        Sorted sorted = sort_trial(trial, simd_best(), kind, 0.005f);
        check_verdicts(trial, kind, &sorted);
        free_sorted(&sorted);
    }
    free_trial(trial);
}

static void advancing_clears_most_unsure_pairs_and_none_wrongly(void) {
    Trial *trial = draw_trial(3, 0.02);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        Sorted before = sort_trial(trial, simd_best(), kind, 0.005f),
               after = sort_trial(trial, simd_best(), kind, 0.005f);
        SIMD_PICK(simd_best(), narrow_phase_advance)
        (kind, trial->start, trial->end, &(NarrowPhaseOutput){.unsure = &after.unsure});
        int apart = 0, cleared = 0;
        for (int line = 0; line < PAIRS; line++) {
            if (!lists(&before.unsure, line)) continue;
            MovingPair pair = moving_pair(kind, &trial->pairs, line, trial->start, trial->end);
            CU_ASSERT(lists(&after.unsure, line) || closest_approach(&pair) > SURE_GAP - 1e-6);
            apart += pair_ccd(&pair).kind == CCD_APART;
            cleared += !lists(&after.unsure, line);
        }
        CU_ASSERT(cleared > 10 && cleared > 0.8 * apart);
        free_sorted(&before);
        free_sorted(&after);
    }
    free_trial(trial);
}

static void advancing_takes_a_hit_from_the_side_that_ccd_does(void) {
    Trial *trial = draw_trial(3, 0.02);
    for (PairKind kind = 0; kind < PAIR_KINDS; kind++) {
        Sorted sorted = sort_trial(trial, simd_best(), kind, 0.005f);
        sorted.near.count = 0;
        SIMD_PICK(simd_best(), narrow_phase_advance)
        (kind, trial->start, trial->end,
         &(NarrowPhaseOutput){.range = 0.005f, .near = &sorted.near, .unsure = &sorted.unsure});
        int hits = 0;
        for (int64_t line = 0; line < sorted.near.count; line++) {
            if (*columns_float(&sorted.near, NEAR_DISTANCE, line) > 0) continue;
            MovingPair pair = moving_pair(kind, &sorted.near, line, trial->start, trial->end);
            CcdResult result = pair_ccd(&pair);
            CU_ASSERT(result.kind != CCD_HIT || vec_dot(result.closest.normal, line_normal(&sorted.near, line)) > 0.9);
            hits += result.kind == CCD_HIT;
        }
        CU_ASSERT(hits > 10 && hits > 4 * sorted.unsure.count);
        free_sorted(&sorted);
    }
    free_trial(trial);
}

static void all_instruction_sets_give_the_same_bits(void) {
    Trial *trial = draw_trial(4, 0.003);
    for (int i = 0; i < PAIR_KINDS * ((int)simd_best() + 1); i++) {
        Sorted plain = sort_trial(trial, SIMD_SCALAR, (PairKind)(i % 2), 0.02f),
               wide = sort_trial(trial, (Simd)(i / 2), (PairKind)(i % 2), 0.02f);
        CU_ASSERT_FATAL(plain.near.count == wide.near.count && plain.unsure.count == wide.unsure.count);
        for (int column = 0; column < NEAR_COLUMNS; column++)
            CU_ASSERT(!memcmp(columns_int(&plain.near, column, 0), columns_int(&wide.near, column, 0),
                              4 * (size_t)wide.near.count));
        free_sorted(&plain);
        free_sorted(&wide);
    }
    free_trial(trial);
}

static void a_table_always_has_a_spare_batch(void) {
    for (int64_t more = 0; more < 100; more++) {
        Columns table = {0};
        columns_reserve(&table, PAIR_COLUMNS, more);
        CU_ASSERT(table.capacity >= more + BATCH);
        columns_free(&table);
    }
}

SUITE(TEST(closest_points_are_the_closest), TEST(the_kernel_finds_those_distances),
      TEST(no_moving_pair_is_cleared_wrongly), TEST(advancing_clears_most_unsure_pairs_and_none_wrongly),
      TEST(advancing_takes_a_hit_from_the_side_that_ccd_does), TEST(all_instruction_sets_give_the_same_bits),
      TEST(a_table_always_has_a_spare_batch))
