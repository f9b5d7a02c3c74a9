#include "support/hammock.h"

#include "core/memory.h"
#include "support/scratch.h"

const char *loose_sheet(const char *fields) {
    scratch_sheet("sheet.obj", SHEET_SIDE, 0.4);
    return scratch_text("air: {density: 0}\nmaterials: {cloth: {density: 0.15, stretch: 1000, bend: 1e-5}}\n"
                        "garments: [{name: sheet, mesh: sheet.obj, material: cloth%s}]\n",
                        fields);
}

const char *hammock(void) {
    return loose_sheet(", pins: [{box: [[-1, -1, -1], [-0.19, 1, 1]]}, {box: [[0.19, -1, -1], [1, 1, 1]]},"
                       " {box: [[-1, -1, -1], [1, 1, -0.19]]}, {box: [[-1, -1, 0.19], [1, 1, 1]]}]");
}

static Summary summary_of(ThrongPoints points) {
    Summary summary = {.box = box_empty()};
    for (int64_t i = 0; i < points.count; i++) {
        summary.box = box_with(summary.box, position_of(points, i));
        summary.mean_velocity = vec_along(summary.mean_velocity, velocity_of(points, i), 1 / (double)points.count);
        summary.top_speed = MAX(summary.top_speed, vec_length(velocity_of(points, i)));
    }
    return summary;
}

Summary cloth_of(Throng *throng) { return summary_of(throng_cloth(throng)); }
Summary beads_of(Throng *throng) { return summary_of(throng_particles(throng)); }

/* Vertices on the rim weigh half. */
double sheet_momentum(Throng *throng) {
    ThrongPoints cloth = throng_cloth(throng);
    double sum = 0;
    for (int i = 0; i < 21 * 21; i++)
        sum += velocity_of(cloth, i).y * (i % 21 % 20 ? 1 : 0.5) * (i / 21 % 20 ? 1 : 0.5);
    return 0.024 * sum / 400;
}

double sheet_stretch(Throng *throng) {
    ThrongPoints cloth = throng_cloth(throng);
    double longest = 0;
    for (int i = 0; i < SHEET_SIDE * SHEET_SIDE; i++) {
        if (i % SHEET_SIDE) longest = MAX(longest, vec_distance(position_of(cloth, i), position_of(cloth, i - 1)));
        if (i / SHEET_SIDE)
            longest = MAX(longest, vec_distance(position_of(cloth, i), position_of(cloth, i - SHEET_SIDE)));
    }
    return longest / 0.02 - 1;
}

double distance_to_cloth(Throng *throng) {
    ThrongPoints cloth = throng_cloth(throng);
    double nearest = INFINITY;
    for (int64_t i = 0; i < cloth.count; i++)
        nearest = MIN(nearest, vec_distance(position_of(cloth, i), position_of(throng_particles(throng), 0)));
    return nearest;
}
