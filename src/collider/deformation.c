/* Bodies and meshes with a cache. They are posed at knots, and only when something comes near. */
#include "collider/wall.h"

static void pose_at_knot(Walls *walls, int32_t index, int64_t knot, Vec3 *points) {
    const Wall *wall = &walls->all.items[index];
    double time = (double)knot / knots_per_second(walls->colliders->scene);
    if (wall->solid) {
        solid_deform(walls->colliders, wall->solid, time, points);
        return;
    }
    pose_set(&walls->pose, walls->cast, wall_agent(walls, index), time);
    pose_points(&walls->pose, points);
}

static int64_t knot_before_leg(const Walls *walls, int32_t leg) {
    return (int64_t)floor(walls_era(walls, leg) * knots_per_second(walls->colliders->scene));
}

static KnotFlex *find_flex(const Wall *wall, int64_t knot) {
    ARRAY_EACH (flex, wall->flexes)
        if ((*flex)->first_knot == knot) return *flex;
    return NULL;
}

/* Takes over one that the span has no use for, if there is any. */
static KnotFlex *spare_flex(const Walls *walls, Wall *wall) {
    int64_t first = knot_before_leg(walls, 0), last = knot_before_leg(walls, walls_leg_count(walls) - 1);
    ARRAY_EACH (flex, wall->flexes)
        if ((*flex)->first_knot < first || (*flex)->first_knot > last) return *flex;
    KnotFlex *fresh = NEW(KnotFlex, 1);
    flex_allocate(&fresh->flex, wall->shape);
    ARRAY_PUSH(wall->flexes, fresh);
    return fresh;
}

static const Flex *flex_after(Walls *walls, int32_t index, int64_t knot) {
    Wall *wall = &walls->all.items[index];
    KnotFlex *flex = find_flex(wall, knot);
    if (flex) return &flex->flex;
    const KnotFlex *earlier = find_flex(wall, knot - 1);
    flex = spare_flex(walls, wall);
    if (earlier)
        COPY(flex->flex.before, earlier->flex.after, wall->shape->points.count);
    else
        pose_at_knot(walls, index, knot, flex->flex.before);
    pose_at_knot(walls, index, knot + 1, flex->flex.after);
    flex_refit(&flex->flex, wall->shape);
    flex->first_knot = knot;
    return &flex->flex;
}

void wall_deform(Walls *walls, int32_t index, int32_t leg, View *view) {
    int64_t knot = knot_before_leg(walls, leg);
    double rate = knots_per_second(walls->colliders->scene);
    view->flex = flex_after(walls, index, knot);
    view->flex_from = clamp(walls->leg_ends.items[leg] * rate - (double)knot, 0, 1);
    view->flex_to = clamp(walls->leg_ends.items[leg + 1] * rate - (double)knot, 0, 1);
}

/* Fills in a box around each point's way, and the square of its longest move from one knot to the next. */
static void trace_points(Walls *walls, int32_t index, const Roam *roam, Box *ways, double *moves) {
    int64_t count = walls->all.items[index].shape->points.count;
    Vec3 *before = NEW(Vec3, count), *after = NEW(Vec3, count);
    pose_at_knot(walls, index, roam->first_knot, before);
    for (int64_t i = 0; i < count; i++) ways[i] = (Box){before[i], before[i]};
    for (int64_t knot = roam->first_knot + 1; knot <= roam->last_knot; knot++) {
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

static void fill_roam(Walls *walls, int32_t index, Roam *roam) {
    const Shape *shape = walls->all.items[index].shape;
    Box *ways = NEW(Box, shape->points.count), *boxes = NEW(Box, shape->triangles.count);
    double *moves = NEW(double, shape->points.count), rate = knots_per_second(walls->colliders->scene);
    trace_points(walls, index, roam, ways, moves);
    for (int64_t face = 0; face < shape->triangles.count; face++) {
        const int32_t *corner = shape->triangles.items[face].corner;
        boxes[face] = box_union(box_union(ways[corner[0]], ways[corner[1]]), ways[corner[2]]);
        roam->speeds[face] = rate * sqrt(MAX(MAX(moves[corner[0]], moves[corner[1]]), moves[corner[2]]));
    }
    bvh_refit(&roam->tree, boxes);
    free(ways);
    free(boxes);
    free(moves);
}

const Roam *wall_roam(Walls *walls, int32_t index) {
    Wall *wall = &walls->all.items[index];
    int64_t first = knot_before_leg(walls, 0), last = knot_before_leg(walls, walls_leg_count(walls) - 1) + 1;
    Roam *roam = &wall->roam;
    if (!roam->speeds)
        *roam = (Roam){.tree = bvh_copy(&wall->shape->tree), .speeds = NEW(double, wall->shape->triangles.count)};
    if (roam->first_knot == first && roam->last_knot == last) return roam;
    roam->first_knot = first;
    roam->last_knot = last;
    fill_roam(walls, index, roam);
    return roam;
}

void wall_forget_deformation(Wall *wall) {
    ARRAY_EACH (flex, wall->flexes) {
        flex_free(&(*flex)->flex);
        free(*flex);
    }
    ARRAY_FREE(wall->flexes);
    bvh_free(&wall->roam.tree);
    free(wall->roam.speeds);
    wall->roam = (Roam){0};
}
