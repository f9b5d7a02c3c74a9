/* Poses a wall for each leg of the span, the first time that something asks for it. */
#include "collider/wall.h"

/* Exact for a turn and a scale, and too large only under shear. */
static double longest_stretch(const Affine *map) {
    const Vec3 rows[3] = {
        {map->x.x, map->y.x, map->z.x}, {map->x.y, map->y.y, map->z.y}, {map->x.z, map->y.z, map->z.z}};
    double most = 0;
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int j = 0; j < 3; j++) sum += fabs(vec_dot(rows[i], rows[j]));
        most = MAX(most, sum);
    }
    return sqrt(most);
}

static void place_collider(const Walls *walls, const Solid *solid, Span times, double era, Stance *stance) {
    stance->active = span_holds(solid->source->active, era);
    stance->view.door = timeline_door(walls->colliders->scene, solid->source, era);
    stance->magnify = 0;
    for (int end = 0; end < 2; end++) {
        stance->to_scene[end] = solid_pose(walls->colliders, solid, end ? times.to : times.from, era);
        stance->to_own[end] = affine_inverse(&stance->to_scene[end]);
        double stretch = longest_stretch(&stance->to_own[end]);
        stance->magnify = MAX(stance->magnify, stretch);
        stance->active &= vec_finite(stance->to_own[end].origin); /* an artwork may be scaled to nothing */
    }
    stance->rigidly_still = memcmp(&stance->to_scene[0], &stance->to_scene[1], sizeof(Affine)) == 0;
}

static Stance stance_for_leg(Walls *walls, int32_t index, int32_t leg) {
    const Wall *wall = &walls->all.items[index];
    Span times = {walls->leg_ends.items[leg], walls->leg_ends.items[leg + 1]};
    double era = walls_era(walls, leg);
    Affine same = affine_identity();
    Stance stance = {{same, same},
                     {same, same},
                     1,
                     {wall->shape, {.least = INFINITY}, .scratch = &walls->faces},
                     .rigidly_still = true};
    if (wall->solid)
        place_collider(walls, wall->solid, times, era, &stance);
    else
        stance.active = span_holds(cast_agent(walls->cast, wall_agent(walls, index))->active, era);
    return stance;
}

Wall *wall_placed(Walls *walls, int32_t index) {
    Wall *wall = &walls->all.items[index];
    if (wall->posed_for >= walls->span_number) return wall;
    wall->posed_for = wall->is_constant ? INT64_MAX : walls->span_number;
    wall->changes = wall_changes(walls, index, walls->span);
    ARRAY_RESIZE(wall->stances, wall->changes ? walls_leg_count(walls) : 1);
    for (int32_t leg = 0; leg < wall->stances.count; leg++)
        wall->stances.items[leg] = stance_for_leg(walls, index, leg);
    return wall;
}

static Affine blend(const Affine ends[2], double share) {
    return (Affine){vec_lerp(ends[0].x, ends[1].x, share), vec_lerp(ends[0].y, ends[1].y, share),
                    vec_lerp(ends[0].z, ends[1].z, share), vec_lerp(ends[0].origin, ends[1].origin, share)};
}

static void narrow(const Stance *whole, Stint stint, Stance *part) {
    *part = *whole;
    double flexed = whole->view.flex_to - whole->view.flex_from;
    part->view.flex_from = whole->view.flex_from + stint.from * flexed;
    part->view.flex_to = whole->view.flex_from + stint.to * flexed;
    for (int end = 0; end < 2 && !whole->rigidly_still; end++) {
        part->to_scene[end] = blend(whole->to_scene, end ? stint.to : stint.from);
        part->to_own[end] = affine_inverse(&part->to_scene[end]);
    }
}

const Stance *wall_stance(Walls *walls, int32_t index, Stint stint, Stance *spare) {
    Wall *wall = wall_placed(walls, index);
    int32_t leg = wall->changes ? stint.leg : 0;
    Stance *whole = &wall->stances.items[leg];
    if (wall->deforms && whole->active && !whole->view.flex) wall_deform(walls, index, leg, &whole->view);
    if (!wall->changes || (stint.from == 0 && stint.to == 1)) return whole;
    narrow(whole, stint, spare);
    return spare;
}
