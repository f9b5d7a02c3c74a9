/* Questions to all the walls near a place, which move nothing. */
#include "collider/bodies.h"
#include "core/closest.h"

static Box around(Vec3 point, double radius) { return box_grown((Box){point, point}, radius); }

static Vec3 velocity_at_start(const Walls *walls, const TangentPlane *touch) {
    double seconds = walls_substep_seconds(walls, 0);
    return seconds > 0 ? vec_scale(touch->motion, 1 / seconds) : vec_all(0);
}

/* The sum of each axis crossed with where it goes is twice the small turn between the two poses. */
static Vec3 turning_at_start(const Walls *walls, const WallPose *pose) {
    if (pose->rigidly_still) return vec_all(0);
    const Affine *from = &pose->to_scene[0], *to = &pose->to_scene[1];
    Vec3 twice =
        vec_add(vec_add(vec_cross(vec_unit(from->x), vec_unit(to->x)), vec_cross(vec_unit(from->y), vec_unit(to->y))),
                vec_cross(vec_unit(from->z), vec_unit(to->z)));
    return vec_scale(twice, 0.5 / walls_substep_seconds(walls, 0));
}

Vec3 walls_surface_velocity(Walls *walls, int32_t collider, Vec3 point) {
    const WallPose *pose = wall_at_start(walls, collider);
    if (!pose->active) return vec_all(0);
    SurfacePoint spot = wall_pose_nearest(pose, point, INFINITY);
    TangentPlane plane = wall_pose_plane(pose, collider, &spot, spot.outward, false);
    return velocity_at_start(walls, &plane);
}

WallContacts walls_contacts(Walls *walls, Groups groups, Vec3 centre, double reach) {
    walls->touches.count = walls->contacts.count = 0;
    const Indices *found = walls_find(walls, groups, around(centre, reach));
    ARRAY_EACH (index, *found) {
        const WallPose *pose = wall_at_start(walls, *index);
        if (pose->active) wall_touch(walls, *index, pose, centre, reach + wall_of(walls, *index)->offset, false);
    }
    ARRAY_EACH (touch, walls->touches) {
        const Wall *wall = wall_of(walls, touch->wall);
        if (touch->distance < 0) continue;
        ARRAY_PUSH(walls->contacts,
                   (WallContact){touch->normal, touch->distance, velocity_at_start(walls, touch),
                                 turning_at_start(walls, wall_at_start(walls, touch->wall)), wall->offset,
                                 wall->friction, wall->bounce, wall_threshold(walls, wall), touch->wall, touch->face,
                                 wall->shape->triangles.count || wall->shape->strokes.count});
    }
    return (WallContacts){walls->contacts.items, walls->contacts.count};
}

typedef struct {
    Walls *walls;
    Groups groups;
    const double *least; /* so far */
} ClearanceSearch;

static double clearance_of_wall(const void *context, int32_t index, Vec3 point) {
    const ClearanceSearch *search = context;
    const Wall *wall = wall_of(search->walls, index);
    if (!(wall->groups & search->groups)) return INFINITY;
    double margin = wall->offset + 2 * WALL_SKIN, limit = *search->least + margin;
    double distance = wall_clearance(search->walls, index, point, limit);
    if (distance >= limit) return INFINITY;
    Box bounds = wall_bounds(search->walls, index);
    double to_bounds = wall_is_plane(wall) ? 0 : vec_distance(point, closest_in_box(bounds, point));
    return MAX(distance - margin, to_bounds);
}

double walls_clearance(Walls *walls, Groups groups, Vec3 point, double limit) {
    ClearanceSearch search = {walls, groups, &limit};
    ARRAY_EACH (plane, walls->planes) {
        double clearance = clearance_of_wall(&search, *plane, point);
        limit = MIN(limit, clearance);
    }
    bvh_nearest(&walls->tree, point, clearance_of_wall, &search, &limit);
    walls->near_bodies.count = 0;
    if (walls->bodies) bodies_find(walls, around(point, limit), &walls->near_bodies);
    ARRAY_EACH (body, walls->near_bodies) {
        if (vec_distance(point, closest_in_box(wall_bounds(walls, *body), point)) >= limit) continue;
        double clearance = clearance_of_wall(&search, *body, point);
        limit = MIN(limit, clearance);
    }
    return limit;
}

/* Planes are found everywhere, but matter only where the box is not wholly in front of them. */
static bool is_plane_clear_of(Walls *walls, int32_t index, Box box) {
    const Wall *wall = wall_of(walls, index);
    if (!wall_is_plane(wall) || !vec_finite(box_size(box))) return false;
    wall_at_start(walls, index);
    Box grown = box_grown(box, wall->offset + 2 * WALL_SKIN);
    ARRAY_EACH (pose, wall_state(walls, index)->poses) {
        for (int end = 0; end < 2; end++) {
            Box own = affine_box(&pose->to_own[end], grown);
            if (wall_is_container(wall) ? own.high.y >= 0 : own.low.y <= 0) return false;
        }
    }
    return true;
}

bool walls_change_near(Walls *walls, Groups groups, Box box) {
    if (walls->are_constant) return false;
    const Indices *found = walls_find(walls, groups, box);
    ARRAY_EACH (index, *found)
        if (wall_changes(walls, *index, walls->step) && !is_plane_clear_of(walls, *index, box)) return true;
    return false;
}

bool walls_change_anywhere(Walls *walls, Groups groups) {
    if (walls->are_constant) return false;
    const Indices *found = walls_find_colliders(walls, groups, around(vec_all(0), INFINITY));
    ARRAY_EACH (index, *found)
        if (wall_changes(walls, *index, walls->step)) return true;
    return walls->bodies && bodies_change(walls, groups, walls->step);
}

/* The farthest that rigid motion carries anything in the box; that is at one of its corners. */
static double rigid_travel(const WallPose *pose, Box box) {
    double most = 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 point = {corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                      corner & 4 ? box.high.z : box.low.z};
        Vec3 carried = affine_point(&pose->to_scene[1], affine_point(&pose->to_own[0], point));
        most = MAX(most, vec_distance(point, carried));
    }
    return most;
}

static double speed_of_deformation(const SweptTree *swept, const WallPose *pose, Box box) {
    Indices *faces = pose->view.scratch;
    faces->count = 0;
    bvh_overlaps(&swept->tree, affine_box(&pose->to_own[0], box), faces);
    double most = 0;
    ARRAY_EACH (face, *faces) most = MAX(most, swept->speeds[*face]);
    const Affine *map = &pose->to_scene[0];
    return most * MAX(MAX(vec_length(map->x), vec_length(map->y)), vec_length(map->z));
}

static double wall_speed(Walls *walls, int32_t index, Box box) {
    const WallState *wall = wall_placed(walls, index);
    Box bounds = wall_bounds(walls, index);
    if (!wall_is_plane(wall_of(walls, index)))
        box = (Box){vec_max(box.low, bounds.low), vec_min(box.high, bounds.high)};
    double rigid = 0, deforming = UNSET;
    for (int32_t substep = 0; substep < wall->poses.count; substep++) {
        const WallPose *pose = &wall->poses.items[substep];
        if (!pose->active) continue;
        if (!pose->rigidly_still) rigid = MAX(rigid, rigid_travel(pose, box) / walls_substep_seconds(walls, substep));
        if (wall->deforms && (!is_set(deforming) || !pose->rigidly_still)) {
            double speed = speed_of_deformation(wall_swept_tree(walls, index), pose, box);
            deforming = MAX(deforming, speed);
        }
    }
    return rigid + MAX(deforming, 0);
}

double walls_speed_near(Walls *walls, Groups groups, Box box) {
    double fastest = 0;
    const Indices *found = walls_find(walls, groups, box);
    ARRAY_EACH (index, *found) {
        if (!wall_changes(walls, *index, walls->step) || is_plane_clear_of(walls, *index, box)) continue;
        double speed = wall_speed(walls, *index, box);
        fastest = MAX(fastest, speed);
    }
    return fastest;
}

bool walls_block(Walls *walls, Groups groups, Vec3 from, Vec3 to, Vec3 *velocity) {
    double share = INFINITY;
    const Indices *found = walls_find(walls, groups, box_with((Box){from, from}, to));
    ARRAY_EACH (index, *found) {
        WallPose spare;
        const WallPose *still = wall_pose(walls, *index, step_start(), &spare);
        TangentPlane touch;
        if (!still->active || !wall_cast(*index, still, (Move3){from, to}, CROSS_EITHER_WAY, &share, &touch)) continue;
        const WallPose *moving = wall_at_start(walls, *index);
        SurfacePoint spot = wall_pose_nearest(moving, touch.point, INFINITY);
        touch = wall_pose_plane(moving, *index, &spot, spot.outward, false);
        *velocity = velocity_at_start(walls, &touch);
    }
    return share < INFINITY;
}

bool walls_is_solid(Walls *walls, Groups groups, Vec3 point) {
    const Indices *found = walls_find(walls, groups, around(point, 0));
    ARRAY_EACH (index, *found) {
        if (wall_of(walls, *index)->front != CROSS_FROM_FRONT) continue;
        const WallPose *pose = wall_at_start(walls, *index);
        if (pose->active && wall_pose_contains(pose, point)) return true;
    }
    return false;
}

bool walls_is_active(const Walls *walls, int32_t collider) {
    return span_holds(walls->colliders->solids.items[collider].source->active, walls->step.from + INSTANT);
}

bool walls_is_inside(Walls *walls, int32_t collider, Vec3 point) {
    const WallPose *pose = wall_at_start(walls, collider);
    return pose->active && wall_pose_contains(pose, point);
}
