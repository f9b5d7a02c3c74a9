#include "cloth/state/stillness.h"

/* Metres a second. The second is for a patch as a whole: under what it gains in a step of free fall. */
static const double STILL_SPEED = 5e-4, LEAVING_SPEED = 0.03;
/* Metres from their places: for the middle of a patch, the root mean square, and any vertex. */
static const double MIDDLE_REACH = 0.0015, MEAN_REACH = 0.0025, LONGEST_REACH = 0.012;
/* The bits of a position that a place leaves out. It is then to 0.06 mm, and wraps every 4 m. */
enum { PLACE_SHIFT = 10 };

bool has_lain_still(PatchFrame patch) {
    for (int32_t i = 0; i < patch.count; i++) {
        const ClothVertex *now = &patch.after[i];
        double moved = vec_distance(fixed_vec(now->position), fixed_vec(patch.before[i].position));
        if (moved > STILL_SPEED * patch.seconds || vec_length(floats_vec(now->mean_velocity)) > STILL_SPEED)
            return false;
    }
    return true;
}

static Stillness at_place(FixedPoint position) {
    FixedRow row = fixed_row(position, 0);
    return (Stillness){.has_place = true,
                       .place = {(uint16_t)(row.x >> PLACE_SHIFT), (uint16_t)(row.y >> PLACE_SHIFT),
                                 (uint16_t)(row.z >> PLACE_SHIFT)}};
}

static Vec3 way_from_place(const ClothVertex *vertex) {
    const uint16_t *was = vertex->stillness.place;
    Stillness now = at_place(vertex->position);
    return vec_scale(
        (Vec3){(int16_t)(now.place[0] - was[0]), (int16_t)(now.place[1] - was[1]), (int16_t)(now.place[2] - was[2])},
        FIXED_METRES * (1 << PLACE_SHIFT));
}

bool has_stayed_in_place(PatchFrame patch) {
    patch.after->stillness.has_place = false;
    if (!patch.before->stillness.has_place) return false;
    Vec3 middle = {0}, velocity = {0};
    double mean2 = 0, longest2 = 0, share = 1.0 / patch.count;
    for (int32_t i = 0; i < patch.count; i++) {
        patch.after[i].stillness = patch.before[i].stillness;
        Vec3 way = way_from_place(&patch.after[i]);
        middle = vec_along(middle, way, share);
        velocity = vec_along(velocity, floats_vec(patch.after[i].mean_velocity), share);
        mean2 += share * vec_dot(way, way);
        longest2 = MAX(longest2, vec_dot(way, way));
    }
    patch.after->stillness.has_place =
        vec_length(middle) < MIDDLE_REACH && sqrt(mean2) < MEAN_REACH && sqrt(longest2) < LONGEST_REACH;
    return patch.after->stillness.has_place && vec_length(velocity) < LEAVING_SPEED;
}

void note_places(PatchFrame patch) {
    for (int32_t i = 0; i < patch.count; i++) patch.after[i].stillness = at_place(patch.after[i].position);
}
