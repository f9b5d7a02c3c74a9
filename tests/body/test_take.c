/* Playing a take of one point, which was recorded from a known motion. */
#include "body/take.h"
#include "support/suite.h"

enum { SAMPLES = 40 };

static const double CLIP_START = 0.1, DURATION = 11.0 / 12;

/* It goes a metre along x in a cycle, and then jumps back, or else returns as it came. */
static double place_at(double clip_time, bool jumps) {
    double share = looped_time(clip_time - CLIP_START, DURATION) / DURATION;
    return jumps ? share : 1 - fabs(2 * share - 1);
}

/* `early` stands for the rounding of the times at which it is simulated. */
static Take recorded(float points[SAMPLES + 1][3], double offset, double early, bool jumps) {
    Take take = {
        CLIP_START + offset * DURATION, DURATION / SAMPLES, true, SAMPLES, 1, .seam = 9, .clip_start = CLIP_START,
        .clip_duration = DURATION,      .points = points};
    for (int i = 0; i <= SAMPLES; i++) {
        double time = take.start + (i < SAMPLES ? i : (double)take.seam + 1) * take.interval - early;
        floats_set(points[i], (Vec3){place_at(time, jumps), 0, 0});
    }
    take.jump = take_find_jump(&take);
    return take;
}

static double worst_error(const Take *take, bool jumps) {
    double worst = 0;
    for (int i = -7 * SAMPLES; i < 70 * SAMPLES; i++) {
        double time = CLIP_START + i * take->interval / 7;
        TakeMix mix = {0};
        take_mix_add(&mix, take, time, 1);
        worst = fmax(worst, fabs(take_point(&mix, 0).x - place_at(time, jumps)));
    }
    return worst;
}

static void cloth_jumps_with_the_body_where_a_loop_does_not_close(void) {
    const double offsets[] = {0, 0.25, 0.5, 0.75, 1.0 / 3, 0.99};
    float points[SAMPLES + 1][3];
    for (int i = 0; i < 2 * COUNT_OF(offsets); i++) {
        Take take = recorded(points, offsets[i / 2], i % 2 ? 1e-12 : -1e-12, true);
        CU_ASSERT(take.jump != NONE && worst_error(&take, true) < 1.01 / SAMPLES);
    }
}

static void a_loop_that_closes_is_blended_throughout(void) {
    float points[SAMPLES + 1][3];
    Take take = recorded(points, 0.25, 0, false);
    CU_ASSERT(take.jump == NONE && worst_error(&take, false) < 1e-6);
}

SUITE(TEST(cloth_jumps_with_the_body_where_a_loop_does_not_close), TEST(a_loop_that_closes_is_blended_throughout))
