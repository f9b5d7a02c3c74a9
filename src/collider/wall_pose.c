/* Poses a wall for each substep of the step, the first time that something asks for it. */
#include "collider/inside.h"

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

static void place_collider(const Walls *walls, const Solid *solid, Span times, double reference_time, WallPose *pose) {
    pose->active = span_holds(solid->source->active, reference_time);
    if (!walls->frozen) pose->view.door = timeline_door(walls->colliders->scene, solid->source, reference_time);
    pose->magnify = 0;
    for (int end = 0; end < 2; end++) {
        pose->to_scene[end] = solid_pose(walls->colliders, solid, end ? times.to : times.from, reference_time);
        pose->to_own[end] = affine_inverse(&pose->to_scene[end]);
        double stretch = longest_stretch(&pose->to_own[end]);
        pose->magnify = MAX(pose->magnify, stretch);
        pose->active &= vec_finite(pose->to_own[end].origin); /* an artwork may be scaled to nothing */
    }
    pose->rigidly_still = memcmp(&pose->to_scene[0], &pose->to_scene[1], sizeof(Affine)) == 0;
}

static WallPose pose_for_substep(Walls *walls, int32_t index, int32_t substep) {
    const WallState *wall = wall_state(walls, index);
    Span times = {walls->substep_ends.items[substep], walls->substep_ends.items[substep + 1]};
    double reference_time = walls_reference_time(walls, substep);
    Affine same = affine_identity();
    WallPose pose = {{same, same},
                     {same, same},
                     1,
                     {wall_of(walls, index)->shape, {.least = INFINITY}, .scratch = &walls->faces},
                     .rigidly_still = true};
    if (wall->solid)
        place_collider(walls, wall->solid, times, reference_time, &pose);
    else
        pose.active = span_holds(cast_agent(walls->cast, wall_agent(walls, index))->active, reference_time);
    return pose;
}

WallState *wall_placed(Walls *walls, int32_t index) {
    WallState *wall = wall_state(walls, index);
    if (wall->posed_for >= walls->step_number) return wall;
    wall->posed_for = wall->is_constant ? INT64_MAX : walls->step_number;
    wall->changes = wall_changes(walls, index, walls->step);
    ARRAY_RESIZE(wall->poses, wall->changes ? walls_substep_count(walls) : 1);
    for (int32_t substep = 0; substep < wall->poses.count; substep++)
        wall->poses.items[substep] = pose_for_substep(walls, index, substep);
    return wall;
}

static Affine blend(const Affine ends[2], double share) {
    return (Affine){vec_lerp(ends[0].x, ends[1].x, share), vec_lerp(ends[0].y, ends[1].y, share),
                    vec_lerp(ends[0].z, ends[1].z, share), vec_lerp(ends[0].origin, ends[1].origin, share)};
}

static void narrow(const WallPose *whole, SubstepPart part, WallPose *narrowed) {
    *narrowed = *whole;
    double length = whole->view.share_to - whole->view.share_from;
    narrowed->view.share_from = whole->view.share_from + part.from * length;
    narrowed->view.share_to = whole->view.share_from + part.to * length;
    for (int end = 0; end < 2 && !whole->rigidly_still; end++) {
        narrowed->to_scene[end] = blend(whole->to_scene, end ? part.to : part.from);
        narrowed->to_own[end] = affine_inverse(&narrowed->to_scene[end]);
    }
}

const WallPose *wall_pose(Walls *walls, int32_t index, SubstepPart part, WallPose *spare) {
    WallState *wall = wall_placed(walls, index);
    int32_t substep = wall->changes ? part.substep : 0;
    WallPose *whole = &wall->poses.items[substep];
    if (wall->deforms && whole->active && !whole->view.deformation) wall_deform(walls, index, substep, &whole->view);
    if (!wall->changes || (part.from == 0 && part.to == 1)) return whole;
    narrow(whole, part, spare);
    return spare;
}
