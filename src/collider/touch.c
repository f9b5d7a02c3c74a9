/* Questions to one wall: they go into its own frame, and their answers come back as planes in the scene. */
#include "collider/wall.h"

/* Normals go by the transpose of the inverse. */
static Vec3 normal_in_scene(const Affine *to_own, Vec3 normal) {
    return vec_unit((Vec3){vec_dot(to_own->x, normal), vec_dot(to_own->y, normal), vec_dot(to_own->z, normal)});
}

Touch stance_touch(const Stance *stance, int32_t wall, const Spot *spot, Vec3 normal, bool at_end) {
    Touch touch = {normal_in_scene(&stance->to_own[at_end], normal),
                   affine_point(&stance->to_scene[at_end], spot->point), .wall = wall, .face = spot->face};
    if (stance->rigidly_still && !stance->view.flex) return touch;
    Vec3 other = affine_point(&stance->to_scene[!at_end], vec_along(spot->point, spot->drift, at_end ? -1 : 1));
    touch.motion = at_end ? vec_sub(touch.point, other) : vec_sub(other, touch.point);
    return touch;
}

static bool is_on_outside(const Spot *spot, Vec3 point) {
    return vec_dot(vec_sub(point, spot->point), spot->outward) >= 0;
}

static bool is_nearer(const Spot *a, const Spot *b) {
    return a->distance < b->distance || (a->distance == b->distance && a->face < b->face);
}

/* All of a face lies behind the plane at its nearest spot. So a spot that is behind a nearer one's plane is on the rim
 * of that face, or hidden by it, and is no local minimum. */
static bool is_hidden(const Spots *spots, const Spot *spot, Vec3 point) {
    ARRAY_EACH (other, *spots)
        if (is_nearer(other, spot) &&
            vec_dot(vec_sub(spot->point, other->point), vec_sub(point, other->point)) <= SEAM * other->distance)
            return true;
    return false;
}

/* Faces that meet at a sharp edge can disagree about the side that a point is on. */
static bool is_outside(const View *view, const Spots *spots, const Spot *spot, Vec3 point) {
    bool outside = is_on_outside(spot, point);
    ARRAY_EACH (other, *spots)
        if (other->distance <= spot->distance + SEAM && is_on_outside(other, point) != outside &&
            vec_distance(other->point, spot->point) <= SEAM)
            return !view->shape->methods->contains(view, point);
    return outside;
}

/* Makes is_hidden return at once for most spots. */
static void put_nearest_first(Spots *spots) {
    Spot *nearest = spots->items;
    ARRAY_EACH (spot, *spots)
        if (is_nearer(spot, nearest)) nearest = spot;
    Spot first = spots->items[0];
    spots->items[0] = *nearest;
    *nearest = first;
}

void wall_touch(Walls *walls, int32_t wall, const Stance *stance, Vec3 point, double reach, bool at_end) {
    View view = stance->view;
    view.at_end = at_end;
    Vec3 own = affine_point(&stance->to_own[at_end], point);
    Spots *spots = &walls->spots;
    spots->count = 0;
    view.shape->methods->near(&view, own, reach * stance->magnify, spots);
    if (spots->count > 1) put_nearest_first(spots);
    CrossingSides front = walls->all.items[wall].front;
    ARRAY_EACH (spot, *spots) {
        if (is_hidden(spots, spot, own)) continue;
        bool in_front = front == CROSS_EITHER_WAY || is_outside(&view, spots, spot, own) == (front == CROSS_FROM_FRONT);
        Vec3 normal = spot->distance > SEAM ? vec_scale(vec_sub(own, spot->point), in_front ? 1 : -1)
                                            : vec_scale(spot->outward, front == CROSS_FROM_BACK ? -1 : 1);
        if (spot->distance <= SEAM && front == CROSS_EITHER_WAY && !is_on_outside(spot, own))
            normal = vec_scale(normal, -1);
        Touch touch = stance_touch(stance, wall, spot, normal, at_end);
        touch.distance = vec_dot(touch.normal, vec_sub(point, touch.point));
        if (fabs(touch.distance) <= reach) ARRAY_PUSH(walls->touches, touch);
    }
}

bool wall_cast(int32_t wall, const Stance *stance, Move3 path, CrossingSides sides, double *share, Touch *touch) {
    Chord chord = {affine_point(&stance->to_own[0], path.from), affine_point(&stance->to_own[1], path.to), sides, SEAM};
    Vec3 run = vec_sub(chord.to, chord.from);
    chord.seam += 1e-14 * (fabs(run.x) + fabs(run.y) + fabs(run.z));
    Hit hit; /* clearing it would cost as much as a cast that misses */
    hit.share = *share;
    if (!stance->view.shape->methods->cast(&stance->view, &chord, &hit)) return false;
    *share = hit.share;
    *touch = stance_touch(stance, wall, &hit.spot, vec_scale(hit.spot.outward, hit.from_front ? 1 : -1), true);
    touch->distance = vec_dot(touch->normal, vec_sub(path.to, touch->point));
    return true;
}

static double stance_clearance(const Stance *stance, Vec3 point, double limit, const Roam *roam) {
    Vec3 own = affine_point(&stance->to_own[0], point);
    /* A tenth more covers the arc. */
    double travel = stance->rigidly_still ? 0 : 1.1 * vec_distance(own, affine_point(&stance->to_own[1], point));
    double reach = limit * stance->magnify + travel, distance = reach;
    if (roam)
        bvh_nearest(&roam->tree, own, NULL, NULL, &distance);
    else
        distance = stance->view.shape->methods->nearest(&stance->view, own, reach).distance;
    return distance >= reach ? limit : (distance - travel) / stance->magnify;
}

double wall_clearance(Walls *walls, int32_t index, Vec3 point, double limit) {
    const Wall *wall = wall_placed(walls, index);
    if (wall->deforms && !wall->changes) wall_at_start(walls, index);
    const Stance *measured = NULL;
    ARRAY_EACH (stance, wall->stances) {
        bool is_repeat = measured && stance->rigidly_still && measured->rigidly_still &&
                         memcmp(stance->to_own, measured->to_own, sizeof(Affine)) == 0;
        if (!stance->active || is_repeat || limit <= 0) continue;
        limit = stance_clearance(stance, point, limit, wall->deforms && wall->changes ? wall_roam(walls, index) : NULL);
        measured = stance;
    }
    return limit;
}
