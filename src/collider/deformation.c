/* Bodies and meshes with a cache. They are posed at knots, and only when something comes near. */
#include "collider/inside.h"

static void pose_at_knot(Walls *walls, int32_t index, int64_t knot, Vec3 *points) {
    const WallState *wall = wall_state(walls, index);
    double time = (double)knot / knots_per_second(walls->colliders->scene);
    if (wall->solid) {
        solid_deform(walls->colliders, wall->solid, time, points);
        return;
    }
    pose_set(&walls->body_pose, walls->cast, wall_agent(walls, index), time);
    pose_points(&walls->body_pose, points);
}

static int64_t knot_before_substep(const Walls *walls, int32_t substep) {
    return (int64_t)floor(walls_reference_time(walls, substep) * knots_per_second(walls->colliders->scene));
}

static KnotDeformation *find_deformation(const WallState *wall, int64_t knot) {
    ARRAY_EACH (deformation, wall->deformations)
        if ((*deformation)->first_knot == knot) return *deformation;
    return NULL;
}

/* Takes over one that the step has no use for, if there is any. */
static KnotDeformation *spare_deformation(const Walls *walls, int32_t index) {
    WallState *wall = wall_state(walls, index);
    int64_t first = knot_before_substep(walls, 0), last = knot_before_substep(walls, walls_substep_count(walls) - 1);
    ARRAY_EACH (deformation, wall->deformations)
        if ((*deformation)->first_knot < first || (*deformation)->first_knot > last) return *deformation;
    KnotDeformation *fresh = NEW(KnotDeformation, 1);
    deformation_allocate(&fresh->deformation, wall_of(walls, index)->shape);
    ARRAY_PUSH(wall->deformations, fresh);
    return fresh;
}

static const Deformation *deformation_after(Walls *walls, int32_t index, int64_t knot) {
    WallState *wall = wall_state(walls, index);
    KnotDeformation *deformation = find_deformation(wall, knot);
    if (deformation) return &deformation->deformation;
    const KnotDeformation *earlier = find_deformation(wall, knot - 1);
    deformation = spare_deformation(walls, index);
    if (earlier)
        COPY(deformation->deformation.before, earlier->deformation.after, wall_of(walls, index)->shape->points.count);
    else
        pose_at_knot(walls, index, knot, deformation->deformation.before);
    pose_at_knot(walls, index, knot + 1, deformation->deformation.after);
    deformation_refit(&deformation->deformation, wall_of(walls, index)->shape);
    deformation->first_knot = knot;
    return &deformation->deformation;
}

void wall_deform(Walls *walls, int32_t index, int32_t substep, View *view) {
    int64_t knot = knot_before_substep(walls, substep);
    double rate = knots_per_second(walls->colliders->scene);
    view->deformation = deformation_after(walls, index, knot);
    view->share_from = clamp(walls->substep_ends.items[substep] * rate - (double)knot, 0, 1);
    view->share_to = clamp(walls->substep_ends.items[substep + 1] * rate - (double)knot, 0, 1);
}

/* Fills in a box around each point's way, and the square of its longest move from one knot to the next. */
static void trace_points(Walls *walls, int32_t index, const SweptTree *swept, Box *ways, double *moves) {
    int64_t count = wall_of(walls, index)->shape->points.count;
    Vec3 *before = NEW(Vec3, count), *after = NEW(Vec3, count);
    pose_at_knot(walls, index, swept->first_knot, before);
    for (int64_t i = 0; i < count; i++) ways[i] = (Box){before[i], before[i]};
    for (int64_t knot = swept->first_knot + 1; knot <= swept->last_knot; knot++) {
        pose_at_knot(walls, index, knot, after);
        for (int64_t i = 0; i < count; i++) {
            Vec3 move = vec_sub(after[i], before[i]);
            ways[i] = box_with(ways[i], after[i]);
            moves[i] = MAX(moves[i], vec_dot(move, move));
            before[i] = after[i];
        }
    }
    free(before);
    free(after);
}

static void fill_swept_tree(Walls *walls, int32_t index, SweptTree *swept) {
    const Shape *shape = wall_of(walls, index)->shape;
    Box *ways = NEW(Box, shape->points.count), *boxes = NEW(Box, shape->triangles.count);
    double *moves = NEW(double, shape->points.count), rate = knots_per_second(walls->colliders->scene);
    trace_points(walls, index, swept, ways, moves);
    for (int64_t face = 0; face < shape->triangles.count; face++) {
        const int32_t *corner = shape->triangles.items[face].corner;
        boxes[face] = box_union(box_union(ways[corner[0]], ways[corner[1]]), ways[corner[2]]);
        swept->speeds[face] = rate * sqrt(MAX(MAX(moves[corner[0]], moves[corner[1]]), moves[corner[2]]));
    }
    bvh_refit(&swept->tree, boxes);
    free(ways);
    free(boxes);
    free(moves);
}

const SweptTree *wall_swept_tree(Walls *walls, int32_t index) {
    WallState *wall = wall_state(walls, index);
    int64_t first = knot_before_substep(walls, 0),
            last = knot_before_substep(walls, walls_substep_count(walls) - 1) + 1;
    SweptTree *swept = &wall->swept;
    if (!swept->speeds)
        *swept = (SweptTree){.tree = bvh_copy(&wall_of(walls, index)->shape->tree),
                             .speeds = NEW(double, wall_of(walls, index)->shape->triangles.count)};
    if (swept->first_knot == first && swept->last_knot == last) return swept;
    swept->first_knot = first;
    swept->last_knot = last;
    fill_swept_tree(walls, index, swept);
    return swept;
}
