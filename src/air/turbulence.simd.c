#include "air/turbulence.h"

#include "core/wide.h"

/* The sine of so many whole turns, to a thousandth. */
WIDE_INLINE Wide sine_of_turns(Wide turns) {
    Wide part = turns - wide_from_int(wide_round(turns)), square = part * part;
    Wide shape = wide_fma(wide_fma(square, wide_all(14.04f), wide_all(-16.08f)), square, wide_all(6.283f));
    return part * wide_fma(square, wide_all(-4), wide_all(1)) * shape;
}

static inline float within_period(double coordinate) {
    return (float)(coordinate - TURBULENCE_PERIOD * rint(coordinate * (1 / TURBULENCE_PERIOD)));
}

void WIDE_NAME(turbulence_sample)(const Turbulence *turbulence, Vec3 wind, const Vec3 *points, int64_t count,
                                  Vec3 *velocities) {
    Row number[TURBULENCE_WAVES], amplitude[TURBULENCE_WAVES], rows[WIDE_LANES] = {0};
    for (int i = 0; i < TURBULENCE_WAVES; i++) {
        number[i] = row_of(turbulence->waves[i].number, (float)turbulence->waves[i].phase);
        amplitude[i] = row_of(turbulence->waves[i].amplitude, 0);
    }
    for (int64_t first = 0; first < count; first += WIDE_LANES) {
        int64_t lanes = MIN(WIDE_LANES, count - first);
        for (int64_t i = 0; i < lanes; i++) {
            Vec3 point = points[first + i];
            rows[i] = (Row){within_period(point.x), within_period(point.y), within_period(point.z), 0};
        }
        Wide3 at = wide3_of(wide_load_rows(rows)), gust = wide3_all(vec_all(0));
        for (int i = 0; i < TURBULENCE_WAVES; i++) {
            Wide turns = wide3_dot(at, wide3_all(row_vec(number[i]))) + wide_all(number[i].w);
            gust = wide3_along(gust, wide3_all(row_vec(amplitude[i])), sine_of_turns(turns));
        }
        wide_store_rows(rows, wide3_row(gust, wide_zero()));
        for (int64_t i = 0; i < lanes; i++) velocities[first + i] = vec_add(wind, row_vec(rows[i]));
    }
}
