/* Questions to one wall: they go into its own frame, and their answers come back as planes in the scene. */
#include "collider/inside.h"

/* Normals go by the transpose of the inverse. */
static Vec3 normal_in_scene(const Affine *to_own, Vec3 normal) {
    return vec_unit((Vec3){vec_dot(to_own->x, normal), vec_dot(to_own->y, normal), vec_dot(to_own->z, normal)});
}

TangentPlane wall_pose_plane(const WallPose *pose, int32_t wall, const SurfacePoint *spot, Vec3 normal, bool at_end) {
    TangentPlane touch = {normal_in_scene(&pose->to_own[at_end], normal),
                          affine_point(&pose->to_scene[at_end], spot->point), .wall = wall, .face = spot->face};
    if (pose->rigidly_still && !pose->view.deformation) return touch;
    Vec3 other = affine_point(&pose->to_scene[!at_end], vec_along(spot->point, spot->drift, at_end ? -1 : 1));
    touch.motion = at_end ? vec_sub(touch.point, other) : vec_sub(other, touch.point);
    return touch;
}

static bool is_on_outside(const SurfacePoint *spot, Vec3 point) {
    return vec_dot(vec_sub(point, spot->point), spot->outward) >= 0;
}

static bool is_nearer(const SurfacePoint *a, const SurfacePoint *b) {
    return a->distance < b->distance || (a->distance == b->distance && a->face < b->face);
}

/* All of a face lies behind the plane at its nearest surface point. So a surface point that is behind a nearer one's
 * plane is on the rim of that face, or hidden by it, and is no local minimum. */
static bool is_hidden(const SurfacePoints *spots, const SurfacePoint *spot, Vec3 point) {
    ARRAY_EACH (other, *spots)
        if (is_nearer(other, spot) &&
            vec_dot(vec_sub(spot->point, other->point), vec_sub(point, other->point)) <= FACE_OVERLAP * other->distance)
            return true;
    return false;
}

/* Faces that meet at a sharp edge can disagree about the side that a point is on. */
static bool is_outside(const View *view, const SurfacePoints *spots, const SurfacePoint *spot, Vec3 point) {
    bool outside = is_on_outside(spot, point);
    ARRAY_EACH (other, *spots)
        if (other->distance <= spot->distance + FACE_OVERLAP && is_on_outside(other, point) != outside &&
            vec_distance(other->point, spot->point) <= FACE_OVERLAP)
            return !view->shape->methods->contains(view, point);
    return outside;
}

/* Makes is_hidden return at once for most surface points. */
static void put_nearest_first(SurfacePoints *spots) {
    SurfacePoint *nearest = spots->items;
    ARRAY_EACH (spot, *spots)
        if (is_nearer(spot, nearest)) nearest = spot;
    SurfacePoint first = spots->items[0];
    spots->items[0] = *nearest;
    *nearest = first;
}

void wall_touch(Walls *walls, int32_t wall, const WallPose *pose, Vec3 point, double reach, bool at_end) {
    View view = pose->view;
    view.at_end = at_end;
    Vec3 own = affine_point(&pose->to_own[at_end], point);
    SurfacePoints *spots = &walls->spots;
    spots->count = 0;
    view.shape->methods->near(&view, own, reach * pose->magnify, spots);
    if (spots->count > 1) put_nearest_first(spots);
    CrossingSides front = wall_of(walls, wall)->front;
    ARRAY_EACH (spot, *spots) {
        if (is_hidden(spots, spot, own)) continue;
        bool in_front = front == CROSS_EITHER_WAY || is_outside(&view, spots, spot, own) == (front == CROSS_FROM_FRONT);
        Vec3 normal = spot->distance > FACE_OVERLAP ? vec_scale(vec_sub(own, spot->point), in_front ? 1 : -1)
                                                    : vec_scale(spot->outward, front == CROSS_FROM_BACK ? -1 : 1);
        if (spot->distance <= FACE_OVERLAP && front == CROSS_EITHER_WAY && !is_on_outside(spot, own))
            normal = vec_scale(normal, -1);
        TangentPlane touch = wall_pose_plane(pose, wall, spot, normal, at_end);
        touch.distance = vec_dot(touch.normal, vec_sub(point, touch.point));
        if (fabs(touch.distance) <= reach) ARRAY_PUSH(walls->touches, touch);
    }
}

const TangentPlanes *wall_planes(Walls *walls, int32_t wall, const WallPose *pose, Vec3 point, double reach,
                                 bool at_end) {
    walls->touches.count = 0;
    wall_touch(walls, wall, pose, point, reach, at_end);
    return &walls->touches;
}

bool wall_cast(int32_t wall, const WallPose *pose, Move3 path, CrossingSides sides, double *share,
               TangentPlane *touch) {
    Segment segment = {affine_point(&pose->to_own[0], path.from), affine_point(&pose->to_own[1], path.to), sides,
                       FACE_OVERLAP};
    Vec3 run = vec_sub(segment.to, segment.from);
    segment.overlap += 1e-14 * (fabs(run.x) + fabs(run.y) + fabs(run.z));
    Hit hit; /* clearing it would cost as much as a cast that misses */
    hit.share = *share;
    if (!pose->view.shape->methods->cast(&pose->view, &segment, &hit)) return false;
    *share = hit.share;
    *touch = wall_pose_plane(pose, wall, &hit.spot, vec_scale(hit.spot.outward, hit.from_front ? 1 : -1), true);
    touch->distance = vec_dot(touch->normal, vec_sub(path.to, touch->point));
    return true;
}

static double wall_pose_clearance(const WallPose *pose, Vec3 point, double limit, const SweptTree *swept) {
    Vec3 own = affine_point(&pose->to_own[0], point);
    /* A tenth more covers the arc. */
    double travel = pose->rigidly_still ? 0 : 1.1 * vec_distance(own, affine_point(&pose->to_own[1], point));
    double reach = limit * pose->magnify + travel, distance = reach;
    if (swept)
        bvh_nearest(&swept->tree, own, NULL, NULL, &distance);
    else
        distance = pose->view.shape->methods->nearest(&pose->view, own, reach).distance;
    return distance >= reach ? limit : (distance - travel) / pose->magnify;
}

double wall_clearance(Walls *walls, int32_t index, Vec3 point, double limit) {
    const WallState *wall = wall_placed(walls, index);
    if (wall->deforms && !wall->changes) wall_at_start(walls, index);
    const WallPose *measured = NULL;
    ARRAY_EACH (pose, wall->poses) {
        bool is_repeat = measured && pose->rigidly_still && measured->rigidly_still &&
                         memcmp(pose->to_own, measured->to_own, sizeof(Affine)) == 0;
        if (!pose->active || is_repeat || limit <= 0) continue;
        limit = wall_pose_clearance(pose, point, limit,
                                    wall->deforms && wall->changes ? wall_swept_tree(walls, index) : NULL);
        measured = pose;
    }
    return limit;
}
