#include "support/sheets.h"

#include "io/check/crossings.h"
#include "support/scratch.h"

Vec3 mean_position(Throng *throng, int64_t first, int64_t count) {
    ThrongPoints cloth = throng_cloth(throng);
    Vec3 mean = {0, 0, 0};
    for (int64_t i = first; i < first + count; i++) mean = vec_along(mean, position_of(cloth, i), 1.0 / (double)count);
    return mean;
}

int64_t sheet_crossings(const Vec3 *points, int64_t count, int side) {
    Triangles triangles = {0};
    for (int32_t v = 0; v < count; v++) {
        if (v % side == side - 1 || v / side % side == side - 1) continue;
        ARRAY_PUSH(triangles, (Triangle){{v, v + side, v + 1}});
        ARRAY_PUSH(triangles, (Triangle){{v + 1, v + side, v + side + 1}});
    }
    int64_t crossings = crossings_count(points, triangles.items, triangles.count);
    ARRAY_FREE(triangles);
    return crossings;
}

int64_t most_crossings_until(Throng *throng, int64_t first, int64_t last, int side) {
    int64_t most = 0;
    for (int64_t frame = first; frame <= last; frame++) {
        play_to(throng, frame);
        ThrongPoints cloth = throng_cloth(throng);
        int64_t crossings = sheet_crossings((const Vec3 *)cloth.positions, cloth.count, side);
        most = MAX(most, crossings);
    }
    return most;
}

const char *sheets_on_a_ball(int away) {
    scratch_sheet("sheet.obj", 19, 0.36);
    return scratch_text(
        "frames: 8\noutput: {precision: double}\nself_collision: {thickness: 1 mm, friction: 0.3, mode: advanced, "
        "collision_substeps: 2}\n"
        "colliders: [{name: ball, sphere: {radius: 0.08}, position: [%d, -0.1, 0]}]\ngarments:\n"
        "- {name: a, mesh: sheet.obj, position: [%d, 0, 0]}\n"
        "- {name: b, mesh: sheet.obj, position: [%d, 0.02, 0], rotation: [0, 30, 0], material: leather}\n",
        away, away, away);
}
