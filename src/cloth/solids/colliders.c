#include "cloth/solids/colliders.h"

#include "cloth/solids/round.h"
#include "collider/wall.h"

typedef struct {
    Walls *walls;
    int32_t index;
    const Wall *wall;
    const WallPose *first, *last; /* of the step's substeps */
    const SolidQuery *query;
    double margin; /* see RoundWall */
} Touching;

static const double PLANE_MARGIN = 0.1, MOST_MESH_MARGIN = 0.03;

/* A struck vertex goes farther than expected, so planes are offered early: the more so, the cheaper they are. */
static double margin_for(const Wall *wall, double longest_move) {
    double margin = LEAST_PLANE_MARGIN + longest_move;
    if (wall_is_plane(wall)) return MAX(margin, PLANE_MARGIN);
    return wall->shape->triangles.count ? MIN(margin, MOST_MESH_MARGIN) : margin;
}

static bool is_ball(const Shape *shape, const Affine *pose) {
    double x = vec_length(pose->x), y = vec_length(pose->y), z = vec_length(pose->z);
    return shape->is_ball && fabs(x - y) + fabs(x - z) < 1e-9 * x;
}

static bool is_round(const Touching *touching) {
    const WallPose *first = touching->first, *last = touching->last;
    if (touching->wall->front != CROSS_FROM_FRONT || last->view.door.least < INFINITY || !first->active) return false;
    return wall_is_plane(touching->wall) ||
           (is_ball(touching->wall->shape, &first->to_scene[0]) && is_ball(touching->wall->shape, &last->to_scene[1]));
}

/* From a point relative to the query's origin to how far the wall's motion carries it in the step. */
static Affine travel_of(const Touching *touching) {
    if (memcmp(&touching->first->to_scene[0], &touching->last->to_scene[1], sizeof(Affine)) == 0) return (Affine){0};
    Affine map = affine_compose(&touching->last->to_scene[1], &touching->first->to_own[0]), same = affine_identity();
    return (Affine){vec_sub(map.x, same.x), vec_sub(map.y, same.y), vec_sub(map.z, same.z),
                    vec_sub(affine_point(&map, touching->query->origin), touching->query->origin)};
}

static void touch_round(const Touching *touching, Simd simd) {
    const Wall *wall = touching->wall;
    Vec3 origin = touching->query->origin, centre = touching->first->to_scene[0].origin;
    RoundWall round = {.travel = travel_of(touching), .friction = wall->friction, .margin = touching->margin};
    round.radius = touching->wall->offset + wall->shape->radius * vec_length(touching->last->to_scene[1].x);
    if (wall_is_plane(wall)) {
        SurfacePoint spot = wall_pose_nearest(touching->first, origin, INFINITY);
        round.normal = wall_pose_plane(touching->last, touching->index, &spot, spot.outward, true).normal;
        centre = affine_point(&touching->first->to_scene[0], spot.point);
    }
    round.centre = vec_sub(centre, origin);
    SIMD_PICK(simd, round_offer_planes)(&round, touching->query);
}

/* `touch` is a plane at the end of a substep. The surface is taken to move evenly through the step. */
static void offer(const Touching *touching, int32_t vertex, const TangentPlane *touch, int32_t substep) {
    const Walls *walls = touching->walls;
    double seconds = walls_substep_seconds(walls, substep);
    Vec3 velocity = vec_scale(touch->motion, seconds > 0 ? 1 / seconds : 0);
    Vec3 at_start = vec_along(touch->point, velocity, walls_step(walls).from - walls_substep_start(walls, substep + 1));
    Row from = touching->query->from[vertex];
    double height = vec_dot(touch->normal, vec_sub(row_vec(from), vec_sub(at_start, touching->query->origin)));
    Vec3 motion = vec_scale(velocity, walls_step(walls).to - walls_step(walls).from);
    offer_plane(&touching->query->rows, vertex,
                (SolidPlane){row_of(touch->normal, (float)(height - from.w - touching->wall->offset)),
                             row_of(motion, (float)touching->wall->friction)});
}

static Vec3 on_path(const Walls *walls, Move3 path, int32_t substep_end) {
    double seconds = walls_step(walls).to - walls_step(walls).from;
    return vec_lerp(path.from, path.to,
                    seconds > 0 ? (walls_substep_start(walls, substep_end) - walls_step(walls).from) / seconds
                                : substep_end);
}

/* Offers the first face that the path crosses, and returns the substep in which it does; else the last substep. `*stop`
 * is the last point that is known to be on the side that the vertex came from. */
static int32_t follow_path(const Touching *touching, int32_t vertex, Move3 path, Vec3 *stop, Vec3 *crossed) {
    Walls *walls = touching->walls;
    int32_t substeps = walls_substep_count(walls);
    for (int32_t substep = 0; substep < substeps; substep++) {
        const WallPose *posed = wall_pose(walls, touching->index, whole_substep(substep), NULL);
        Move3 part = {on_path(walls, path, substep), on_path(walls, path, substep + 1)};
        double share = INFINITY;
        TangentPlane touch;
        if (!posed->active || !wall_cast(touching->index, posed, part, touching->wall->front, &share, &touch)) continue;
        offer(touching, vertex, &touch, substep);
        *stop = vec_along(touch.point, touch.normal, touching->query->from[vertex].w + WALL_SKIN);
        *crossed = touch.normal;
        return substep;
    }
    *stop = path.to;
    return substeps - 1;
}

/* Cloth that is behind an obstacle is pushed out however deep it is; a container only takes back what is near. */
static void push_out_of_depth(const Touching *touching, int32_t vertex, Vec3 from) {
    const WallPose *posed = touching->first;
    if (touching->wall->front != CROSS_FROM_FRONT || !posed->active || posed->view.door.least < INFINITY) return;
    if (!wall_pose_contains(posed, from)) return;
    SurfacePoint spot = wall_pose_nearest(posed, from, INFINITY);
    Vec3 way_out = vec_sub(spot.point, affine_point(&posed->to_own[0], from));
    spot.point = vec_add(spot.point, spot.drift);
    TangentPlane touch =
        wall_pose_plane(posed, touching->index, &spot, spot.distance > FACE_OVERLAP ? way_out : spot.outward, true);
    offer(touching, vertex, &touch, 0);
}

static void touch_vertex(const Touching *touching, int32_t vertex) {
    Walls *walls = touching->walls;
    Row start = touching->query->from[vertex];
    Vec3 from = vec_add(touching->query->origin, row_vec(start)), stop, crossed = vec_all(0);
    Move3 path = {from, vec_add(from, row_vec(touching->query->rows.move[vertex]))};
    double reach = 3 * start.w + touching->margin;
    Box around = box_grown(box_with((Box){from, from}, path.to), reach + touching->wall->offset);
    if (!wall_is_plane(touching->wall) && !box_overlaps(wall_bounds(walls, touching->index), around)) return;
    int32_t substep = follow_path(touching, vertex, path, &stop, &crossed);
    const WallPose *posed = wall_pose(walls, touching->index, whole_substep(substep), NULL);
    if (!posed->active) return;
    bool has_crossed = vec_dot(crossed, crossed) > 0;
    const TangentPlanes *planes =
        wall_planes(walls, touching->index, posed, stop, reach + touching->wall->offset, true);
    bool takes_back = posed->view.door.least == INFINITY && touching->wall->hauls;
    double deepest = takes_back && !has_crossed ? 3 * start.w + LEAST_PLANE_MARGIN : 0;
    bool is_placed = has_crossed;
    ARRAY_EACH (touch, *planes) {
        if (vec_dot(touch->normal, crossed) > 0.99 || touch->distance < -deepest) continue;
        offer(touching, vertex, touch, substep);
        is_placed = true;
    }
    if (!is_placed) push_out_of_depth(touching, vertex, from);
}

/* Whether the whole query stays in front of the wall and out of its reach. */
static bool is_clear(const Touching *touching, Box reach) {
    const Wall *wall = touching->wall;
    if (wall_is_plane(wall) && wall->front == CROSS_FROM_FRONT) {
        Box grown = box_grown(reach, touching->wall->offset);
        return affine_box(&touching->first->to_own[0], grown).low.y > 0 &&
               affine_box(&touching->last->to_own[1], grown).low.y > 0;
    }
    double radius = vec_length(box_size(reach)) / 2 + touching->wall->offset;
    if (wall_clearance(touching->walls, touching->index, box_centre(reach), radius) < radius) return false;
    return wall->front != CROSS_FROM_FRONT || !touching->last->active ||
           !wall_pose_contains(touching->last, box_centre(reach));
}

void colliders_offer_planes(Walls *walls, Simd simd, Groups groups, const SolidQuery *query) {
    if (walls_count(walls) == 0) return;
    double longest_move = query->longest_move;
    Box reach = box_grown(query->bounds, 2 * query->thickest);
    const Indices *found = walls_find(walls, groups, box_grown(reach, LEAST_PLANE_MARGIN + longest_move));
    ARRAY_EACH (index, *found) {
        Touching touching = {.walls = walls, .index = *index, .wall = walls_get(walls, *index), .query = query};
        touching.first = wall_at_start(walls, *index);
        touching.last = wall_pose(walls, *index, whole_substep(walls_substep_count(walls) - 1), NULL);
        touching.margin = margin_for(touching.wall, longest_move);
        if (is_clear(&touching, box_grown(reach, touching.margin))) continue;
        if (!is_round(&touching))
            for (int32_t vertex = query->rows.first; vertex < query->rows.end; vertex++)
                touch_vertex(&touching, vertex);
        else if (touching.last->active)
            touch_round(&touching, simd);
    }
}
