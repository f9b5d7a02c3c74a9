#include "collider/slide.h"

#include "collider/projection.h"

enum { MOST_ITERATIONS = 40, MOST_HALVINGS = 5 };

/* A closing wedge may squeeze a particle out this many times faster than its walls move. */
static const double MOST_SQUEEZE = 100;
/* Where a face turns so far that a higher lift is needed, the part is halved instead. */
static const double MOST_LIFT = 1000 * WALL_SKIN;

static const Wall *limiting_wall(const Slide *slide, const Limit *limit) {
    return wall_of(slide->walls, limit->touch.wall);
}

double slide_room(const Slide *slide, const Limit *limit, Vec3 point) {
    double margin = slide->skin + slide->offset_share * limiting_wall(slide, limit)->offset + limit->lift;
    return vec_dot(limit->touch.normal, vec_sub(point, limit->touch.point)) - margin;
}

static const WallPose *pose_if_it_counts(const Slide *slide, int32_t wall, WallPose *spare) {
    for (int i = 0; i < slide->yielding_count; i++)
        if (slide->yielding[i] == wall) return NULL;
    const WallPose *pose = wall_pose(slide->walls, wall, slide->part, spare);
    return pose->active ? pose : NULL;
}

static void add_limit(Slide *slide, Limit limit) {
    if (slide->limit_count < MOST_LIMITS) slide->limits[slide->limit_count++] = limit;
}

/* A face that turns can cross the path even though both ends are in front of it. Then the end is lifted off it, ever
 * higher. */
static bool crosses(Slide *slide, const Indices *near, double *lift) {
    double share = INFINITY;
    TangentPlane touch;
    ARRAY_EACH (wall, *near) {
        WallPose spare;
        const WallPose *pose = pose_if_it_counts(slide, *wall, &spare);
        CrossingSides front = wall_of(slide->walls, *wall)->front;
        if (pose) wall_cast(*wall, pose, (Move3){slide->from, slide->to}, front, &share, &touch);
    }
    if (share == INFINITY) return false;
    Limit limit = {touch, 0};
    double room = slide_room(slide, &limit, slide->to);
    if (room > -slide->skin / 2) {
        limit.lift = room + *lift;
        *lift *= 3;
    }
    add_limit(slide, limit);
    return true;
}

static bool is_known(const Slide *slide, const Limit *limit) {
    for (int i = 0; i < slide->limit_count; i++) {
        const Limit *known = &slide->limits[i];
        if (known->touch.wall == limit->touch.wall && vec_dot(known->touch.normal, limit->touch.normal) > 1 - 1e-9 &&
            slide_room(slide, known, slide->to) < slide->skin / 4)
            return true;
    }
    return false;
}

/* Adds the walls that the end touches, and returns whether it is deeper than `tolerance` in any one's margin. */
static bool intrudes(Slide *slide, const Indices *near, double tolerance) {
    Walls *walls = slide->walls;
    walls->touches.count = 0;
    ARRAY_EACH (wall, *near) {
        WallPose spare;
        const WallPose *pose = pose_if_it_counts(slide, *wall, &spare);
        double reach = 1.25 * slide->skin + slide->offset_share * wall_of(walls, *wall)->offset;
        if (pose) wall_touch(walls, *wall, pose, slide->to, reach, true);
    }
    bool too_deep = false;
    ARRAY_EACH (touch, walls->touches) {
        if (touch->distance < 0) continue;
        Limit limit = {*touch, 0};
        bool is_broken = slide_room(slide, &limit, slide->to) < -tolerance;
        if (is_broken || !is_known(slide, &limit)) add_limit(slide, limit);
        too_deep |= is_broken;
    }
    return too_deep;
}

/* Moves the end to the point nearest to `wanted` that the limits allow. */
static bool propose(Slide *slide, Vec3 wanted) {
    Bound bounds[MOST_LIMITS];
    double squeeze = 0;
    for (int i = 0; i < slide->limit_count; i++) {
        const Limit *limit = &slide->limits[i];
        bounds[i] = (Bound){limit->touch.normal, -slide_room(slide, limit, slide->from), limit->touch.motion,
                            limiting_wall(slide, limit)->friction};
        squeeze = MAX(squeeze, bounds[i].level);
    }
    Vec3 move = vec_sub(wanted, slide->from);
    Projection result;
    if (!project(bounds, slide->limit_count, move, &result)) return false;
    if (slide->has_friction && result.count &&
        !project(bounds, slide->limit_count, projection_after_friction(&result, bounds), &result))
        return false;
    slide->to = vec_add(slide->from, result.vector);
    return vec_length(result.vector) <= 2 * vec_length(move) + MOST_SQUEEZE * squeeze;
}

static bool attempt(Slide *slide, Vec3 wanted, double offset_share, double skin, const TangentPlane *expected) {
    slide->offset_share = offset_share;
    slide->skin = skin;
    slide->limit_count = 0;
    slide->to = wanted;
    if (expected) add_limit(slide, (Limit){*expected, 0});
    double lift = skin;
    for (int iteration = 0; iteration < MOST_ITERATIONS && slide->limit_count < MOST_LIMITS; iteration++) {
        if (lift > MOST_LIFT || (slide->limit_count && !propose(slide, wanted))) return false;
        const Indices *near =
            walls_find(slide->walls, slide->groups, box_with((Box){slide->from, slide->from}, slide->to));
        if (!crosses(slide, near, &lift) && !intrudes(slide, near, iteration ? skin / 2 : 0)) return true;
    }
    return false;
}

static bool any_limit_has_offset(const Slide *slide) {
    for (int i = 0; i < slide->limit_count; i++)
        if (limiting_wall(slide, &slide->limits[i])->offset > 0) return true;
    return false;
}

static bool try_to_arrive(Slide *slide, const TangentPlane *expected) {
    if (attempt(slide, slide->wanted, 1, WALL_SKIN, expected)) return true;
    return any_limit_has_offset(slide) && attempt(slide, slide->wanted, 0, WALL_SKIN, NULL);
}

/* Gives up the particle's own motion: it stays where it is, or goes with one of the walls that it met. */
static bool try_to_ride(Slide *slide) {
    Vec3 rides[4] = {slide->from};
    int count = 1;
    for (int i = 0; i < slide->limit_count && count < COUNT_OF(rides); i++) {
        const TangentPlane *touch = &slide->limits[i].touch;
        WallPose spare;
        const WallPose *pose = wall_pose(slide->walls, touch->wall, slide->part, &spare);
        Vec3 ride = pose->view.deformation
                        ? vec_add(slide->from, touch->motion)
                        : affine_point(&pose->to_scene[1], affine_point(&pose->to_own[0], slide->from));
        if (vec_distance(ride, rides[count - 1]) > FACE_OVERLAP) rides[count++] = ride;
    }
    while (count--)
        if (attempt(slide, rides[count], 0, WALL_SKIN, NULL) || attempt(slide, rides[count], 0, WALL_SKIN / 2, NULL))
            return true;
    return false;
}

static int firmness(const Slide *slide, const Limit *limit) {
    const Wall *wall = limiting_wall(slide, limit);
    if (!wall_state(slide->walls, limit->touch.wall)->solid) return 0;
    bool is_still = vec_length(limit->touch.motion) == 0;
    return (wall_is_container(wall) ? 3 : 1) + is_still;
}

/* Returns false where no wall is moving, so that staying is safe, or too many have yielded already. */
static bool let_weakest_yield(Slide *slide) {
    const Limit *weakest = slide->limits;
    bool any_moves = false;
    for (const Limit *limit = slide->limits; limit < slide->limits + slide->limit_count; limit++) {
        int harder = firmness(slide, limit) - firmness(slide, weakest);
        if (harder < 0 || (harder == 0 && limit->touch.wall > weakest->touch.wall)) weakest = limit;
        any_moves |= vec_length(limit->touch.motion) > 0;
    }
    if (!any_moves || slide->yielding_count == MOST_YIELDING) return false;
    slide->yielding[slide->yielding_count++] = weakest->touch.wall;
    return true;
}

static void run_or_halve(Slide *slide, const TangentPlane *expected, int halvings);

/* The limits are those of the second half, with their motions scaled to the whole. */
static void run_in_halves(Slide *slide, int halvings) {
    SubstepPart whole = slide->part;
    Move3 path = {slide->from, slide->wanted};
    slide->part.to = (whole.from + whole.to) / 2;
    slide->wanted = vec_lerp(path.from, path.to, 0.5);
    run_or_halve(slide, NULL, halvings);
    slide->part = (SubstepPart){whole.substep, slide->part.to, whole.to};
    slide->from = slide->to;
    slide->wanted = vec_along(slide->from, vec_sub(path.to, path.from), 0.5);
    run_or_halve(slide, NULL, halvings);
    for (int i = 0; i < slide->limit_count; i++)
        slide->limits[i].touch.motion = vec_scale(slide->limits[i].touch.motion, 2);
    slide->part = whole;
    slide->from = path.from;
    slide->wanted = path.to;
}

static void run_or_halve(Slide *slide, const TangentPlane *expected, int halvings) {
    if (try_to_arrive(slide, expected)) return;
    if (halvings < MOST_HALVINGS) {
        run_in_halves(slide, halvings + 1);
        return;
    }
    while (!try_to_ride(slide)) {
        if (let_weakest_yield(slide)) continue;
        slide->to = slide->from;
        return;
    }
}

void slide_run(Slide *slide, const TangentPlane *expected) {
    slide->yielding_count = 0;
    if (vec_finite(slide->wanted)) {
        run_or_halve(slide, expected, 0);
        return;
    }
    slide->limit_count = 0; /* the caller reports a state that is not finite */
    slide->to = slide->wanted;
}

/* Gives back each wall's share of its push, but never more than the whole push, so no impact adds energy. */
static void add_rebound(const Slide *slide, const Bound *bounds, const Wall *const *walls, Vec3 before, Vec3 gained,
                        Projection *result) {
    double shares[3] = {0};
    Vec3 rebound = vec_all(0);
    for (int i = 0; i < result->count; i++) {
        const Bound *bound = &bounds[result->pushing[i]];
        const Wall *wall = walls[result->pushing[i]];
        double approach = bound->level - vec_dot(bound->normal, before);
        if (approach > wall_threshold(slide->walls, wall) && approach > -1.01 * vec_dot(bound->normal, gained))
            shares[i] = wall->bounce;
        rebound = vec_along(rebound, bound->normal, shares[i] * result->pushes[i]);
    }
    double most = vec_distance(result->vector, before), length = vec_length(rebound);
    double scale = length > most ? most / length : 1;
    result->vector = vec_along(result->vector, rebound, scale);
    for (int i = 0; i < result->count; i++) result->pushes[i] *= 1 + scale * shares[i];
}

Vec3 slide_velocity(const Slide *slide, Vec3 velocity, const Vec3 *rebound) {
    Bound bounds[MOST_LIMITS];
    const Wall *walls[MOST_LIMITS];
    int count = 0;
    double fastest = 0;
    for (const Limit *limit = slide->limits; limit < slide->limits + slide->limit_count; limit++) {
        if (slide_room(slide, limit, slide->to) > slide->skin / 4) continue;
        Vec3 carry = vec_scale(limit->touch.motion, slide->seconds > 0 ? 1 / slide->seconds : 0);
        walls[count] = limiting_wall(slide, limit);
        bounds[count] =
            (Bound){limit->touch.normal, vec_dot(limit->touch.normal, carry), carry, walls[count]->friction};
        fastest = MAX(fastest, vec_length(carry));
        count++;
    }
    if (count == 0) return velocity;
    Projection result;
    double speed = vec_length(velocity);
    if (!project(bounds, count, velocity, &result) || vec_length(result.vector) > 2 * speed + 10 * fastest)
        return bounds[0].carry;
    if (rebound) add_rebound(slide, bounds, walls, velocity, *rebound, &result);
    Vec3 after = slide->has_friction ? projection_after_friction(&result, bounds) : result.vector;
    return vec_length(after) > 1e-9 * speed ? after : vec_all(0);
}
