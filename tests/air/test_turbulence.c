#include "air/turbulence.h"
#include "core/hash.h"
#include "core/memory.h"
#include "support/suite.h"

enum { POINTS = 20001 };

static Vec3 *scattered(Vec3 centre) {
    Vec3 *points = NEW(Vec3, POINTS);
    uint64_t state = 1;
    for (int i = 0; i < 3 * POINTS; i++) ((double *)points)[i] = vec_axis(centre, i % 3) + hash_draw(&state, -40, 40);
    return points;
}

static Vec3 gust_at(const Turbulence *turbulence, Vec3 point) {
    turbulence_sample_scalar(turbulence, vec_all(0), &point, 1, &point);
    return point;
}

static void has_the_stated_speed_around_the_wind(void) {
    Turbulence turbulence = turbulence_create(7, 2);
    Vec3 wind = {3, 0, -1}, mean = {0}, *velocities = scattered(vec_all(0));
    SIMD_PICK(simd_best(), turbulence_sample)(&turbulence, wind, velocities, POINTS, velocities);
    double mean_square = 0;
    for (int i = 0; i < POINTS; i++) {
        Vec3 gust = vec_sub(velocities[i], wind);
        mean = vec_along(mean, gust, 1.0 / POINTS);
        mean_square += vec_dot(gust, gust) / POINTS;
    }
    CU_ASSERT_DOUBLE_EQUAL(sqrt(mean_square), 2, 0.04);
    CU_ASSERT(vec_length(mean) < 0.05);
    free(velocities);
}

static void has_no_divergence_even_ten_kilometres_out(void) {
    Turbulence turbulence = turbulence_create(3, 1);
    Vec3 *points = scattered(vec_all(1e4));
    const Vec3 steps[] = {{0.005, 0, 0}, {0, 0.005, 0}, {0, 0, 0.005}};
    double divergence = 0, strain = 0;
    for (int i = 0; i < 500; i++) {
        double sum = 0;
        for (int axis = 0; axis < 3; axis++) {
            Vec3 change = vec_sub(gust_at(&turbulence, vec_add(points[i], steps[axis])),
                                  gust_at(&turbulence, vec_sub(points[i], steps[axis])));
            sum += vec_axis(change, axis);
            strain += fabs(vec_axis(change, axis));
        }
        divergence += fabs(sum);
    }
    CU_ASSERT(divergence < 0.005 * strain);
    free(points);
}

static void drifts_with_the_wind_and_changes(void) {
    Turbulence start = turbulence_create(3, 1), other = turbulence_create(4, 1);
    Vec3 point = {1, 2, 3}, drift = {500.3, 0, -7}, gust = gust_at(&start, point);
    Turbulence carried = turbulence_later(&start, 0, drift), later = turbulence_later(&start, 1, vec_all(0));
    CU_ASSERT(vec_distance(gust_at(&carried, vec_add(point, drift)), gust) < 1e-3);
    CU_ASSERT(vec_distance(gust_at(&later, point), gust) > 0.1);
    CU_ASSERT(vec_distance(gust_at(&other, point), gust) > 0.1);
}

static void every_instruction_set_gives_the_same_bits(void) {
    Turbulence turbulence = turbulence_create(5, 1);
    Vec3 *points = scattered(vec_all(100)), *velocities = NEW(Vec3, POINTS);
    uint64_t hashes[3];
    for (Simd simd = SIMD_SCALAR; simd <= simd_best(); simd++) {
        SIMD_PICK(simd, turbulence_sample)(&turbulence, vec_all(1), points, POINTS, velocities);
        hashes[simd] = hash_bytes(0, velocities, POINTS * sizeof *velocities);
        CU_ASSERT_EQUAL(hashes[simd], hashes[0]);
    }
    free(points);
    free(velocities);
}

SUITE(TEST(has_the_stated_speed_around_the_wind), TEST(has_no_divergence_even_ten_kilometres_out),
      TEST(drifts_with_the_wind_and_changes), TEST(every_instruction_set_gives_the_same_bits))
